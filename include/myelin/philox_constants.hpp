// What fixes myelin's random numbers: Philox4x32-10 (Salmon et al., SC 2011), keyed by the seed.
#pragma once

#include <cstdint>

namespace myelin::detail {

inline constexpr unsigned kPhiloxRounds = 10;
inline constexpr std::uint32_t kPhiloxMultiplier0 = 0xD2511F53;
inline constexpr std::uint32_t kPhiloxMultiplier1 = 0xCD9E8D57;
inline constexpr std::uint32_t kPhiloxKeyStep0 = 0x9E3779B9;
inline constexpr std::uint32_t kPhiloxKeyStep1 = 0xBB67AE85;

/// The last word of the counter, so that no two ops draw the same numbers from one seed.
inline constexpr std::uint32_t kPoissonDraws = 0;
inline constexpr std::uint32_t kSatStartDraws = 1;
inline constexpr std::uint32_t kSatFlipDraws = 2;

}  // namespace myelin::detail
