// Float arithmetic whose bits PTX defines.
#include <cmath>
#include <limits>

#include "sim/isa/float_mode.hpp"

namespace myelin::sim::isa {
namespace {

// An operation has `exact`, for any format and mode, and `host`, which rounds to nearest on the
// host's FPU. A NaN from `host` leaves the answer to `exact`.

struct Add {
  static U64 exact(FloatMode m, U64 a, U64 b) {
    return m.write(sum(m.read(a), m.read(b), m.rounding));
  }
  static auto host(auto a, auto b) { return a + b; }
};

struct Subtract {
  static U64 exact(FloatMode m, U64 a, U64 b) {
    return m.write(sum(m.read(a), negated(m.read(b)), m.rounding));
  }
  static auto host(auto a, auto b) { return a - b; }
};

struct Multiply {
  static U64 exact(FloatMode m, U64 a, U64 b) { return m.write(product(m.read(a), m.read(b))); }
  static auto host(auto a, auto b) { return a * b; }
};

struct Divide {
  static U64 exact(FloatMode m, U64 a, U64 b) { return m.write(quotient(m.read(a), m.read(b))); }
  static auto host(auto a, auto b) { return a / b; }
};

struct Reciprocal {
  static U64 exact(FloatMode m, U64 a) { return Divide::exact(m, m.layout().one(), a); }
  static auto host(auto a) { return 1 / a; }
};

struct SquareRoot {
  static U64 exact(FloatMode m, U64 a) { return m.write(square_root(m.read(a))); }
  /// A negative number must not reach std::sqrt, which would set the program's errno.
  template <class T>
  static T host(T a) {
    return a < 0 ? std::numeric_limits<T>::quiet_NaN() : std::sqrt(a);
  }
};

struct FusedMultiplyAdd {
  static U64 exact(FloatMode m, U64 a, U64 b, U64 c) {
    return m.write(sum(product(m.read(a), m.read(b)), m.read(c), m.rounding));
  }
  static double host(double a, double b, double c) { return std::fma(a, b, c); }
  /// The product is exact in a double. Rounding the sum twice does harm only if the first rounding
  /// moved it onto a tie between two floats, whose low 28 bits are zero.
  static float host(float a, float b, float c) {
    const double scaled = double{a} * b;
    const double total = scaled + c;
    const double part = total - scaled;
    const double error = (scaled - (total - part)) + (c - part);
    const auto low_bits = static_cast<U32>(std::bit_cast<U64>(total)) << 4;
    // Masks, since a branch would keep the compiler from using vector instructions.
    const U32 moved = static_cast<U32>(std::bit_cast<U64>(error) >> 32) << 1;
    const U32 doubt = 0 - (static_cast<U32>(low_bits == 0) & static_cast<U32>(moved != 0));
    return std::bit_cast<float>(std::bit_cast<U32>(static_cast<float>(total)) | doubt);
  }
};

template <class Operation, class T, bool Flush, std::size_t... Index>
void compute_on_host(Lanes* const* outputs, const Lanes* const* inputs, U32 detail) {
  using Bits = std::conditional_t<sizeof(T) == 4, U32, U64>;
  constexpr Layout kLayout = layout_of(sizeof(T) == 4 ? Format::F32 : Format::F64);
  constexpr auto kSign = static_cast<Bits>(kLayout.sign);
  constexpr auto kInfinity = static_cast<Bits>(kLayout.infinity);
  constexpr auto kLeastNormal = static_cast<Bits>(kLayout.least_normal());
  const auto flushed = [](Bits x) { return Flush && (x & kInfinity) == 0 ? x & kSign : x; };
  // A result that the host rounded up to the least normal number may be one that the GPU flushes.
  const auto in_doubt = [](Bits x) {
    return static_cast<Bits>((x & ~kSign) > kInfinity) |
           static_cast<Bits>(Flush && (x & ~kSign) == kLeastNormal);
  };

  Lanes result;
  Bits doubts = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const Bits bits = flushed(std::bit_cast<Bits>(
        Operation::host(std::bit_cast<T>(flushed(from_lane<Bits>((*inputs[Index])[lane])))...)));
    doubts |= in_doubt(bits);
    result[lane] = bits;
  }
  for (unsigned lane = 0; doubts != 0 && lane < kWarpSize; ++lane) {
    if (in_doubt(from_lane<Bits>(result[lane])) == 0) continue;
    result[lane] = Operation::exact(std::bit_cast<FloatMode>(detail), (*inputs[Index])[lane]...);
  }
  *outputs[0] = result;
}

template <class Operation, std::size_t... Index>
Compute host_version(FloatMode mode, std::index_sequence<Index...> /*inputs*/) {
  if (mode.type.format == Format::F64) return compute_on_host<Operation, double, false, Index...>;
  return mode.ftz ? compute_on_host<Operation, float, true, Index...>
                  : compute_on_host<Operation, float, false, Index...>;
}

template <class Operation>
Form rounded_form(FloatMode mode) {
  Form form = float_form<Operation::exact>(mode);
  if (mode.rounding == Rounding::Nearest && mode.clamp == Clamp::None && !mode.type.is_narrow()) {
    constexpr std::size_t kInputs = Lanewise<Operation::exact>::kInputs.size();
    form.compute = host_version<Operation>(mode, std::make_index_sequence<kInputs>{});
  }
  return form;
}

U64 negate(FloatMode m, U64 a) { return m.write(negated(m.read(a))); }

U64 absolute(FloatMode m, U64 a) {
  const Real value = m.read(a);
  return m.write(value.negative ? negated(value) : value);
}

/// -0 is less than +0. One NaN gives the other operand, unless `KeepNan`.
template <bool Greatest, bool KeepNan>
U64 extremum(FloatMode m, U64 a, U64 b) {
  const Layout& layout = m.layout();
  const auto number = [&](U64 x) {
    return (m.ftz ? layout.flushed(x) : x) & (2 * layout.sign - 1);
  };
  a = number(a);
  b = number(b);
  if (layout.is_nan(a) || layout.is_nan(b)) {
    return m.write(m.read(layout.is_nan(a) == KeepNan ? a : b));
  }
  if (layout.rank(a) == layout.rank(b)) return Greatest ? a & b : a | b;
  return (layout.rank(a) > layout.rank(b)) == Greatest ? a : b;
}

U64 copy_sign(FloatMode m, U64 from, U64 to) {
  return (from & m.layout().sign) | m.layout().magnitude(to);
}

/// Takes the rounding modifier and .sat. False if there is no rounding modifier.
bool take_result_modifiers(Mnemonic& m, FloatMode& mode) {
  const Format format = mode.type.format;
  if ((format == Format::F32 || format == Format::F16) && m.take("sat")) mode.clamp = Clamp::Unit;
  if (mode.type.is_narrow()) return m.take("rn");
  const std::optional<Rounding> rounding = take_rounding(m);
  mode.rounding = rounding.value_or(Rounding::Nearest);
  return rounding.has_value();
}

template <class Operation>
MaybeForm decode_fusable(Mnemonic& m) {
  std::optional<FloatMode> mode = take_float_mode(m);
  if (!mode) return std::nullopt;
  const bool never_fused = take_result_modifiers(m, *mode);
  Form form = rounded_form<Operation>(*mode);
  form.exact = never_fused;
  return form;
}

MaybeForm decode_fma(Mnemonic& m) {
  std::optional<FloatMode> mode = take_float_mode(m);
  if (!mode || !take_result_modifiers(m, *mode)) return std::nullopt;
  if (mode->type.is_narrow() && mode->clamp == Clamp::None && m.take("relu")) {
    mode->clamp = Clamp::Relu;
  }
  return rounded_form<FusedMultiplyAdd>(*mode);
}

template <class Operation>
MaybeForm decode_rounded(Mnemonic& m) {
  std::optional<FloatMode> mode = take_float_mode(m);
  const std::optional<Rounding> rounding = take_rounding(m);
  if (!mode || !rounding || mode->type.is_narrow()) return std::nullopt;
  mode->rounding = *rounding;
  return rounded_form<Operation>(*mode);
}

template <auto Function>
MaybeForm decode_unrounded(Mnemonic& m) {
  const std::optional<FloatMode> mode = take_float_mode(m);
  if (!mode) return std::nullopt;
  return float_form<Function>(*mode);
}

template <bool Greatest>
MaybeForm decode_extremum(Mnemonic& m) {
  return m.last() != "f64" && m.take("NaN") ? decode_unrounded<extremum<Greatest, true>>(m)
                                            : decode_unrounded<extremum<Greatest, false>>(m);
}

MaybeForm decode_copysign(Mnemonic& m) {
  const std::optional<FloatType> type = float_type_named(m.take_last());
  if (!type || type->is_narrow()) return std::nullopt;
  return float_form<copy_sign>({*type});
}

constexpr Opcode kOpcodes[] = {{"add", decode_fusable<Add>},
                               {"sub", decode_fusable<Subtract>},
                               {"mul", decode_fusable<Multiply>},
                               {"fma", decode_fma},
                               {"mad", decode_fma},
                               {"div", decode_rounded<Divide>},
                               {"rcp", decode_rounded<Reciprocal>},
                               {"sqrt", decode_rounded<SquareRoot>},
                               {"neg", decode_unrounded<negate>},
                               {"abs", decode_unrounded<absolute>},
                               {"min", decode_extremum<false>},
                               {"max", decode_extremum<true>},
                               {"copysign", decode_copysign}};

}  // namespace

std::span<const Opcode> float_opcodes() { return kOpcodes; }

}  // namespace myelin::sim::isa
