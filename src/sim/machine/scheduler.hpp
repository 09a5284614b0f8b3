#pragma once

#include <random>

#include "sim/machine/state.hpp"

namespace myelin::sim {

/// Runs a grid, with up to `resident` blocks on each multiprocessor at once. Blocks start in the
/// order of their indices, as on a device; `random` picks which warp runs next, and for how long.
Outcome run_grid(Launch& launch, unsigned resident, std::mt19937_64& random);

}  // namespace myelin::sim
