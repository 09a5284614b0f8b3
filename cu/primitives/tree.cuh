// Sums over the binary tree of an array's places: neighbours first, then neighbouring pairs, and so
// on. Every aligned tile is a subtree, so no size of tile shows in a float's bits.
#pragma once

#include "cu/primitives/part.cuh"

namespace myelin::cu {

inline constexpr unsigned kLaneBits = 5;

template <unsigned Count, class T>
__device__ T tree_sum(const T* leaves) {
  if constexpr (Count == 1) {
    return *leaves;
  } else {
    return tree_sum<Count / 2>(leaves) + tree_sum<Count / 2>(leaves + Count / 2);
  }
}

template <class T>
__device__ void read_quad(const uint4& quad, T (&terms)[kQuadWords]) {
#pragma unroll
  for (unsigned k = 0; k < kQuadWords; ++k) terms[k] = std::bit_cast<T>(component(quad, k));
}

__device__ inline Word sum_of_lanes(Word term) { return __reduce_add_sync(kAllLanes, term); }
__device__ inline float sum_of_lanes(float term) {
#pragma unroll
  for (unsigned span = 1; span < kWarpSize; span *= 2)
    term += __shfl_xor_sync(kAllLanes, term, span);
  return term;
}

/// Gives the sum of a part, and those of its rows. This lane's words of each are quad_of(row).
template <class T, class QuadOf>
__device__ T sum_rows(T (&sums)[kPartRows], const QuadOf& quad_of) {
#pragma unroll
  for (unsigned row = 0; row < kPartRows; ++row) {
    T terms[kQuadWords];
    read_quad(quad_of(row), terms);
    sums[row] = sum_of_lanes(tree_sum<kQuadWords>(terms));
  }
  return tree_sum<kPartRows>(sums);
}

/// The prefix sums at the two ends of a subtree.
template <class T>
struct Ends {
  T before;
  T after;
};

template <class T>
__device__ T from_partner(T value, unsigned span) {
  return __shfl_xor_sync(kAllLanes, value, span);
}

/// From the ends of a subtree over the first 2^depth lanes, those of each lane's leaf. The prefix
/// in the middle of a node is that before it plus its left half.
template <class T>
__device__ Ends<T> descend_lanes(Ends<T> ends, T leaf, unsigned depth = kLaneBits) {
  T left[kLaneBits];
#pragma unroll
  for (unsigned level = 0; level < kLaneBits; ++level) {
    if (level >= depth) break;
    const T other = from_partner(leaf, 1U << level);
    left[level] = (lane_index() >> level & 1) != 0 ? other : leaf;
    leaf = leaf + other;
  }
#pragma unroll
  for (unsigned up = 1; up <= kLaneBits; ++up) {
    const unsigned level = kLaneBits - up;
    if (level >= depth) continue;
    const T middle = ends.before + left[level];
    if ((lane_index() >> level & 1) != 0) {
      ends.before = middle;
    } else {
      ends.after = middle;
    }
  }
  return ends;
}

template <class T>
__device__ Ends<T> ends_of_lane(Ends<T> ends, unsigned lane) {
  return {__shfl_sync(kAllLanes, ends.before, lane), __shfl_sync(kAllLanes, ends.after, lane)};
}

/// The same for one thread's leaves: leaf i lies between prefixes i and i + 1.
template <unsigned Count, class T>
__device__ void descend_leaves(Ends<T> ends, const T* leaves, T* prefixes) {
  if constexpr (Count == 1) {
    prefixes[0] = ends.before;
    prefixes[1] = ends.after;
  } else {
    constexpr unsigned kHalf = Count / 2;
    const T middle = ends.before + tree_sum<kHalf>(leaves);
    descend_leaves<kHalf>({ends.before, middle}, leaves, prefixes);
    descend_leaves<kHalf>({middle, ends.after}, leaves + kHalf, prefixes + kHalf);
  }
}

/// A sum of zero is +0, whatever the signs of the zeros in it and in its padding.
template <class T>
__device__ Word sum_bits(T sum) {
  return std::bit_cast<Word>(sum + T{0});
}

}  // namespace myelin::cu
