// Bit-for-bit comparison. Any NaN equals any NaN; nothing else is tolerated, not even -0 for +0.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace myelin::oracle {

/// The first difference between two arrays.
struct Mismatch {
  std::size_t index = 0;
  /// Each value in decimal and hex, such as "1.5 (0x3FC00000)", or "nothing" past an array's end.
  std::string expected;
  std::string actual;
  /// How many elements differ in all.
  std::size_t count = 0;
};

bool same_bits(float a, float b);

std::optional<Mismatch> compare(std::span<const float> expected, std::span<const float> actual);
std::optional<Mismatch> compare(std::span<const std::int8_t> expected,
                                std::span<const std::int8_t> actual);
std::optional<Mismatch> compare(std::span<const std::uint8_t> expected,
                                std::span<const std::uint8_t> actual);
std::optional<Mismatch> compare(std::span<const std::uint16_t> expected,
                                std::span<const std::uint16_t> actual);
std::optional<Mismatch> compare(std::span<const std::int32_t> expected,
                                std::span<const std::int32_t> actual);
std::optional<Mismatch> compare(std::span<const std::uint32_t> expected,
                                std::span<const std::uint32_t> actual);
std::optional<Mismatch> compare(std::span<const std::uint64_t> expected,
                                std::span<const std::uint64_t> actual);

/// The first differing index and both values, on one line.
std::string describe(const Mismatch& mismatch);

/// The same with what is needed to run the case again, such as
/// report(mismatch, "ternary_gemv", "M=3 K=131", 68).
std::string report(const Mismatch& mismatch, std::string_view op, std::string_view shape,
                   std::uint64_t seed);

}  // namespace myelin::oracle
