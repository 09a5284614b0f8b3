// The sizes at which the routing kernels change their ways. Cases draw their shapes from these.
#pragma once

#include <myelin/routing_types.hpp>

#include "bits/tiles.hpp"

namespace myelin::bits {

/// The quads of a row that a lane holds: at least, and with a whole tile to a warp.
inline constexpr unsigned kFewestLaneQuads = 2;
inline constexpr unsigned kTileLaneQuads = 8;
/// The most tiles of a row that one block of the softmax keeps in its registers.
inline constexpr unsigned kMostResidentTiles = detail::kRowSlots;
/// The most blocks of a vector that are reduced in one launch.
inline constexpr unsigned kMostBlocksAtOnce = 32;

}  // namespace myelin::bits
