// A warp's part of an array: rows of 128 words, of which a lane holds 4 neighbours in each.
#pragma once

#include <bit>

#include "cu/common/async_copy.cuh"
#include "cu/common/grid.cuh"
#include "cu/common/memory.cuh"
#include "cu/primitives/launchers.hpp"

namespace myelin::cu {

using bits::kPartRows;
using bits::kPartWords;
using bits::kQuadWords;
using bits::kRowWords;
using Word = std::uint32_t;
using Rows = Word[kPartRows][kQuadWords];

__device__ inline unsigned warp_in_block() { return threadIdx.x / kWarpSize; }
__device__ inline unsigned warps_in_block() { return blockDim.x / kWarpSize; }

/// Calls visit(row, k) for each of a lane's words.
template <class Visit>
__device__ void for_each_word(const Visit& visit) {
#pragma unroll
  for (unsigned row = 0; row < kPartRows; ++row) {
#pragma unroll
    for (unsigned k = 0; k < kQuadWords; ++k) visit(row, k);
  }
}

/// Where in its part that word lies.
__device__ inline unsigned place_of(unsigned row, unsigned k) {
  return row * kRowWords + lane_index() * kQuadWords + k;
}

struct Part {
  std::size_t first;
  /// How many of its words exist, which may be none.
  unsigned count = 0;

  __device__ Part(std::size_t index, std::size_t words) : first(index * kPartWords) {
    if (first < words) count = static_cast<unsigned>(min(words - first, std::size_t{kPartWords}));
  }

  __device__ bool has(unsigned row, unsigned k) const { return place_of(row, k) < count; }

  /// Word by word, from read(place).
  template <class Read>
  __device__ void gather(Word padding, Rows& rows, const Read& read) const {
    for_each_word([&](unsigned row, unsigned k) {
      rows[row][k] = has(row, k) ? read(place_of(row, k)) : padding;
    });
  }

  __device__ void load(const Word* array, Word padding, Rows& rows) const {
    const Word* const from = array + first;
    if (!is_vectors(from))
      return gather(padding, rows, [&](unsigned i) { return __ldg(from + i); });
#pragma unroll
    for (unsigned row = 0; row < kPartRows; ++row) {
      const uint4 quad = __ldg(reinterpret_cast<const uint4*>(from + place_of(row, 0)));
#pragma unroll
      for (unsigned k = 0; k < kQuadWords; ++k) rows[row][k] = component(quad, k);
    }
  }

  /// The same into shared memory, with zeros as padding. A lane may then read its own quads.
  __device__ void stage(const Word* array, uint4 (&quads)[kPartRows][kWarpSize]) const {
    const Word* const from = array + first;
    if (is_vectors(from)) {
#pragma unroll
      for (unsigned row = 0; row < kPartRows; ++row)
        copy_async(&quads[row][lane_index()],
                   reinterpret_cast<const uint4*>(from + place_of(row, 0)));
      commit_copies();
      return wait_for_copies<0>();
    }
#pragma unroll 4
    for (unsigned row = 0; row < kPartRows; ++row) {
      const auto read = [&](unsigned k) {
        return has(row, k) ? __ldg(from + place_of(row, k)) : 0;
      };
      quads[row][lane_index()] = {read(0), read(1), read(2), read(3)};
    }
  }

  __device__ void store(Word* array, unsigned row, const Word (&quad)[kQuadWords]) const {
    Word* const to = array + first;
    if (is_vectors(to)) {
      *reinterpret_cast<uint4*>(to + place_of(row, 0)) = {quad[0], quad[1], quad[2], quad[3]};
      return;
    }
#pragma unroll
    for (unsigned k = 0; k < kQuadWords; ++k) {
      if (has(row, k)) to[place_of(row, k)] = quad[k];
    }
  }

 private:
  __device__ bool is_vectors(const Word* start) const {
    return count == kPartWords && is_vector_aligned(start);
  }
};

/// Has each word stand for its rank. The type is tested once, not for each word.
__device__ inline void to_ranks(ops::NumberType type, Rows& rows) {
  if (type == ops::NumberType::F32) {
    for_each_word([&](unsigned row, unsigned k) { rows[row][k] = bits::float_rank(rows[row][k]); });
  } else if (type == ops::NumberType::I32) {
    for_each_word(
        [&](unsigned row, unsigned k) { rows[row][k] = bits::signed_rank(rows[row][k]); });
  }
}

/// The sum of this lane's term and those of the lanes before it.
__device__ inline Word sum_to_lane(Word term) {
#pragma unroll
  for (unsigned distance = 1; distance < kWarpSize; distance *= 2) {
    const Word earlier = __shfl_up_sync(kAllLanes, term, distance);
    if (lane_index() >= distance) term += earlier;
  }
  return term;
}

}  // namespace myelin::cu
