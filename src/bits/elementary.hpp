// exp and log2 as the kernels and the CPU backend compute them.
//
// `Math` has abs, add, mul, fma and div of the float model, and min and max, which give their
// second operand if the first is NaN. These functions are tested against the oracle, not proved.
#pragma once

#include <bit>
#include <cstdint>

#include <myelin/elementary_constants.hpp>

#include "bits/block_scale.hpp"

namespace myelin::bits {

MYELIN_PORTABLE std::uint32_t bits_of(float x) { return std::bit_cast<std::uint32_t>(x); }
MYELIN_PORTABLE float float_of(std::uint32_t bits) { return std::bit_cast<float>(bits); }

inline constexpr float kInfinity = std::bit_cast<float>(kInfinityBits);

template <class Math, auto Coefficients>
MYELIN_PORTABLE float polynomial(float x) {
  constexpr auto kCopy = Coefficients;
  float value = kCopy[0];
  for (unsigned i = 1; i < kCopy.size(); ++i) value = Math::fma(value, x, kCopy[i]);
  return value;
}

/// e^x / 2^Halvings, for x from kExpLowest to 88, or with one halving from 0 to kExpHighest.
template <class Math, int Halvings = 0>
MYELIN_PORTABLE float exp_in_range(float x) {
  // Adding this rounds to a whole number n, and leaves the exponent field of 2^n in the low bits.
  constexpr float kShifter = 0x1.8p23F + (kExponentBias - Halvings);
  const float shifted = Math::fma(x, detail::kLog2OfE, kShifter);
  const float n = Math::add(shifted, -kShifter);
  const float r = Math::fma(n, -detail::kLn2Low, Math::fma(n, -detail::kLn2High, x));
  return Math::mul(polynomial<Math, detail::kExpPolynomial>(r),
                   float_of(bits_of(shifted) << kFractionBits));
}

template <class Math>
MYELIN_PORTABLE float exp(float x) {
  if (x > 0) return Math::mul(exp_in_range<Math, 1>(Math::min(x, detail::kExpHighest)), 2.0F);
  return x <= 0 ? exp_in_range<Math>(Math::max(x, detail::kExpLowest)) : float_of(kMagnitudeMask);
}

/// x is positive and normal.
template <class Math>
MYELIN_PORTABLE float log2_of_normal(float x) {
  const std::uint32_t exponent =
      shift_signed(bits_of(x) - bits_of(detail::kLog2Lowest), kFractionBits);
  const float f = Math::add(float_of(bits_of(x) - (exponent << kFractionBits)), -1.0F);
  const float rest = Math::mul(f, polynomial<Math, detail::kLog2Polynomial>(f));
  return Math::add(Math::fma(f, detail::kLog2OfE, rest),
                   static_cast<float>(static_cast<std::int32_t>(exponent)));
}

template <class Math>
MYELIN_PORTABLE float log2(float x) {
  if ((bits_of(x) & kMagnitudeMask) < kSmallestNormalBits) return -kInfinity;
  if (bits_of(x) > kInfinityBits) return float_of(kMagnitudeMask);
  return bits_of(x) == kInfinityBits ? x : log2_of_normal<Math>(x);
}

}  // namespace myelin::bits
