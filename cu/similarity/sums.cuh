// The family's order of summation, and the score that is made of three such sums.
#pragma once

#include "cu/common/grid.cuh"
#include "cu/similarity/round.hpp"

namespace myelin::cu {

static_assert(kCosineLanes == kWarpSize);

/// A lane loads so many of its elements at once. With a test between them, which is what unrolling
/// a loop leaves, each load would wait for the one before.
inline constexpr unsigned kElementsAhead = 4;

/// The trees of N sums over a warp's lanes. Lane l gets sum number l N / 32. Each level trades half
/// of what a lane holds, so this takes about N shuffles, not 5 N.
template <unsigned N, unsigned Distance = kWarpSize / 2>
__device__ float sum_lanes(const float (&parts)[N]) {
  constexpr unsigned kHalf = N / 2;
  const bool upper = (lane_index() & Distance) != 0;
  float sums[N - kHalf];
#pragma unroll
  for (unsigned i = 0; i < N - kHalf; ++i) {
    const float kept = upper ? parts[i + kHalf] : parts[i];
    const float given = upper ? parts[i] : parts[i + kHalf];
    sums[i] = kept + __shfl_xor_sync(kAllLanes, given, Distance);
  }
  if constexpr (Distance == 1) {
    return sums[0];
  } else {
    return sum_lanes<N - kHalf, Distance / 2>(sums);
  }
}

/// The sum of a(j) * b(j), in every lane of the warp.
template <class A, class B>
__device__ float warp_dot(unsigned dim, const A& a, const B& b) {
  const bool one_chain = dim <= kCosineLanes;
  const unsigned stride = one_chain ? 1 : kWarpSize;
  unsigned j = one_chain ? 0 : lane_index();
  float sum[1] = {0};
#pragma unroll 1
  for (; j + (kElementsAhead - 1) * kWarpSize < dim; j += kElementsAhead * kWarpSize) {
#pragma unroll
    for (unsigned at = 0; at < kElementsAhead * kWarpSize; at += kWarpSize) {
      sum[0] = fmaf(a(j + at), b(j + at), sum[0]);
    }
  }
#pragma unroll 1
  for (; j < dim; j += stride) sum[0] = fmaf(a(j), b(j), sum[0]);
  return one_chain ? sum[0] : sum_lanes(sum);
}

/// Rows past the last repeat it.
template <class Index>
__device__ auto rows_from(const float* rows, std::size_t dim, Index first, Index count) {
  return [=](unsigned row) { return rows + min(first + row, count - 1) * dim; };
}

/// A warp's scores of `Queries` queries with eight keys.
template <unsigned Queries>
struct ScoreTile {
  static constexpr unsigned kKeys = bits::kScoreKeys;
  static constexpr unsigned kLanesPerPair = kWarpSize / (Queries * kKeys);

  /// The pair whose score this lane gets.
  __device__ static unsigned query() { return lane_index() / kLanesPerPair / kKeys; }
  __device__ static unsigned key() { return lane_index() / kLanesPerPair % kKeys; }

  /// `query_at` and `key_at` give the row of each query and key of the tile.
  template <class QueryAt, class KeyAt>
  __device__ static float score(std::size_t dim, const QueryAt& query_at, const KeyAt& key_at) {
    const Sums sums = dim <= kCosineLanes ? chains(dim, query_at(query()), key_at(key()))
                                          : trees(dim, query_at, key_at);
    return sums.dot / fmaf(sqrtf(sums.query_square), sqrtf(sums.key_square), kCosineEpsilon);
  }

 private:
  struct Sums {
    float dot;
    float query_square;
    float key_square;
  };

  /// A lane's part of every sum of the tile.
  struct LaneSums {
    float dots[Queries * kKeys] = {};
    float query_squares[Queries] = {};
    float key_squares[kKeys] = {};

    /// Adds element `j` and the lane's next ones, which are all loaded first.
    template <unsigned Steps>
    __device__ void add(const float* const (&query_rows)[Queries],
                        const float* const (&key_rows)[kKeys], std::size_t j) {
      float queries[Steps][Queries];
      float keys[Steps][kKeys];
#pragma unroll
      for (unsigned step = 0; step < Steps; ++step) {
        load(key_rows, j + step * kWarpSize, keys[step]);
        load(query_rows, j + step * kWarpSize, queries[step]);
      }
#pragma unroll
      for (unsigned step = 0; step < Steps; ++step) add(queries[step], keys[step]);
    }

    template <unsigned Rows>
    __device__ static void load(const float* const (&rows)[Rows], std::size_t j,
                                float (&elements)[Rows]) {
#pragma unroll
      for (unsigned i = 0; i < Rows; ++i) elements[i] = __ldg(rows[i] + j);
    }

    __device__ void add(const float (&queries)[Queries], const float (&keys)[kKeys]) {
#pragma unroll
      for (unsigned i = 0; i < kKeys; ++i) key_squares[i] = fmaf(keys[i], keys[i], key_squares[i]);
#pragma unroll
      for (unsigned row = 0; row < Queries; ++row) {
        const float q = queries[row];
        query_squares[row] = fmaf(q, q, query_squares[row]);
#pragma unroll
        for (unsigned i = 0; i < kKeys; ++i) {
          dots[row * kKeys + i] = fmaf(q, keys[i], dots[row * kKeys + i]);
        }
      }
    }
  };

  __device__ static Sums chains(unsigned dim, const float* query_row, const float* key_row) {
    Sums sums{};
#pragma unroll 1
    for (unsigned j = 0; j < dim; ++j) {
      const float q = __ldg(query_row + j);
      const float k = __ldg(key_row + j);
      sums = {fmaf(q, k, sums.dot), fmaf(q, q, sums.query_square), fmaf(k, k, sums.key_square)};
    }
    return sums;
  }

  template <class QueryAt, class KeyAt>
  __device__ static Sums trees(std::size_t dim, const QueryAt& query_at, const KeyAt& key_at) {
    const float* query_rows[Queries];
    const float* key_rows[kKeys];
#pragma unroll
    for (unsigned i = 0; i < Queries; ++i) query_rows[i] = query_at(i);
#pragma unroll
    for (unsigned i = 0; i < kKeys; ++i) key_rows[i] = key_at(i);

    LaneSums sums;
    std::size_t j = lane_index();
#pragma unroll 1
    for (; j + (kElementsAhead - 1) * kWarpSize < dim; j += kElementsAhead * kWarpSize) {
      sums.template add<kElementsAhead>(query_rows, key_rows, j);
    }
#pragma unroll 1
    for (; j < dim; j += kWarpSize) sums.template add<1>(query_rows, key_rows, j);
    return {sum_lanes(sums.dots), sum_lanes(sums.query_squares),
            __shfl_sync(kAllLanes, sum_lanes(sums.key_squares), key() * (kWarpSize / kKeys))};
  }
};

}  // namespace myelin::cu
