// cvt, between any two of the integer and float types.
#include <algorithm>
#include <cmath>

#include "sim/isa/float_mode.hpp"

namespace myelin::sim::isa {
namespace {

struct IntegerType {
  U8 bits : 7;
  bool is_signed : 1;

  static IntegerType of(Type type) {
    return {static_cast<U8>(type.bits), type.kind == Type::Kind::Signed};
  }
  U64 sign() const { return is_signed ? U64{1} << (bits - 1) : 0; }
  S128 least() const { return -S128{sign()}; }
  S128 greatest() const { return low_mask(bits) - sign(); }
  /// The low bits of `x`, extended to 64.
  U64 extended(U64 x) const { return ((x & low_mask(bits)) ^ sign()) - sign(); }
  S128 read(U64 x) const { return is_signed ? S128{static_cast<S64>(extended(x))} : extended(x); }
  U64 write(U64 x) const { return extended(x) & low_mask(bits == 64 ? 64 : 32); }
  U64 write_saturated(S128 x) const {
    return write(static_cast<U64>(std::clamp(x, least(), greatest())));
  }
};

struct IntegerToInteger {
  IntegerType to;
  IntegerType from;
  /// Fills Form::detail.
  U16 padding = 0;
};

template <class To, class From>
To wrap(From a) {
  return static_cast<To>(a);
}
U64 saturate(IntegerToInteger c, U64 a) { return c.to.write_saturated(c.from.read(a)); }

/// cvt.pack: `a` and `b`, saturated, are shifted into `rest` from below.
U32 pack_onto(IntegerToInteger c, S32 a, S32 b, U32 rest) {
  const auto part = [&](S32 x) { return c.to.write_saturated(x) & low_mask(c.to.bits); };
  return static_cast<U32>((U64{rest} << c.to.bits | part(a)) << c.to.bits | part(b));
}
U32 pack_halves(IntegerToInteger c, S32 a, S32 b) { return pack_onto(c, a, b, 0); }

/// A conversion that has a float on one side or both.
struct Conversion {
  /// The side that is an integer, if one is.
  IntegerType integer;
  Format to : 4;
  Format from : 4;
  Rounding rounding : 4;
  Clamp clamp : 4;
  /// .ftz touches only the sides that are f32.
  bool ftz : 1;
  /// .satfinite: an infinite result becomes the greatest finite one.
  bool finite : 7;

  bool flushes_input() const { return ftz && from == Format::F32; }

  U64 write(const Real& value) const {
    const FloatMode mode{{to}, rounding, clamp, ftz && to == Format::F32};
    const U64 bits = mode.write(value);
    return finite && mode.layout().magnitude(bits) == mode.layout().infinity ? bits - 1 : bits;
  }

