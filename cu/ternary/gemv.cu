// GEMV in one launch, for groups that are multiples of 128.
//
// The time is the weights' way from memory, so a block asks for all that it can before it does
// anything else. Each warp owns 128 columns of a few tiles of rows. While its weights are under way
// it quantises its own 128 activations; their limbs are the columns of the tensor cores' second
// operand. Warps leave their terms in shared memory, where one warp a tile adds them in order.
#include <array>
#include <limits>
#include <utility>

#include "cu/ternary/launchers.hpp"
#include "cu/ternary/steps.cuh"

namespace myelin::cu {
namespace {

constexpr unsigned kSlice = kTernaryFloatBlock;
constexpr unsigned kSliceWords = kSlice / kTritsPerWord;
constexpr unsigned kSteps = kSliceWords / kStepWords;
static_assert(kSliceWords == bits::kRowPaddingWords && kSlice == 4 * kWarpSize);

/// The sizes in 32 bits, worked out on the host: every warp computes its addresses before it can
/// ask for a byte, so each instruction there delays the whole launch.
struct Geometry {
  unsigned columns;
  unsigned batch;
  unsigned last_tile;
  unsigned words_per_tile;
  unsigned scales_per_tile;
  unsigned slices;
  unsigned slices_per_group;
  /// 2^31 / slices_per_group, rounded up. It divides exactly for up to kMostSlices.
  unsigned group_reciprocal;

  __device__ unsigned group_of(unsigned slice) const {
    return __umulhi(2 * slice, group_reciprocal);
  }
};
constexpr std::size_t kMostSlices = 1 << 15;

/// The limbs of one slice, four to a word.
template <unsigned Limbs>
class alignas(16) SliceLimbs {
 public:
  /// Odd limbs have their halves swapped, so that neighbouring limbs are read from different banks.
  __device__ std::uint32_t& quad(unsigned limb, unsigned index) {
    return quads_[limb][index ^ (limb % 2 * (kWarpSize / 2))];
  }

 private:
  std::uint32_t quads_[Limbs][kWarpSize];
};

/// What differs between the two kinds of activation.
template <class T>
class Activations;

template <>
class Activations<float> {
 public:
  struct alignas(8) Handover {
    Term term;
  };
  /// Adding -0 changes no total, not even -0.
  __device__ static Handover nothing() { return {{0.0F, -0.0F}}; }

  class Total {
   public:
    __device__ void add(const Handover& next) {
      value_ = __fmaf_rn(next.term.scale, next.term.sum, value_);
    }
    __device__ float value() const { return value_; }

   private:
    float value_ = 0.0F;
  };

  __device__ Activations(const float (&x)[4], SliceLimbs<bits::kLimbs>& limbs) {
    const std::uint32_t largest = max(max(magnitude_bits(x[0]), magnitude_bits(x[1])),
                                      max(magnitude_bits(x[2]), magnitude_bits(x[3])));
    scale_ = bits::block_scale(__reduce_max_sync(kAllLanes, largest));
    const std::uint32_t split[4] = {limbs_of(x[0], scale_), limbs_of(x[1], scale_),
                                    limbs_of(x[2], scale_), limbs_of(x[3], scale_)};
#pragma unroll
    for (unsigned limb = 0; limb < bits::kLimbs; ++limb) {
      limbs.quad(limb, lane_index()) = gather_limb(split, limb);
    }
  }

  /// Columns 0 to 2 are the limbs, and so are 4 to 6: every lane then holds a part of some row.
  __device__ static unsigned limb_of_lane() { return min(lane_group() % 4, bits::kLimbs - 1); }

  /// For the lane's own row. Even lanes hold the two low limbs and odd lanes the high one.
  __device__ Handover finish(const std::uint32_t (&pair)[2][2], float scale,
                             bool /*ends_block*/) const {
    const bool odd = lane_index() % 2 == 1;
    std::uint32_t parts[2];
#pragma unroll
    for (unsigned row = 0; row < 2; ++row) {
      const std::uint32_t first = bits::unscale_sum(pair[row][0]);
      parts[row] = odd ? bits::join_limbs(0U, 0U, first)
                       : bits::join_limbs(first, bits::unscale_sum(pair[row][1]), 0U);
    }
    const std::uint32_t other = __shfl_xor_sync(kAllLanes, odd ? parts[0] : parts[1], 1);
    return {make_term(scale, (odd ? parts[1] : parts[0]) + other, scale_)};
  }

 private:
  bits::BlockScale scale_;
};

template <>
class Activations<std::int8_t> {
 public:
  struct alignas(8) Handover {
    float scale;
    /// A slice's sum, times bits::kTritScale. The lowest bit marks the last slice of a block.
    std::uint32_t marked_sum;
  };
  __device__ static Handover nothing() { return {0.0F, 0}; }

