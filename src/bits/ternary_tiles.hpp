// The sizes that the ternary kernels cut their work into. Cases draw their shapes from these, so a
// kernel that is tuned anew takes its tests along.
#pragma once

namespace myelin::bits {

/// The most slices of 128 columns, and the most tiles of rows, that a GEMV block takes at once.
inline constexpr unsigned kGemvMostWarps = 32;
inline constexpr unsigned kGemvMostTiles = 2;
/// Up to this batch, reading the weights again from L2 costs less than the GEMM's three launches.
inline constexpr unsigned kGemvMostColumns = 8;
/// The columns of the batch that one warp of the GEMM takes.
inline constexpr unsigned kGemmWarpColumns = 16;
/// Threads of a block in the element-wise kernels.
inline constexpr unsigned kElementwiseThreads = 256;

}  // namespace myelin::bits
