#include "bench/rows.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <vector>

namespace myelin::bench {
namespace {

bool any_failed = false;

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void run_row(benchmark::State& state, const std::function<Timing()>& measure) {
  try {
    const Timing timing = measure();
    while (state.KeepRunning()) state.SetIterationTime(timing.median_seconds);
    const auto rate = [&](std::size_t count) {
      return static_cast<double>(count) / timing.median_seconds;
    };
    if (timing.bytes != 0) state.counters["GB/s"] = rate(timing.bytes) / 1e9;
    if (timing.lane_instructions != 0)
      state.counters["lane_instructions/s"] = rate(timing.lane_instructions);
    state.counters["dispersion"] = timing.dispersion;
  } catch (const Skipped& reason) {
    state.SkipWithError((std::string("SKIPPED: ") + reason.what()).c_str());
  } catch (const std::exception& error) {
    any_failed = true;
    state.SkipWithError(error.what());
  }
}

}  // namespace

void add_row(const std::string& name, std::function<Timing()> measure) {
  const auto body = [measure = std::move(measure)](benchmark::State& state) {
    run_row(state, measure);
  };
  benchmark::RegisterBenchmark(name.c_str(), body)
      ->UseManualTime()
      ->Iterations(1)
      ->Unit(benchmark::kMicrosecond);
}

Timing take_samples(std::size_t bytes, const std::function<double()>& sample, bool all) {
  constexpr int kWarmUps = 3;
  constexpr std::size_t kFewestSamples = 5;
  constexpr std::size_t kSamples = 21;
  const char* const limit = all ? nullptr : std::getenv("MYELIN_BENCH_SECONDS");
  const std::chrono::duration<double> enough(limit == nullptr ? INFINITY
                                                              : std::strtod(limit, nullptr));
  const auto start = std::chrono::steady_clock::now();
  const auto has_time = [&] { return std::chrono::steady_clock::now() - start < enough; };
  for (int i = 0; i < kWarmUps && (i == 0 || has_time()); ++i) sample();
  std::vector<double> seconds;
  while (seconds.size() < (has_time() ? kSamples : kFewestSamples)) seconds.push_back(sample());
  const double median = median_of(seconds);
  for (double& each : seconds) each = std::abs(each - median);
  return {median, median_of(seconds) / median, bytes};
}

std::size_t copies_past_cache(std::size_t bytes) {
  // Eight times the L2 of an H200, and more than the last-level cache of most CPUs.
  constexpr std::size_t kRotatedBytes = std::size_t{512} << 20;
  return std::max<std::size_t>(2, (kRotatedBytes + bytes - 1) / bytes);
}

Timing time_on_host(std::size_t bytes, std::size_t copies,
                    const std::function<void(std::size_t)>& call) {
  return take_samples(bytes, [&] {
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t copy = 0; copy < copies; ++copy) call(copy);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    return elapsed.count() / static_cast<double>(copies);
  });
}

}  // namespace myelin::bench

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): rows catch their own
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  myelin::bench::add_rows();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return myelin::bench::any_failed ? 1 : 0;
}
