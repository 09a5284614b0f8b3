// A block's counts of up to 257 bins. Each bin has a counter in every bank of shared memory, so
// lanes that keep to their own bank never conflict, however the items are spread.
#pragma once

#include "cu/primitives/part.cuh"

namespace myelin::cu {

inline constexpr unsigned kTallyThreads = bits::kTileParts * kWarpSize;
inline constexpr unsigned kResidentTallies = 4;

/// Few blocks, since each ends by adding all its bins to the same counts.
inline unsigned tally_grid(const Launch& on, std::size_t words) {
  const std::size_t most = on.multiprocessors * (on.narrow_grid ? 1 : kResidentTallies);
  const std::size_t tiles = ceil_div(words, bits::kTileParts * kPartWords);
  return static_cast<unsigned>(std::clamp<std::size_t>(tiles, 1, most));
}

class Tally {
 public:
  /// Clears so many bins, and is a barrier.
  __device__ explicit Tally(unsigned bins) {
    __shared__ uint4 quads[(kMostHistogramBins + 1) * kWarpSize / kQuadWords];
    counters_ = reinterpret_cast<Word*>(quads);
    for (unsigned i = threadIdx.x; i < bins * kWarpSize / kQuadWords; i += kTallyThreads)
      quads[i] = {};
    __syncthreads();
  }

  __device__ void add(unsigned bin, unsigned bank) const {
    atomicAdd(counters_ + bin * kWarpSize + bank, 1);
  }

  /// Over `Banks` banks from the first. Neighbouring bins start at different ones.
  template <unsigned Banks>
  __device__ Word total(unsigned bin, unsigned first_bank) const {
    Word sum = 0;
#pragma unroll
    for (unsigned i = 0; i < Banks; ++i)
      sum += counters_[bin * kWarpSize + first_bank + (bin + i) % Banks];
    return sum;
  }

 private:
  Word* counters_;
};

/// Calls visit(rows) on this warp's share of the parts.
template <class Visit>
__device__ void for_each_part(const Word* array, std::size_t words, Word padding,
                              const Visit& visit) {
  for (std::size_t index = warp_index(); index * kPartWords < words; index += warp_count()) {
    Rows rows;
    Part(index, words).load(array, padding, rows);
    visit(rows);
  }
}

}  // namespace myelin::cu
