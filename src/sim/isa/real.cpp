#include "sim/isa/real.hpp"

#include <algorithm>

namespace myelin::sim::isa {
namespace {

constexpr Layout kDouble = layout_of(Format::F64);
constexpr Real kInvalid = {.negative = true, .kind = Real::Kind::Nan};
/// Leaves room for a carry above, and for 20 zeros below the product of two doubles.
constexpr int kWorkingBits = 126;

Real infinity(bool negative) { return {.negative = negative, .kind = Real::Kind::Infinite}; }

int width_of(U128 x) {
  const auto high = static_cast<U64>(x >> 64);
  return high != 0 ? 128 - std::countl_zero(high) : 64 - std::countl_zero(static_cast<U64>(x));
}

/// `x` is not zero, and has at most `bits`.
void widen(Real& x, int bits) {
  const int shift = bits - width_of(x.significand);
  x.significand <<= shift;
  x.exponent -= shift;
}

/// The lowest bit is set if any that was shifted out was.
U128 shift_right_sticky(U128 x, int count) {
  if (count >= 128) return static_cast<U128>(x != 0);
  return x >> count | static_cast<U128>(x >> count << count != x);
}

bool rounds_outward(Rounding rounding, bool negative) {
  return rounding == (negative ? Rounding::Down : Rounding::Up);
}

bool is_nearest(Rounding rounding) {
  return rounding == Rounding::Nearest || rounding == Rounding::NearestAway;
}

/// |value| as a whole multiple of 2^unit.
U64 round_to_unit(const Real& value, int unit, Rounding rounding) {
  const int shift = unit - 2 - value.exponent;
  const auto quarters = static_cast<U64>(shift > 0 ? shift_right_sticky(value.significand, shift)
                                                   : value.significand << -shift);
  if (rounding == Rounding::Nearest) return (quarters + 1 + (quarters >> 2 & 1)) >> 2;
  if (rounding == Rounding::NearestAway) return (quarters + 2) >> 2;
  return (quarters + (rounds_outward(rounding, value.negative) ? 3 : 0)) >> 2;
}

U64 pack_magnitude(const Real& value, const Layout& layout, Rounding rounding, bool flush) {
  const auto fraction_bits = static_cast<int>(layout.fraction_bits);
  const int least_exponent = 1 - layout.bias;
  int exponent = value.exponent + width_of(value.significand) - 1;
  if (flush && exponent < least_exponent) {
    const U64 rounded = round_to_unit(value, exponent - fraction_bits, rounding);
    const bool carries = rounded == 2 * layout.least_normal();
    return carries && exponent + 1 == least_exponent ? layout.least_normal() : 0;
  }
  if (exponent <= layout.bias) {
    exponent = std::max(exponent, least_exponent);
    // The leading one, and any carry out of rounding, add to the exponent field.
    return (static_cast<U64>(exponent - least_exponent) << fraction_bits) +
           round_to_unit(value, exponent - fraction_bits, rounding);
  }
  const bool overflows = is_nearest(rounding) || rounds_outward(rounding, value.negative);
  return overflows ? layout.infinity : layout.infinity - 1;
}

}  // namespace

Real unpack(U64 bits, Format format, bool flush) {
  const Layout& layout = layout_of(format);
  const bool negative = (bits & layout.sign) != 0;
  const U64 fraction = bits & (layout.least_normal() - 1);
  if ((bits & layout.infinity) == layout.infinity) {
    if (fraction == 0) return infinity(negative);
    return {fraction << (kDouble.fraction_bits - layout.fraction_bits), 0, negative,
            Real::Kind::Nan};
  }
  const auto field = static_cast<int>((bits & layout.infinity) >> layout.fraction_bits);
  const int exponent = std::max(field, 1) - layout.bias - static_cast<int>(layout.fraction_bits);
  if (field == 0) return {flush ? 0 : fraction, exponent, negative};
  return {fraction | layout.least_normal(), exponent, negative};
}

U64 pack(const Real& value, Format format, Rounding rounding, bool flush) {
  const Layout& layout = layout_of(format);
  const U64 sign = value.negative ? layout.sign : 0;
  if (value.is_nan()) {
    if (format != Format::F64) return layout.sign - 1;
    const U64 quiet = layout.least_normal() / 2;
    return sign | layout.infinity | quiet | static_cast<U64>(value.significand);
  }
  if (value.is_infinite()) return sign | layout.infinity;
  return value.is_zero() ? sign : sign | pack_magnitude(value, layout, rounding, flush);
}

double to_double(U64 bits, Format format, bool flush) {
  if (flush) bits = layout_of(format).flushed(bits);
  if (format == Format::F32) return std::bit_cast<float>(static_cast<U32>(bits));
  if (format == Format::F64) return std::bit_cast<double>(bits);
  return std::bit_cast<double>(pack(unpack(bits, format, false), Format::F64, {}, false));
}

Real to_real(double value) { return unpack(std::bit_cast<U64>(value), Format::F64, false); }

Real negated(Real a) {
  if (!a.is_nan()) a.negative = !a.negative;
  return a;
}

Real sum(Real a, Real b, Rounding rounding) {
  if (a.is_nan() || b.is_nan()) return a.is_nan() ? a : b;
  const bool opposite = a.negative != b.negative;
  if (a.is_infinite()) return b.is_infinite() && opposite ? kInvalid : a;
  if (b.is_infinite()) return b;
  const Real cancelled = {.negative = rounding == Rounding::Down};
  if (b.is_zero()) return a.is_zero() && opposite ? cancelled : a;
  if (a.is_zero()) return b;

  widen(a, kWorkingBits);
  widen(b, kWorkingBits);
  if (std::pair(a.exponent, a.significand) < std::pair(b.exponent, b.significand)) std::swap(a, b);
  const U128 aligned = shift_right_sticky(b.significand, a.exponent - b.exponent);
  a.significand = opposite ? a.significand - aligned : a.significand + aligned;
  return a.is_zero() ? cancelled : a;
}

Real product(const Real& a, const Real& b) {
  if (a.is_nan() || b.is_nan()) return a.is_nan() ? a : b;
  const bool negative = a.negative != b.negative;
  if (a.is_infinite() || b.is_infinite()) {
    return a.is_zero() || b.is_zero() ? kInvalid : infinity(negative);
  }
  return {a.significand * b.significand, a.exponent + b.exponent, negative};
}

Real quotient(Real a, Real b) {
  if (a.is_nan() || b.is_nan()) return a.is_nan() ? a : b;
  if ((a.is_infinite() && b.is_infinite()) || (a.is_zero() && b.is_zero())) return kInvalid;
  const bool negative = a.negative != b.negative;
  if (a.is_infinite() || b.is_zero()) return infinity(negative);
  if (a.is_zero() || b.is_infinite()) return {.negative = negative};

  widen(a, kWorkingBits);
  const U128 whole = a.significand / b.significand;
  const bool inexact = whole * b.significand != a.significand;
  return {whole | static_cast<U128>(inexact), a.exponent - b.exponent, negative};
}

Real square_root(Real a) {
  if (a.is_nan() || a.is_zero()) return a;
  if (a.negative) return kInvalid;
  if (a.is_infinite()) return a;

  const bool odd = (a.exponent + width_of(a.significand)) % 2 != 0;
  widen(a, odd ? kWorkingBits - 1 : kWorkingBits);
  U64 root = 0;
  for (U64 bit = U64{1} << (kWorkingBits / 2 - 1); bit != 0; bit >>= 1) {
    if (U128{root | bit} * (root | bit) <= a.significand) root |= bit;
  }
  const bool inexact = U128{root} * root != a.significand;
  return {root | static_cast<U64>(inexact), a.exponent / 2};
}

}  // namespace myelin::sim::isa
