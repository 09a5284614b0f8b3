// Operands on which a float model goes wrong, if it does.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace myelin::test {

inline float from_bits(std::uint32_t bits) { return std::bit_cast<float>(bits); }
inline std::uint32_t bits_of(float x) { return std::bit_cast<std::uint32_t>(x); }

/// An operation with fewer operands takes the first of them.
struct Operands {
  float a;
  float b;
  float c;
};

/// Boundary values crossed with each other, seeded boundary draws, and operands whose sum, product,
/// quotient or fma lands beside FLT_MIN, the overflow threshold, a tie or zero.
const std::vector<Operands>& hard_operands();

using Operation = std::function<std::int64_t(float a, float b, float c)>;

inline constexpr const char* kNoDifference = "no difference";

/// The first of the hard operands on which two operations differ, in words, or kNoDifference.
std::string first_difference(const Operation& expected, const Operation& actual);

}  // namespace myelin::test
