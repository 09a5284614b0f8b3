// The arithmetic that the GEMV and GEMM kernels share, and so the reason that their bits agree.
#pragma once

#include "bits/block_scale.hpp"
#include "cu/common/grid.cuh"
#include "cu/common/memory.cuh"
#include "cu/common/mma.cuh"
#include "cu/ternary/launch.hpp"

namespace myelin::cu {

/// A warp multiplies a tile by four words of each row at a time. Lane 4g + t holds word t of rows
/// 4g to 4g + 3, and the 16 activations of that word in column g.
inline constexpr unsigned kStepWords = 4;
inline constexpr unsigned kMmaColumns = 8;

__device__ inline unsigned lane_group() { return lane_index() / 4; }
__device__ inline unsigned lane_in_group() { return lane_index() % 4; }

/// Lane 4g + t holds [row - 4g][column - 2t], each times bits::kTritScale.
struct TileSums {
  std::uint32_t at[4][2];
};

/// sums += trits x limbs, over one step.
__device__ inline void multiply_step(TileSums& sums, const uint4& row_words, const uint4& limbs) {
#pragma unroll
  for (unsigned quad = 0; quad < 4; quad += 2) {
#pragma unroll
    for (unsigned row = 0; row < 4; row += 2) {
      const auto trits = [quad](std::uint32_t word) {
        return uint2{bits::scaled_trits(word, quad), bits::scaled_trits(word, quad + 1)};
      };
      mma_int8(sums.at[row], sums.at[row + 1], trits(component(row_words, row)),
               trits(component(row_words, row + 1)),
               {component(limbs, quad), component(limbs, quad + 1)});
    }
  }
}

__device__ inline std::uint32_t magnitude_bits(float x) {
  return __float_as_uint(x) & bits::kMagnitudeMask;
}

/// The three limbs of x / 2^u, rounded, as bytes 0 to 2.
__device__ inline std::uint32_t limbs_of(float x, const bits::BlockScale& scale) {
  // Adding 1.5 * 2^23 rounds to an integer, which is left in the low bits.
  constexpr float kRounder = 0x1.8p23F;
  const float shifted = __fmul_rn(x, __uint_as_float(bits::power_of_two_bits(-scale.exponent)));
  const float rounded =
      __fmaf_rn(shifted, __uint_as_float(bits::power_of_two_bits(-scale.excess)), kRounder);
  return bits::split_limbs(__float_as_uint(rounded) - __float_as_uint(kRounder));
}

/// Byte `limb` of each of four words.
__device__ inline std::uint32_t gather_limb(const std::uint32_t* four, unsigned limb) {
  const unsigned pair = 0x40 + 0x11 * limb;
  return __byte_perm(__byte_perm(four[0], four[1], pair), __byte_perm(four[2], four[3], pair),
                     0x5410);
}

/// The two factors of one step of a float product.
struct Term {
  float scale;
  float sum;
};

__device__ inline Term make_term(float scale, std::uint32_t sum, const bits::BlockScale& block) {
  if (block.excess != 0)
    scale = __uint_as_float(bits::shift_scale(__float_as_uint(scale), block.excess));
  return {scale, __fmul_rn(__int2float_rn(static_cast<int>(sum)), __uint_as_float(block.factor))};
}

template <class T>
__device__ void store_result(const ops::TernaryProduct<T>& op, std::size_t row, std::size_t column,
                             float total) {
  if (row >= op.layout.shape.rows) return;
  if constexpr (!ops::TernaryProduct<T>::kFloat) {
    if (op.x_scales != nullptr) total = __fmul_rn(total, op.x_scales[column]);
  }
  op.y[row * op.batch + column] = total;
}

template <class T>
std::string kernel_name(const std::string& stem, const std::string& more = "") {
  return stem + (ops::TernaryProduct<T>::kFloat ? "<float" : "<int8") + more + ">";
}

}  // namespace myelin::cu
