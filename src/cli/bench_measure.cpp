#include "cli/bench_measure.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <exception>
#include <set>

#include "budget/statistics.hpp"
#include "runtime/access.hpp"
#include "runtime/errors.hpp"
#include "verify/runs.hpp"

namespace myelin::cli {
namespace {

using detail::concat;
using verify::Values;
using verify::Workload;

constexpr std::uint64_t kDrawnRows = 4;
/// A sample is the median of so many stretches, so that one interruption does not spoil it.
constexpr std::size_t kStretches = 5;

/// "x.0" for the first size of the array x, and "group_size" for the value of a whole scalar.
budget::Numbers dimensions_of(const Values& arguments) {
  budget::Numbers dimensions;
  for (const auto& [name, tensor] : arguments.tensors) {
    if (tensor.shape().empty() && tensor.dtype() == verify::Dtype::U64)
      dimensions[name] = arguments.scalar(name);
    for (std::size_t axis = 0; axis < tensor.shape().size(); ++axis)
      dimensions[concat(name, '.', axis)] = tensor.shape()[axis];
  }
  return dimensions;
}

void time_on_host(const std::function<void()>& stretch, std::span<double> microseconds) {
  using Clock = std::chrono::steady_clock;
  stretch();
  for (double& each : microseconds) {
    const Clock::time_point start = Clock::now();
    stretch();
    each = std::chrono::duration<double, std::micro>(Clock::now() - start).count();
  }
}

void time_on_device(Stream& stream, const std::function<void()>& stretch,
                    std::span<double> microseconds) {
  // No exception may pass through the backend's module, which has a capture to end.
  std::exception_ptr thrown;
  const auto queue = [&] {
    try {
      stretch();
    } catch (...) {
      thrown = std::current_exception();
    }
  };
  const detail::StreamState& state = detail::Access::state(stream);
  const detail::Status status = state.device->time(state.handle, queue, microseconds);
  if (thrown) std::rethrow_exception(thrown);
  detail::check(status);
}

}  // namespace

std::vector<BenchJob> bench_jobs(const std::vector<const verify::Op*>& ops, Backend backend) {
  const auto use = backend == Backend::Cuda ? Workload::Use::Timed : Workload::Use::Counted;
  std::vector<BenchJob> jobs;
  for (const verify::Op* op : ops) {
    const std::size_t before = jobs.size();
    for (const Workload& workload : op->workloads) {
      if (workload.use == use) jobs.push_back({op, workload});
    }
    if (jobs.size() > before) continue;
    for (std::uint64_t draw = 0; draw < kDrawnRows; ++draw) {
      const auto make = [op, draw](std::uint64_t seed) {
        verify::Choices choices(seed + draw);
        return op->draw(choices);
      };
      jobs.push_back({op, {concat("draw ", draw), use, make}});
    }
  }
  return jobs;
}

std::vector<BenchJob> bench_jobs(std::vector<const verify::Op*> ops, const Context& context) {
  const auto& adapter = context.capabilities().adapter;
  if (!adapter) return bench_jobs(ops, context.backend());
  std::erase_if(ops, [&](const verify::Op* op) { return !verify::has_op(context, *op); });
  const bool is_software = adapter->kind == webgpu::AdapterKind::Software;
  return bench_jobs(ops, is_software ? Backend::Cpu : Backend::Cuda);
}

std::size_t calls_per_stretch(double microseconds) {
  constexpr double kStretchMicroseconds = 1000;
  constexpr double kMostCalls = 200;
  return static_cast<std::size_t>(std::clamp(kStretchMicroseconds / microseconds, 1.0, kMostCalls));
}

LoadedJob::LoadedJob(const Context& context, const BenchJob& job)
    : context_(context),
      op_(*job.op),
      arguments_(op_.complete(job.workload.make(kBenchSeed))),
      row_{job.name(), op_.name, "automatic", dimensions_of(arguments_), kBenchSeed} {}

/// The runner may still set `checked`.
std::optional<std::string> LoadedJob::run(const verify::Harness::Runner& runner, int variant,
                                          const bool& checked) {
  if (auto* simulator = detail::Access::device(context_).simulator()) simulator->reseed(kBenchSeed);
  int calls = 0;
  try {
    verify::Harness harness(context_, {}, [&](Stream& stream, const std::function<void()>& queue) {
      ++calls == 1 ? runner(stream, queue) : queue();
    });
    detail::StreamState& stream = detail::Access::state(harness.stream());
    stream.variant = variant;
    op_.run(harness, arguments_);
    if (calls != 1)
      return concat("the op used Harness::call ", calls, " times, but a budget needs it once");
    if (stream.last_entry != nullptr) variants_ = stream.last_entry->variants;
    if (!checked) return std::nullopt;

    const verify::Harness::Outcome outcome = harness.finish();
    if (outcome.damage) return outcome.damage;
    if (!expected_) expected_ = op_.oracle(arguments_);
    return verify::judge_results(context_.backend(), op_, arguments_, *expected_, outcome.outputs)
        .wrong;
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::Unavailable || error.kind() == Error::Kind::OutOfMemory) throw;
    return error.what();
  }
}

