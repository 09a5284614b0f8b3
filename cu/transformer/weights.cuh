// A tile's scores become weights, in the same way in decoding and in a prefill.
#pragma once

#include "bits/transformer.hpp"
#include "cu/transformer/quads.cuh"

namespace myelin::cu {

inline constexpr int kTileKeys = detail::kAttentionTile;

/// The key whose score a lane has at `index`, if each lane has `Count` of them.
template <unsigned Count>
__device__ int key_of(unsigned index) {
  constexpr unsigned kLanes = kTileKeys / Count;
  return static_cast<int>(lane_index() / (kWarpSize / kLanes) + index * kLanes);
}

/// Turns products of a query and keys into weights. Those past the first `keys` become 0.
template <unsigned Count>
__device__ bits::Weights weigh(float (&scores)[Count], float scale, int keys) {
  constexpr unsigned kSpacing = kWarpSize * Count / kTileKeys;
  bits::Weights tile;
#pragma unroll
  for (unsigned i = 0; i < Count; ++i) {
    scores[i] = key_of<Count>(i) < keys ? scores[i] * scale : -bits::kInfinity;
    tile.peak = fmaxf(tile.peak, scores[i]);
  }
#pragma unroll
  for (unsigned half = kWarpSize / 2; half >= kSpacing; half /= 2) {
    tile.peak = fmaxf(tile.peak, __shfl_xor_sync(kAllLanes, tile.peak, static_cast<int>(half)));
  }
#pragma unroll
  for (float& score : scores) score = bits::exp_of_negative<DeviceMath>(score - tile.peak);
  tile.sum = halving_sum<kSpacing>(scores);
  return tile;
}

}  // namespace myelin::cu
