#include <myelin/oracle/ternary.hpp>

#include "oracle/sizes.hpp"

namespace myelin::oracle {

std::vector<std::uint32_t> pack_binary(std::span<const std::uint8_t> values) {
  std::vector<std::uint32_t> words(ceil_div(values.size(), kBitsPerWord));
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] != 0) words[i / kBitsPerWord] |= 1U << (i % kBitsPerWord);
  }
  return words;
}

std::vector<std::uint8_t> unpack_binary(std::span<const std::uint32_t> words, std::size_t count) {
  require_size("words", words.size(), 1, ceil_div(count, kBitsPerWord));
  std::vector<std::uint8_t> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = (words[i / kBitsPerWord] >> (i % kBitsPerWord)) & 1U;
  }
  return values;
}

std::vector<std::uint32_t> pack_ternary(std::span<const std::int8_t> values, std::size_t rows,
                                        std::size_t columns) {
  require_size("values", values.size(), rows, columns);
  const std::size_t row_words = ceil_div(columns, kTritsPerWord);
  std::vector<std::uint32_t> words(rows * row_words);
  for (std::size_t i = 0; i < rows * columns; ++i) {
    if (values[i] == 0) continue;
    const std::size_t k = i % columns;
    const std::uint32_t code = values[i] > 0 ? 1 : 2;
    words[i / columns * row_words + k / kTritsPerWord] |= code << (2 * (k % kTritsPerWord));
  }
  return words;
}

std::vector<std::int8_t> unpack_ternary(std::span<const std::uint32_t> words, std::size_t rows,
                                        std::size_t columns) {
  constexpr std::int8_t kTritOfCode[] = {0, 1, -1, 0};
  const std::size_t row_words = ceil_div(columns, kTritsPerWord);
  require_size("words", words.size(), rows, row_words);
  std::vector<std::int8_t> values(rows * columns);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t k = i % columns;
    const std::uint32_t word = words[i / columns * row_words + k / kTritsPerWord];
    values[i] = kTritOfCode[(word >> (2 * (k % kTritsPerWord))) & 3U];
  }
  return values;
}

std::vector<std::uint32_t> pack_ternary(std::span<const std::int8_t> values) {
  return pack_ternary(values, 1, values.size());
}

std::vector<std::int8_t> unpack_ternary(std::span<const std::uint32_t> words, std::size_t count) {
  return unpack_ternary(words, 1, count);
}

}  // namespace myelin::oracle
