#include "ops/sat/formula.hpp"

namespace myelin {
namespace {

using detail::argument;
using detail::assignment_words;
using detail::HostCall;
using detail::refuse;
using detail::StreamCall;

constexpr const char* kInitialize = "sat_initialize";
constexpr const char* kStep = "sat_step";
constexpr const char* kScores = "sat_scores";
constexpr const char* kCheck = "sat_check";
constexpr const char* kBest = "sat_best";
constexpr const char* kExtract = "sat_extract";

}  // namespace

void sat_initialize(Stream& stream, std::size_t variables, const SatWalkers& walkers,
                    std::uint32_t attempt, View<std::uint32_t> assignments) {
  const StreamCall call(kInitialize, stream);
  const std::size_t words = assignment_words(kInitialize, variables, walkers.count, walkers.first);
  call.check({argument("assignments", assignments, words)});
  if (words == 0) return;
  call.run(ops::SatInitialize{static_cast<std::uint32_t>(variables), attempt, walkers,
                              assignments.data()});
}

void sat_step(Stream& stream, const SatFormula& formula, const SatWalkers& walkers,
              const SatFlips& flips, View<const std::uint32_t> from, const SatWalkViews& to) {
  const StreamCall call(kStep, stream);
  const std::size_t words =
      assignment_words(kStep, formula.variables(), walkers.count, walkers.first);
  if (flips.rule != SatRule::ProbSat && flips.rule != SatRule::WalkSat)
    refuse(kStep, ": there is no rule ", static_cast<int>(flips.rule));
  call.check({argument("from", from, words)});
  call.check({SatFormulaAccess::argument(formula),
              argument("from", from, from.data() == to.assignments.data() ? 0 : words),
              argument("assignments", to.assignments, words),
              argument("scores", to.scores, walkers.count),
              argument("lowest_scores", to.lowest_scores, walkers.count),
              argument("lowest_flips", to.lowest_flips, walkers.count)});
  call.run(ops::SatStep{SatFormulaAccess::lists(formula), walkers, flips, from.data(),
                        to.assignments.data(), to.scores.data(), to.lowest_scores.data(),
                        to.lowest_flips.data()},
           ops::SatWorkspace::of(SatFormulaAccess::lists(formula), walkers.count).bytes());
}

void sat_scores(Stream& stream, const SatFormula& formula, View<const std::uint32_t> assignments,
                std::size_t walkers, View<std::int32_t> scores, View<std::uint8_t> flags) {
  const StreamCall call(kScores, stream);
  const std::size_t words = assignment_words(kScores, formula.variables(), walkers);
  call.check({SatFormulaAccess::argument(formula), argument("assignments", assignments, words),
              argument("scores", scores, walkers),
              argument("flags", flags, flags.empty() ? 0 : walkers * formula.clauses())});
  call.run(ops::SatScores{SatFormulaAccess::lists(formula), assignments.data(), walkers,
                          scores.data(), flags.empty() ? nullptr : flags.data()});
}

void sat_check(Stream& stream, View<const std::int32_t> scores, View<std::uint8_t> solved) {
  const StreamCall call(kCheck, stream);
  const std::size_t walkers = detail::element_count(kCheck, "scores", 1, scores.size());
  call.check({argument("scores", scores, walkers), argument("solved", solved, walkers)});
  if (walkers != 0) call.run(ops::SatCheck{scores.data(), walkers, solved.data()});
}

void sat_best(Stream& stream, View<const std::int32_t> scores, View<std::int32_t> score,
              View<std::int32_t> walker) {
  const StreamCall call(kBest, stream);
  assignment_words(kBest, 0, scores.size());
  call.check({argument("scores", scores, scores.size()), argument("score", score, 1),
              argument("walker", walker, 1)});
  call.run(ops::SatFindBest{scores.data(), static_cast<std::uint32_t>(scores.size()), score.data(),
                            walker.data()});
}

void sat_extract(Stream& stream, View<const std::uint32_t> assignments, std::size_t variables,
                 std::size_t walkers, View<const std::int32_t> walker, View<std::uint8_t> values) {
  const StreamCall call(kExtract, stream);
  call.check({argument("assignments", assignments, assignment_words(kExtract, variables, walkers)),
              argument("walker", walker, 1), argument("values", values, variables)});
  if (variables == 0) return;
  call.run(ops::SatExtract{assignments.data(), static_cast<std::uint32_t>(variables),
                           static_cast<std::uint32_t>(walkers), walker.data(), values.data()});
}

std::size_t sat_workspace_bytes(const SatFormula& formula, std::size_t walkers) {
  return ops::SatWorkspace::of(SatFormulaAccess::lists(formula), walkers).bytes() +
         detail::kDeviceAlignment;
}

std::vector<std::uint32_t> sat_initialize(const Context& context, std::size_t variables,
                                          const SatWalkers& walkers, std::uint32_t attempt) {
  HostCall call(kInitialize, context);
  auto assignments = context.allocate<std::uint32_t>(
      assignment_words(kInitialize, variables, walkers.count, walkers.first));
  sat_initialize(call.stream(), variables, walkers, attempt, assignments);
  return call.result(assignments);
}

SatWalk sat_step(const Context& context, const SatFormula& formula, const SatWalkers& walkers,
                 const SatFlips& flips, std::span<const std::uint32_t> from) {
  HostCall call(kStep, context);
  auto assignments = call.input(
      "from", from, assignment_words(kStep, formula.variables(), walkers.count, walkers.first));
  auto scores = context.allocate<std::int32_t>(walkers.count);
  auto lowest_scores = context.allocate<std::int32_t>(walkers.count);
  auto lowest_flips = context.allocate<std::uint32_t>(walkers.count);
  sat_step(call.stream(), formula, walkers, flips, assignments,
           {assignments, scores, lowest_scores, lowest_flips});
  return {call.result(assignments), call.result(scores), call.result(lowest_scores),
          call.result(lowest_flips)};
}

std::vector<std::int32_t> sat_scores(const Context& context, const SatFormula& formula,
                                     std::span<const std::uint32_t> assignments,
                                     std::size_t walkers) {
  HostCall call(kScores, context);
  const auto rows = call.input("assignments", assignments,
                               assignment_words(kScores, formula.variables(), walkers));
  auto scores = context.allocate<std::int32_t>(walkers);
  sat_scores(call.stream(), formula, rows, walkers, scores);
  return call.result(scores);
}

std::vector<std::uint8_t> sat_check(const Context& context, std::span<const std::int32_t> scores) {
  HostCall call(kCheck, context);
  const auto given = call.input("scores", scores, scores.size());
  auto solved = context.allocate<std::uint8_t>(scores.size());
  sat_check(call.stream(), given, solved);
  return call.result(solved);
}

SatBest sat_best(const Context& context, std::span<const std::int32_t> scores) {
  HostCall call(kBest, context);
  const auto given = call.input("scores", scores, scores.size());
  auto pair = context.allocate<std::int32_t>(2);
  sat_best(call.stream(), given, pair.view().subview(0, 1), pair.view().subview(1, 1));
  const std::vector<std::int32_t> best = call.result(pair);
  return {best[0], best[1]};
}

std::vector<std::uint8_t> sat_extract(const Context& context,
                                      std::span<const std::uint32_t> assignments,
                                      std::size_t variables, std::size_t walkers,
                                      std::size_t walker) {
  HostCall call(kExtract, context);
  detail::require_size(kExtract, "assignments", assignments.size(),
                       assignment_words(kExtract, variables, walkers));
  if (walker >= walkers) refuse(kExtract, ": there is no walker ", walker, " among ", walkers);
  static constexpr std::array<std::int32_t, 1> kOnlyRow{0};
  const std::size_t words = sat_words(variables);
  const auto row = call.input("assignments", assignments.subspan(walker * words), words);
  const auto index = call.input<std::int32_t>("walker", kOnlyRow, 1);
  auto values = context.allocate<std::uint8_t>(variables);
  sat_extract(call.stream(), row, variables, 1, index, values);
  return call.result(values);
}

}  // namespace myelin
