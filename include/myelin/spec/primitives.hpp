// What the primitives' answers are, exactly, and how far a float sum may lie from them.
//
// Each check takes an op's inputs and a claimed output, and gives the first element that the spec
// forbids, if there is one. Sizes that do not fit together throw std::invalid_argument.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <myelin/primitives_types.hpp>
#include <myelin/spec/violation.hpp>

namespace myelin::spec {

/// A copy of an array of any of the three types. Arrays of one call have the same type.
struct Numbers {
  template <Number T>
  Numbers(std::span<const T> numbers) : type(detail::kNumberType<T>) {
    for (const T number : numbers) bits.push_back(std::bit_cast<std::uint32_t>(number));
  }
  template <Number T>
  Numbers(const std::vector<T>& numbers) : Numbers(std::span(numbers)) {}
  template <Number T>
  Numbers(T number) : Numbers(std::span<const T>(&number, 1)) {}

  detail::NumberType type;
  std::vector<std::uint32_t> bits;
};

using WordSpan = std::span<const std::uint32_t>;

/// For keys alone, both arrays of values are empty.
std::optional<Violation> check_sort(const Numbers& keys, WordSpan values, unsigned key_bits,
                                    const Numbers& sorted_keys, WordSpan sorted_values);

std::optional<Violation> check_reduce_sum(const Numbers& x, const Numbers& sum);
std::optional<Violation> check_reduce_min(const Numbers& x, const Numbers& min);
std::optional<Violation> check_reduce_max(const Numbers& x, const Numbers& max);
std::optional<Violation> check_argmin_by_key(const Numbers& keys, WordSpan values,
                                             const Numbers& key, std::uint32_t value);

std::optional<Violation> check_inclusive_scan(const Numbers& x, const Numbers& y);
std::optional<Violation> check_exclusive_scan(const Numbers& x, const Numbers& y);

/// There is one operand, or for Within two.
std::optional<Violation> check_predicate_mask(const Numbers& x, Comparison comparison,
                                              const Numbers& operands, WordSpan mask);
std::optional<Violation> check_compact(const Numbers& x, WordSpan mask, const Numbers& kept);
std::optional<Violation> check_run_length_encode(const Numbers& x, const Numbers& values,
                                                 WordSpan lengths);

/// There are as many bins as counts. `range` is the lower and the upper end.
std::optional<Violation> check_histogram(const Numbers& x, WordSpan counts);
std::optional<Violation> check_histogram_even(const Numbers& x, const Numbers& range,
                                              WordSpan counts);

}  // namespace myelin::spec
