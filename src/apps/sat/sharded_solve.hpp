#pragma once

#include <myelin/sat.hpp>

#include "apps/ranks/ranks.hpp"

namespace myelin::apps {

/// Gives every rank the first one's formula.
void share_formula(const Ranks& ranks, Cnf& cnf);

/// sat_solve, with a share of the walkers for each rank. It finishes the job. The result, which the
/// first rank alone gets, is that of one process. `options.walkers` is not 0.
SatResult solve_in_shards(const Ranks& ranks, const Context& context, const Cnf& cnf,
                          const SatOptions& options);

}  // namespace myelin::apps
