// Products of any group size, on the int8 tensor cores. Groups that are multiples of 128 have the
// faster kernels of tiled.cu.
//
// Two small kernels write the activations' limbs to the workspace. Then each warp takes a tile of
// rows and 16 columns through all the blocks in order.
#include "cu/ternary/launchers.hpp"
#include "cu/ternary/steps.cuh"

namespace myelin::cu {
namespace {

constexpr unsigned kWarpColumns = bits::kGemmWarpColumns;
constexpr unsigned kColumnTiles = kWarpColumns / kMmaColumns;
constexpr unsigned kGemmThreads = 128;

struct alignas(16) StoredScale {
  bits::BlockScale scale;
};
static_assert(sizeof(StoredScale) == ops::ProductWorkspace::kBlockBytes);

template <class T>
struct Gemm : ops::TernaryProduct<T> {
  ops::Blocks blocks;
  /// [word][limb][column], 16 activations each.
  uint4* limbs;
  /// [block][column], for float activations.
  StoredScale* block_scales;

  __device__ uint4* limbs_at(std::size_t word, unsigned limb, std::size_t column) const {
    return limbs + (word * this->kLimbs + limb) * this->batch + column;
  }
};

/// A thread takes one block of one column.
__global__ void block_scales_kernel(Gemm<float> op) {
  for (std::size_t i = thread_index(); i < op.blocks.count() * op.batch; i += thread_count()) {
    const ops::Block block = op.blocks[i / op.batch];
    const float* column = op.x + i % op.batch;
    std::uint32_t largest = 0;
#pragma unroll 16
    for (std::size_t k = block.begin; k < block.end; ++k) {
      largest = max(largest, magnitude_bits(__ldg(column + k * op.batch)));
    }
    op.block_scales[i].scale = bits::block_scale(largest);
  }
}

__device__ void split_word(const Gemm<float>& op, std::size_t first, std::size_t column,
                           const float (&x)[kTritsPerWord], std::uint32_t (&split)[kTritsPerWord]) {
  std::size_t index = op.blocks.index_of(first);
  ops::Block block = op.blocks[index];
  bits::BlockScale scale = op.block_scales[index * op.batch + column].scale;
#pragma unroll
  for (unsigned slot = 0; slot < kTritsPerWord; ++slot) {
    if (first + slot == block.end && block.end < op.layout.shape.columns) {
      block = op.blocks.after(block);
      scale = op.block_scales[++index * op.batch + column].scale;
    }
    split[slot] = limbs_of(x[slot], scale);
  }
}

__device__ void split_word(const Gemm<std::int8_t>& /*op*/, std::size_t /*first*/,
                           std::size_t /*column*/, const std::int8_t (&x)[kTritsPerWord],
                           std::uint32_t (&split)[kTritsPerWord]) {
#pragma unroll
  for (unsigned slot = 0; slot < kTritsPerWord; ++slot)
    split[slot] = static_cast<std::uint8_t>(x[slot]);
}

/// A thread takes the 16 activations that meet one word, in one column.
template <class T>
__global__ void limbs_kernel(Gemm<T> op) {
  const TernaryShape& shape = op.layout.shape;
  for (std::size_t i = thread_index(); i < shape.words_per_row() * op.batch; i += thread_count()) {
    const std::size_t word = i / op.batch;
    const std::size_t column = i % op.batch;
    T x[kTritsPerWord];
#pragma unroll
    for (unsigned slot = 0; slot < kTritsPerWord; ++slot) {
      const std::size_t k = word * kTritsPerWord + slot;
      x[slot] = k < shape.columns ? __ldg(op.x + k * op.batch + column) : T{0};
    }
    std::uint32_t split[kTritsPerWord];
    split_word(op, word * kTritsPerWord, column, x, split);
#pragma unroll
    for (unsigned limb = 0; limb < op.kLimbs; ++limb) {
      *op.limbs_at(word, limb, column) = {gather_limb(split, limb), gather_limb(split + 4, limb),
                                          gather_limb(split + 8, limb),
                                          gather_limb(split + 12, limb)};
    }
  }
}

/// One warp's share of the output. Columns past the batch repeat the last one, and are not stored.
template <class T>
class WarpTile {
 public:
  __device__ WarpTile(const Gemm<T>& op, std::size_t tile, std::size_t first_column)
      : op_(op),
        first_row_(tile * bits::kTileRows + 4 * lane_group()),
        first_column_(first_column) {}

  __device__ void add_block(const ops::Block& block, std::size_t index) {
    const uint4 scales = __ldg(reinterpret_cast<const uint4*>(
        op_.scales + bits::tiled_index(first_row_, block.group, op_.layout.groups)));
    TileSums sums[kColumnTiles][Gemm<T>::kLimbs] = {};
    const std::size_t end_word = ceil_div(block.end, kTritsPerWord);
#pragma unroll 2
    for (std::size_t word = block.begin / kTritsPerWord; word < end_word; word += kStepWords) {
      add_step(sums, block, word + lane_in_group(), end_word);
    }
#pragma unroll
    for (unsigned i = 0; i < kLaneColumns; ++i) {
      const std::size_t column = min(output_column(i), op_.batch - 1);
#pragma unroll
      for (unsigned row = 0; row < 4; ++row) {
        const Term term = term_of(sums[i / 2], row, i % 2, __uint_as_float(component(scales, row)),
                                  index * op_.batch + column);
        totals_[i][row] = __fmaf_rn(term.scale, term.sum, totals_[i][row]);
      }
    }
  }