  double read_whole(U64 a) const {
    const double x = to_double(a, from, flushes_input());
    if (rounding == Rounding::Zero) return std::trunc(x);
    if (rounding == Rounding::Down) return std::floor(x);
    return rounding == Rounding::Up ? std::ceil(x) : std::rint(x);
  }
};

U64 integer_to_float(Conversion c, U64 a) {
  const S128 x = c.integer.read(a);
  return c.write({.significand = static_cast<U128>(x < 0 ? -x : x), .negative = x < 0});
}

template <class T>
U32 integer_to_nearest_float(T a) {
  return std::bit_cast<U32>(static_cast<float>(a));
}

U64 float_to_integer(Conversion c, U64 a) {
  const double x = c.read_whole(a);
  if (std::isnan(x)) {
    const bool wide = c.from == Format::F64 || c.integer.bits == 64;
    return wide ? c.integer.write(U64{1} << (c.integer.bits - 1)) : 0;
  }
  if (std::abs(x) < 0x1p63) return c.integer.write_saturated(static_cast<S64>(x));
  return c.integer.write_saturated(static_cast<S128>(std::clamp(x, -0x1p64, 0x1p64)));
}

U64 float_to_whole_float(Conversion c, U64 a) { return c.write(to_real(c.read_whole(a))); }
U64 float_to_float(Conversion c, U64 a) { return c.write(unpack(a, c.from, c.flushes_input())); }
U64 floats_to_pair(Conversion c, U64 upper, U64 lower) {
  return float_to_float(c, upper) << 16 | float_to_float(c, lower);
}
U64 float_to_tf32(Conversion c, U64 a) {
  // With .rna, a card cuts a NaN short, even to an infinity.
  const bool is_nan = (a & 0x7fffffff) > 0x7f800000;
  if (is_nan && c.rounding == Rounding::NearestAway && !c.finite) return a & 0xffffe000;
  return float_to_float(c, a) << 13;
}

Form between(Form form, Type to, Type from) {
  form = with_type(std::move(form), from, 2);
  form.outputs = {to};
  return form;
}

std::optional<Type> integer_named(std::string_view name) {
  const std::optional<Type> type = type_named(name);
  return type && is_integer(*type) ? type : std::nullopt;
}

std::optional<Rounding> take_whole_rounding(Mnemonic& m) {
  const std::optional<unsigned> index = m.take_one_of({"rni", "rzi", "rmi", "rpi"});
  if (!index) return std::nullopt;
  return static_cast<Rounding>(*index);
}

Conversion take_conversion(Mnemonic& m, Format to, Format from, Rounding rounding) {
  Conversion c = {};
  c.to = to;
  c.from = from;
  c.rounding = rounding;
  c.ftz = (to == Format::F32 || from == Format::F32) && m.take("ftz");
  c.clamp = m.take("sat") ? Clamp::Unit : Clamp::None;
  return c;
}

/// for_integer, with u8 and s8 as well.
template <class Make>
MaybeForm for_any_integer(Type type, Make make) {
  if (type.bits != 8) return for_integer(type, make);
  return type.kind == Type::Kind::Signed ? make(S8{}) : make(U8{});
}

MaybeForm decode_integers(Mnemonic& m, Type to, Type from) {
  if (m.take("sat")) {
    return between(form_of<saturate>(IntegerToInteger{IntegerType::of(to), IntegerType::of(from)}),
                   to, from);
  }
  return for_any_integer(to, [&]<class To>(To) {
    return for_any_integer(from, []<class From>(From) { return form_of<wrap<To, From>>(); });
  });
}

MaybeForm decode_from_integer(Mnemonic& m, FloatType to, Type from) {
  const std::optional<Rounding> rounding = take_rounding(m);
  if (!rounding || to.packed) return std::nullopt;
  Conversion c = take_conversion(m, to.format, to.format, *rounding);
  c.integer = IntegerType::of(from);
  MaybeForm form;
  if (to.format == Format::F32 && c.rounding == Rounding::Nearest && c.clamp == Clamp::None) {
    form = for_any_integer(from, []<class T>(T) { return form_of<integer_to_nearest_float<T>>(); });
  }
  return between(form ? std::move(*form) : form_of<integer_to_float>(c), to.operand(), from);
}

MaybeForm decode_to_integer(Mnemonic& m, Type to, FloatType from) {
  const std::optional<Rounding> rounding = take_whole_rounding(m);
  if (!rounding) return std::nullopt;
  // It saturates with or without .sat.
  Conversion c = take_conversion(m, from.format, from.format, *rounding);
  c.integer = IntegerType::of(to);
  return between(form_of<float_to_integer>(c), to, from.operand());
}

MaybeForm decode_floats(Mnemonic& m, FloatType to, FloatType from) {
  const bool same = to.format == from.format;
  const std::optional<Rounding> rounding = same ? take_whole_rounding(m) : take_rounding(m);
  if (!rounding && to.format < from.format && !from.is_narrow()) return std::nullopt;
  Conversion c = take_conversion(m, to.format, from.format, rounding.value_or(Rounding::Nearest));
  if (from.format == Format::F32 && to.format < Format::F32) {
    if (c.clamp == Clamp::None && m.take("relu")) c.clamp = Clamp::Relu;
    c.finite = m.take("satfinite");
  } else if (to.packed) {
    return std::nullopt;
  }
  Form form = same && rounding ? form_of<float_to_whole_float>(c) : form_of<float_to_float>(c);
  if (to.packed) form = form_of<floats_to_pair>(c);
  return between(std::move(form), to.operand(), from.operand());
}

MaybeForm decode_tf32(Mnemonic& m) {
  const std::optional<Rounding> rounding = m.take("rna") ? Rounding::NearestAway : take_rounding(m);
  if (!rounding) return std::nullopt;
  Conversion c = {};
  c.to = Format::Tf32;
  c.from = Format::F32;
  c.rounding = *rounding;
  c.finite = m.take("satfinite");
  return between(form_of<float_to_tf32>(c), {Type::Kind::Bits, 32}, {Type::Kind::Float, 32});
}

MaybeForm decode_pack(Mnemonic& m) {
  const bool has_rest = m.take("b32");
  const std::optional<unsigned> index =
      m.take_one_of({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
  if (!index || !m.take("sat") || !m.take("s32")) return std::nullopt;
  const IntegerToInteger c{{static_cast<U8>(2 << (*index / 2)), *index % 2 != 0}, {32, true}};
  if (has_rest == (c.to.bits == 16)) return std::nullopt;
  return has_rest ? form_of<pack_onto>(c) : form_of<pack_halves>(c);
}

MaybeForm decode_cvt(Mnemonic& m) {
  if (m.take("pack")) return decode_pack(m);
  const std::string_view from = m.take_last();
  const std::string_view to = m.take_last();
  if (to == "tf32" && from == "f32") return decode_tf32(m);
  const std::optional<Type> to_integer = integer_named(to);
  const std::optional<FloatType> to_float = float_type_named(to);
  if (const std::optional<Type> source = integer_named(from)) {
    if (to_integer) return decode_integers(m, *to_integer, *source);
    if (to_float) return decode_from_integer(m, *to_float, *source);
  }
  if (const std::optional<FloatType> source = float_type_named(from); source && !source->packed) {
    if (to_integer) return decode_to_integer(m, *to_integer, *source);
    if (to_float) return decode_floats(m, *to_float, *source);
  }
  return std::nullopt;
}

constexpr Opcode kOpcodes[] = {{"cvt", decode_cvt}};

}  // namespace

std::span<const Opcode> convert_opcodes() { return kOpcodes; }

}  // namespace myelin::sim::isa
