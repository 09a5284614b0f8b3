#include "mutation/suite.hpp"

#include <algorithm>
#include <set>

#include "runtime/access.hpp"

namespace myelin::mutation {
namespace {

using Kind = Case::Kind;
using verify::Fault;
using verify::Run;

/// What setting up a run costs, in warp instructions.
constexpr std::uint64_t kRunOverhead = 2000;
/// A launch times out after this many times the whole unmutated run and its overhead.
constexpr std::uint64_t kTimeOutFactor = 16;
/// The warp instructions of a brief trial. The count budget is tried after as many.
constexpr std::uint64_t kBriefInstructions = 1'000'000;
constexpr std::uint64_t kBudgetPercent = 2;
/// One mutant can set off many reports, of which the first says enough.
constexpr std::size_t kMostDetailBytes = 320;

/// Returns whether that set any.
bool merge(std::vector<bool>& into, const std::vector<bool>& from) {
  into.resize(std::max(into.size(), from.size()));
  bool grew = false;
  for (std::size_t i = 0; i < from.size(); ++i) {
    if (from[i] && !into[i]) into[i] = grew = true;
  }
  return grew;
}

std::optional<std::string> over_budget(const detail::KernelWork& base,
                                       const detail::KernelWork& work) {
  using Work = detail::KernelWork;
  constexpr std::pair<const char*, std::uint64_t Work::*> kCounts[] = {
      {"warp instructions", &Work::warp_instructions},
      {"global sectors", &Work::global_sectors},
      {"bank conflicts", &Work::bank_conflicts}};
  for (const auto& [name, count] : kCounts) {
    if (100 * work.*count > (100 + kBudgetPercent) * base.*count)
      return concat(work.*count, ' ', name, ", up from ", base.*count);
  }
  return std::nullopt;
}

/// Buffers start as zeros, and nobody looks at their guards.
verify::RunResult run_as_usual(const Context& context, const Case& input) {
  try {
    verify::Harness harness(context, {.poison = 0});
    input.op->run(harness, input.arguments);
    if (const auto text = beyond_tolerance(input.expected, harness.finish().outputs))
      return {Fault{Fault::Kind::Mismatch, *text}};
    return {};
  } catch (const Error& error) {
    return {Fault{Fault::Kind::Error, error.what()}};
  }
}

struct Traced {
  Probe probe;
  std::vector<bool> sites;
};
using ByCost = std::multimap<std::uint64_t, Traced>;

/// Cheap runs go first, but sooner if they are pinned or the first to run an instruction, and later
/// if their case has taken the same way before.
std::vector<Probe> ranked(ByCost traced, const std::vector<Case>& cases) {
  constexpr std::uint64_t kStep = 32;
  std::vector<bool> covered;
  std::set<std::pair<std::size_t, std::uint64_t>> ways;
  std::vector<Probe> probes;
  for (auto& [instructions, each] : traced) {
    Probe& probe = probes.emplace_back(std::move(each.probe));
    const bool is_new = merge(covered, each.sites);
    const bool repeats = !ways.emplace(probe.input, instructions).second;
    probe.place = instructions + kRunOverhead;
    if (!is_new && cases[probe.input].kind != Kind::Pinned) probe.place *= kStep;
    if (!is_new && repeats) probe.place *= kStep;
  }
  return probes;
}

}  // namespace

Suite::Suite(const Context& context)
    : context_(context), simulator_(*detail::Access::device(context).simulator()) {}

verify::RunResult Suite::perform(const Case& input, const Run& run,
                                 detail::KernelWork& work) const {
  if (input.kind == Kind::Usual) {
    simulator_.reseed(run.seed);
    return run_as_usual(context_, input);
  }
  verify::Harness::Runner counted;
  if (input.kind == Kind::Counted) {
    counted = [&](Stream& /*stream*/, const std::function<void()>& queue) {
      simulator_.meter().start();
      queue();
      for (const auto& [name, kernel] : simulator_.meter().stop().kernels) {
        work.warp_instructions += kernel.warp_instructions;
        work.global_sectors += kernel.global_sectors;
        work.bank_conflicts += kernel.bank_conflicts;
      }
    };
  }
  return verify::run_once(context_, *input.op, input.arguments, input.expected, run, counted);
}

Record Suite::trace(const std::vector<Case>& cases) const {
  Reach reach;
  ByCost traced;
  for (std::size_t at = 0; at < cases.size(); ++at) {
    const Case& input = cases[at];
    const bool runs_once = input.kind == Kind::Counted || input.kind == Kind::Usual;
    int variants = 0;
    for (int index = 0; index == 0 || !runs_once; ++index) {
      const auto run = verify::nth_run(context_, input.arguments, input.seed, index, variants);
      if (!run) break;
      Probe probe{at, *run};
      simulator_.mutator().start_trace();
      const verify::RunResult result = perform(input, *run, probe.work);
      detail::Trace seen = simulator_.mutator().stop_trace();
      if (result.fault) {
        throw BaselineFailure(concat(input.name, " fails with no mutant: ", result.fault->message));
      }
      variants = result.variants;
      merge(reach.launched, seen.launched);
      merge(reach.lines, seen.lines);
      probe.instructions = seen.warp_instructions;
      probe.reached = std::move(seen.reached);
      traced.emplace(seen.warp_instructions, Traced{std::move(probe), std::move(seen.sites)});
    }
  }
  return {std::move(reach), ranked(std::move(traced), cases)};
}

void Suite::add(std::vector<Case> cases, std::vector<Probe> probes) {
  const std::size_t first = cases_.size();
  for (Case& input : cases) add_case(fingerprint_, cases_.emplace_back(std::move(input)));
  for (Probe& probe : probes) {
    fingerprint_.add(concat(probe.instructions, ' '));
    probe.input += first;
    const std::uint64_t place = probe.place;
    probes_.emplace(place, std::move(probe));
  }
}

bool Suite::reaches(std::size_t mutation) const {
  return std::ranges::any_of(
      probes_, [=](const auto& each) { return holds(each.second.reached, mutation); });
}

std::optional<Verdict> Suite::try_on(const Probe& probe) const {
  using Stop = detail::Mutator::Stop;
  detail::Mutator& mutator = simulator_.mutator();
  const Case& input = cases_[probe.input];
  if (input.kind == Kind::Usual) mutator.mute();
  mutator.limit(kTimeOutFactor * (probe.instructions + kRunOverhead));

  detail::KernelWork work;
  const std::optional<Fault> fault = perform(input, probe.run, work).fault;
  if (!fault) {
    const auto excess = over_budget(probe.work, work);
    return excess ? std::optional(Verdict{Outcome::Budget, input.name, *excess}) : std::nullopt;
  }
  std::string text = fault->message;
  if (text.size() > kMostDetailBytes) text.replace(kMostDetailBytes, std::string::npos, "...");
  // The simulator's own limits are nothing that the cases found.
  if (mutator.stop() == Stop::Unsupported) return Verdict{Outcome::Survived, "", text};
  if (mutator.stop() == Stop::TimeOut) return Verdict{Outcome::TimeOut, input.name, text};
  return Verdict{fault->kind == Fault::Kind::Mismatch ? Outcome::WrongResult : Outcome::Fault,
                 input.name, text};
}

Verdict Suite::judge(std::size_t mutation, bool brief) const {
  std::vector<const Probe*> order;
  std::vector<const Probe*> counted;
  std::vector<const Probe*> rest;
  std::uint64_t spent = 0;
  for (const auto& [place, probe] : probes_) {
    if (!holds(probe.reached, mutation)) continue;
    if (cases_[probe.input].kind == Kind::Counted) {
      counted.push_back(&probe);
    } else {
      (spent < kBriefInstructions ? order : rest).push_back(&probe);
      spent += probe.instructions + kRunOverhead;
    }
  }
  order.insert(order.end(), counted.begin(), counted.end());
  if (!brief) order.insert(order.end(), rest.begin(), rest.end());

  simulator_.mutator().plant(mutation);
  for (const Probe* probe : order) {
    if (auto verdict = try_on(*probe)) return *verdict;
  }
  return {brief ? Outcome::SurvivedBriefly : Outcome::Survived};
}

}  // namespace myelin::mutation
