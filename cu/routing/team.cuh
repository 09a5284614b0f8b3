// Sums and selections across neighbouring lanes of a warp.
#pragma once

#include "bits/scores.hpp"
#include "cu/common/grid.cuh"
#include "cu/common/math.cuh"

namespace myelin::cu {

/// A score that is not NaN, and its place. The default comes after all others.
struct alignas(8) Contender {
  float value = -bits::kInfinity;
  unsigned index = kNoWinner;

  __device__ bool comes_before(const Contender& other) const {
    return value > other.value || (value == other.value && index < other.index);
  }
  __device__ void challenge(const Contender& rival) {
    if (rival.comes_before(*this)) *this = rival;
  }
};

/// Turns a float's bits into an integer that orders like the float, and back.
__device__ inline int flip_negative(int bits) { return bits < 0 ? bits ^ INT_MAX : bits; }

/// The first of all lanes' contenders. A value of -0 comes back as +0.
__device__ inline Contender first_in_warp(const Contender& mine) {
  const int key = flip_negative(__float_as_int(mine.value + 0.0F));
  const int top = __reduce_max_sync(kAllLanes, key);
  const unsigned index = __reduce_min_sync(kAllLanes, key == top ? mine.index : kNoWinner);
  return {__int_as_float(flip_negative(top)), index};
}

/// The lanes that share a row: a power of two, up to a warp. Each of them gets every result. All
/// the teams of a warp take these steps together.
struct Team {
  unsigned lanes = kWarpSize;

  __device__ unsigned lane() const { return threadIdx.x & (lanes - 1); }

  /// Adds the upper half of the lanes to the lower, until one is left.
  __device__ float sum(float term) const {
    for (unsigned half = lanes / 2; half > 0; half /= 2) {
      term += __shfl_xor_sync(kAllLanes, term, half);
    }
    return term;
  }
  __device__ bits::RowSums sum(const bits::RowSums& sums) const {
    return {sum(sums.plain), sum(sums.weighted)};
  }

  __device__ float largest(float value) const {
    for (unsigned half = lanes / 2; half > 0; half /= 2) {
      value = fmaxf(value, __shfl_xor_sync(kAllLanes, value, half));
    }
    return value;
  }

  __device__ Contender first(Contender mine) const {
    if (lanes == kWarpSize) return first_in_warp(mine);
    for (unsigned half = lanes / 2; half > 0; half /= 2) {
      mine.challenge({__shfl_xor_sync(kAllLanes, mine.value, half),
                      __shfl_xor_sync(kAllLanes, mine.index, half)});
    }
    return mine;
  }
};

/// The same sum over one thread's terms.
template <unsigned Count>
__device__ inline float fold(float (&terms)[Count]) {
#pragma unroll
  for (unsigned half = Count / 2; half > 0; half /= 2) {
#pragma unroll
    for (unsigned i = 0; i < half; ++i) terms[i] += terms[i + half];
  }
  return terms[0];
}

}  // namespace myelin::cu
