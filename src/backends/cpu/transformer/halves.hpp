// IEEE half-precision numbers, as their bits. No step here depends on the FPU's flushing.
#pragma once

#include <algorithm>
#include <cstdint>

#include "backends/cpu/math.hpp"
#include "bits/elementary.hpp"

namespace myelin::cpu {

inline constexpr std::uint32_t kHalfInfinity = 0x7C00;
inline constexpr int kHalfShift = 13;
/// What a float's bits are ahead of a normal half's, once those are shifted.
inline constexpr std::uint32_t kHalfRebias = (127 - 15) << bits::kFractionBits;

inline float widen(std::uint16_t half) {
  const std::uint32_t magnitude = half & 0x7FFFU;
  const std::uint32_t normal =
      (magnitude << kHalfShift) + choose(magnitude < kHalfInfinity, kHalfRebias, 2 * kHalfRebias);
  const float subnormal = static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F;
  return bits::float_of(choose(magnitude < 0x400, bits::bits_of(subnormal), normal) |
                        (half & 0x8000U) << 16);
}

inline std::uint16_t narrow(float x) {
  const std::uint32_t magnitude = bits::bits_of(x) & bits::kMagnitudeMask;
  const std::uint32_t to_even = 0xFFF + (magnitude >> kHalfShift & 1);
  const std::uint32_t normal =
      std::min((magnitude - kHalfRebias + to_even) >> kHalfShift, kHalfInfinity);
  // The last place of a float from 1/2 to 1 is that of a subnormal half.
  const std::uint32_t subnormal =
      bits::bits_of(bits::float_of(magnitude) + 0.5F) - bits::bits_of(0.5F);
  const std::uint32_t half = choose(magnitude < bits::bits_of(0x1p-14F), subnormal, normal) |
                             (bits::bits_of(x) >> 16 & 0x8000);
  return static_cast<std::uint16_t>(choose(magnitude > bits::kInfinityBits, 0x7FFFU, half));
}

}  // namespace myelin::cpu
