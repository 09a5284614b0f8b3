// A block takes some tiles of rows and some columns through all the slices in order, which is the
// order of the GEMV's roundings.
#pragma once

#include "cu/ternary/tiled_totals.cuh"

namespace myelin::cu {

template <class T>
struct TiledProduct : ops::TernaryProduct<T> {
  Slices slices;
  /// Rows vary fastest in the grid, so the blocks that run together share activations through L2.
  unsigned row_blocks;
  /// Whether two neighbouring results can be stored as one.
  bool stores_pairs;
};

template <class T, Tiling Shape>
using SliceRing = Ring<StagedSlice<T, Shape>, Shape.stages, Shape.slices_per_stage>;

/// A warp's share of the output.
template <class T, Tiling Shape>
class WarpResults {
 public:
  __device__ explicit WarpResults(const TiledProduct<T>& op)
      : op_(op),
        block_tile_(std::size_t{blockIdx.x % op.row_blocks} * Shape.block_tiles()),
        column_(std::size_t{blockIdx.x / op.row_blocks} * Shape.columns) {}

  __device__ static SliceRing<T, Shape>& ring() {
    extern __shared__ uint4 shared[];
    return reinterpret_cast<SliceRing<T, Shape>&>(shared);
  }

  __device__ bool exist() const {
    if constexpr (Shape.copy_warps != 0) {
      if (copies()) return false;
    }
    return tile() < op_.layout.tiles;
  }

  /// Every thread of the block calls this.
  template <class Totals>
  __device__ void sum_into(Totals& totals) const {
    SliceReader<T, Shape> reader(op_, op_.slices, block_tile_, column_);
    ring().run(
        op_.slices.count, copies(), exist(),
        [&](StagedSlice<T, Shape>& slice) { reader.fetch(slice); },
        [&](const StagedSlice<T, Shape>& slice) { totals.add(slice); });
  }

  __device__ void store(LaneTotals<Shape>& totals) const {
    const std::size_t column = column_ + 2 * lane_in_group();
    if (!exist() || column >= op_.batch) return;
    const auto columns = static_cast<unsigned>(min(op_.batch - column, std::size_t{Shape.columns}));
    if constexpr (!ops::TernaryProduct<T>::kFloat) {
      if (op_.x_scales != nullptr) scale_columns(totals, op_.x_scales + column, columns);
    }
#pragma unroll
    for (unsigned i = 0; i < 4 * Shape.tiles; ++i) {
      const std::size_t row = (tile() + i / 4) * bits::kTileRows + 4 * lane_group() + i % 4;
      if (row >= op_.layout.shape.rows) return;
#pragma unroll
      for (unsigned at = 0; at < Shape.columns; at += kMmaColumns) {
        store_pair(op_.y + row * op_.batch + column, at, columns,
                   &totals[i / 4][at / kMmaColumns][i % 4 * 2]);
      }
    }
  }

 private:
  __device__ static bool copies() {
    return Shape.copy_warps == 0 || threadIdx.x < Shape.copy_threads();
  }
  __device__ std::size_t tile() const { return block_tile_ + first_tile_of_warp<Shape>(); }

  __device__ static void scale_columns(LaneTotals<Shape>& totals, const float* factors,
                                       unsigned columns) {
#pragma unroll
    for (unsigned i = 0; i < 2 * Shape.octets(); ++i) {
      const float factor = __ldg(factors + min(i / 2 * kMmaColumns + i % 2, columns - 1));
#pragma unroll
      for (unsigned row = 0; row < 4 * Shape.tiles; ++row) {
        float& total = totals[row / 4][i / 2][row % 4 * 2 + i % 2];
        total = __fmul_rn(total, factor);
      }
    }
  }

  /// Three guarded stores and no branch.
  __device__ void store_pair(float* y, unsigned at, unsigned columns, const float* pair) const {
    if (op_.stores_pairs && at < columns) *reinterpret_cast<float2*>(y + at) = {pair[0], pair[1]};
    if (!op_.stores_pairs && at < columns) y[at] = pair[0];
    if (!op_.stores_pairs && at + 1 < columns) y[at + 1] = pair[1];
  }

  const TiledProduct<T>& op_;
  std::size_t block_tile_;
  std::size_t column_;
};

// nvcc cannot pass a Tiling to a kernel template, so a type holds it as kNamed::kShape.
template <class Named>
__global__ void __launch_bounds__(Named::kShape.threads(), Named::kShape.blocks_per_multiprocessor)
    tiled_float_kernel(const __grid_constant__ TiledProduct<float> op) {
  const WarpResults<float, Named::kShape> results(op);
  FloatTotals<Named::kShape, false> usual;
  results.sum_into(usual);
  if (__syncthreads_or(usual.excess != 0) == 0) {
    results.store(usual.totals);
    return;
  }
  // Only activations at the very ends of the range have an excess. Starting again for them keeps
  // its branch and its registers out of the usual loop.
  FloatTotals<Named::kShape, true> rare;
  results.sum_into(rare);
  results.store(rare.totals);
}

template <class Named, Int8Blocks Blocks>
__global__ void __launch_bounds__(Named::kShape.threads(), Named::kShape.blocks_per_multiprocessor)
    tiled_int8_kernel(const __grid_constant__ TiledProduct<std::int8_t> op) {
  const WarpResults<std::int8_t, Named::kShape> results(op);
  Int8Totals<Named::kShape, Blocks> warp(op.slices);
  results.sum_into(warp);
  if constexpr (Blocks == Int8Blocks::OneEachRow) {
    // Every slice has the row's one scale.
    if (results.exist()) warp.end_block(results.ring().stages[0][0]);
  }
  results.store(warp.totals);
}

}  // namespace myelin::cu
