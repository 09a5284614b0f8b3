#include <myelin/oracle/sat.hpp>
#include <myelin/sat.hpp>

#include "call.hpp"
#include "steps.hpp"

namespace myelin::fuzz {
namespace {

struct Formula {
  Home home;
  Cnf model;
  SatFormula device;
};
using Shelf = std::vector<Formula>;

void make_formula(Session& session, Shelf& shelf) {
  verify::Choices& choices = session.choices;
  Cnf cnf{session.size(32, 40)};
  const std::size_t range = std::min<std::size_t>(cnf.variables, 40) + (choices.one_in(16) ? 2 : 1);
  oracle::Random random(choices.below(256));
  bool is_valid = cnf.variables <= kMostSatVariables;
  for (std::size_t left = choices.size({64}, 200); left > 0; --left) {
    const auto variable = static_cast<std::int32_t>(random.below(3) == 0 ? 0 : random.below(range));
    cnf.literals.push_back(random.below(2) == 0 ? variable : -variable);
    is_valid = is_valid && static_cast<std::size_t>(variable) <= cnf.variables;
  }
  if (!choices.one_in(16)) cnf.literals.push_back(0);
  is_valid = is_valid && (cnf.literals.empty() || cnf.literals.back() == 0);
  const Home home = session.next_queue()->home;
  const bool refused = is_refused(session, [&] { shelf.push_back({home, cnf, {*home, cnf}}); });
  require(refused != is_valid, "just a malformed formula is refused");
}

/// Null if none could be made.
const Formula* any_formula(Session& session, Shelf& shelf) {
  if (shelf.empty() || session.choices.one_in(4)) make_formula(session, shelf);
  if (shelf.empty()) return nullptr;
  return session.choices.one_in(4) ? &session.any_of(shelf) : &shelf.back();
}

SatWalkers draw_walkers(Session& session) {
  return {session.size(2, 4), session.choices.below(256),
          session.choices.one_in(16) ? kMostSatWalkers - 2 : session.choices.below(3)};
}

/// The words of their assignments.
std::size_t words_of(Call& call, const SatWalkers& walkers, std::size_t variables) {
  if (walkers.count == 0 || walkers.count > kMostSatWalkers - walkers.first)
    call.must_refuse("no walkers, or too many");
  if (variables > kMostSatVariables) call.must_refuse("too many variables");
  return times(walkers.count, sat_words(variables));
}

void initialize(Session& session) {
  const SatWalkers walkers = draw_walkers(session);
  const std::size_t variables = session.size(32, 200);
  Call call(session, "sat_initialize", {walkers.count, variables});
  const std::size_t words = words_of(call, walkers, variables);
  auto rows = call.output<std::uint32_t>(words);
  if (call.run([&] { sat_initialize(call.stream(), variables, walkers, 1, rows.view); },
               [&] { rows.values = sat_initialize(call.context(), variables, walkers, 1); })) {
    call.expect(rows, words, [&] { return oracle::sat_initialize(variables, walkers, 1); });
  }
}

void step(Session& session, const Formula& formula) {
  const SatWalkers walkers = draw_walkers(session);
  const SatFlips flips{static_cast<std::uint32_t>(session.choices.below(40)), 0,
                       session.choices.pick({SatRule::ProbSat, SatRule::WalkSat})};
  Call call(session, "sat_step", {walkers.count, flips.count});
  if (call.home() != formula.home) call.must_refuse("another context's formula");
  call.uses_workspace(sat_workspace_bytes(formula.device, walkers.count));
  const std::size_t words = words_of(call, walkers, formula.model.variables);
  const auto from = call.input<std::uint32_t>(words);
  auto to = call.output<std::uint32_t>(words);
  // The case of the op covers a step in place, which the model would take for an overlap.
  if (!call.is_on_host() && to.view.data() == from.view.data()) return;
  auto scores = call.output<std::int32_t>(walkers.count);
  auto lowest = call.output<std::int32_t>(walkers.count);
  auto after = call.output<std::uint32_t>(walkers.count);
  const auto on_stream = [&] {
    sat_step(call.stream(), formula.device, walkers, flips, from.view,
             {to.view, scores.view, lowest.view, after.view});
  };
  const auto on_host = [&] {
    const SatWalk walk = sat_step(call.context(), formula.device, walkers, flips, from.values);
    std::tie(to.values, scores.values, lowest.values, after.values) =
        std::tie(walk.assignments, walk.scores, walk.lowest_scores, walk.lowest_flips);
  };
  if (!call.run(on_stream, on_host)) return;
  const SatWalk due = oracle::sat_step(formula.model, walkers, flips, from.values);
  call.expect(to, words, [&] { return due.assignments; });
  call.expect(scores, walkers.count, [&] { return due.scores; });
  call.expect(lowest, walkers.count, [&] { return due.lowest_scores; });
  call.expect(after, walkers.count, [&] { return due.lowest_flips; });
}

void score(Session& session, const Formula& formula) {
  const std::size_t walkers = session.size(2, 4);
  Call call(session, "sat_scores", {walkers});
  if (call.home() != formula.home) call.must_refuse("another context's formula");
  const auto rows = call.input<std::uint32_t>(words_of(call, {walkers}, formula.model.variables));
  auto scores = call.output<std::int32_t>(walkers);
  const std::size_t pairs = times(walkers, formula.device.clauses());
  auto flags =
      call.is_on_host() ? Output<std::uint8_t>{} : call.optional_output<std::uint8_t>(pairs);
  if (!call.run(
          [&] {
            sat_scores(call.stream(), formula.device, rows.view, walkers, scores.view, flags.view);
          },
          [&] {
            scores.values = sat_scores(call.context(), formula.device, rows.values, walkers);
          })) {
    return;
  }
  call.expect(scores, walkers,
              [&] { return oracle::sat_scores(formula.model, rows.values, walkers); });
  if (flags.view.empty()) return;
  call.expect(flags, pairs, [&] { return oracle::sat_flags(formula.model, rows.values, walkers); });
}

void check(Session& session) {
  Call call(session, "sat_check", {});
  const auto scores = call.whole_input<std::int32_t>(session.choices.size({256}, 300));
  auto solved = call.output<std::uint8_t>(scores.values.size());
  if (call.run([&] { sat_check(call.stream(), scores.view, solved.view); },
               [&] { solved.values = sat_check(call.context(), scores.values); })) {
    call.expect(solved, scores.values.size(), [&] { return oracle::sat_check(scores.values); });
  }
}

void find_best(Session& session) {
  Call call(session, "sat_best", {});
  const auto scores = call.whole_input<std::int32_t>(session.choices.size({32}, 100));
  words_of(call, {scores.values.size()}, 0);
  auto least = call.output<std::int32_t>(1);
  auto walker = call.output<std::int32_t>(1);
  const auto on_host = [&] {
    const SatBest best = sat_best(call.context(), scores.values);
    least.values = {best.score};
    walker.values = {best.walker};
  };
  if (!call.run([&] { sat_best(call.stream(), scores.view, least.view, walker.view); }, on_host))
    return;
  call.expect(least, 1, [&] { return std::vector{oracle::sat_best(scores.values).score}; });
  call.expect(walker, 1, [&] { return std::vector{oracle::sat_best(scores.values).walker}; });
}

void extract(Session& session) {
  const std::size_t walkers = session.size(2, 4);
  const std::size_t variables = session.size(32, 100);
  auto row = static_cast<std::int32_t>(session.choices.below(4));
  Call call(session, "sat_extract", {walkers, variables});
  const auto rows = call.input<std::uint32_t>(words_of(call, {walkers}, variables));
  const auto walker = call.is_on_host() ? Input<std::int32_t>{} : call.input<std::int32_t>(1);
  if (call.is_on_host() && static_cast<std::size_t>(row) >= walkers)
    call.must_refuse("no such walker");
  auto values = call.output<std::uint8_t>(variables);
  if (!call.run(
          [&] {
            sat_extract(call.stream(), rows.view, variables, walkers, walker.view, values.view);
          },
          [&] {
            values.values = sat_extract(call.context(), rows.values, variables, walkers, row);
          })) {
    return;
  }
  if (!call.is_on_host()) row = walker.values[0];
  call.expect(values, variables,
              [&] { return oracle::sat_extract(rows.values, variables, walkers, row); });
}

}  // namespace

std::vector<Step> sat_steps() {
  const auto shelf = std::make_shared<Shelf>();
  const auto with_formula = [=](void (*take)(Session&, const Formula&)) {
    return [=](Session& session) {
      if (const Formula* formula = any_formula(session, *shelf)) take(session, *formula);
    };
  };
  return {{"initialize walkers", initialize},     {"step walkers", with_formula(step)},
          {"score walkers", with_formula(score)}, {"check walkers", check},
          {"find best walker", find_best},        {"extract walker", extract}};
}

}  // namespace myelin::fuzz
