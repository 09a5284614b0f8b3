// The constants of myelin's exp and log2, which the oracle, the spec and the backends share.
// docs/numerics.md has the equations and the measured errors.
#pragma once

#include <array>
#include <numbers>

namespace myelin::detail {

inline constexpr float kLog2OfE = std::numbers::log2e_v<float>;
/// ln 2 is the sum of these, to 48 bits.
inline constexpr float kLn2High = std::numbers::ln2_v<float>;
inline constexpr float kLn2Low = -0x1.05c610p-29F;

/// exp is 0 from here down, and infinite from there up.
inline constexpr float kExpLowest = -88.0F;
inline constexpr float kExpHighest = 89.0F;

/// e^r for |r| <= ln 2 / 2, the highest power first.
inline constexpr std::array kExpPolynomial{
    0x1.6a4d6ep-10F, 0x1.12398ap-7F, 0x1.5558b0p-5F, 0x1.555492p-3F, 0x1.fffffcp-2F, 1.0F, 1.0F};

/// log2 scales its argument into [this, twice this), which is about sqrt(1/2) to sqrt(2).
inline constexpr float kLog2Lowest = 0x1.6a09e6p-1F;

/// log2(1 + f) / f - kLog2OfE over that range, the highest power first.
inline constexpr std::array kLog2Polynomial{
    -0x1.c1eb68p-4F, 0x1.7eb0cep-3F,  -0x1.881204p-3F, 0x1.a2dd48p-3F,  -0x1.eaa190p-3F,
    0x1.277ec6p-2F,  -0x1.715afep-2F, 0x1.ec7096p-2F,  -0x1.715470p-1F, 0x1.49d932p-26F};

/// No normal result has a larger relative error, in units of 2^-24.
inline constexpr float kExpWorstError = 1.29F;
inline constexpr float kLog2WorstError = 1.9F;

}  // namespace myelin::detail
