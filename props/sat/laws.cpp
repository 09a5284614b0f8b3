// What the SAT family promises beyond the oracle's bits. Each law is put to the backend.
#include <cmath>

#include <myelin/oracle/sat.hpp>
#include <myelin/sat.hpp>
#include <myelin/spec/sat.hpp>

#include "props/property.hpp"
#include "support/backend.hpp"
#include "support/catch.hpp"
#include "support/difference.hpp"

namespace myelin::props {
namespace {

using test::context;
using test::difference;
using verify::Choices;
using Words = std::vector<std::uint32_t>;

/// Clauses of mixed lengths, which may repeat a variable with either sign.
Cnf draw_cnf(Choices& choices, std::size_t most_variables) {
  Cnf cnf{1 + choices.below(most_variables)};
  const std::size_t clauses = choices.below(6 * cnf.variables);
  const std::size_t lengths = 1 + choices.below(5);
  oracle::Random random(choices.below(1 << 20));
  for (std::size_t clause = 0; clause < clauses; ++clause) {
    for (std::size_t length = 2 + random.below(lengths); length > 0; --length) {
      const auto variable = static_cast<std::int32_t>(1 + random.below(cnf.variables));
      cnf.literals.push_back(random.below(2) == 0 ? variable : -variable);
    }
    cnf.literals.push_back(0);
  }
  return cnf;
}

SatRule draw_rule(Choices& choices) { return choices.pick({SatRule::ProbSat, SatRule::WalkSat}); }

struct Problem {
  explicit Problem(Choices& choices)
      : cnf(draw_cnf(choices, 50)),
        formula(context(), cnf),
        walkers{1 + choices.below(3), choices.below(1000)},
        rule(draw_rule(choices)),
        start(sat_initialize(context(), cnf.variables, walkers)) {}

  SatWalk step(const Words& from, std::uint32_t count, std::uint64_t first = 0) const {
    return sat_step(context(), formula, walkers, {count, first, rule}, from);
  }

  Cnf cnf;
  SatFormula formula;
  SatWalkers walkers;
  SatRule rule;
  Words start;
};

std::string message(const std::optional<spec::Violation>& found) {
  return found ? found->message : "";
}

// Each call begins with a recount, so single flips never use a count that was kept up.
TEST_CASE("the counts that a walker keeps up are those of a recount", "[sat]") {
  holds("recount", [](Choices& choices) {
    const Problem problem(choices);
    const auto flips = static_cast<std::uint32_t>(1 + choices.below(40));
    Words at = problem.start;
    for (std::uint32_t flip = 0; flip < flips; ++flip) {
      const SatWalk next = problem.step(at, 1, flip);
      const auto found = spec::check_sat_step(problem.cnf, problem.walkers.count,
                                              {1, flip, problem.rule}, at, next);
      if (found) return found->message;
      at = next.assignments;
    }
    const SatWalk whole = problem.step(problem.start, flips);
    return difference(at, whole.assignments) +
           difference(sat_scores(context(), problem.formula, at, problem.walkers.count),
                      whole.scores);
  });
}

TEST_CASE("a walker takes the same path alone", "[sat]") {
  holds("alone", [](Choices& choices) {
    const Problem problem(choices);
    const SatWalkers last{1, problem.walkers.seed, problem.walkers.count - 1};
    const Words start = sat_initialize(context(), problem.cnf.variables, last);
    const SatWalk alone = sat_step(context(), problem.formula, last, {50, 0, problem.rule}, start);
    const Words all = problem.step(problem.start, 50).assignments;
    return difference(Words(all.end() - std::ssize(start), all.end()), alone.assignments);
  });
}

TEST_CASE("repeated literals and tautologies change no path", "[sat]") {
  holds("padding", [](Choices& choices) {
    const Problem problem(choices);
    Cnf padded{problem.cnf.variables};
    for (const std::int32_t literal : problem.cnf.literals) {
      if (literal == 0) padded.literals.insert(padded.literals.end(), {0, 1, 1, -1, 0});
      if (literal != 0) padded.literals.insert(padded.literals.end(), {literal, literal});
    }
    const SatWalk walk = sat_step(context(), SatFormula(context(), padded), problem.walkers,
                                  {50, 0, problem.rule}, problem.start);
    return difference(problem.step(problem.start, 50).assignments, walk.assignments);
  });
}

/// By the oracle, with no rounds but the restarts.
SatResult plain_search(const Cnf& cnf, const SatOptions& options) {
  const SatWalkers walkers{options.walkers, options.seed};
  const std::uint64_t period =
      options.restart_flips != 0 ? options.restart_flips : options.max_flips;
  SatResult best{.false_clauses = SIZE_MAX};
  for (std::uint64_t first = 0; first < options.max_flips; first += period) {
    const Words start = oracle::sat_initialize(cnf.variables, walkers, first / period);
    const auto walk = [&](std::uint64_t count) {
      return oracle::sat_step(cnf, walkers,
                              {static_cast<std::uint32_t>(count), first, options.rule}, start);
    };
    const SatWalk all = walk(std::min(period, options.max_flips - first));
    const std::size_t earlier = best.false_clauses;
    for (std::size_t i = 0; i < walkers.count; ++i) {
      const std::pair<std::size_t, std::uint64_t> low(all.lowest_scores[i],
                                                      first + all.lowest_flips[i]);
      if (low.first >= earlier || low >= std::pair(best.false_clauses, best.walker_flips)) continue;
      const Words rows = walk(all.lowest_flips[i]).assignments;
      best = {
          {}, oracle::sat_extract(rows, cnf.variables, walkers.count, i), low.first, i, low.second};
    }
  }
  return best;
}

TEST_CASE("a search gives the first lowest point of the oracle's paths", "[sat]") {
  holds("solve", [](Choices& choices) -> std::string {
    const Cnf cnf = draw_cnf(choices, 40);
    const SatOptions options{.seed = choices.below(1000),
                             .walkers = 1 + choices.below(4),
                             .rule = draw_rule(choices),
                             .max_flips = 1 + choices.below(100),
                             .restart_flips = choices.pick({0U, 0U, 5U, 40U}),
                             .max_seconds = INFINITY};
    const SatResult due = plain_search(cnf, options);
    const SatResult got = sat_solve(context(), cnf, options);
    if (got.end != (due.false_clauses == 0 ? SatEnd::Solved : SatEnd::FlipLimit)) return "the end";
    return difference<std::uint64_t>({due.false_clauses, due.walker, due.walker_flips},
                                     {got.false_clauses, got.walker, got.walker_flips}) +
           difference(due.values, got.values);
  });
}

TEST_CASE("the best walker's values have its score", "[sat]") {
  holds("best", [](Choices& choices) {
    const Problem problem(choices);
    const SatWalk walk = problem.step(problem.start, 20);
    const SatBest best = sat_best(context(), walk.scores);
    const auto values = sat_extract(context(), walk.assignments, problem.cnf.variables,
                                    problem.walkers.count, best.walker);
    return message(spec::check_sat_best(walk.scores, best)) +
           message(spec::check_sat_check(walk.scores, sat_check(context(), walk.scores))) +
           difference<std::int32_t>(
               {best.score}, {static_cast<std::int32_t>(sat_false_clauses(problem.cnf, values))});
  });
}

}  // namespace
}  // namespace myelin::props
