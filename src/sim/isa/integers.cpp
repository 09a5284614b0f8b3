// Integer arithmetic. It wraps, so it is done in unsigned types.
#include <algorithm>
#include <limits>

#include "sim/isa/lanewise.hpp"

namespace myelin::sim::isa {
namespace {

template <class T>
using Wider = std::conditional_t<sizeof(T) == 2, std::conditional_t<std::is_signed_v<T>, S32, U32>,
                                 std::conditional_t<std::is_signed_v<T>, S64, U64>>;

template <class T>
T add(T a, T b) {
  return static_cast<T>(static_cast<U64>(a) + static_cast<U64>(b));
}
template <class T>
T subtract(T a, T b) {
  return static_cast<T>(static_cast<U64>(a) - static_cast<U64>(b));
}
template <class T>
T multiply_low(T a, T b) {
  return static_cast<T>(static_cast<U64>(a) * static_cast<U64>(b));
}
template <class T>
Wider<T> multiply_wide(T a, T b) {
  return multiply_low<Wider<T>>(a, b);
}
template <class T>
T negate(T a) {
  return subtract<T>(0, a);
}
template <class T>
T absolute(T a) {
  return a < 0 ? negate(a) : a;
}
template <class T>
T minimum(T a, T b) {
  return std::min(a, b);
}
template <class T>
T maximum(T a, T b) {
  return std::max(a, b);
}
template <class T>
T add_distance(T a, T b, T c) {
  return add(c, subtract(std::max(a, b), std::min(a, b)));
}

S32 saturate(S64 value) {
  using Limits = std::numeric_limits<S32>;
  return static_cast<S32>(std::clamp<S64>(value, Limits::min(), Limits::max()));
}
S32 add_saturating(S32 a, S32 b) { return saturate(S64{a} + b); }
S32 subtract_saturating(S32 a, S32 b) { return saturate(S64{a} - b); }

/// 32 bits, from bit `Shift` up, of the product of the operands' low 24 bits.
template <class T, unsigned Shift>
T multiply24(T a, T b) {
  const auto low24 = [](T x) { return S64{static_cast<T>(static_cast<U32>(x) << 8) >> 8}; };
  return static_cast<T>(low24(a) * low24(b) >> Shift);
}

/// PTX leaves a division by zero open. It gives all ones here.
template <class T>
T divide(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? negate(a) : static_cast<T>(a / b);
}
template <class T>
T remainder(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? T{0} : static_cast<T>(a % b);
}

template <class T, auto Multiply, class Product = decltype(Multiply(T{}, T{}))>
Product multiply_add(T a, T b, Product c) {
  return add(Multiply(a, b), c);
}
template <auto Multiply>
S32 multiply_add_saturating(S32 a, S32 b, S32 c) {
  return add_saturating(Multiply(a, b), c);
}

/// The parts of `a`, each times a byte of `b` from byte `First` on, added to `c`.
template <class PartOfA, class ByteOfB, unsigned First>
U32 dot_product(U32 a, U32 b, U32 c) {
  for (unsigned i = 0; i < 4 / sizeof(PartOfA); ++i) {
    c += static_cast<U32>(static_cast<PartOfA>(a >> (kBits<PartOfA> * i)) *
                          static_cast<ByteOfB>(b >> (8 * (First + i))));
  }
  return c;
}

MaybeForm decode_add(Mnemonic& m) {
  if (m.last() == "s32" && m.take("sat") && m.take("s32")) return form_of<add_saturating>();
  return for_integer(m.take_type(), []<class T>(T) { return form_of<add<T>>(); });
}

MaybeForm decode_sub(Mnemonic& m) {
  if (m.last() == "s32" && m.take("sat") && m.take("s32")) return form_of<subtract_saturating>();
  return for_integer(m.take_type(), []<class T>(T) { return form_of<subtract<T>>(); });
}

template <class T, auto Multiply>
Form product_form(const Mnemonic& m) {
  return m.opcode().starts_with("mad") ? form_of<multiply_add<T, Multiply>>() : form_of<Multiply>();
}

template <class T, auto Multiply>
Form high_product_form(Mnemonic& m) {
  if constexpr (std::is_same_v<T, S32>) {
    if (m.opcode().starts_with("mad") && m.take("sat")) {
      return form_of<multiply_add_saturating<Multiply>>();
    }
  }
  return product_form<T, Multiply>(m);
}

MaybeForm decode_product(Mnemonic& m) {
  return for_integer(m.take_type(), [&]<class T>(T) -> MaybeForm {
    if (m.take("lo")) return product_form<T, multiply_low<T>>(m);
    if (m.take("hi")) return high_product_form<T, multiply_high<T>>(m);
    if constexpr (sizeof(T) < 8) {
      if (m.take("wide")) return product_form<T, multiply_wide<T>>(m);
    }
    return std::nullopt;
  });
}

MaybeForm decode_product24(Mnemonic& m) {
  return for_integer(m.take_type(), [&]<class T>(T) -> MaybeForm {
    if constexpr (sizeof(T) == 4) {
      if (m.take("lo")) return product_form<T, multiply24<T, 0>>(m);
      if (m.take("hi")) return high_product_form<T, multiply24<T, 16>>(m);
    }
    return std::nullopt;
  });
}

MaybeForm decode_sign(Mnemonic& m) {
  return for_integer(m.take_type(), [&]<class T>(T) -> MaybeForm {
    if constexpr (std::is_signed_v<T>) {
      return m.opcode() == "abs" ? form_of<absolute<T>>() : form_of<negate<T>>();
    }
    return std::nullopt;
  });
}

MaybeForm decode_extremum(Mnemonic& m) {
  return for_integer(m.take_type(), [&]<class T>(T) {
    return m.opcode() == "min" ? form_of<minimum<T>>() : form_of<maximum<T>>();
  });
}

MaybeForm decode_division(Mnemonic& m) {
  return for_integer(m.take_type(), [&]<class T>(T) {
    return m.opcode() == "div" ? form_of<divide<T>>() : form_of<remainder<T>>();
  });
}

MaybeForm decode_sad(Mnemonic& m) {
  return for_integer(m.take_type(), []<class T>(T) { return form_of<add_distance<T>>(); });
}

template <class Unsigned, unsigned First>
MaybeForm dot_product_form(Mnemonic& m) {
  using Signed = std::make_signed_t<Unsigned>;
  const std::optional<unsigned> a = m.take_one_of({"u32", "s32"});
  const std::optional<unsigned> b = m.take_one_of({"u32", "s32"});
  if (!a || !b) return std::nullopt;
  if (*a == 0) {
    return *b == 0 ? form_of<dot_product<Unsigned, U8, First>>()
                   : form_of<dot_product<Unsigned, S8, First>>();
  }
  return *b == 0 ? form_of<dot_product<Signed, U8, First>>()
                 : form_of<dot_product<Signed, S8, First>>();
}

MaybeForm decode_dp2a(Mnemonic& m) {
  if (m.take("lo")) return dot_product_form<U16, 0>(m);
  if (m.take("hi")) return dot_product_form<U16, 2>(m);
  return std::nullopt;
}

constexpr Opcode kOpcodes[] = {{"add", decode_add},         {"sub", decode_sub},
                               {"mul", decode_product},     {"mad", decode_product},
                               {"mul24", decode_product24}, {"mad24", decode_product24},
                               {"abs", decode_sign},        {"neg", decode_sign},
                               {"min", decode_extremum},    {"max", decode_extremum},
                               {"div", decode_division},    {"rem", decode_division},
                               {"sad", decode_sad},         {"dp4a", dot_product_form<U8, 0>},
                               {"dp2a", decode_dp2a}};

}  // namespace

std::span<const Opcode> integer_opcodes() { return kOpcodes; }

}  // namespace myelin::sim::isa