  class Total {
   public:
    __device__ void add(const Handover& next) {
      sum_ += next.marked_sum;
      if (sum_ % 2 == 0) return;
      value_ = __fmaf_rn(next.scale, __int2float_rn(static_cast<int>(bits::unscale_sum(sum_ - 1))),
                         value_);
      sum_ = 0;
    }
    __device__ float value() const { return value_; }

   private:
    std::uint32_t sum_ = 0;
    float value_ = 0.0F;
  };

  __device__ Activations(const std::int8_t (&x)[4], SliceLimbs<1>& limbs) {
    const std::uint32_t bytes[4] = {
        static_cast<std::uint8_t>(x[0]), static_cast<std::uint8_t>(x[1]),
        static_cast<std::uint8_t>(x[2]), static_cast<std::uint8_t>(x[3])};
    limbs.quad(0, lane_index()) = gather_limb(bytes, 0);
  }

  __device__ static unsigned limb_of_lane() { return 0; }

  __device__ static Handover finish(const std::uint32_t (&pair)[2][2], float scale,
                                    bool ends_block) {
    return {scale, (lane_index() % 2 == 1 ? pair[1][0] : pair[0][0]) + (ends_block ? 1 : 0)};
  }
};

/// All that a lane reads from global memory for one slice.
template <class T, unsigned Tiles>
struct SliceOperands {
  T x[4];
  uint4 words[Tiles][kSteps];
  float scales[Tiles];
  bool ends_block;

