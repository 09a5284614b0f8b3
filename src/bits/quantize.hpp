// The abs-max rule on the bits of floats, where no float mode has a say.
#pragma once

#include "bits/block_scale.hpp"

namespace myelin::bits {

/// What a weight offers to its group's maximum: its magnitude, or 0 if it is not finite.
MYELIN_PORTABLE std::uint32_t finite_magnitude(std::uint32_t weight) {
  const std::uint32_t magnitude = weight & kMagnitudeMask;
  return magnitude < kInfinityBits ? magnitude : 0;
}

MYELIN_PORTABLE std::uint32_t group_scale(std::uint32_t largest) {
  return largest < kSmallestNormalBits ? power_of_two_bits(0) : largest;
}

/// The packed code of a weight's trit.
MYELIN_PORTABLE std::uint32_t quantized_code(std::uint32_t weight, std::uint32_t scale) {
  const std::uint32_t magnitude = weight & kMagnitudeMask;
  const std::uint32_t doubled = magnitude + kSmallestNormalBits;
  const bool kept =
      magnitude >= kSmallestNormalBits && magnitude <= kInfinityBits && doubled >= scale;
  return kept ? 1 + (weight >> 31) : 0;
}

}  // namespace myelin::bits
