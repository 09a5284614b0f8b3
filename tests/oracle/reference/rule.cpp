// Finite values are fractions of big integers. The host's FPU, in its default mode, is used only
// where it is exact: to take floats apart, to put them together, and for zeros, infinities and NaN.
#include "reference/rule.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

#include <boost/multiprecision/cpp_int.hpp>

namespace myelin::test::rule {
namespace {

using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                              boost::multiprecision::et_off>;

struct Fraction {
  Integer top;
  /// Positive.
  Integer bottom = 1;
};

Fraction operator+(const Fraction& a, const Fraction& b) {
  return {a.top * b.bottom + b.top * a.bottom, a.bottom * b.bottom};
}
Fraction operator*(const Fraction& a, const Fraction& b) {
  return {a.top * b.top, a.bottom * b.bottom};
}
bool operator<(const Fraction& a, const Fraction& b) { return a.top * b.bottom < b.top * a.bottom; }

Fraction two_to(int exponent) {
  return {Integer(1) << std::max(exponent, 0), Integer(1) << std::max(-exponent, 0)};
}

float flushed(float x) { return std::fabs(x) < FLT_MIN ? std::copysign(0.0F, x) : x; }

Fraction exact(float x) {
  int exponent = 0;
  const float fraction = std::frexp(flushed(x), &exponent);
  return Fraction{static_cast<int>(std::ldexp(fraction, 24))} * two_to(exponent - 24);
}

/// The e with 2^(e-1) <= x < 2^e, for a positive x.
int binade(const Fraction& x) {
  const int guess = static_cast<int>(msb(x.top)) - static_cast<int>(msb(x.bottom));
  return x < two_to(guess) ? guess : guess + 1;
}

std::int64_t nearest_even(const Fraction& x) {
  const Integer floor = abs(x.top) / x.bottom;
  const Integer twice_rest = 2 * (abs(x.top) - floor * x.bottom);
  const bool up = twice_rest > x.bottom || (twice_rest == x.bottom && bit_test(floor, 0));
  return x.top.sign() * (floor.convert_to<std::int64_t>() + (up ? 1 : 0));
}

/// x is not zero.
float nearest_float(const Fraction& x, Flush flush = Flush::AfterRounding) {
  const auto sign = static_cast<float>(x.top.sign());
  const Fraction magnitude{abs(x.top), x.bottom};
  if (flush == Flush::ExactValue && magnitude < two_to(-126)) return sign * 0.0F;
  int last_place = binade(magnitude) - 24;
  if (flush == Flush::IeeeResult) last_place = std::max(last_place, -149);
  const std::int64_t digits = nearest_even(magnitude * two_to(-last_place));
  const Fraction rounded = Fraction{digits} * two_to(last_place);
  if (rounded < two_to(-126)) return sign * 0.0F;
  if (!(rounded < two_to(128))) return sign * INFINITY;
  return sign * std::ldexp(static_cast<float>(digits), last_place);
}

/// Keeps all that decides a result which is a zero, an infinity or NaN.
float sign_or_special(float x) { return std::isnormal(x) ? std::copysign(1.0F, x) : flushed(x); }

float canonical(float x) { return std::isnan(x) ? std::bit_cast<float>(0x7FFFFFFF) : x; }

}  // namespace

float add(float a, float b) {
  if (!std::isnormal(a) || !std::isnormal(b)) return canonical(flushed(a) + flushed(b));
  const Fraction sum = exact(a) + exact(b);
  return sum.top == 0 ? 0.0F : nearest_float(sum);
}

float mul(float a, float b, Flush flush) {
  if (!std::isnormal(a) || !std::isnormal(b)) return canonical(flushed(a) * flushed(b));
  return nearest_float(exact(a) * exact(b), flush);
}

float scaled_fma(float a, float b, int exponent, float c, Flush flush) {
  if (!std::isnormal(a) || !std::isnormal(b) || !std::isfinite(c)) {
    return canonical(sign_or_special(a) * sign_or_special(b) + flushed(c));
  }
  const Fraction sum = exact(a) * exact(b) * two_to(exponent) + exact(c);
  return sum.top == 0 ? 0.0F : nearest_float(sum, flush);
}

float div(float a, float b, Flush flush) {
  if (!std::isnormal(a) || !std::isnormal(b)) return canonical(flushed(a) / flushed(b));
  const Fraction divisor = exact(b);
  return nearest_float(exact(a) * Fraction{divisor.bottom * divisor.top.sign(), abs(divisor.top)},
                       flush);
}

float sqrt(float x) {
  if (!std::isnormal(x) || x < 0) return canonical(std::sqrt(flushed(x)));
  // The root lies within 2^-128 of this, and no root of a float is that near a tie.
  const Fraction square = exact(x) * two_to(256);
  return nearest_float(Fraction{boost::multiprecision::sqrt(square.top / square.bottom)} *
                       two_to(-128));
}

float to_float(std::int64_t value) { return value == 0 ? 0.0F : nearest_float({value}); }

std::int64_t to_integer(float x, int exponent) { return nearest_even(exact(x) * two_to(exponent)); }

int exponent_of(float x) { return std::isnormal(x) ? binade(exact(std::fabs(x))) : 0; }

bool less(float a, float b) {
  return std::isfinite(a) && std::isfinite(b) ? exact(a) < exact(b) : a < b;
}

}  // namespace myelin::test::rule
