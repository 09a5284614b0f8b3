// A block's best entries so far, in shared memory.
#pragma once

#include "cu/similarity/entries.cuh"

namespace myelin::cu {

struct Ranking {
  /// The slots of a round, and as many again that wait to be sorted in.
  static constexpr unsigned kRoom = 2 * bits::kRound.slots;

  uint2 entries[kRoom];
  unsigned count;

  __device__ Entry operator[](unsigned at) const { return joined(entries[at]); }

  /// The whole block calls this once none of it still reads the entries.
  template <class EntryAt>
  __device__ void fill(unsigned places, unsigned counted, const EntryAt& entry_at) {
    for (unsigned at = threadIdx.x; at < places; at += blockDim.x) {
      entries[at] = halves_of(entry_at(at));
    }
    if (threadIdx.x == 0) count = counted;
    __syncthreads();
  }

  __device__ void add(Entry entry) { entries[atomicAdd(&count, 1U)] = halves_of(entry); }

  /// The whole block calls this after a barrier. It sorts, keeps the best `kept`, and gives what
  /// then lies in the last of their places.
  __device__ Entry keep(unsigned kept) {
    const unsigned total = count;
    // A bitonic sort in which every comparison points the same way, so it needs no padding.
    for (unsigned run = 1; run < total; run *= 2) {
      exchange(total, 2 * run - 1);
      for (unsigned distance = run / 2; distance != 0; distance /= 2) exchange(total, distance);
    }
    const Entry last = (*this)[kept - 1];
    if (threadIdx.x == 0 && total > kept) count = kept;
    __syncthreads();
    return last;
  }

 private:
  /// Each place meets the one that differs from it in the bits of `flip`.
  __device__ void exchange(unsigned total, unsigned flip) {
    for (unsigned high = threadIdx.x; high < total; high += blockDim.x) {
      const unsigned low = high ^ flip;
      if (low > high) continue;
      const uint2 first = entries[low];
      const uint2 second = entries[high];
      if (joined(first) < joined(second)) {
        entries[low] = second;
        entries[high] = first;
      }
    }
    __syncthreads();
  }
};

}  // namespace myelin::cu
