#include "cli/check/judge.hpp"

#include <algorithm>

#include "cli/verify.hpp"
#include "runtime/errors.hpp"
#include "verify/shrink.hpp"

namespace myelin::cli {
namespace {

using detail::concat;
using verify::Values;
using Kind = Finding::Kind;
using Status = CheckRow::Status;

constexpr std::size_t kMostDrawsForPins = 2000;
/// A process takes up to a second to start on a GPU.
constexpr std::size_t kMostGpuRestarts = 40;

struct Drawn {
  std::uint64_t seed;
  Values arguments;
  std::vector<std::uint64_t> record;
};

/// The first input from `seed` on that the pins admit. Moves `seed` past it.
Drawn draw(const verify::Op& op, const Pins& pins, std::uint64_t& seed) {
  for (std::size_t attempt = 0; attempt < kMostDrawsForPins; ++attempt) {
    const std::uint64_t used = std::exchange(seed, oracle::Random(seed).next());
    verify::Choices choices(used);
    Values arguments = op.complete(op.draw(choices));
    if (pins.admit(arguments)) return {used, std::move(arguments), choices.record()};
  }
  throw std::invalid_argument(concat("none of ", kMostDrawsForPins, " inputs drawn for ", op.name,
                                     " has ", pins.text(), "; pin less, or use --replay"));
}

verify::Failure shrunken(const Judge& judge, const Drawn& drawn, const Finding& finding) {
  const verify::Fault fault{.message = finding.text};
  verify::Failure failure{drawn.seed, drawn.arguments, fault, drawn.arguments, fault};
  const bool on_gpu = judge.report.capabilities.backend == Backend::Cuda;
  const auto fails = [&](const Values& candidate) {
    if (!judge.pins.admit(candidate) || (on_gpu && judge.kernel.starts() > kMostGpuRestarts))
      return false;
    try {
      judge.op.oracle(candidate);
    } catch (const std::invalid_argument&) {
      return false;
    }
    const Finding again = judge.kernel.check(candidate, drawn.seed);
    if (again.kind == finding.kind) failure.shrunken_fault.message = again.text;
    return again.kind == finding.kind;
  };
  judge.kernel.set_quiet(true);
  failure.shrunken = verify::shrink(judge.op, drawn.record, fails);
  return failure;
}

void tally(CheckReport& report, const Finding& finding) {
  KernelSummary& summary = report.kernel ? *report.kernel : report.kernel.emplace();
  if (finding.kind == Kind::Declined) ++summary.declined[finding.text];
  if (finding.kind == Kind::PassedAligned) ++summary.aligned_only;
}

}  // namespace

void Judge::check_drawn(std::uint64_t seed, std::size_t cases) {
  const auto progress = progress_for(op.name, cases);
  CheckRow row{op.name, op.family};
  bool compared_something = false;
  for (std::size_t done = 0; done < cases; ++done) {
    const Drawn drawn = draw(op, pins, seed);
    const Finding finding = kernel.check(drawn.arguments, drawn.seed);
    tally(report, finding);
    if (finding.kind != Kind::Declined) ++row.cases;
    if (progress) progress(finding.is_fault() ? cases : done + 1);
    if (finding.is_fault()) {
      report.rows.push_back(
          failed_row(op, shrunken(*this, drawn, finding), row.cases, command, command));
      return;
    }
    compared_something |= finding.kind == Kind::Passed || finding.kind == Kind::PassedAligned;
  }
  if (!compared_something) {
    row.status = Status::Failed;
    row.report = op.name + " was not checked: " +
                 (row.cases == 0 ? "the kernel declined every input"
                                 : "the kernel took only inputs whose results are empty");
  }
  report.rows.push_back(row);
}

void Judge::check_replays(const std::vector<ReplayFile>& files) {
  for (const auto& [path, replay] : files) {
    const Finding finding = pins.admit(replay.arguments)
                                ? kernel.check(replay.arguments, replay.seed)
                                : Finding{Kind::Declined, "it does not have " + pins.text()};
    tally(report, finding);
    CheckRow& row = report.rows.emplace_back(CheckRow{op.name, op.family, 1, Status::Passed, path});
    if (finding.kind == Kind::Declined) row = {op.name, op.family, 0, Status::Declined, path};
    if (!finding.is_fault()) continue;
    row.status = Status::Failed;
    row.report = replay_report(replay, finding.text, command, path);
  }
  if (report.count(Status::Declined) == files.size()) {
    report.rows.push_back({op.name, op.family, 0, Status::Failed, std::nullopt,
                           op.name + " was not checked: the kernel declined every input"});
  }
}

}  // namespace myelin::cli
