// The sizes that the ternary kernels cut their work into. Cases draw their shapes from these, so a
// kernel that is tuned anew takes its tests along.
#pragma once

#include "bits/tiles.hpp"

namespace myelin::bits {

/// The most slices of 128 columns, and the most tiles of rows, that a GEMV block takes at once.
inline constexpr unsigned kGemvMostWarps = 32;
inline constexpr unsigned kGemvMostTiles = 2;
/// Up to this batch, the GEMV may take one column after another.
inline constexpr unsigned kGemvMostColumns = 8;
/// The warps of a tiled GEMM's block, and the most tiles of rows and columns that each takes.
inline constexpr unsigned kTiledWarps = 4;
inline constexpr unsigned kTiledMostTiles = 2;
inline constexpr unsigned kTiledMostColumns = 64;
/// The most slices of 128 columns that such a block holds in shared memory.
inline constexpr unsigned kTiledMostSlicesAhead = 12;
/// The columns of the batch that one warp of the GEMM for any group size takes.
inline constexpr unsigned kGemmWarpColumns = 16;

}  // namespace myelin::bits
