// Instructions that copy bits: mov with its packing and unpacking, selp and slct.
#include "sim/isa/float_mode.hpp"

namespace myelin::sim::isa {
namespace {

template <class T>
T copy(T a) {
  return a;
}

/// With masks, since a predicate that differs between lanes would make a branch slow.
template <class T>
T select(T a, T b, bool first) {
  return static_cast<T>(b ^ ((a ^ b) & (T{0} - T{first})));
}

template <class T>
T select_by_integer(T a, T b, S32 c) {
  return select(a, b, c >= 0);
}

template <class T>
T select_by_float(FloatMode mode, T a, T b, U32 c) {
  return select(a, b, to_double(c, Format::F32, mode.ftz) >= 0);
}

/// The first part is the lowest.
struct Parts {
  U16 count;
  U16 bits;
};

void join(Lanes* const* outputs, const Lanes* const* inputs, U32 detail) {
  const auto parts = std::bit_cast<Parts>(detail);
  const U64 mask = low_mask(parts.bits);
  Lanes whole = {};
  for (unsigned i = 0; i < parts.count; ++i) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      whole[lane] |= ((*inputs[i])[lane] & mask) << (i * parts.bits);
    }
  }
  *outputs[0] = whole;
}

void split(Lanes* const* outputs, const Lanes* const* inputs, U32 detail) {
  const auto parts = std::bit_cast<Parts>(detail);
  const U64 mask = low_mask(parts.bits);
  const Lanes whole = *inputs[0];
  for (unsigned i = 0; i < parts.count; ++i) {
    fill(*outputs[i], [&](unsigned lane) { return whole[lane] >> (i * parts.bits) & mask; });
  }
}

/// for_integer for a type of any kind, which is then given to the output and the first `inputs`.
template <class Make>
MaybeForm for_any_type(std::optional<Type> type, std::size_t inputs, Make make) {
  if (!type) return std::nullopt;
  MaybeForm form = type->kind == Type::Kind::Signed && type->bits == 16
                       ? make(S16{})
                       : for_width(type->bits, make);
  if (!form) return std::nullopt;
  return with_type(std::move(*form), *type, inputs);
}

MaybeForm vector_form(Type whole, std::size_t count, bool joins) {
  if (whole.kind != Type::Kind::Bits || (count != 2 && count != 4) || whole.bits < 8 * count) {
    return std::nullopt;
  }
  const Parts parts{static_cast<U16>(count), static_cast<U16>(whole.bits / count)};
  Form form{joins ? join : split,
            std::bit_cast<U32>(parts),
            {whole},
            std::vector(count, Type{Type::Kind::Bits, parts.bits})};
  if (!joins) std::swap(form.outputs, form.inputs);
  return form;
}

MaybeForm decode_mov(Mnemonic& m) {
  if (m.take("pred")) return form_of<copy<bool>>();
  const std::optional<Type> type = m.take_type();
  if (type && m.inputs() > 1) return vector_form(*type, m.inputs(), true);
  if (type && m.outputs() > 1) return vector_form(*type, m.outputs(), false);
  return for_any_type(type, 1, []<class T>(T) { return form_of<copy<T>>(); });
}

MaybeForm decode_selp(Mnemonic& m) {
  return for_any_type(m.take_type(), 2, []<class T>(T) { return form_of<select<T>>(); });
}

MaybeForm decode_slct(Mnemonic& m) {
  const std::string_view chooser = m.take_last();
  if (chooser == "s32") {
    return for_any_type(m.take_type(), 2,
                        []<class T>(T) { return form_of<select_by_integer<T>>(); });
  }
  if (chooser != "f32") return std::nullopt;
  const FloatMode mode{.ftz = m.take("ftz")};
  return for_any_type(m.take_type(), 2, [&]<class T>(T) {
    Form form = form_of<select_by_float<T>>(mode);
    form.inputs[2] = mode.type.operand();
    return form;
  });
}

constexpr Opcode kOpcodes[] = {{"mov", decode_mov}, {"selp", decode_selp}, {"slct", decode_slct}};

}  // namespace

std::span<const Opcode> move_opcodes() { return kOpcodes; }

}  // namespace myelin::sim::isa