  __device__ void load(const ops::TernaryProduct<T>& op, const Geometry& sizes, unsigned slice) {
    const unsigned k = slice * kSlice + 4 * lane_index();
#pragma unroll
    for (unsigned i = 0; i < 4; ++i) {
      x[i] = k + i < sizes.columns ? __ldg(op.x + ((k + i) * sizes.batch + blockIdx.y)) : T{0};
    }
    // A tile past the end repeats the last one, and is not stored.
    const auto tile_index = [&](unsigned tile) {
      return min(blockIdx.x * Tiles + tile, sizes.last_tile);
    };
    const unsigned first_word =
        (slice * kSliceWords + lane_in_group()) * bits::kTileRows + 4 * lane_group();
#pragma unroll
    for (unsigned tile = 0; tile < Tiles; ++tile) {
      const std::uint32_t* first =
          op.words + (tile_index(tile) * sizes.words_per_tile + first_word);
#pragma unroll
      for (unsigned step = 0; step < kSteps; ++step) {
        words[tile][step] = load_once(first + step * kStepWords * bits::kTileRows);
      }
    }
    const unsigned group = sizes.group_of(slice);
    const unsigned first_scale = group * bits::kTileRows + lane_index();
#pragma unroll
    for (unsigned tile = 0; tile < Tiles; ++tile) {
      scales[tile] = __ldg(op.scales + (tile_index(tile) * sizes.scales_per_tile + first_scale));
    }
    const unsigned done = slice + 1 - group * sizes.slices_per_group;
    constexpr unsigned kSlicesPerBlock = ops::TernaryProduct<T>::kLongestBlock / kSlice;
    ends_block =
        done == sizes.slices_per_group || done % kSlicesPerBlock == 0 || slice + 1 == sizes.slices;
  }
};

template <class T>
using Limbs = SliceLimbs<ops::TernaryProduct<T>::kLimbs>;
template <class T>
using Handover = Activations<T>::Handover;

template <class T, unsigned Tiles>
__device__ void multiply_slice(const SliceOperands<T, Tiles>& operands, Limbs<T>& staged,
                               Handover<T> (&results)[Tiles]) {
  const Activations<T> activations(operands.x, staged);
  __syncwarp();
  uint4 limbs[kSteps];
#pragma unroll
  for (unsigned step = 0; step < kSteps; ++step) {
    const unsigned word = step * kStepWords + lane_in_group();
    limbs[step] =
        *reinterpret_cast<const uint4*>(&staged.quad(Activations<T>::limb_of_lane(), 4 * word));
  }

#pragma unroll
  for (unsigned tile = 0; tile < Tiles; ++tile) {
    TileSums sums{};
#pragma unroll
    for (unsigned step = 0; step < kSteps; ++step)
      multiply_step(sums, operands.words[tile][step], limbs[step]);

    // Two neighbouring lanes share the pair of rows that has their own numbers.
    const bool second = lane_in_group() >= 2;
    const std::uint32_t pair[2][2] = {
        {second ? sums.at[2][0] : sums.at[0][0], second ? sums.at[2][1] : sums.at[0][1]},
        {second ? sums.at[3][0] : sums.at[1][0], second ? sums.at[3][1] : sums.at[1][1]}};
    results[tile] = activations.finish(pair, operands.scales[tile], operands.ends_block);
  }
}

template <class T, unsigned Warps, unsigned Tiles, unsigned BlocksPerMultiprocessor>
__global__ void __launch_bounds__(Warps* kWarpSize, BlocksPerMultiprocessor)
    gemv_kernel(ops::TernaryProduct<T> op, Geometry sizes) {
  static_assert(Warps <= bits::kGemvMostWarps && Tiles <= bits::kGemvMostTiles);
  __shared__ Limbs<T> limbs[Warps];
  __shared__ Handover<T> handovers[Tiles][Warps][bits::kTileRows];
  const unsigned warp = threadIdx.x / kWarpSize;
  typename Activations<T>::Total total;

  for (unsigned first = 0; first < sizes.slices; first += Warps) {
    Handover<T> results[Tiles];
    if (first + warp < sizes.slices) {
      SliceOperands<T, Tiles> operands;
      operands.load(op, sizes, first + warp);
      // Without this, ptxas starts most of the loads only after the activations have arrived.
      __syncwarp();
      multiply_slice(operands, limbs[warp], results);
    } else {
      // With a term from every warp, the sum below can fetch them all ahead of their use.
#pragma unroll
      for (Handover<T>& result : results) result = Activations<T>::nothing();
    }

    if (first != 0) __syncthreads();
#pragma unroll
    for (unsigned tile = 0; tile < Tiles; ++tile)
      handovers[tile][warp][lane_index()] = results[tile];
    __syncthreads();
    if (warp < Tiles) {
#pragma unroll
      for (unsigned i = 0; i < Warps; ++i) total.add(handovers[warp][i][lane_index()]);
    }
  }
  if (warp < Tiles) {
    const std::size_t row =
        (std::size_t{blockIdx.x} * Tiles + warp) * bits::kTileRows + lane_index();
    store_result(op, row, blockIdx.y, total.value());
  }
}

template <class T>
struct Shape {
  unsigned warps;
  unsigned tiles;
  void (*kernel)(ops::TernaryProduct<T>, Geometry);
};

template <class T, unsigned Warps, unsigned Tiles, unsigned BlocksPerMultiprocessor>
constexpr Shape<T> kShape{Warps, Tiles, gemv_kernel<T, Warps, Tiles, BlocksPerMultiprocessor>};

template <class T>
constexpr std::array kShapes{kShape<T, 32, 1, 1>, kShape<T, 32, 2, 1>, kShape<T, 16, 2, 2>};

template <class T>
void list_shapes(KernelList& kernels) {
  for (const Shape<T>& shape : kShapes<T>) {
    const std::string sizes =
        ", " + std::to_string(shape.warps) + " warps, " + std::to_string(shape.tiles) + " tiles";
    kernels.push_back(kernel(kernel_name<T>("gemv", sizes), shape.kernel));
  }
}

}  // namespace

int gemv_shapes() { return kShapes<float>.size(); }

bool gemv_fits(const ops::FastLayout& layout, std::size_t batch) {
  constexpr std::size_t kMostIndex = std::numeric_limits<unsigned>::max();
  return (layout.shape.group_size % kSlice == 0 || layout.groups <= 1) &&
         batch <= bits::kGemvMostColumns && layout.row_words <= kMostSlices * kSliceWords &&
         layout.word_count() <= kMostIndex && layout.tiles <= kMostIndex / bits::kTileRows &&
         layout.shape.columns * batch <= kMostIndex;
}

int best_gemv_shape(const Launch& on, const ops::FastLayout& layout) {
  // While every block can have a multiprocessor of its own, the widest finishes soonest. Past
  // that, two narrower ones to each are faster: one computes while the other waits for memory.
  if (layout.tiles <= on.multiprocessors) return 0;
  return layout.tiles <= 2 * on.multiprocessors ? 1 : 2;
}

template <class T>
void launch_gemv(const Launch& on, const ops::TernaryProduct<T>& op, int shape_index) {
  const ops::FastLayout& layout = op.layout;
  const auto narrow = [](std::size_t size) { return static_cast<unsigned>(size); };
  const std::size_t slices_per_group = ceil_div(layout.shape.group_size, kSlice);
  const Geometry sizes{
      .columns = narrow(layout.shape.columns),
      .batch = narrow(op.batch),
      .last_tile = narrow(layout.tiles - 1),
      .words_per_tile = narrow(layout.row_words * bits::kTileRows),
      .scales_per_tile = narrow(layout.groups * bits::kTileRows),
      .slices = narrow(layout.row_words / kSliceWords),
      .slices_per_group = narrow(slices_per_group),
      .group_reciprocal = narrow(ceil_div(std::size_t{1} << 31, slices_per_group))};
  const Shape<T>& shape = kShapes<T>[shape_index];
  const dim3 grid(ceil_div(layout.tiles, shape.tiles), op.batch);
  shape.kernel<<<grid, shape.warps * kWarpSize, 0, on.stream>>>(op, sizes);
}

template void launch_gemv(const Launch&, const ops::TernaryProduct<float>&, int);
template void launch_gemv(const Launch&, const ops::TernaryProduct<std::int8_t>&, int);

void list_gemv_kernels(KernelList& kernels) {
  list_shapes<float>(kernels);
  list_shapes<std::int8_t>(kernels);
}

}  // namespace myelin::cu
