// One slice of a tiled product in shared memory, and how a block copies it there.
#pragma once

#include "cu/common/tile_loop.cuh"
#include "cu/ternary/slices.cuh"

namespace myelin::cu {

/// How a block divides its work. Its warps lie one below the other, and share their columns.
struct Tiling {
  /// The tiles of rows of one warp.
  unsigned tiles = 1;
  unsigned columns;
  unsigned stages;
  unsigned slices_per_stage = 1;
  /// Further warps, the block's first, that only copy. With none, every warp copies too.
  unsigned copy_warps = 0;
  unsigned blocks_per_multiprocessor = 2;

  constexpr unsigned octets() const { return columns / kMmaColumns; }
  constexpr unsigned block_tiles() const { return bits::kTiledWarps * tiles; }
  constexpr unsigned threads() const { return (copy_warps + bits::kTiledWarps) * kWarpSize; }
  constexpr unsigned copy_threads() const {
    return copy_warps == 0 ? threads() : copy_warps * kWarpSize;
  }
};

template <Tiling Shape>
__device__ unsigned first_tile_of_warp() {
  return (threadIdx.x / kWarpSize - Shape.copy_warps) * Shape.tiles;
}

/// A chunk holds one word, or the scales, of four rows.
inline constexpr unsigned kChunksPerWord = bits::kTileRows / 4;
inline constexpr unsigned kChunksPerSlice = bits::kRowPaddingWords * kChunksPerWord;

template <class T, Tiling Shape>
struct StagedSlice {
  static constexpr unsigned kPlanes = ops::TernaryProduct<T>::kLimbs * kLimbPlanes;

  uint4 words[Shape.block_tiles()][kChunksPerSlice];
  uint4 scales[Shape.block_tiles()][kChunksPerWord];
  Int8Tile<kPlanes, Shape.columns> limbs;
  /// For float activations.
  alignas(uint4) uint2 column_scales[Shape.columns];

  /// Permuted, since a quarter of a warp reads the same two chunks of four words at once.
  __device__ static unsigned place_of(unsigned word, unsigned chunk) {
    return word * kChunksPerWord + (chunk ^ (word % kStepWords * 2));
  }

  // The lane's operands, as multiply_step takes them. `tile` counts from its warp's first.
  __device__ uint4 lane_words(unsigned tile, unsigned step) const {
    return words[first_tile_of_warp<Shape>() + tile]
                [step * kStepWords * kChunksPerWord + place_of(lane_in_group(), lane_group())];
  }
  __device__ uint4 lane_limbs(unsigned octet, unsigned limb, unsigned step) const {
    return limbs.fragment(limb * kLimbPlanes + step * kStepWords, octet * kMmaColumns);
  }
  __device__ uint4 lane_scales(unsigned tile) const {
    return scales[first_tile_of_warp<Shape>() + tile][lane_group()];
  }
  /// The factor and the excess of one column, then of the next.
  __device__ uint4 lane_column_scales(unsigned octet) const {
    return *reinterpret_cast<const uint4*>(
        &column_scales[octet * kMmaColumns + 2 * lane_in_group()]);
  }
};

class GroupCounter {
 public:
  __device__ explicit GroupCounter(unsigned slices_per_group) : size_(slices_per_group) {}

  /// Counts a slice. Gives how many of its scale group are done, or 0 if all are.
  __device__ unsigned next() {
    done_ = done_ + 1 == size_ ? 0 : done_ + 1;
    return done_;
  }

 private:
  unsigned size_;
  unsigned done_ = 0;
};

/// One thread's share of copying a block's slices in order. A tile past the end repeats the last.
template <class T, Tiling Shape>
class SliceReader {
 public:
  __device__ SliceReader(const ops::TernaryProduct<T>& op, const Slices& slices,
                         std::size_t first_tile, std::size_t first_column)
      : limbs_(slices.limbs, op.batch, first_column),
        group_(slices.per_group),
        column_scales_(slices.scales + first_column + threadIdx.x),
        batch_(op.batch),
        has_column_(first_column + threadIdx.x < op.batch) {
    const std::size_t read = min(first_tile + tile(), op.layout.tiles - 1) * kChunksPerWord;
    words_ = reinterpret_cast<const uint4*>(op.words) + read * op.layout.row_words + chunk();
    scales_ = reinterpret_cast<const uint4*>(op.scales) + read * op.layout.groups + chunk();
  }

  __device__ void fetch(StagedSlice<T, Shape>& slice) {
#pragma unroll
    for (unsigned first = 0; first < kChunksPerSlice; first += kThreadsPerTile) {
      const unsigned at = first + chunk();
      copy_async(&slice.words[tile()][slice.place_of(at / kChunksPerWord, at % kChunksPerWord)],
                 words_ + first);
    }
    words_ += kChunksPerSlice;
    limbs_.fetch(slice.limbs);
    if (chunk() < kChunksPerWord) copy_async(&slice.scales[tile()][chunk()], scales_);
    if (group_.next() == 0) scales_ += kChunksPerWord;
    if constexpr (ops::TernaryProduct<T>::kFloat) {
      if (threadIdx.x < Shape.columns)
        copy_async(&slice.column_scales[threadIdx.x], column_scales_, has_column_);
      column_scales_ += batch_;
    }
  }

 private:
  static constexpr unsigned kThreadsPerTile = Shape.copy_threads() / Shape.block_tiles();
  static_assert(kChunksPerSlice % kThreadsPerTile == 0 && kThreadsPerTile >= kChunksPerWord);

  __device__ static unsigned tile() { return threadIdx.x / kThreadsPerTile; }
  __device__ static unsigned chunk() { return threadIdx.x % kThreadsPerTile; }

  Int8TileReader<StagedSlice<T, Shape>::kPlanes, Shape.columns, Shape.copy_threads()> limbs_;
  GroupCounter group_;
  const uint4* words_;
  const uint4* scales_;
  const uint2* column_scales_;
  std::size_t batch_;
  bool has_column_;
};

}  // namespace myelin::cu
