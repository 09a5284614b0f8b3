#include <myelin/oracle/compare.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdio>
#include <type_traits>

#include <myelin/oracle/floats.hpp>

namespace myelin::oracle {
namespace {

std::string hex(std::uint64_t bits, std::size_t bytes) {
  std::array<char, 24> text{};
  std::snprintf(text.data(), text.size(), " (0x%0*llX)", static_cast<int>(2 * bytes),
                static_cast<unsigned long long>(bits));
  return text.data();
}

char* write_decimal(char* first, char* last, float value) {
  if (same_bits(flush(value), value)) return std::to_chars(first, last, value).ptr;
  // With the host's denormals-are-zero mode on, to_chars would print a subnormal as 0.
  const auto bits = std::bit_cast<std::int32_t>(value);
  const double widened = (bits & 0x7FFFFF) * (bits < 0 ? -0x1p-149 : 0x1p-149);
  return std::to_chars(first, last, widened, std::chars_format::general, 8).ptr;
}

std::string show(float value) {
  std::array<char, 32> text{};
  char* end = write_decimal(text.data(), text.data() + text.size(), value);
  return std::string(text.data(), end) + hex(std::bit_cast<std::uint32_t>(value), sizeof value);
}

template <class Integer>
std::string show(Integer value) {
  return std::to_string(value) +
         hex(static_cast<std::make_unsigned_t<Integer>>(value), sizeof value);
}

template <class T>
bool same(T a, T b) {
  if constexpr (std::is_same_v<T, float>) {
    return same_bits(a, b);
  } else {
    return a == b;
  }
}

template <class T>
std::optional<Mismatch> first_mismatch(std::span<const T> expected, std::span<const T> actual) {
  const auto show_at = [](std::span<const T> values, std::size_t i) {
    return i < values.size() ? show(values[i]) : "nothing";
  };
  std::optional<Mismatch> mismatch;
  for (std::size_t i = 0; i < std::max(expected.size(), actual.size()); ++i) {
    if (i < expected.size() && i < actual.size() && same(expected[i], actual[i])) continue;
    if (!mismatch) mismatch = Mismatch{i, show_at(expected, i), show_at(actual, i), 0};
    ++mismatch->count;
  }
  return mismatch;
}

}  // namespace

bool same_bits(float a, float b) {
  return std::bit_cast<std::uint32_t>(a) == std::bit_cast<std::uint32_t>(b) ||
         (is_nan(a) && is_nan(b));
}

std::optional<Mismatch> compare(std::span<const float> expected, std::span<const float> actual) {
  return first_mismatch(expected, actual);
}
std::optional<Mismatch> compare(std::span<const std::int8_t> expected,
                                std::span<const std::int8_t> actual) {
  return first_mismatch(expected, actual);
}
std::optional<Mismatch> compare(std::span<const std::uint8_t> expected,
                                std::span<const std::uint8_t> actual) {
  return first_mismatch(expected, actual);
}
std::optional<Mismatch> compare(std::span<const std::uint16_t> expected,
                                std::span<const std::uint16_t> actual) {
  return first_mismatch(expected, actual);
}
std::optional<Mismatch> compare(std::span<const std::int32_t> expected,
                                std::span<const std::int32_t> actual) {
  return first_mismatch(expected, actual);
}
std::optional<Mismatch> compare(std::span<const std::uint32_t> expected,
                                std::span<const std::uint32_t> actual) {
  return first_mismatch(expected, actual);
}
std::optional<Mismatch> compare(std::span<const std::uint64_t> expected,
                                std::span<const std::uint64_t> actual) {
  return first_mismatch(expected, actual);
}

std::string describe(const Mismatch& mismatch) {
  return "first difference at index " + std::to_string(mismatch.index) + ": expected " +
         mismatch.expected + ", got " + mismatch.actual + "; " + std::to_string(mismatch.count) +
         (mismatch.count == 1 ? " element differs" : " elements differ");
}

std::string report(const Mismatch& mismatch, std::string_view op, std::string_view shape,
                   std::uint64_t seed) {
  return std::string(op) + " [" + std::string(shape) + "], seed " + std::to_string(seed) + ": " +
         describe(mismatch);
}

}  // namespace myelin::oracle
