// The primitives as backends receive them: checked, on the device, and as 32-bit words.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <myelin/primitives_types.hpp>
#include <myelin/sizes.hpp>

#include "bits/order.hpp"
#include "bits/primitives_tiles.hpp"

namespace myelin::ops {

using detail::NumberType;
using detail::Reduction;

MYELIN_PORTABLE std::uint32_t rank_of(NumberType type, std::uint32_t key) {
  if (type == NumberType::F32) return bits::float_rank(key);
  return type == NumberType::I32 ? bits::signed_rank(key) : key;
}

/// The type's greatest number.
MYELIN_PORTABLE std::uint32_t greatest_of(NumberType type) {
  if (type == NumberType::F32) return 0x7F800000;
  return type == NumberType::I32 ? 0x7FFFFFFF : 0xFFFFFFFF;
}

/// A number of items. The capacity may be 0.
struct Length {
  std::size_t capacity;
  /// A count in device memory, or null.
  const std::uint32_t* resident = nullptr;

  /// For code that runs on the device.
  MYELIN_PORTABLE std::size_t get() const {
    return resident != nullptr && *resident < capacity ? *resident : capacity;
  }
};

/// Item i is keys[i * stride], with values[i * stride] unless that is null. Records have a stride
/// of 2, and their values start a word after their keys.
template <class Word>
struct Fields {
  Word* keys;
  Word* values = nullptr;
  std::size_t stride = 1;
};

/// Only Argmin has values.
struct ReduceItems {
  static constexpr std::string_view kName = "reduce_items";
  Reduction reduction;
  NumberType type;
  Fields<const std::uint32_t> in;
  Length length;
  Fields<std::uint32_t> out;
};

struct ScanItems {
  static constexpr std::string_view kName = "scan_items";
  NumberType type;
  std::uint32_t inclusive;
  const std::uint32_t* x;
  Length length;
  std::uint32_t* y;
};

/// mask = `inside` where the rank is in [first, first + span], and the opposite elsewhere.
struct MaskItems {
  static constexpr std::string_view kName = "mask_items";
  NumberType type;
  std::uint32_t first;
  std::uint32_t span;
  std::uint32_t inside;
  const std::uint32_t* x;
  std::size_t stride;
  Length length;
  std::uint32_t* mask;
};

struct CompactItems {
  static constexpr std::string_view kName = "compact_items";
  const std::uint32_t* x;
  /// An item has 2^this words.
  std::uint32_t width_bits;
  const std::uint32_t* mask;
  Length length;
  std::uint32_t* kept;
  std::uint32_t* count;
};

struct EncodeRuns {
  static constexpr std::string_view kName = "encode_runs";
  NumberType type;
  const std::uint32_t* x;
  Length length;
  std::uint32_t* values;
  std::uint32_t* lengths;
  std::uint32_t* count;
};

struct CountValues {
  static constexpr std::string_view kName = "count_values";
  const std::uint32_t* x;
  Length length;
  std::uint32_t bins;
  std::uint32_t* counts;
};

/// Bin j holds the ranks in [edges[j], edges[j + 1]). The members before those are short cuts.
struct CountRanges {
  static constexpr std::string_view kName = "count_ranges";
  CountValues into;
  NumberType type;
  /// The bits of the range's ends.
  std::uint32_t lower;
  std::uint32_t upper;
  /// For integers: the bins over the range's width, rounded up to 64 bits past the point.
  std::uint32_t whole;
  std::uint64_t fraction;
  /// For floats: the same, a little too low and too high. Unless `bracketed` is 0, their products
  /// with a rounded distance from the lower end lie on both sides of the true one.
  float low_scale;
  float high_scale;
  std::uint32_t bracketed;
  std::uint32_t edges[kMostHistogramBins + 1];
};

struct SortItems {
  static constexpr std::string_view kName = "sort_items";
  NumberType type;
  std::uint32_t key_bits;
  Fields<const std::uint32_t> in;
  Length length;
  Fields<std::uint32_t> out;

  /// Even a key of no bits takes one, which copies.
  constexpr unsigned passes() const {
    return std::max(1U, static_cast<unsigned>(ceil_div(key_bits, bits::kDigitBits)));
  }
  constexpr std::uint32_t key_mask() const {
    return static_cast<std::uint32_t>((std::uint64_t{1} << key_bits) - 1);
  }
};

/// For all ops but the sort: 8 bytes for each part of the words, and for each level above them.
constexpr std::size_t tile_workspace_bytes(std::size_t words) {
  return 2 * sizeof(std::uint64_t) * ceil_div(words, bits::kPartWords) + 256;
}

/// The parts of a sort's workspace, in the order in which they lie.
struct SortWorkspace {
  /// For each pass a count of each digit, and then for each pass a counter of tiles.
  static constexpr std::size_t kCountWords = std::size_t{bits::kMostPasses} * bits::kDigits + 64;
  std::size_t links_bytes;
  /// The items between two passes.
  std::size_t spare_bytes;

  static constexpr SortWorkspace of(std::size_t capacity, bool values) {
    const std::size_t tiles =
        std::max(ceil_div(capacity, bits::kLargeSortTile),
                 ceil_div(std::min(capacity, bits::kLongestShortSort), bits::kSmallSortTile));
    return {tiles * bits::kDigits * sizeof(std::uint64_t),
            capacity * sizeof(std::uint32_t) * (values ? 2 : 1)};
  }
  constexpr std::size_t spare_offset() const {
    return kCountWords * sizeof(std::uint32_t) + links_bytes;
  }
  constexpr std::size_t bytes() const { return spare_offset() + spare_bytes; }
};

/// Where a sort's items lie between two passes.
inline Fields<std::uint32_t> spare_of(const SortItems& op, std::byte* workspace) {
  const bool values = op.in.values != nullptr;
  auto* const words = reinterpret_cast<std::uint32_t*>(
      workspace + SortWorkspace::of(op.length.capacity, values).spare_offset());
  if (values) return {words, words + 1, 2};
  return {words};
}

}  // namespace myelin::ops
