// Four neighbouring numbers at a time. They move in one access if all exist and are aligned.
#pragma once

#include <cstdint>

#include "cu/common/grid.cuh"
#include "cu/common/math.cuh"
#include "cu/common/memory.cuh"

namespace myelin::cu {

inline constexpr int kQuad = 4;

struct alignas(16) FloatQuad {
  float at[kQuad];
};

struct alignas(8) HalfQuad {
  std::uint32_t pairs[2];
};

/// Whether rows of `length` elements, from each of these pointers on, begin with aligned quads.
template <class... T>
bool quads_align(std::size_t length, const T*... rows) {
  return length % kQuad == 0 && (is_vector_aligned(rows) && ...);
}

/// How much of [first, first + most) lies before `end`. It may be negative, but must fit an int.
__device__ inline int remaining(std::size_t first, std::size_t end, int most) {
  return static_cast<int>(min(static_cast<long long>(end - first), static_cast<long long>(most)));
}

/// Those past `count` become `fill`.
__device__ inline FloatQuad load_quad(const float* from, int count, bool aligned, float fill = 0) {
  if (aligned && count >= kQuad) return *reinterpret_cast<const FloatQuad*>(from);
  FloatQuad quad;
#pragma unroll
  for (int i = 0; i < kQuad; ++i) quad.at[i] = i < count ? from[i] : fill;
  return quad;
}

__device__ inline HalfQuad load_quad(const std::uint16_t* from, int count, bool aligned) {
  if (aligned && count >= kQuad) return *reinterpret_cast<const HalfQuad*>(from);
  HalfQuad quad{};
#pragma unroll
  for (int i = 0; i < kQuad; ++i) {
    if (i < count) quad.pairs[i / 2] |= std::uint32_t{from[i]} << (i % 2 * 16);
  }
  return quad;
}

__device__ inline void store_quad(float* to, const FloatQuad& quad, int count, bool aligned) {
  if (aligned && count >= kQuad) {
    // As an assignment, this would be merged with the stores below and lose its width.
    asm volatile("st.global.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(to), "f"(quad.at[0]),
                 "f"(quad.at[1]), "f"(quad.at[2]), "f"(quad.at[3])
                 : "memory");
    return;
  }
#pragma unroll
  for (int i = 0; i < kQuad; ++i) {
    if (i < count) to[i] = quad.at[i];
  }
}

/// Half `index` of a word.
__device__ inline float widen(std::uint32_t pair, unsigned index) {
  float value = 0;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(static_cast<std::uint16_t>(pair >> (16 * index))));
  return value;
}

__device__ inline FloatQuad widen(const HalfQuad& quad) {
  return {{widen(quad.pairs[0], 0), widen(quad.pairs[0], 1), widen(quad.pairs[1], 0),
           widen(quad.pairs[1], 1)}};
}
__device__ inline FloatQuad widen(const FloatQuad& quad) { return quad; }

/// Adds the upper half to the lower until one is left. Term t + lanes x i is `terms[i]` of lane t,
/// and the lanes of a sum are `Spacing` apart.
template <unsigned Spacing = 1, unsigned Count>
__device__ float halving_sum(const float (&terms)[Count]) {
  float sums[Count];
#pragma unroll
  for (unsigned i = 0; i < Count; ++i) sums[i] = terms[i];
#pragma unroll
  for (unsigned half = Count / 2; half > 0; half /= 2) {
#pragma unroll
    for (unsigned i = 0; i < half; ++i) sums[i] += sums[i + half];
  }
#pragma unroll
  for (unsigned half = kWarpSize / 2; half >= Spacing; half /= 2) {
    sums[0] += __shfl_xor_sync(kAllLanes, sums[0], static_cast<int>(half));
  }
  return sums[0];
}

/// The block's dynamic shared memory.
template <class T>
__device__ T& shared_as() {
  extern __shared__ FloatQuad shared_quads[];
  return *reinterpret_cast<T*>(shared_quads);
}

/// Launches a kernel that may need more than 48 KiB of that. It strides over its items by blocks.
template <class... Arguments>
void launch_blocks(const Launch& on, void (*function)(Arguments...), std::size_t items,
                   unsigned threads, std::size_t shared_bytes, Arguments... arguments) {
  cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                       static_cast<int>(shared_bytes));
  function<<<grid_for(on, items, 1), threads, shared_bytes, on.stream>>>(arguments...);
}

}  // namespace myelin::cu
