// One pass of the radix sort, which reads and writes each item once. A block orders its tile by one
// digit in shared memory, and learns from the tiles before it where each digit's items go.
#pragma once

#include "cu/primitives/links.cuh"

namespace myelin::cu {

using bits::kDigits;

struct SortPass {
  ops::Fields<const Word> in;
  ops::Fields<Word> out;
  ops::Length length;
  /// Of each digit in the whole array.
  const Word* counts;
  Word* tickets;
  /// For each tile and digit: a count, under a tag. Tags grow, so one clearing serves all passes.
  Link* links;
  /// The tag of a tile's own count. The next is that of the count up to the tile's end.
  Word own_tag;
  Word shift;
  Word digit_mask;
  /// The bits in which an integer key's digit differs from its rank's.
  Word digit_flips;
  /// A key that no other comes after.
  Word padding;
};

/// The lanes whose digit has this bit as this lane's has it. In C++ it takes twice the
/// instructions.
__device__ inline unsigned lanes_alike_in(unsigned digit, unsigned bit) {
  unsigned alike = 0;
  asm volatile(
      "{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
      "  vote.sync.ballot.b32 %0, p, 0xffffffff; @!p not.b32 %0, %0; }"
      : "=&r"(alike)
      : "r"(digit), "r"(1U << bit));
  return alike;
}

/// The lanes that have this digit. Unlike atomics on shared masks, votes cost the same for all
/// keys.
__device__ inline unsigned lanes_with(unsigned digit) {
  unsigned lanes = kAllLanes;
#pragma unroll
  for (unsigned bit = 0; bit < bits::kDigitBits; bit += 2) {
    const unsigned low = lanes_alike_in(digit, bit);
    const unsigned high = lanes_alike_in(digit, bit + 1);
    // The and of three, which ptxas does not find by itself here.
    asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(lanes) : "r"(low), "r"(high));
  }
  return lanes;
}

/// A block has a thread for each digit, and a thread has so many of the tile's items.
template <unsigned Items, bool Values, bool Floats>
class SortTile {
 public:
  static constexpr unsigned kKeys = kDigits * Items;
  static constexpr unsigned kWarps = kDigits / kWarpSize;
  static constexpr unsigned kResident = Values || Floats ? 2 : 3;
  using Item = std::conditional_t<Values, uint2, Word>;

  struct Shared {
    Item sorted[kKeys];
    /// For each warp and digit: first a count, and then where the next such item goes in `sorted`.
    Word places[kWarps][kDigits];
    /// What takes an item of each digit from its place in `sorted` to that in the output.
    Word moves[kDigits];
    Word tile_sums[kWarps];
    Word array_sums[kWarps];
  };

  __device__ SortTile(const SortPass& pass, Shared& shared) : pass_(pass), shared_(shared) {}

  __device__ void run(std::size_t length) {
    for (auto& of_warp : shared_.places) of_warp[threadIdx.x] = 0;
    tile_ = take_ticket(pass_.tickets);
    const std::size_t first = std::size_t{tile_} * kKeys;
    count_ = static_cast<unsigned>(min(length - first, std::size_t{kKeys}));

    // Counting comes first, so that later tiles have the counts by the time they look for them.
    Item items[Items];
    count_ == kKeys ? load<true>(first, items) : load<false>(first, items);
    Word* const places = shared_.places[warp_in_block()];
#pragma unroll
    for (unsigned i = 0; i < Items; ++i) atomicAdd(places + digit_of(items[i]), 1);
    __syncthreads();
    Word total = 0;
    for (const auto& of_warp : shared_.places) total += of_warp[threadIdx.x];
    if (tile_ != 0) publish(link_at(tile_), link_of(total, pass_.own_tag));

    const Word start = sum_before(total, shared_.tile_sums);
    Word next = start;
    for (auto& of_warp : shared_.places) {
      const Word count = of_warp[threadIdx.x];
      of_warp[threadIdx.x] = next;
      next += count;
    }
    __syncthreads();
#pragma unroll
    for (unsigned i = 0; i < Items; ++i)
      shared_.sorted[take_place(places, digit_of(items[i]))] = items[i];

    const Word before =
        tile_ == 0 ? sum_before(pass_.counts[threadIdx.x], shared_.array_sums) : look_back();
    publish(link_at(tile_), link_of(before + total, pass_.own_tag + 1));
    shared_.moves[threadIdx.x] = before - start;
    __syncthreads();
    count_ == kKeys ? store<true>() : store<false>();
  }

