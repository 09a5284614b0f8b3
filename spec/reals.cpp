#include "spec/reals.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include <myelin/sizes.hpp>

#include "spec/enclosure.hpp"
#include "spec/text.hpp"

namespace myelin::spec {
namespace {

__extension__ using Wide = unsigned __int128;

/// The series work on fractions of this many bits.
constexpr int kPoint = 62;
constexpr std::uint64_t kOne = std::uint64_t{1} << kPoint;
constexpr float kInfinity = std::numeric_limits<float>::infinity();

std::uint64_t product(std::uint64_t a, std::uint64_t b) {
  return static_cast<std::uint64_t>(Wide{a} * b >> kPoint);
}

Exact shifted(const Exact& magnitude, int places) {
  return places >= 0 ? magnitude << places : magnitude >> -places;
}

/// The leading bits of a positive number, as a fraction in [1, 2).
std::uint64_t significand(const Exact& magnitude) {
  return shifted(magnitude, kPoint - static_cast<int>(msb(magnitude))).convert_to<std::uint64_t>();
}

Exact from_fraction(std::uint64_t fraction, int exponent) {
  return shifted(fraction, exponent - kPoint - kUnitExponent);
}

/// The sum of 1 / (k 2^k).
constexpr std::uint64_t ln2() {
  Wide sum = 0;
  for (int k = 1; k < 100; ++k) sum += (Wide{1} << (100 - k)) / k;
  return static_cast<std::uint64_t>(sum >> (100 - kPoint));
}

}  // namespace

Exact exp_of(const Exact& x) {
  constexpr int kWholeBits = 7;
  constexpr std::uint64_t kLn2 = ln2();
  static const Exact lowest = -104 * power_of_two(0);
  if (x < lowest) return 0;
  if (x.is_zero()) return power_of_two(0);
  const Exact leading = abs(x) >> (kWholeBits - kPoint - kUnitExponent);
  const Wide depth = Wide{leading.convert_to<std::uint64_t>()} << kWholeBits;
  // e^x is 2^-n e^r, with r in (0, ln 2].
  const auto n = static_cast<int>(depth / kLn2) + 1;
  const auto r = static_cast<std::uint64_t>(Wide{kLn2} * n - depth);
  std::uint64_t series = kOne;
#pragma GCC unroll 17
  for (std::uint64_t k = 17; k > 0; --k) series = kOne + product(series, r) / k;
  return from_fraction(series, -n);
}

Exact log2_of(const Exact& x) {
  // Squaring doubles the logarithm, which brings its next bit before the point.
  std::uint64_t value = significand(x);
  std::uint64_t fraction = 0;
  for (int bit = kPoint - 1; bit >= kPoint - 56; --bit) {
    value = product(value, value);
    const std::uint64_t carry = value >> (kPoint + 1);
    fraction |= carry << bit;
    value >>= carry;
  }
  return floor_log2(x) * power_of_two(0) + from_fraction(fraction, 0);
}

Exact times(const Exact& a, const Exact& b) {
  if (a.is_zero() || b.is_zero()) return 0;
  const Exact magnitude = from_fraction(product(significand(abs(a)), significand(abs(b))),
                                        floor_log2(abs(a)) + floor_log2(abs(b)));
  return a.sign() == b.sign() ? magnitude : -magnitude;
}

Exact reciprocal(const Exact& x) {
  return from_fraction(static_cast<std::uint64_t>(Wide{kOne} * kOne / significand(x)),
                       -floor_log2(x));
}

float nearest_float(const Exact& value) {
  const Exact magnitude = abs(value);
  if (value.is_zero() || floor_log2(magnitude) < kMinExponent - 1) return 0;
  const int dropped = static_cast<int>(msb(magnitude)) - (kPrecision - 1);
  auto kept = (magnitude >> dropped).convert_to<std::int64_t>();
  const bool is_tie = static_cast<int>(lsb(magnitude)) == dropped - 1;
  if (bit_test(magnitude, dropped - 1) && (!is_tie || kept % 2 == 1)) ++kept;

  // The leading bit, or the carry out of it, lands in the exponent field.
  constexpr std::int64_t kBinade = 1 << (kPrecision - 1);
  const std::int64_t bits = (floor_log2(magnitude) - kMinExponent) * kBinade + kept;
  if (bits < kBinade) return 0;
  const auto result =
      std::bit_cast<float>(static_cast<std::int32_t>(std::min(bits, 255 * kBinade)));
  return value.sign() < 0 ? -result : result;
}

float nearest_fma(float a, float b, float c) {
  if (kind_of(a) == Kind::Finite && kind_of(b) == Kind::Finite && kind_of(c) == Kind::Finite) {
    return nearest_float(multiply(value_of(a), b) + value_of(c));
  }
  Enclosure result = Enclosure::of(a);
  result.multiply_by(b);
  result.add(Enclosure::of(c));
  if (result.allows(kInfinity)) return kInfinity;
  return result.allows(-kInfinity) ? -kInfinity : std::numeric_limits<float>::quiet_NaN();
}

std::int64_t rank_of(float x) {
  const auto bits = std::bit_cast<std::uint32_t>(x);
  const std::int64_t magnitude = is_subnormal(x) ? 0 : bits << 1 >> 1;
  return bits >> 31 != 0 ? -magnitude : magnitude;
}

bool is_value(float result, float due) {
  if (kind_of(due) == Kind::Nan) return kind_of(result) == Kind::Nan;
  return !is_subnormal(result) && rank_of(result) == rank_of(due);
}

Exact whole_bound(const Exact& first_order) {
  return (first_order >> kPrecision) + (first_order >> (kPrecision + 6));
}

unsigned halvings(std::size_t count) { return std::countr_zero(std::bit_ceil(count)); }

std::optional<Violation> check_sum_and_max(std::span<const float> terms, const SumAndMax& result) {
  Enclosure sum;
  Exact magnitudes;
  float largest = 0;
  for (const float term : terms) {
    sum.add(Enclosure::of(term));
    magnitudes += abs(value_of(term));
    if (kind_of(term) != Kind::Nan && rank_of(term) > rank_of(largest)) largest = term;
  }
  constexpr std::size_t kBlock = detail::kSumBlock;
  const std::size_t blocks = ceil_div(terms.size(), kBlock);
  const std::size_t additions = halvings(std::min(terms.size(), kBlock)) +
                                ceil_div(blocks, kBlock) + halvings(std::min(blocks, kBlock));
  sum.add(Enclosure(0, whole_bound(magnitudes * additions)));
  sum.round();
  if (!sum.allows(result.sum)) return violation("sum", 0, show(result.sum), sum.describe());
  if (!is_value(result.max, largest)) return violation("max", 0, show(result.max), show(largest));
  return std::nullopt;
}

}  // namespace myelin::spec
