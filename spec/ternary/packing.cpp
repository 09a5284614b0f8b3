#include <algorithm>
#include <string>

#include <myelin/spec/ternary.hpp>

#include "spec/sizes.hpp"
#include "spec/ternary/codes.hpp"
#include "spec/text.hpp"

namespace myelin::spec {
namespace {

/// A word is the number whose digits, lowest first, are the codes of its elements.
template <class T, class Code>
std::optional<Violation> check_words(std::span<const T> values, std::size_t rows,
                                     std::size_t columns, std::size_t per_word, Code code_of,
                                     std::span<const std::uint32_t> words) {
  const std::size_t row_words = ceil_div(columns, per_word);
  require_input({"values", values.size(), rows, columns});
  require_output({"words", words.size(), rows, row_words});
  const std::uint32_t base = 1U << (kBitsPerWord / per_word);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto rest =
        values.subspan(i / row_words * columns, columns).subspan(i % row_words * per_word);
    std::uint32_t due = 0;
    for (std::size_t k = std::min(per_word, rest.size()); k > 0; --k) {
      due = due * base + code_of(rest[k - 1]);
    }
    if (words[i] != due) return violation("words", i, hex(words[i]), hex(due));
  }
  return std::nullopt;
}

template <class T, class Due>
std::optional<Violation> check_values(std::span<const T> values, Due due_at) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (const int due = due_at(i); values[i] != due) {
      return violation("values", i, std::to_string(values[i]), std::to_string(due));
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Violation> check_pack_binary(std::span<const std::uint8_t> values,
                                           std::span<const std::uint32_t> words) {
  const auto code_of = [](std::uint8_t value) { return value == 0 ? 0U : 1U; };
  return check_words(values, 1, values.size(), kBitsPerWord, code_of, words);
}

std::optional<Violation> check_unpack_binary(std::span<const std::uint32_t> words,
                                             std::span<const std::uint8_t> values) {
  require_input({"words", words.size(), 1, ceil_div(values.size(), kBitsPerWord)});
  return check_values(values, [&](std::size_t i) {
    return static_cast<int>((words[i / kBitsPerWord] >> (i % kBitsPerWord)) % 2);
  });
}

std::optional<Violation> check_pack_ternary(std::span<const std::int8_t> values, std::size_t rows,
                                            std::size_t columns,
                                            std::span<const std::uint32_t> words) {
  const auto code_of = [](std::int8_t value) {
    return (value > 0 ? 1U : 0U) + (value < 0 ? 2U : 0U);
  };
  return check_words(values, rows, columns, kTritsPerWord, code_of, words);
}

std::optional<Violation> check_unpack_ternary(std::span<const std::uint32_t> words,
                                              std::size_t rows, std::size_t columns,
                                              std::span<const std::int8_t> values) {
  const std::size_t row_words = ceil_div(columns, kTritsPerWord);
  require_input({"words", words.size(), rows, row_words});
  require_output({"values", values.size(), rows, columns});
  return check_values(values, [&](std::size_t i) {
    return trit_at(words.subspan(i / columns * row_words), i % columns);
  });
}

}  // namespace myelin::spec
