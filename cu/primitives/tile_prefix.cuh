// Prefix sums across the tiles of one launch, in a single pass.
//
// Each tile publishes its total. The last tile of a group of 32 publishes the group's, and so on
// up. A tile's prefix is then made of at most 31 totals at each level, which one warp reads at
// once. No prefix waits for another prefix, and the order of the sums is the tree's, whatever the
// timing.
#pragma once

#include "cu/primitives/links.cuh"
#include "cu/primitives/tree.cuh"

namespace myelin::cu {

inline constexpr unsigned kLinkLevels = 5;
/// What links hold before the launch. The counter of tickets does too.
inline constexpr Word kUnsetWord = 0xFFFFFFFF;
inline constexpr Link kUnsetLink = ~Link{0};

struct TileLinks {
  /// The counter of tickets, and then the levels from the lowest. Null for a single tile.
  Link* links;
  /// A group has 2^this members.
  unsigned group_bits;
};

/// How many heads of runs there are, and where the last lies.
struct alignas(8) Heads {
  Word count;
  Word last;

  __device__ Heads operator+(const Heads& other) const {
    return {count + other.count, max(last, other.last)};
  }
};

__device__ inline Heads sum_of_lanes(Heads heads) {
  return {sum_of_lanes(heads.count), __reduce_max_sync(kAllLanes, heads.last)};
}
__device__ inline Heads from_partner(Heads heads, unsigned span) {
  return {from_partner(heads.count, span), from_partner(heads.last, span)};
}

/// Neither can be kUnsetLink: no item lies at 2^32 - 1.
__device__ inline Link link_of(Heads heads) { return link_of(heads.count, heads.last); }
template <class T>
__device__ Link link_of(T sum) {
  return std::bit_cast<Word>(sum);
}
template <class T>
__device__ T sum_in(Link link) {
  if constexpr (std::is_same_v<T, Heads>) {
    return {low_of(link), high_of(link)};
  } else {
    return std::bit_cast<T>(low_of(link));
  }
}

/// All the threads of a block take these steps together: the constructor, announce and await.
template <class T>
class TilePrefix {
 public:
  /// Blocks past the end, which a resident count can leave, have nothing to do. Block 0 always has.
  __device__ static bool is_idle(std::size_t words) {
    return blockIdx.x != 0 && std::size_t{blockIdx.x} * warps_in_block() * kPartWords >= words;
  }

  __device__ explicit TilePrefix(const TileLinks& links) : links_(links) {
    if (links.links != nullptr)
      tile_ = take_ticket(reinterpret_cast<Word*>(links.links)) - kUnsetWord;
  }

  __device__ std::size_t part_index() const {
    return std::size_t{tile_} * warps_in_block() + warp_in_block();
  }

  __device__ void announce(T part_total) {
    __shared__ T totals[bits::kTileParts];
    if (lane_index() == 0) totals[warp_in_block()] = part_total;
    __syncthreads();
    if (warp_in_block() != 0) return;
    if (lane_index() < warps_in_block()) leaf_ = totals[lane_index()];
    total_ = sum_of_lanes(leaf_);
    if (links_.links != nullptr && lane_index() == 0)
      publish(links_.links + 1 + tile_, link_of(total_));
  }

  /// The prefix sums at the ends of this warp's part.
  __device__ Ends<T> await() const {
    __shared__ Ends<T> parts[bits::kTileParts];
    if (warp_in_block() == 0) {
      const Ends<T> ends = descend_lanes(look_back(), leaf_, __popc(warps_in_block() - 1));
      if (lane_index() < warps_in_block()) parts[lane_index()] = ends;
    }
    __syncthreads();
    return parts[warp_in_block()];
  }

 private:
  __device__ unsigned index_at(unsigned level) const { return tile_ >> level * links_.group_bits; }
  __device__ unsigned place_at(unsigned level) const { return index_at(level) & last_place(); }
  __device__ unsigned last_place() const { return (1U << links_.group_bits) - 1; }

  /// The first link of this tile's group.
  __device__ Link* group_at(unsigned level) const {
    unsigned start = 1;
#pragma unroll
    for (unsigned below = 0; below < level; ++below)
      start += gridDim.x >> below * links_.group_bits;
    return links_.links + (start + index_at(level) - place_at(level));
  }

  __device__ Ends<T> look_back() const {
    Link seen[kLinkLevels];
#pragma unroll
    for (unsigned level = 0; level < kLinkLevels; ++level)
      seen[level] = lane_index() < place_at(level) ? poll(group_at(level) + lane_index()) : 0;

    T leaves[kLinkLevels];
    Ends<T> ends{{}, total_};
    bool ends_group = true;
#pragma unroll
    for (unsigned level = 0; level < kLinkLevels; ++level) {
      if (index_at(level) == 0) break;
      while (seen[level] == kUnsetLink) seen[level] = poll(group_at(level) + lane_index());
      const T earlier = sum_in<T>(seen[level]);
      leaves[level] = lane_index() == place_at(level) ? ends.after : earlier;
      ends_group = ends_group && place_at(level) == last_place();
      if constexpr (!std::is_same_v<T, float>) {
        ends.before = ends.before + sum_of_lanes(earlier);
        ends.after = ends.before + total_;
      } else if (ends_group) {
        ends.after = sum_of_lanes(leaves[level]);
      }
      if (level + 1 < kLinkLevels && ends_group && lane_index() == 0)
        publish(group_at(level + 1) + place_at(level + 1), link_of(ends.after));
    }
    if constexpr (std::is_same_v<T, float>) {
      __builtin_assume(links_.group_bits != 0);
      // Floats must be added from the root down.
#pragma unroll
      for (unsigned up = 1; up <= kLinkLevels; ++up) {
        const unsigned level = kLinkLevels - up;
        if (index_at(level) == 0) continue;
        ends = ends_of_lane(descend_lanes(ends, leaves[level], links_.group_bits), place_at(level));
      }
    }
    return ends;
  }

  TileLinks links_;
  unsigned tile_ = 0;
  /// In warp 0: the total of a part for each lane, and of the tile.
  T leaf_ = {};
  T total_ = {};
};

/// The launch of a kernel that uses TilePrefix.
struct TileGrid {
  unsigned tiles;
  unsigned threads;

  TileGrid(std::size_t words, int variant) {
    const std::size_t parts = std::max<std::size_t>(ceil_div(words, kPartWords), 1);
    const std::size_t most = variant == kWarpTileVariant ? 1 : bits::kTileParts;
    const std::size_t warps = std::min(std::bit_ceil(parts), most);
    tiles = static_cast<unsigned>(ceil_div(parts, warps));
    threads = static_cast<unsigned>(warps * kWarpSize);
  }

  bool needs_links() const { return tiles > 1; }

  /// Queues their clearing.
  TileLinks links(const Launch& on) const {
    if (!needs_links()) return {nullptr, kLaneBits};
    const auto fewest_bits = static_cast<unsigned>(ceil_div(std::bit_width(tiles), kLinkLevels));
    const unsigned group_bits = on.variant == kWarpTileVariant ? fewest_bits : kLaneBits;
    std::size_t count = 1;
    for (unsigned level = 0; level < kLinkLevels; ++level) count += tiles >> level * group_bits;
    fill_words(on, reinterpret_cast<Word*>(on.workspace), count * sizeof(Link) / sizeof(Word),
               kUnsetWord);
    return {reinterpret_cast<Link*>(on.workspace), group_bits};
  }
};

}  // namespace myelin::cu
