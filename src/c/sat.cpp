#include <algorithm>

#include <myelin/sat.hpp>

#include "c/boundary.hpp"

using namespace myelin;
using namespace myelin::c;

namespace {

Cnf native(myelin_cnf cnf) {
  const auto literals = host(cnf.literals, "literals");
  return {cnf.variables, {literals.begin(), literals.end()}};
}

SatRule rule_of(myelin_sat_rule rule) { return choice(rule, SatRule::WalkSat, "the rule"); }

SatWalkers native(myelin_sat_walkers walkers) {
  return {walkers.count, walkers.seed, walkers.first};
}

SatFlips native(myelin_sat_flips flips) { return {flips.count, flips.first, rule_of(flips.rule)}; }

SatWalkViews native(const myelin_sat_walk& walk) {
  return {view(walk.assignments), view(walk.scores), view(walk.lowest_scores),
          view(walk.lowest_flips)};
}

const SatFormula& native(const myelin_sat_formula* formula) {
  return object<const SatFormula>(formula, "the formula");
}

myelin_sat_progress for_c(const SatProgress& progress) {
  return {progress.flips, progress.fewest_false_clauses, progress.seconds};
}

SatOptions native(const myelin_sat_options& given) {
  require_unused(given.reserved);
  SatOptions options{given.seed,      given.walkers,       rule_of(given.rule),
                     given.max_flips, given.restart_flips, given.max_seconds};
  options.first_walker = given.first_walker;
  if (given.progress != nullptr) {
    options.progress = [given](const SatProgress& progress) {
      const myelin_sat_progress so_far = for_c(progress);
      return given.progress(given.user, &so_far);
    };
  }
  return options;
}

}  // namespace

myelin_sat_options myelin_default_sat_options() {
  const SatOptions options;
  return {options.seed,
          options.walkers,
          options.first_walker,
          static_cast<myelin_sat_rule>(options.rule),
          options.max_flips,
          options.restart_flips,
          options.max_seconds,
          nullptr,
          nullptr};
}

myelin_status myelin_sat_solve(const myelin_context* context, myelin_cnf cnf,
                               myelin_sat_options options, myelin_u8_out values,
                               myelin_sat_result* result) {
  return give(__func__, result, [&] {
    if (host(values, "values").size() < cnf.variables) {
      throw std::invalid_argument("values has " + std::to_string(values.size) +
                                  " elements, but needs " + std::to_string(cnf.variables));
    }
    const SatResult found = sat_solve(native(context), native(cnf), native(options));
    std::ranges::copy(found.values, values.data);
    return myelin_sat_result{static_cast<myelin_sat_end>(found.end),
                             found.false_clauses,
                             found.walker,
                             found.walker_flips,
                             found.walker_restarts,
                             for_c(found.progress)};
  });
}

myelin_status myelin_sat_formula_from_host(const myelin_context* context, myelin_cnf cnf,
                                           myelin_sat_formula** formula) {
  return create(__func__, formula, [&] { return SatFormula(native(context), native(cnf)); });
}

void myelin_sat_formula_destroy(myelin_sat_formula* formula) { destroy<SatFormula>(formula); }

myelin_status myelin_sat_initialize(myelin_stream* stream, size_t variables,
                                    myelin_sat_walkers walkers, uint32_t attempt,
                                    myelin_u32_out assignments) {
  return on_stream(__func__, stream, [&](Stream& on) {
    sat_initialize(on, variables, native(walkers), attempt, view(assignments));
  });
}

myelin_status myelin_sat_step(myelin_stream* stream, const myelin_sat_formula* formula,
                              myelin_sat_walkers walkers, myelin_sat_flips flips,
                              myelin_u32_in from, myelin_sat_walk to) {
  return on_stream(__func__, stream, [&](Stream& on) {
    sat_step(on, native(formula), native(walkers), native(flips), view(from), native(to));
  });
}

myelin_status myelin_sat_scores(myelin_stream* stream, const myelin_sat_formula* formula,
                                myelin_u32_in assignments, size_t walkers, myelin_i32_out scores,
                                myelin_u8_out flags) {
  return on_stream(__func__, stream, [&](Stream& on) {
    sat_scores(on, native(formula), view(assignments), walkers, view(scores), view(flags));
  });
}

myelin_status myelin_sat_check(myelin_stream* stream, myelin_i32_in scores, myelin_u8_out solved) {
  return on_stream(__func__, stream,
                   [&](Stream& on) { sat_check(on, view(scores), view(solved)); });
}

myelin_status myelin_sat_best(myelin_stream* stream, myelin_i32_in scores, myelin_i32_out score,
                              myelin_i32_out walker) {
  return on_stream(__func__, stream,
                   [&](Stream& on) { sat_best(on, view(scores), view(score), view(walker)); });
}

myelin_status myelin_sat_extract(myelin_stream* stream, myelin_u32_in assignments, size_t variables,
                                 size_t walkers, myelin_i32_in walker, myelin_u8_out values) {
  return on_stream(__func__, stream, [&](Stream& on) {
    sat_extract(on, view(assignments), variables, walkers, view(walker), view(values));
  });
}

myelin_status myelin_sat_workspace_bytes(const myelin_sat_formula* formula, size_t walkers,
                                         size_t* bytes) {
  return give(__func__, bytes, [&] { return sat_workspace_bytes(native(formula), walkers); });
}