std::optional<std::string> LoadedJob::with_timer(const std::function<bool(const Timer&)>& use) {
  bool checked = true;
  const auto runner = [&](Stream& stream, const std::function<void()>& queue) {
    // A first call may set up what a capture cannot.
    queue();
    stream.synchronize();
    checked = use([&](std::size_t calls) {
      const auto stretch = [&] {
        for (std::size_t i = 0; i < calls; ++i) queue();
      };
      std::array<double, kStretches> microseconds{};
      context_.backend() == Backend::Cpu ? time_on_host(stretch, microseconds)
                                         : time_on_device(stream, stretch, microseconds);
      return budget::summarize(microseconds).median / static_cast<double>(calls);
    });
  };
  return run(runner, detail::kAutomaticVariant, checked);
}

budget::Row LoadedJob::time(std::size_t samples) {
  budget::Row row = row_;
  row.warmup = kWarmupSamples;
  row.wrong = with_timer([&](const Timer& timer) {
    std::size_t calls = 1;
    for (std::size_t i = 0; i < kWarmupSamples; ++i) calls = calls_per_stretch(timer(calls));
    while (row.samples_us.size() < samples) row.samples_us.push_back(timer(calls));
    return true;
  });
  if (row.wrong) row.samples_us.clear();
  return row;
}

std::vector<budget::Row> LoadedJob::count() {
  detail::Meter& meter = detail::Access::device(context_).simulator()->meter();
  std::vector<budget::Row> rows;
  std::set<std::set<std::string>> seen;
  for (int variant = detail::kAutomaticVariant; variant <= variants_; ++variant) {
    budget::Row row = row_;
    if (variant != detail::kAutomaticVariant) {
      row.kernel_variant = std::to_string(variant);
      row.name += concat(" variant ", variant);
    }
    std::set<std::string> kernels;
    const auto runner = [&](Stream& stream, const std::function<void()>& queue) {
      stream.synchronize();
      meter.start();
      queue();
      stream.synchronize();
      row.counts["launches"] = 0;
      for (const auto& [name, work] : meter.stop().kernels) {
        kernels.insert(name);
        row.counts["launches"] += work.launches;
        row.counts["warp_instructions"] += work.warp_instructions;
        row.counts["global_sectors"] += work.global_sectors;
        row.counts["bank_conflicts"] += work.bank_conflicts;
        auto& shared = row.counts["dynamic_shared_bytes"];
        shared = std::max(shared, work.dynamic_shared_bytes);
      }
    };
    row.wrong = run(runner, variant, true);
    if (row.wrong) {
      meter.stop();
      row.counts.clear();
    }
    if (row.wrong || seen.insert(kernels).second) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace myelin::cli
