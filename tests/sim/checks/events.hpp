// Hand-made events, in place of a machine.
#pragma once

#include <cstdint>

#include "sim/observer.hpp"

namespace myelin::sim {

constexpr LaneMask kAllLanes = ~LaneMask{0};

/// Lane i gets `first + i * stride`.
inline Lanes strided(std::uint64_t first, std::uint64_t stride) {
  Lanes addresses = {};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) addresses[lane] = first + lane * stride;
  return addresses;
}

}  // namespace myelin::sim
