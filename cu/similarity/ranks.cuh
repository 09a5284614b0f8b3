// What the filter's kernels make of the int8 sums of a group of keys.
#pragma once

#include "cu/common/grid.cuh"
#include "cu/similarity/round.hpp"

namespace myelin::cu {

/// The biased estimate of a cosine, from the along and step of its query and its key.
__device__ inline float estimate(std::uint32_t sum, float2 query, float2 key) {
  const auto product = static_cast<float>(static_cast<std::int32_t>(sum));
  return fmaf(product * key.y, query.y, fmaf(query.x, key.x, detail::filter::kBias));
}

__device__ inline std::uint32_t with_place(float biased, std::uint32_t place) {
  return (__float_as_uint(biased) & ~kPlaceBits) | place;
}

/// The three highest so far.
struct Ranks {
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  std::uint32_t third = 0;

  __device__ void add(std::uint32_t rank) {
    third = max(third, min(second, rank));
    second = max(second, min(first, rank));
    first = max(first, rank);
  }

  /// Turns the estimates into bounds, by the group's margin.
  __device__ void write(const Round& round, unsigned query, unsigned group, float2 error) const {
    const QueryTerms& terms = round.query_terms[query];
    const float margin = fmaf(terms.reach, error.y, fmaf(terms.loss, error.x, terms.slack));
    const unsigned at = query * round.row_groups + group;
    round.firsts[at] = raised(first, margin);
    round.others[at] = {raised(second, margin), raised(third, margin)};
  }

 private:
  /// The place took the lowest bits, so those are read as ones.
  __device__ static std::uint32_t raised(std::uint32_t rank, float margin) {
    return with_place(__uint_as_float(rank | kPlaceBits) + margin, rank & kPlaceBits);
  }
};

}  // namespace myelin::cu