 private:
  __device__ unsigned digit_of(Word key) const {
    if (Floats) return bits::float_rank(key) >> pass_.shift & (kDigits - 1);
    return (key >> pass_.shift ^ pass_.digit_flips) & pass_.digit_mask;
  }
  __device__ unsigned digit_of(uint2 item) const { return digit_of(item.x); }

  __device__ Link* link_at(unsigned tile) const {
    return pass_.links + std::size_t{tile} * kDigits + threadIdx.x;
  }

  /// A warp takes neighbouring items, 32 at a time. Padding goes last, and is never stored.
  template <bool Full>
  __device__ void load(std::size_t first, Item (&items)[Items]) const {
    const unsigned mine = warp_in_block() * Items * kWarpSize + lane_index();
    const auto fill = [&](auto* to, const auto* array, auto padding, auto put) {
#pragma unroll
      for (unsigned i = 0; i < Items; ++i) {
        const bool exists = Full || mine + i * kWarpSize < count_;
        put(to[i], exists ? __ldg(array + first + mine + i * kWarpSize) : padding);
      }
    };
    const auto whole = [](Item& item, Item read) { item = read; };
    if constexpr (!Values) {
      fill(items, pass_.in.keys, pass_.padding, whole);
    } else if (pass_.in.stride != 1) {
      fill(items, reinterpret_cast<const uint2*>(pass_.in.keys), uint2{pass_.padding, 0}, whole);
    } else {
      fill(items, pass_.in.keys, pass_.padding, [](Item& item, Word key) { item.x = key; });
      fill(items, pass_.in.values, Word{0}, [](Item& item, Word value) { item.y = value; });
    }
  }

  /// The sum of the terms of all lower digits. This is a barrier.
  __device__ static Word sum_before(Word term, Word* sums) {
    const Word through = sum_to_lane(term);
    if (lane_index() == kWarpSize - 1) sums[warp_in_block()] = through;
    __syncthreads();
    const Word earlier = lane_index() < warp_in_block() ? sums[lane_index()] : 0;
    return through - term + __reduce_add_sync(kAllLanes, earlier);
  }

  /// Lanes with the same digit take its next places, in the order of the lanes.
  __device__ static unsigned take_place(Word* places, unsigned digit) {
    const unsigned alike = lanes_with(digit);
    const Word end = places[digit] + __popc(alike << (kWarpSize - 1 - lane_index()));
    __syncwarp();
    if (alike >> lane_index() == 1) places[digit] = end;
    __syncwarp();
    return end - 1;
  }

  /// Where this tile's items of the thread's digit start. It adds the counts of earlier tiles, down
  /// to one that knows its own end, as tile 0 does. Several are read at once, to share the latency.
  __device__ Word look_back() const {
    constexpr int kWindow = 4;
    Word before = 0;
    for (int nearest = static_cast<int>(tile_) - 1;; nearest -= kWindow) {
      Link seen[kWindow];
#pragma unroll
      for (int i = 0; i < kWindow; ++i) seen[i] = poll(link_at(max(nearest - i, 0)));
#pragma unroll
      for (int i = 0; i < kWindow; ++i) {
        while (high_of(seen[i]) < pass_.own_tag) seen[i] = poll(link_at(nearest - i));
        before += low_of(seen[i]);
        if (high_of(seen[i]) != pass_.own_tag) return before;
      }
    }
  }

  template <bool Full>
  __device__ void store() const {
    const auto drain = [&](auto put) {
#pragma unroll
      for (unsigned i = 0; i < Items; ++i) {
        const unsigned place = i * kDigits + threadIdx.x;
        const Item item = shared_.sorted[place];
        if (Full || place < count_) put(shared_.moves[digit_of(item)] + place, item);
      }
    };
    if (!Values || pass_.out.stride != 1) {
      drain([&](Word at, Item item) { reinterpret_cast<Item*>(pass_.out.keys)[at] = item; });
    } else if constexpr (Values) {
      drain([&](Word at, Item item) {
        pass_.out.keys[at] = item.x;
        pass_.out.values[at] = item.y;
      });
    }
  }

  const SortPass& pass_;
  Shared& shared_;
  unsigned tile_ = 0;
  unsigned count_ = 0;
};

template <class Tile>
__global__ void __launch_bounds__(kDigits, Tile::kResident) sort_pass_kernel(SortPass pass) {
  extern __shared__ uint4 shared[];
  const std::size_t length = pass.length.get();
  if (std::size_t{blockIdx.x} * Tile::kKeys >= length) return;
  Tile(pass, *reinterpret_cast<typename Tile::Shared*>(shared)).run(length);
}

}  // namespace myelin::cu
