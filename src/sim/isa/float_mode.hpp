// The type and the modifiers of a float instruction, small enough to be its Form::detail.
#pragma once

#include "sim/isa/real.hpp"

namespace myelin::sim::isa {

struct FloatType {
  Format format = Format::F32;
  /// Two 16-bit numbers in a register: f16x2 or bf16x2.
  bool packed = false;

  bool is_narrow() const { return format == Format::F16 || format == Format::Bf16; }
  /// That of a register which holds it.
  Type operand() const;
};

/// Of f16, f16x2, bf16, bf16x2, f32 and f64.
std::optional<FloatType> float_type_named(std::string_view name);

/// What happens to a result after rounding.
enum class Clamp : U8 {
  None,
  /// .sat: to [+0, 1], and NaN to +0.
  Unit,
  /// .relu: negative numbers to +0.
  Relu,
};

struct FloatMode {
  FloatType type;
  Rounding rounding;
  Clamp clamp : 7;
  bool ftz : 1;

  const Layout& layout() const { return layout_of(type.format); }
  Real read(U64 bits) const { return unpack(bits, type.format, ftz); }
  /// Rounds, flushes and clamps.
  U64 write(const Real& value) const;
};

/// Takes the type at the end, and .ftz if that type can have it.
std::optional<FloatMode> take_float_mode(Mnemonic& m);
/// Takes one of .rn, .rz, .rm and .rp.
std::optional<Rounding> take_rounding(Mnemonic& m);

/// Function on one number of each operand, or on each half if they are packed.
template <auto Function, class... Bits>
U64 on_each_number(FloatMode mode, Bits... operands) {
  if (!mode.type.packed) return Function(mode, operands...);
  return Function(mode, operands...) | Function(mode, (operands >> 16)...) << 16;
}

/// The form of a function U64(FloatMode, U64...) that ignores the bits above a number's.
template <auto Function>
Form float_form(FloatMode mode) {
  return [&]<class... Bits>(U64 (*)(FloatMode, Bits...)) {
    return with_type(form_of<on_each_number<Function, Bits...>>(mode), mode.type.operand(),
                     sizeof...(Bits));
  }(Function);
}

}  // namespace myelin::sim::isa
