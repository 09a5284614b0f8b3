#include <myelin/oracle/transformer.hpp>

#include <algorithm>

#include <myelin/oracle/floats.hpp>

#include "oracle/horner.hpp"
#include "oracle/sizes.hpp"

namespace myelin::oracle {
namespace {

__extension__ using Wide = unsigned __int128;

// Both times 2^64.
constexpr std::uint64_t kLn2 = 0xB17217F7D1CF79AC;
constexpr std::uint64_t kTurnsInRadian = 0x28BE60DB9391054A;

/// log2(x) times 2^64, for x >= 1. Squaring brings the logarithm's next bit before the point.
Wide fixed_log2(float x) {
  const int exponent = exponent_of(x);
  Wide logarithm = exponent - 1;
  // From 1 to 2, times 2^63.
  std::uint64_t rest = static_cast<std::uint64_t>(to_integer(x, 24 - exponent)) << 40;
  for (int bit = 0; bit < 64; ++bit) {
    const Wide square = Wide{rest} * rest;
    const auto carry = static_cast<int>(square >> 127);
    logarithm = 2 * logarithm + carry;
    rest = static_cast<std::uint64_t>(square >> (63 + carry));
  }
  return logarithm;
}

/// 2^(-fraction / 2^64) times 2^63, by the series of exp.
Wide fixed_exp2(std::uint64_t fraction) {
  constexpr Wide kOne = Wide{1} << 63;
  const Wide depth = Wide{fraction} * kLn2 >> 64;
  Wide series = kOne;
  for (unsigned k = 20; k > 0; --k) series = kOne - (series * depth >> 64) / k;
  return series;
}

}  // namespace

SineAndCosine sin_cos(std::uint32_t angle) {
  constexpr std::int64_t kQuarter = std::int64_t{1} << 30;
  const std::int64_t quarters = (angle + kQuarter / 2) / kQuarter;
  const float x = mul(to_float(angle - quarters * kQuarter), 0x1p-30F);
  const float square = mul(x, x);
  SineAndCosine result{
      fma(x, detail::kQuarterTurn, mul(x, horner(detail::kSinePolynomial, square))),
      horner(detail::kCosinePolynomial, square)};
  for (std::int64_t i = 0; i < quarters; ++i) result = {result.cos, -result.sin};
  return result;
}

std::vector<std::uint64_t> rope_frequencies(std::size_t pairs, float theta) {
  if (!is_finite(theta) || less(theta, 1.0F)) {
    throw std::invalid_argument("theta must be finite and at least 1");
  }
  const Wide logarithm = fixed_log2(theta);
  std::vector<std::uint64_t> frequencies(pairs);
  for (std::size_t i = 0; i < pairs; ++i) {
    const Wide halvings = logarithm * i / pairs;
    const Wide turns = fixed_exp2(static_cast<std::uint64_t>(halvings)) * kTurnsInRadian >> 63;
    frequencies[i] = static_cast<std::uint64_t>(turns >> static_cast<int>(halvings >> 64));
  }
  return frequencies;
}

std::vector<float> rope(std::span<const float> x, std::span<const std::uint32_t> positions,
                        std::span<const std::uint64_t> frequencies, const RopeShape& shape) {
  const std::size_t width = checked_product("a token", shape.heads, shape.head_size);
  require_size("x", x.size(), shape.tokens, width);
  require_size("positions", positions.size(), 1, shape.tokens);
  const std::size_t pairs = frequencies.size();
  if (pairs > shape.head_size / 2) {
    throw std::invalid_argument("a head of " + std::to_string(shape.head_size) +
                                " elements cannot hold " + std::to_string(pairs) + " pairs");
  }
  const bool interleaved = shape.pairing == RopePairing::Interleaved;
  std::vector<float> y(shape.tokens * width);
  std::copy_n(x.begin(), y.size(), y.begin());
  for (std::size_t head = 0; head < y.size(); head += shape.head_size) {
    for (std::size_t i = 0; i < pairs; ++i) {
      const std::uint64_t angle = positions[head / width] * frequencies[i];
      const SineAndCosine turn = sin_cos(static_cast<std::uint32_t>(angle >> 32));
      const std::size_t first = head + (interleaved ? 2 * i : i);
      const std::size_t second = first + (interleaved ? 1 : pairs);
      y[first] = fma(x[first], turn.cos, -mul(x[second], turn.sin));
      y[second] = fma(x[first], turn.sin, mul(x[second], turn.cos));
    }
  }
  return y;
}

}  // namespace myelin::oracle
