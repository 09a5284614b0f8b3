// The walkers' random numbers, for the kernels and the CPU backend.
#pragma once

#include <myelin/sat_types.hpp>

#include "bits/philox.hpp"

namespace myelin::bits {

/// A word of a walker's first assignment.
MYELIN_PORTABLE std::uint32_t start_word(std::uint64_t seed, std::uint32_t walker,
                                         std::uint32_t attempt, std::uint32_t word,
                                         std::uint32_t variables) {
  const PhiloxWords draws = philox(seed, {word / 4, attempt, walker, detail::kSatStartDraws});
  const std::uint32_t even = (word & 2) == 0 ? draws.x : draws.z;
  const std::uint32_t odd = (word & 2) == 0 ? draws.y : draws.w;
  const std::uint32_t used = word == variables / 32 ? (1U << variables % 32) - 1 : ~0U;
  return (word % 2 == 0 ? even : odd) & used;
}

/// x picks the clause, y the variable, and z says whether WalkSAT's step is noise.
MYELIN_PORTABLE PhiloxWords flip_draws(std::uint64_t seed, std::uint32_t walker,
                                       std::uint64_t flip) {
  return philox(seed, {static_cast<std::uint32_t>(flip >> 32), static_cast<std::uint32_t>(flip),
                       walker, detail::kSatFlipDraws});
}

MYELIN_PORTABLE std::uint32_t draw_below(std::uint32_t draw, std::uint32_t bound) {
  return static_cast<std::uint32_t>(std::uint64_t{draw} * bound >> 32);
}

}  // namespace myelin::bits
