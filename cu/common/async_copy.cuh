// Copies from global to shared memory that go on while the thread computes.
#pragma once

#include <cstdint>

namespace myelin::cu {

__device__ inline std::uint32_t shared_address(const void* pointer) {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
}

/// Writes zeros, and reads nothing, unless `exists`. It passes L1 by: a block reads a chunk once.
__device__ inline void copy_async(uint4* to, const uint4* from, bool exists = true) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)), "l"(from),
               "r"(exists ? 16 : 0)
               : "memory");
}

__device__ inline void copy_async(uint2* to, const uint2* from, bool exists) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(shared_address(to)), "l"(from),
               "r"(exists ? 8 : 0)
               : "memory");
}

/// Makes one group of the thread's copies since the last call, even of none.
__device__ inline void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

/// Waits for all of this thread's groups but the latest `Pending`.
template <unsigned Pending>
__device__ void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

}  // namespace myelin::cu
