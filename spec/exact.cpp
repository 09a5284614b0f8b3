#include "spec/exact.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "spec/text.hpp"

namespace myelin::spec {
namespace {

constexpr std::uint32_t kLeadingOne = 1U << (kPrecision - 1);
constexpr std::uint32_t kSpecialField = 255;

/// The fields of a binary32.
struct Fields {
  bool negative;
  std::uint32_t exponent;
  std::uint32_t fraction;
};

Fields fields_of(float x) {
  const auto bits = std::bit_cast<std::uint32_t>(x);
  return {bits >> 31 != 0, bits / kLeadingOne % 256, bits % kLeadingOne};
}

}  // namespace

Kind kind_of(float x) {
  const Fields fields = fields_of(x);
  if (fields.exponent != kSpecialField) return Kind::Finite;
  if (fields.fraction != 0) return Kind::Nan;
  return fields.negative ? Kind::MinusInfinity : Kind::PlusInfinity;
}

bool is_subnormal(float x) { return fields_of(x).exponent == 0 && fields_of(x).fraction != 0; }

Exact value_of(float x) { return multiply(power_of_two(0), x); }

Exact multiply(const Exact& value, float x) {
  const Fields fields = fields_of(x);
  if (value.is_zero() || fields.exponent == 0 || fields.exponent == kSpecialField) return 0;
  const int places = static_cast<int>(fields.exponent) - kMaxExponent - (kPrecision - 1);
  Exact product = abs(value);
  if (places < 0) product >>= -places;
  product *= kLeadingOne + fields.fraction;
  if (places > 0) product <<= places;
  if (fields.negative != (value.sign() < 0)) product.backend().negate();
  return product;
}

Exact power_of_two(int exponent) {
  Exact power;
  bit_set(power, exponent - kUnitExponent);
  return power;
}

int floor_log2(const Exact& magnitude) { return static_cast<int>(msb(magnitude)) + kUnitExponent; }

std::string show(const Exact& value) {
  if (value.is_zero()) return "0";
  // The leading 53 bits are a normal double, so nothing here rounds or flushes.
  const int dropped = std::max(0, static_cast<int>(msb(abs(value))) - 52);
  const auto leading = (abs(value) >> dropped).convert_to<std::int64_t>() * value.sign();
  const double near = std::ldexp(static_cast<double>(leading), dropped + kUnitExponent);
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), near,
                                     std::chars_format::general, 10)
                           .ptr};
}

std::string show(float x) {
  const std::string bits = " (" + hex(std::bit_cast<std::uint32_t>(x)) + ")";
  if (is_subnormal(x)) return "a subnormal" + bits;
  if (kind_of(x) == Kind::Finite) return show(value_of(x)) + bits;
  if (kind_of(x) == Kind::Nan) return "NaN" + bits;
  return (kind_of(x) == Kind::PlusInfinity ? "+inf" : "-inf") + bits;
}

}  // namespace myelin::spec
