// The power of two that a block of quantised activations stands for, as float bits.
//
// One step of a product is round(total + scale * sum * 2^u). 2^u itself may be no float, so it is
// split: `factor` goes on the sum, exactly, and `excess`, nearly always 0, on the scale. Unlike the
// rest of this folder these functions branch, so they are tested against the oracle, not proved.
#pragma once

#include <cstdint>

#include <myelin/ternary_types.hpp>

#include "bits/portable.hpp"

namespace myelin::bits {

inline constexpr std::uint32_t kMagnitudeMask = 0x7FFFFFFF;
inline constexpr std::uint32_t kInfinityBits = 0x7F800000;
inline constexpr std::uint32_t kSmallestNormalBits = 0x00800000;
inline constexpr int kFractionBits = 23;
inline constexpr int kExponentBias = 127;

MYELIN_PORTABLE int clamped(int value, int low, int high) {
  if (value < low) return low;
  return value > high ? high : value;
}

/// 2^exponent, for an exponent from -126 to 127.
MYELIN_PORTABLE std::uint32_t power_of_two_bits(int exponent) {
  return static_cast<std::uint32_t>(exponent + kExponentBias) << kFractionBits;
}

struct BlockScale {
  /// u is exponent + excess.
  int exponent;
  int excess;
  /// 2^exponent, or NaN for a block that is not finite.
  std::uint32_t factor;
};

/// From the bits of the block's largest magnitude.
MYELIN_PORTABLE BlockScale block_scale(std::uint32_t largest) {
  // A sum is at most 2^(22 + 7), so these keep sum * factor normal and finite.
  constexpr int kLowest = 1 - kExponentBias;
  constexpr int kHighest = kExponentBias - kTernaryActivationBits - 7;
  static_assert(kTernaryFloatBlock == 1 << 7);

  const int frexp_exponent = static_cast<int>(largest >> kFractionBits) - kExponentBias + 1;
  const int unit = largest < kSmallestNormalBits ? 0 : frexp_exponent - kTernaryActivationBits;
  const int exponent = clamped(unit, kLowest, kHighest);
  return {exponent, unit - exponent,
          largest < kInfinityBits ? power_of_two_bits(exponent) : kMagnitudeMask};
}

/// scale * 2^excess, held to the normal range. Where that bites, the product is so far outside the
/// range of floats that the step gives the same bits. Zeros, infinities and NaN stay as they are.
MYELIN_PORTABLE std::uint32_t shift_scale(std::uint32_t scale, int excess) {
  const std::uint32_t field = scale & kInfinityBits;
  if (field == 0 || field == kInfinityBits) return scale;
  const int shifted = clamped(static_cast<int>(field >> kFractionBits) + excess, 1, 254);
  return (scale ^ field) | static_cast<std::uint32_t>(shifted) << kFractionBits;
}

}  // namespace myelin::bits
