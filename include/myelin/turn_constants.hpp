// The constants of myelin's sine and cosine, which the oracle, the spec and the backends share.
// docs/numerics.md has the equations and the measured error.
#pragma once

#include <array>
#include <numbers>

namespace myelin {

struct SineAndCosine {
  float sin = 0;
  float cos = 0;
};

namespace detail {

inline constexpr float kQuarterTurn = std::numbers::pi_v<float> / 2;

// These two are polynomials in x^2, the highest power first, for x quarter turns with |x| <= 1/2.

/// sin / x - kQuarterTurn.
inline constexpr std::array kSinePolynomial{-0x1.2cfcf6p-8F, 0x1.465a6ap-4F, -0x1.4abba8p-1F,
                                            -0x1.191508p-24F};
inline constexpr std::array kCosinePolynomial{0x1.d61e28p-11F, -0x1.55b684p-6F, 0x1.03c1b6p-2F,
                                              -0x1.3bd3ccp+0F, 1.0F};

/// Neither has a larger absolute error, in units of 2^-24.
inline constexpr float kSineWorstError = 1.15F;

}  // namespace detail

}  // namespace myelin
