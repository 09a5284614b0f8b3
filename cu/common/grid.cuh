// One-dimensional grids over any number of items.
#pragma once

#include <algorithm>
#include <cstddef>

#include <myelin/sizes.hpp>

#include "bits/tiles.hpp"
#include "cu/kernels.hpp"

namespace myelin::cu {

inline constexpr unsigned kWarpSize = 32;
inline constexpr unsigned kAllLanes = 0xFFFFFFFF;
inline constexpr unsigned kBlockThreads = bits::kElementwiseThreads;

/// Enough blocks for `items`, up to a few dozen waves. Kernels stride over the rest.
inline unsigned grid_for(const Launch& on, std::size_t items,
                         std::size_t per_block = kBlockThreads) {
  const std::size_t most_blocks = on.multiprocessors * (on.narrow_grid ? 1 : 256);
  return static_cast<unsigned>(std::min(ceil_div(items, per_block), most_blocks));
}

__device__ inline std::size_t thread_index() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}
__device__ inline std::size_t thread_count() { return std::size_t{gridDim.x} * blockDim.x; }

__device__ inline unsigned lane_index() { return threadIdx.x % kWarpSize; }
__device__ inline std::size_t warp_index() { return thread_index() / kWarpSize; }
__device__ inline std::size_t warp_count() { return thread_count() / kWarpSize; }

template <class Function>
Kernel kernel(std::string name, Function* function) {
  return {std::move(name), reinterpret_cast<const void*>(function)};
}

}  // namespace myelin::cu
