// The words through which the blocks of one launch hand sums on.
#pragma once

#include "cu/primitives/part.cuh"

namespace myelin::cu {

/// One word carries both a sum and the news that it is there, so neither side needs a fence.
using Link = std::uint64_t;

__device__ inline Link link_of(Word low, Word high) { return Link{high} << 32 | low; }
__device__ inline Word low_of(Link link) { return static_cast<Word>(link); }
__device__ inline Word high_of(Link link) { return static_cast<Word>(link >> 32); }

// NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes through it
__device__ inline void publish(Link* to, Link link) {
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(to), "l"(link) : "memory");
}

__device__ inline Link poll(const Link* from) {
  Link link = 0;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(link) : "l"(from) : "memory");
  return link;
}

/// Numbers blocks in the order in which they start. One that waits only for lower numbers thus
/// waits for blocks that are running. This is a barrier too.
__device__ inline Word take_ticket(Word* counter) {
  __shared__ Word ticket;
  if (threadIdx.x == 0) ticket = atomicAdd(counter, 1);
  __syncthreads();
  return ticket;
}

}  // namespace myelin::cu
