#include "formats/half.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace myelin::formats {
namespace {

constexpr unsigned kSign = 0x8000;
constexpr unsigned kInfinity = 0x7C00;
constexpr int kFractionBits = 10;
constexpr int kMinExponent = -14;

}  // namespace

float half_to_float(std::uint16_t half) {
  const std::uint32_t magnitude = half & ~kSign;
  const std::uint32_t widened = magnitude << 13;
  float value = 0;
  if (magnitude < (1U << kFractionBits)) {
    value = static_cast<float>(magnitude) * 0x1p-24F;
  } else if (magnitude < kInfinity) {
    value = std::bit_cast<float>(widened + ((127U - 15U) << 23));
  } else {
    value = std::bit_cast<float>(widened | 0x7F800000U);
  }
  return (half & kSign) != 0 ? -value : value;
}

std::uint16_t float_to_half(float value) {
  const float magnitude = std::fabs(value);
  const int exponent = std::ilogb(std::max(magnitude, 0x1p-14F));
  const auto units =
      static_cast<unsigned>(std::nearbyint(std::ldexp(magnitude, kFractionBits - exponent)));
  // The leading 1 of `units`, and any carry from rounding, add to the exponent field.
  const unsigned bits = (static_cast<unsigned>(exponent - kMinExponent) << kFractionBits) + units;
  return static_cast<std::uint16_t>(std::min(bits, kInfinity) | (std::signbit(value) ? kSign : 0));
}

}  // namespace myelin::formats