  __device__ void store() const {
#pragma unroll
    for (unsigned i = 0; i < kLaneColumns; ++i) {
      if (output_column(i) >= op_.batch) continue;
#pragma unroll
      for (unsigned row = 0; row < 4; ++row)
        store_result(op_, first_row_ + row, output_column(i), totals_[i][row]);
    }
  }

 private:
  static constexpr unsigned kLaneColumns = 2 * kColumnTiles;

  __device__ std::size_t output_column(unsigned i) const {
    return first_column_ + i / 2 * kMmaColumns + 2 * lane_in_group() + i % 2;
  }

  __device__ void add_step(TileSums (&sums)[kColumnTiles][Gemm<T>::kLimbs], const ops::Block& block,
                           std::size_t word, std::size_t end_word) const {
    // A lane past the block's end reads its last word, and masks all of it away.
    const std::size_t read = min(word, end_word - 1);
    uint4 words = __ldg(reinterpret_cast<const uint4*>(
        op_.words + bits::tiled_index(first_row_, read, op_.layout.row_words)));
    if ((block.begin | block.end) % (kStepWords * kTritsPerWord) != 0) {
      const std::uint32_t mask = block.trits_of(word);
      words = {words.x & mask, words.y & mask, words.z & mask, words.w & mask};
    }
#pragma unroll
    for (unsigned tile = 0; tile < kColumnTiles; ++tile) {
      const std::size_t column =
          min(first_column_ + tile * kMmaColumns + lane_group(), op_.batch - 1);
#pragma unroll
      for (unsigned limb = 0; limb < Gemm<T>::kLimbs; ++limb) {
        multiply_step(sums[tile][limb], words, __ldg(op_.limbs_at(read, limb, column)));
      }
    }
  }

  __device__ Term term_of(const TileSums (&sums)[Gemm<T>::kLimbs], unsigned row, unsigned column,
                          float scale, std::size_t scale_index) const {
    const auto limb = [&](unsigned index) {
      return bits::unscale_sum(sums[index].at[row][column]);
    };
    if constexpr (Gemm<T>::kFloat) {
      return make_term(scale, bits::join_limbs(limb(0), limb(1), limb(2)),
                       op_.block_scales[scale_index].scale);
    } else {
      return {scale, __int2float_rn(static_cast<int>(limb(0)))};
    }
  }

  const Gemm<T>& op_;
  std::size_t first_row_;
  std::size_t first_column_;
  float totals_[kLaneColumns][4] = {};
};

/// Tiles of rows vary fastest, so the warps of a block share their activations through L1.
template <class T>
__global__ void __launch_bounds__(kGemmThreads)
    gemm_kernel(const __grid_constant__ Gemm<T> op, std::size_t warp_tiles) {
  for (std::size_t i = warp_index(); i < warp_tiles; i += warp_count()) {
    WarpTile<T> tile(op, i % op.layout.tiles, i / op.layout.tiles * kWarpColumns);
    ops::Block block = op.blocks.first();
    for (std::size_t index = 0; index < op.blocks.count(); ++index) {
      tile.add_block(block, index);
      block = op.blocks.after(block);
    }
    tile.store();
  }
}

}  // namespace

template <class T>
void launch_gemm(const Launch& on, const ops::TernaryProduct<T>& op) {
  const TernaryShape& shape = op.layout.shape;
  const std::size_t limb_bytes =
      ops::ProductWorkspace::of<T>(shape).limb_bytes_per_column * op.batch;
  const Gemm<T> gemm{op, ops::Blocks(shape, op.kLongestBlock),
                     reinterpret_cast<uint4*>(on.workspace),
                     reinterpret_cast<StoredScale*>(on.workspace + limb_bytes)};
  if (shape.columns != 0) {
    if constexpr (Gemm<T>::kFloat) {
      block_scales_kernel<<<grid_for(on, gemm.blocks.count() * op.batch), kBlockThreads, 0,
                            on.stream>>>(gemm);
    }
    limbs_kernel<<<grid_for(on, shape.words_per_row() * op.batch), kBlockThreads, 0, on.stream>>>(
        gemm);
  }
  const std::size_t warp_tiles = op.layout.tiles * ceil_div(op.batch, kWarpColumns);
  gemm_kernel<<<grid_for(on, warp_tiles, kGemmThreads / kWarpSize), kGemmThreads, 0, on.stream>>>(
      gemm, warp_tiles);
}

template void launch_gemm(const Launch&, const ops::TernaryProduct<float>&);
template void launch_gemm(const Launch&, const ops::TernaryProduct<std::int8_t>&);

void list_gemm_kernels(KernelList& kernels) {
  kernels.push_back(kernel("block_scales", block_scales_kernel));
  kernels.push_back(kernel(kernel_name<float>("limbs"), limbs_kernel<float>));
  kernels.push_back(kernel(kernel_name<std::int8_t>("limbs"), limbs_kernel<std::int8_t>));
  kernels.push_back(kernel(kernel_name<float>("gemm"), gemm_kernel<float>));
  kernels.push_back(kernel(kernel_name<std::int8_t>("gemm"), gemm_kernel<std::int8_t>));
}

}  // namespace myelin::cu
