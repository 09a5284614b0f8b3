// What a warp of a tiled product does with each slice. The classes differ in where a block of
// activations ends, which is where an integer sum becomes a term of a total.
#pragma once

#include "cu/ternary/tiled_slice.cuh"

namespace myelin::cu {

inline constexpr unsigned kSliceSteps = bits::kRowPaddingWords / kStepWords;
/// A lane's results in one tile and one octet of columns: row i / 2 of its four, in column i % 2.
inline constexpr unsigned kLaneResults = 8;

template <Tiling Shape>
using LaneTotals = float[Shape.tiles][Shape.octets()][kLaneResults];

__device__ inline std::uint32_t sum_at(const TileSums& sums, unsigned i) {
  return sums.at[i / 2][i % 2];
}
__device__ inline float scale_at(const uint4& scales, unsigned i) {
  return __uint_as_float(component(scales, i / 2));
}

/// A lane's weights for a whole slice. The compiler unpacks them once for all octets.
template <Tiling Shape>
struct LaneWeights {
  template <class Slice>
  __device__ explicit LaneWeights(const Slice& slice) {
#pragma unroll
    for (unsigned tile = 0; tile < Shape.tiles; ++tile) {
      scales[tile] = slice.lane_scales(tile);
#pragma unroll
      for (unsigned step = 0; step < kSliceSteps; ++step)
        words[tile][step] = slice.lane_words(tile, step);
    }
  }

  uint4 words[Shape.tiles][kSliceSteps];
  uint4 scales[Shape.tiles];
};

/// Float activations. Without `AppliesExcess`, the totals are right only if `excess` ends as 0.
template <Tiling Shape, bool AppliesExcess>
struct FloatTotals {
  __device__ void add(const StagedSlice<float, Shape>& slice) {
    const LaneWeights<Shape> weights(slice);
#pragma unroll
    for (unsigned octet = 0; octet < Shape.octets(); ++octet) {
      TileSums sums[Shape.tiles][bits::kLimbs] = {};
#pragma unroll
      for (unsigned i = 0; i < kSliceSteps * bits::kLimbs; ++i) {
        const unsigned step = i / bits::kLimbs;
        const uint4 limbs = slice.lane_limbs(octet, i % bits::kLimbs, step);
#pragma unroll
        for (unsigned tile = 0; tile < Shape.tiles; ++tile)
          multiply_step(sums[tile][i % bits::kLimbs], weights.words[tile][step], limbs);
      }
      const uint4 columns = slice.lane_column_scales(octet);
      excess |= columns.y | columns.w;
#pragma unroll
      for (unsigned tile = 0; tile < Shape.tiles; ++tile)
        add_terms(totals[tile][octet], sums[tile], weights.scales[tile], columns);
    }
  }

  __device__ static void add_terms(float (&into)[kLaneResults],
                                   const TileSums (&sums)[bits::kLimbs], const uint4& scales,
                                   const uint4& columns) {
#pragma unroll
    for (unsigned i = 0; i < kLaneResults; ++i) {
      const bits::BlockScale block{
          .exponent = 0,
          .excess = AppliesExcess ? static_cast<int>(component(columns, i % 2 * 2 + 1)) : 0,
          .factor = component(columns, i % 2 * 2)};
      const std::uint32_t sum =
          bits::join_scaled_limbs(sum_at(sums[0], i), sum_at(sums[1], i), sum_at(sums[2], i));
      const Term term = make_term(scale_at(scales, i), sum, block);
      into[i] = __fmaf_rn(term.scale, term.sum, into[i]);
    }
  }

  LaneTotals<Shape> totals = {};
  std::uint32_t excess = 0;
};

enum class Int8Blocks { OneEachSlice, OneEachRow, Any };

/// int8 activations, whose sums run on from slice to slice until their block ends.
template <Tiling Shape, Int8Blocks Blocks>
class Int8Totals {
 public:
  using Slice = StagedSlice<std::int8_t, Shape>;

  __device__ explicit Int8Totals(const Slices& slices)
      : left_(slices.count), group_(slices.per_group) {}

  __device__ void add(const Slice& slice) {
#pragma unroll
    for (unsigned step = 0; step < kSliceSteps; ++step) {
      uint4 words[Shape.tiles];
#pragma unroll
      for (unsigned tile = 0; tile < Shape.tiles; ++tile)
        words[tile] = slice.lane_words(tile, step);
#pragma unroll
      for (unsigned octet = 0; octet < Shape.octets(); ++octet) {
        const uint4 limbs = slice.lane_limbs(octet, 0, step);
#pragma unroll
        for (unsigned tile = 0; tile < Shape.tiles; ++tile)
          multiply_step(sums_[tile][octet], words[tile], limbs);
      }
    }
    if constexpr (Blocks == Int8Blocks::Any) {
      --left_;
      if (group_.next() % (kTernaryInt8Block / kSliceLength) == 0 || left_ == 0) end_block(slice);
    }
  }

  /// With one block a row, the caller does this after the last slice. The totals then take no
  /// registers in the loop.
  __device__ void end_block(const Slice& slice) {
#pragma unroll
    for (unsigned tile = 0; tile < Shape.tiles; ++tile) {
      const uint4 scales = slice.lane_scales(tile);
#pragma unroll
      for (unsigned octet = 0; octet < Shape.octets(); ++octet) {
#pragma unroll
        for (unsigned i = 0; i < kLaneResults; ++i) {
          const auto sum = static_cast<int>(bits::unscale_sum(sum_at(sums_[tile][octet], i)));
          float& total = totals[tile][octet][i];
          total = __fmaf_rn(scale_at(scales, i), __int2float_rn(sum), total);
        }
        sums_[tile][octet] = {};
      }
    }
  }

  LaneTotals<Shape> totals = {};

 private:
  TileSums sums_[Shape.tiles][Shape.octets()] = {};
  unsigned left_;
  GroupCounter group_;
};

template <Tiling Shape>
class Int8Totals<Shape, Int8Blocks::OneEachSlice> {
 public:
  __device__ explicit Int8Totals(const Slices& /*slices*/) {}

  __device__ void add(const StagedSlice<std::int8_t, Shape>& slice) {
    const LaneWeights<Shape> weights(slice);
#pragma unroll
    for (unsigned octet = 0; octet < Shape.octets(); ++octet) {
      const uint4 limbs[kSliceSteps] = {slice.lane_limbs(octet, 0, 0),
                                        slice.lane_limbs(octet, 0, 1)};
#pragma unroll
      for (unsigned tile = 0; tile < Shape.tiles; ++tile) {
        TileSums sums;
#pragma unroll
        for (auto& row : sums.at) row[0] = row[1] = bits::kSumOriginBits;
        multiply_step(sums, weights.words[tile][0], limbs[0]);
        multiply_step(sums, weights.words[tile][1], limbs[1]);
#pragma unroll
        for (unsigned i = 0; i < kLaneResults; ++i) {
          const float sum =
              __fsub_rn(__uint_as_float(sum_at(sums, i)), __uint_as_float(bits::kSumOriginBits));
          float& total = totals[tile][octet][i];
          total = __fmaf_rn(scale_at(weights.scales[tile], i), sum, total);
        }
      }
    }
  }

  LaneTotals<Shape> totals = {};
};

}  // namespace myelin::cu
