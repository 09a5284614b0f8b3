// Floats of any format and in any rounding mode, computed in integers.
#pragma once

#include "sim/isa/lanewise.hpp"

namespace myelin::sim::isa {

/// Tf32 is its 19 bits alone, without the zeros below them.
enum class Format : U8 { F16, Bf16, Tf32, F32, F64 };
enum class Rounding : U8 { Nearest, Zero, Down, Up, NearestAway };

struct Layout {
  unsigned fraction_bits;
  int bias;
  U64 sign;
  U64 infinity;

  constexpr Layout(unsigned exponent, unsigned fraction)
      : fraction_bits(fraction),
        bias((1 << (exponent - 1)) - 1),
        sign(U64{1} << (exponent + fraction)),
        infinity(low_mask(exponent) << fraction) {}

  constexpr U64 magnitude(U64 bits) const { return bits & (sign - 1); }
  constexpr U64 least_normal() const { return U64{1} << fraction_bits; }
  constexpr U64 one() const { return static_cast<U64>(bias) << fraction_bits; }
  constexpr bool is_nan(U64 bits) const { return magnitude(bits) > infinity; }
  constexpr U64 flushed(U64 bits) const { return (bits & infinity) == 0 ? bits & sign : bits; }
  /// Ordered as the numbers are, with both zeros at 0.
  constexpr S64 rank(U64 bits) const {
    const auto size = static_cast<S64>(magnitude(bits));
    return (bits & sign) != 0 ? -size : size;
  }
};

inline constexpr Layout kLayouts[] = {{5, 10}, {8, 7}, {8, 10}, {8, 23}, {11, 52}};
constexpr const Layout& layout_of(Format format) { return kLayouts[static_cast<U8>(format)]; }

/// significand * 2^exponent. An inexact result has its lowest bit set, far below any that is kept,
/// so that rounding it gives what rounding the exact one would.
struct Real {
  enum class Kind : U8 { Finite, Infinite, Nan };
  /// Of a NaN, its payload as a double would hold it.
  U128 significand = 0;
  int exponent = 0;
  bool negative = false;
  Kind kind = Kind::Finite;

  bool is_zero() const { return kind == Kind::Finite && significand == 0; }
  bool is_infinite() const { return kind == Kind::Infinite; }
  bool is_nan() const { return kind == Kind::Nan; }
};

/// Bits above the format's are ignored. `flush` reads a subnormal as a zero of its sign.
Real unpack(U64 bits, Format format, bool flush);
/// With `flush`, a result that is still tiny after rounding with no limit on the exponent is a zero
/// of its sign. A NaN is all ones but for the sign, except in a double, which keeps its payload.
U64 pack(const Real& value, Format format, Rounding rounding, bool flush);

/// Both are exact.
double to_double(U64 bits, Format format, bool flush);
Real to_real(double value);

/// The operands are unpacked floats. Those of `sum` may also be products of two.
Real negated(Real a);
/// `rounding` decides the sign of an exact zero.
Real sum(Real a, Real b, Rounding rounding);
Real product(const Real& a, const Real& b);
Real quotient(Real a, Real b);
Real square_root(Real a);

}  // namespace myelin::sim::isa
