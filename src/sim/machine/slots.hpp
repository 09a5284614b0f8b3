#pragma once

#include <cstdint>
#include <span>

#include "sim/machine/program.hpp"

namespace myelin::sim {

/// Renumbers a routine's registers so that those which are never live together share a slot, and
/// returns how many slots that takes. nvcc names thousands, and a warp's should fit in the cache.
/// `entry` is the index of ops[0] in its program.
std::uint32_t assign_slots(std::span<Op> ops, std::uint32_t entry, std::uint32_t registers);

}  // namespace myelin::sim
