// One round of a search: some queries against some keys, and the kernels that do it.
//
// A first kernel sums up each group of 32 keys for each query: `scan` by upper bounds from the int8
// copy, or `score_groups` by the best exact score. After the scan, a block for each query lists
// keys and the whole device scores them, twice: the likeliest, which set a floor, and then all that
// may reach it. A query with too many of those is listed as flooded, and `score_groups`, which
// always follows, takes only those. At last a block for each query sorts what either way has found.
#pragma once

#include <cstdint>

#include "cu/similarity/launch.hpp"

namespace myelin::cu {

inline constexpr unsigned kGroupKeys = detail::filter::kGroupKeys;

/// An index's filter, from the first key of a round. A key is `along` the centre, plus `step` times
/// its codes, plus what those lose.
struct Filter {
  /// Tile after tile of 128 keys, each as Int8Tile's planes, with its keys in the order of slot_of.
  const uint4* codes;
  /// Each key's along and step, in the same order.
  const float2* terms;
  /// Each group's largest length of a residual, and largest loss.
  const float2* errors;
  const float* centre;
  unsigned planes;
  unsigned steps;
};

/// Where a key of a tile lies, so that mma hands each thread the sums of one whole group.
constexpr unsigned slot_of(unsigned key) {
  return key % kGroupKeys / 2 * 8 + key / kGroupKeys * 2 + key % 2;
}

struct QueryTerms {
  float along;
  float step;
  /// The factors of a group's loss and length in its margin, and what is added to them.
  float reach;
  float loss;
  float slack;
};
static_assert(sizeof(QueryTerms) <= ops::SearchWorkspace::kQueryTermBytes);

struct Round {
  const float* queries;
  const float* keys;
  std::size_t dim;
  unsigned query_count;
  unsigned key_count;
  unsigned first_key;
  unsigned group_count;

  /// Planes over all the round's queries.
  uint4* query_codes;
  QueryTerms* query_terms;
  /// Rows of `row_groups` for each query. The filter leaves each group's three highest ranks in
  /// `firsts` and `others`; the exact way leaves its best entry in `others`.
  std::uint32_t* firsts;
  uint2* others;
  unsigned row_groups;
  /// For each query, room for `row_candidates` keys and then their scores, or for all its groups.
  unsigned row_candidates;
  std::uint32_t* lists;
  /// A flooded query's is past `row_candidates`.
  std::uint32_t* list_lengths;
  /// The entry that a query's keys must reach.
  uint2* floors;
  /// How many queries go the exact way, and then which, in any order. Null if all do.
  std::uint32_t* floods;

  constexpr std::uint32_t* list(unsigned query) const { return lists + query * 2 * row_candidates; }
  __device__ float* list_scores(unsigned query) const {
    return reinterpret_cast<float*>(list(query) + row_candidates);
  }
  constexpr bool goes_exact_way(unsigned query) const {
    return floods == nullptr || list_lengths[query] > row_candidates;
  }
  constexpr unsigned exact_count() const { return floods == nullptr ? query_count : floods[0]; }
  constexpr unsigned exact_query(unsigned at) const {
    return floods == nullptr ? at : floods[1 + at];
  }
};

/// A rank is the bits of a biased upper bound, with a key's place in its group for the lowest five.
inline constexpr std::uint32_t kPlaceBits = kGroupKeys - 1;
inline constexpr std::uint32_t kUnbounded = 0x7F800000;

/// The slots that a round fills, in rows of `k`.
struct Slots {
  std::int32_t* indices;
  float* scores;
  std::size_t k;
  unsigned count;
  /// How many buckets the groups are dealt into, to find a floor for the last slot.
  unsigned buckets;
  /// How many keys a block scores between two sorts.
  unsigned batch;
  /// Nonzero if the slot before these is filled, so that only what ranks below it counts.
  unsigned follow_others;
};

/// The scan kernel's shapes are numbered from 0 to this, less one.
int scan_shapes();
int best_scan_shape(unsigned queries);

void launch_split_queries(const Launch& on, const Round& round, const Filter& filter);
void launch_scan(const Launch& on, const Round& round, const Filter& filter, int shape);
void launch_scan_one(const Launch& on, const Round& round, const Filter& filter);
void launch_spread_bounds(const Launch& on, const Round& round, float* bounds, std::size_t row);
void launch_list_seeds(const Launch& on, const Round& round, const Slots& slots);
void launch_list_candidates(const Launch& on, const Round& round, const Slots& slots);
void launch_score_lists(const Launch& on, const Round& round);
void launch_score_groups(const Launch& on, const Round& round, const Slots& slots);
void launch_fill_slots(const Launch& on, const Round& round, const Slots& slots);
/// Empties the slots past the number of keys.
void launch_empty_slots(const Launch& on, const ops::CosineTopK& op);

Kernel scan_one_kernel();
void list_prepare_kernels(KernelList& kernels);
void list_scan_kernels(KernelList& kernels);
void list_score_kernels(KernelList& kernels);
void list_select_kernels(KernelList& kernels);

}  // namespace myelin::cu
