// The similarity family's ops as backends receive them: checked, and on the device.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <myelin/similarity_filter.hpp>

#include "bits/similarity_tiles.hpp"

namespace myelin::ops {

struct CosineInputs {
  CosineShape shape;
  const float* queries;
  const float* keys;
};

/// There is at least one query and one key.
struct CosineBatched {
  static constexpr std::string_view kName = "cosine_batched";
  CosineInputs in;
  float* scores;
};

/// The parts of an index's filter, as offsets in its memory. cu/similarity/round.hpp says what
/// they hold.
struct FilterLayout {
  static constexpr std::size_t kPlaneDepth = 16;
  static constexpr std::size_t kStepPlanes = bits::kFilterStepDepth / kPlaneDepth;

  std::size_t planes;
  std::size_t tiles;
  std::size_t terms;
  std::size_t errors;
  std::size_t centre;
  std::size_t bytes;

  static constexpr FilterLayout of(std::size_t keys, std::size_t dim) {
    FilterLayout layout{};
    layout.planes = ceil_div(dim, kPlaneDepth);
    layout.tiles = ceil_div(keys, bits::kFilterKeys);
    const std::size_t slots = layout.tiles * bits::kFilterKeys;
    const std::size_t all_planes = layout.tiles * layout.planes + layout.spare_planes();
    layout.terms = all_planes * bits::kFilterKeys * kPlaneDepth;
    layout.errors = layout.terms + slots * 2 * sizeof(float);
    layout.centre = layout.errors + slots / detail::filter::kGroupKeys * 2 * sizeof(float);
    layout.bytes = layout.centre + dim * sizeof(float);
    return layout;
  }
  constexpr std::size_t steps() const { return ceil_div(planes, kStepPlanes); }
  /// A tile's last step reads on into the next tile, where the query has zeros. These follow the
  /// last tile.
  constexpr std::size_t spare_planes() const { return steps() * kStepPlanes - planes; }
};

/// There is at least one key. A backend without this op searches with no filter.
struct CosinePrepare {
  static constexpr std::string_view kName = "cosine_prepare";
  const float* keys;
  std::size_t count;
  std::size_t dim;
  std::byte* filter;
};

/// There is at least one query and one slot, but there may be no keys.
struct CosineTopK {
  static constexpr std::string_view kName = "cosine_top_k";
  CosineInputs in;
  /// Null if there is none.
  const std::byte* filter;
  std::size_t k;
  std::int32_t* indices;
  float* scores;
};

/// There is at least one query and one key. The filter is null on a backend that has none.
struct CosineBounds {
  static constexpr std::string_view kName = "cosine_bounds";
  CosineInputs in;
  const std::byte* filter;
  float* bounds;
};

/// A search's scratch memory on a GPU, for one round. cu/similarity/round.hpp says what the parts
/// hold.
struct SearchWorkspace {
  static constexpr std::size_t kQueryTermBytes = 24;
  /// About half of what the exact way scores for each slot, which is a group.
  static constexpr std::size_t kCandidatesPerSlot = detail::filter::kGroupKeys / 2 + 2;

  /// For each query.
  std::size_t groups;
  std::size_t candidates;
  /// Offsets. The queries' codes come first.
  std::size_t terms;
  std::size_t floors;
  std::size_t others;
  std::size_t firsts;
  std::size_t lists;
  std::size_t list_lengths;
  std::size_t floods;
  std::size_t bytes;

  static constexpr SearchWorkspace of(const CosineShape& shape, std::size_t k,
                                      const bits::Round& round = bits::kRound) {
    const std::size_t queries = std::min(shape.queries, round.queries);
    const auto filter = FilterLayout::of(std::min(shape.keys, round.keys),
                                         std::min(shape.dim, detail::filter::kLongestDim));
    SearchWorkspace parts{};
    parts.groups = filter.tiles * bits::kFilterKeys / detail::filter::kGroupKeys;
    parts.candidates =
        std::max(parts.groups / 2, kCandidatesPerSlot * (std::min(k, round.slots) + 1));
    parts.terms = queries * filter.steps() * bits::kFilterStepDepth;
    parts.floors = parts.terms + queries * kQueryTermBytes;
    parts.others = parts.floors + queries * sizeof(std::uint64_t);
    parts.firsts = parts.others + queries * parts.groups * sizeof(std::uint64_t);
    parts.lists = parts.firsts + queries * parts.groups * sizeof(std::uint32_t);
    parts.list_lengths = parts.lists + queries * 2 * parts.candidates * sizeof(std::uint32_t);
    parts.floods = parts.list_lengths + queries * sizeof(std::uint32_t);
    parts.bytes = parts.floods + (1 + queries) * sizeof(std::uint32_t);
    return parts;
  }
};

}  // namespace myelin::ops
