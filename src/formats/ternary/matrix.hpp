// Steps that the readers and writers of ternary matrices share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <myelin/ternary_types.hpp>
#include <string_view>
#include <vector>

#include "formats/stored_tensor.hpp"
#include "formats/ternary/layouts.hpp"

namespace myelin::formats {

/// All dimensions but the last become rows, and each row is one group.
TernaryShape fold_to_matrix(const Shape& shape);

/// Packs `code_at(row, column)` over a whole matrix.
template <class CodeAt>
std::vector<std::uint32_t> gather_words(const TernaryShape& shape, const CodeAt& code_at) {
  std::vector<std::uint32_t> words;
  words.reserve(shape.rows * shape.words_per_row());
  for (std::size_t row = 0; row < shape.rows; ++row) {
    for (std::size_t first = 0; first < shape.columns; first += kTritsPerWord) {
      const std::size_t count = std::min(kTritsPerWord, shape.columns - first);
      std::size_t word = 0;
      for (std::size_t slot = 0; slot < count; ++slot) {
        word |= layouts::encode_field<std::size_t>(code_at(row, first + slot), 2 * slot);
      }
      words.push_back(static_cast<std::uint32_t>(word));
    }
  }
  return words;
}

/// `shape` has one group to a row.
TernaryMatrix with_one_scale(const TernaryShape& shape, std::vector<std::uint32_t> words,
                             float scale);

/// Reads a tensor's data at offsets from its start, and refuses what no writer stores.
class TensorData {
 public:
  TensorData(Source source, const StoredTensor& tensor)
      : source_(source), tensor_(&tensor), bytes_(tensor.data(source)) {}

  ByteView bytes() const { return bytes_; }
  std::size_t byte(std::size_t offset) const {
    return std::to_integer<std::size_t>(bytes_[offset]);
  }

  /// myelin's code for the biased 2-bit code at `shift`.
  std::size_t code(std::size_t offset, std::size_t shift) const {
    const std::size_t biased = layouts::decode_field(byte(offset), shift);
    if (biased == layouts::kReservedField) refuse_code(offset, shift);
    return layouts::code_from_biased(biased);
  }

  /// `scale`, which was read at `offset`, if it is finite.
  float finite_scale(float scale, std::size_t offset) const;

 private:
  [[noreturn]] void refuse_code(std::size_t offset, std::size_t shift) const;

  Source source_;
  const StoredTensor* tensor_;
  ByteView bytes_;
};

/// The code of one trit. The reserved code gives 0.
inline std::size_t code_of(const TernaryMatrix& matrix, std::size_t row, std::size_t column) {
  const std::size_t word =
      matrix.words[row * matrix.shape.words_per_row() + column / kTritsPerWord];
  return layouts::decode_field(word, 2 * (column % kTritsPerWord)) % layouts::kReservedField;
}

/// Refuses a matrix or a name that the readers would refuse.
void require_writable(const TernaryMatrix& matrix, std::string_view name);

}  // namespace myelin::formats
