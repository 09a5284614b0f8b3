#include <myelin/oracle/elementary.hpp>

#include <limits>
#include <span>

#include <myelin/elementary_constants.hpp>
#include <myelin/oracle/floats.hpp>

namespace myelin::oracle {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

float horner(std::span<const float> coefficients, float x) {
  float value = coefficients.front();
  for (const float coefficient : coefficients.subspan(1)) value = fma(value, x, coefficient);
  return value;
}

float times_power_of_two(float x, int exponent) { return scaled_fma(x, 1.0F, exponent, -0.0F); }

}  // namespace

float exp(float x) {
  if (is_nan(x)) return flush(x);
  if (less(x, detail::kExpLowest)) return 0.0F;
  if (less(detail::kExpHighest, x)) return kInfinity;
  // Floats of this size are whole, so the sum rounds the exact product to an integer.
  constexpr float kWhole = 0x1.8p23F;
  const float n = add(fma(x, detail::kLog2OfE, kWhole), -kWhole);
  const float r = fma(-n, detail::kLn2Low, fma(-n, detail::kLn2High, x));
  return times_power_of_two(horner(detail::kExpPolynomial, r), static_cast<int>(to_integer(n, 0)));
}

float log2(float x) {
  if (is_nan(x) || less(x, 0.0F)) return flush(std::numeric_limits<float>::quiet_NaN());
  if (!less(0.0F, x)) return -kInfinity;
  if (!is_finite(x)) return kInfinity;
  int exponent = exponent_of(x);
  if (less(times_power_of_two(x, -exponent), detail::kLog2Lowest)) --exponent;
  const float f = add(times_power_of_two(x, -exponent), -1.0F);
  const float rest = mul(f, horner(detail::kLog2Polynomial, f));
  return add(fma(f, detail::kLog2OfE, rest), to_float(exponent));
}

}  // namespace myelin::oracle
