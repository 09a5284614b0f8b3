// The ternary family's ops as backends receive them: checked, on the device, and never empty.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <myelin/ternary_types.hpp>

#include "bits/limbs.hpp"
#include "bits/ternary_layout.hpp"

namespace myelin::ops {

struct PackBinary {
  static constexpr std::string_view kName = "pack_binary";
  const std::uint8_t* values;
  std::size_t count;
  std::uint32_t* words;
};

struct UnpackBinary {
  static constexpr std::string_view kName = "unpack_binary";
  const std::uint32_t* words;
  std::size_t count;
  std::uint8_t* values;
};

struct PackTernary {
  static constexpr std::string_view kName = "pack_ternary";
  const std::int8_t* values;
  std::size_t rows;
  std::size_t columns;
  std::uint32_t* words;
};

struct UnpackTernary {
  static constexpr std::string_view kName = "unpack_ternary";
  const std::uint32_t* words;
  std::size_t rows;
  std::size_t columns;
  std::int8_t* values;
};

/// Here and below, group_size is at most the number of columns (or 1, if there are none).
struct TernaryQuantize {
  static constexpr std::string_view kName = "ternary_quantize";
  const float* weights;
  TernaryShape shape;
  std::uint32_t* words;
  float* scales;
};

/// The sizes of weights in the layout of bits/ternary_layout.hpp.
struct FastLayout {
  TernaryShape shape;
  std::size_t tiles;
  std::size_t row_words;
  std::size_t groups;

  static constexpr FastLayout of(const TernaryShape& shape) {
    const std::size_t padded = ceil_div(shape.words_per_row(), bits::kRowPaddingWords);
    return {shape, ceil_div(shape.rows, bits::kTileRows), padded * bits::kRowPaddingWords,
            shape.groups_per_row()};
  }
  constexpr std::size_t word_count() const { return tiles * bits::kTileRows * row_words; }
  constexpr std::size_t scale_count() const { return tiles * bits::kTileRows * groups; }
};

/// Lays packed weights out anew. Padding gets zero trits and zero scales.
struct TernaryPrepare {
  static constexpr std::string_view kName = "ternary_prepare";
  FastLayout layout;
  const std::uint32_t* words;
  const float* scales;
  std::uint32_t* fast_words;
  float* fast_scales;
};

/// GEMV and GEMM. There may be no columns, and then y is the empty sum.
template <class T>
struct TernaryProduct {
  static constexpr bool kFloat = std::is_same_v<T, float>;
  static constexpr std::string_view kName = kFloat ? "ternary_product" : "ternary_product_int8";
  static constexpr unsigned kLimbs = kFloat ? bits::kLimbs : 1;
  static constexpr std::size_t kLongestBlock = kFloat ? kTernaryFloatBlock : kTernaryInt8Block;

  FastLayout layout;
  const std::uint32_t* words;
  const float* scales;
  const T* x;
  /// Null for float activations, and when there are none.
  const float* x_scales;
  std::size_t batch;
  TernaryMode mode;
  float* y;
};

/// A run of columns that is summed in integers.
struct Block {
  std::size_t begin;
  std::size_t end;
  std::size_t group;

  /// The bits of a row's fast word number `word` that lie in this block.
  constexpr std::uint32_t trits_of(std::size_t word) const {
    const std::size_t first = word * kTritsPerWord;
    const auto before = [first](std::size_t column) {
      const std::size_t count = std::min(std::max(column, first), first + kTritsPerWord) - first;
      return bits::leading_trits_mask(static_cast<std::uint32_t>(count));
    };
    return before(end) & ~before(begin);
  }
};

/// A row cut into blocks: each scale group from its start, `longest` columns at a time.
class Blocks {
 public:
  constexpr Blocks(const TernaryShape& shape, std::size_t longest)
      : columns_(shape.columns),
        group_size_(shape.group_size),
        longest_(longest),
        per_group_(ceil_div(group_size_, longest)),
        count_(columns_ / group_size_ * per_group_ + ceil_div(columns_ % group_size_, longest)) {}

  constexpr std::size_t count() const { return count_; }

  constexpr Block operator[](std::size_t index) const {
    const std::size_t group = index / per_group_;
    return from(group * group_size_ + index % per_group_ * longest_, group);
  }

  constexpr std::size_t index_of(std::size_t column) const {
    return column / group_size_ * per_group_ + column % group_size_ / longest_;
  }

  // Walking with these needs no division.
  constexpr Block first() const { return from(0, 0); }
  constexpr Block after(const Block& block) const {
    const bool ends_group = block.end == (block.group + 1) * group_size_;
    return from(block.end, block.group + (ends_group ? 1 : 0));
  }

 private:
  constexpr Block from(std::size_t begin, std::size_t group) const {
    const std::size_t group_end = std::min((group + 1) * group_size_, columns_);
    return {begin, std::min(begin + longest_, group_end), group};
  }

  std::size_t columns_;
  std::size_t group_size_;
  std::size_t longest_;
  std::size_t per_group_;
  std::size_t count_;
};

/// A product's workspace: 16 bytes for each limb of each word of each column, then 16 for each
/// block of each column. A backend orders each part as it likes.
struct ProductWorkspace {
  static constexpr std::size_t kBlockBytes = 16;
  std::size_t limb_bytes_per_column;
  std::size_t block_bytes_per_column;

  template <class T>
  static constexpr ProductWorkspace of(const TernaryShape& shape) {
    // Whole blocks, unless that could more than double the size.
    const std::size_t words = shape.columns < kTernaryFloatBlock ? shape.words_per_row()
                                                                 : FastLayout::of(shape).row_words;
    return {words * kTritsPerWord * TernaryProduct<T>::kLimbs,
            Blocks(shape, TernaryProduct<T>::kLongestBlock).count() * kBlockBytes};
  }
  constexpr std::size_t bytes_per_column() const {
    return limb_bytes_per_column + block_bytes_per_column;
  }
};

}  // namespace myelin::ops
