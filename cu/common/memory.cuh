#pragma once

#include <cstdint>

namespace myelin::cu {

__host__ __device__ inline bool is_vector_aligned(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer) % sizeof(uint4) == 0;
}

/// 16 aligned bytes that the kernel reads once, so they need no room in L1. Unlike __ldg, it is not
/// moved past a later __syncwarp(), which lets a kernel say when its loads are to start.
__device__ inline uint4 load_once(const void* pointer) {
  uint4 value;
  asm volatile("ld.global.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)
               : "l"(pointer)
               : "memory");
  return value;
}

/// Word `index` of four. The index must be known when the code is compiled, or it costs branches.
__device__ inline std::uint32_t component(const uint4& vector, unsigned index) {
  if (index < 2) return index == 0 ? vector.x : vector.y;
  return index == 2 ? vector.z : vector.w;
}

}  // namespace myelin::cu
