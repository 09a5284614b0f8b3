// Logic on bits and predicates, shifts, and the byte permutation.
#include <algorithm>
#include <functional>

#include "sim/isa/lanewise.hpp"

namespace myelin::sim::isa {
namespace {

template <class T, class Operator>
T combine(T a, T b) {
  return static_cast<T>(Operator{}(a, b));
}
template <class T>
T complement(T a) {
  return static_cast<T>(~a);
}
template <class T>
T is_zero(T a) {
  return static_cast<T>(a == 0);
}

/// Bit (a b c) of `table`, in each bit position.
U32 look_up(U32 a, U32 b, U32 c, U32 table) {
  const auto entry = [&](unsigned index) { return 0 - (table >> index & 1); };
  const auto pick = [](U32 by, U32 one, U32 zero) { return zero ^ (by & (one ^ zero)); };
  return pick(a, pick(b, pick(c, entry(7), entry(6)), pick(c, entry(5), entry(4))),
              pick(b, pick(c, entry(3), entry(2)), pick(c, entry(1), entry(0))));
}

template <class T>
T shift_left(T a, U32 count) {
  return count < kBits<T> ? static_cast<T>(U64{a} << count) : T{0};
}
template <class T>
T shift_right(T a, U32 count) {
  if (std::is_unsigned_v<T> && count >= kBits<T>) return 0;
  return static_cast<T>(a >> std::min(count, kBits<T> - 1));
}

template <bool Left, bool Clamp>
U32 funnel_shift(U32 low, U32 high, U32 count) {
  const U64 both = U64{high} << 32 | low;
  count = Clamp ? std::min(count, 32U) : count % 32;
  return static_cast<U32>(Left ? both << count >> 32 : both >> count);
}

/// Each of the four low nibbles of `selectors` names a byte, or with its top bit that byte's sign.
U32 permute(U32 low, U32 high, U32 selectors) {
  static_assert(std::endian::native == std::endian::little);
  const U64 source = U64{high} << 32 | low;
  const U64 signs = (source >> 7 & 0x0101010101010101) * 0xFF;
  const auto bytes = std::bit_cast<std::array<U8, 16>>(std::array{source, signs});
  U32 result = 0;
  for (unsigned i = 0; i < 4; ++i) result |= U32{bytes[selectors >> (4 * i) & 15]} << (8 * i);
  return result;
}

struct PermuteMode {
  U32 index;
};
constexpr std::string_view kPermuteModes[] = {"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"};

U32 permute_in_mode(PermuteMode mode, U32 low, U32 high, U32 choice) {
  static constexpr U16 kSelectors[][4] = {
      {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
      {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
      {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
  return permute(low, high, kSelectors[mode.index][choice % 4]);
}

template <class Operator>
MaybeForm decode_binary(Mnemonic& m) {
  if (m.take("pred")) return form_of<combine<bool, Operator>>();
  return for_bits(m.take_type(), []<class T>(T) {
    return with_type(form_of<combine<T, Operator>>(), {Type::Kind::Bits, kBits<T>}, 2);
  });
}

MaybeForm decode_not(Mnemonic& m) {
  if (m.take("pred")) return form_of<is_zero<bool>>();
  return for_bits(m.take_type(), []<class T>(T) { return form_of<complement<T>>(); });
}

MaybeForm decode_cnot(Mnemonic& m) {
  return for_bits(m.take_type(), []<class T>(T) { return form_of<is_zero<T>>(); });
}

MaybeForm decode_lop3(Mnemonic& m) {
  if (!m.take("b32")) return std::nullopt;
  return form_of<look_up>();
}

MaybeForm decode_shl(Mnemonic& m) {
  return for_bits(m.take_type(), []<class T>(T) { return form_of<shift_left<T>>(); });
}

MaybeForm decode_shr(Mnemonic& m) {
  std::optional<Type> type = m.take_type();
  if (type && type->kind == Type::Kind::Bits) type->kind = Type::Kind::Unsigned;
  return for_integer(type, []<class T>(T) { return form_of<shift_right<T>>(); });
}

template <bool Left>
MaybeForm funnel_shift_form(Mnemonic& m) {
  if (m.take("clamp")) return form_of<funnel_shift<Left, true>>();
  if (m.take("wrap")) return form_of<funnel_shift<Left, false>>();
  return std::nullopt;
}

MaybeForm decode_shf(Mnemonic& m) {
  if (!m.take("b32")) return std::nullopt;
  if (m.take("l")) return funnel_shift_form<true>(m);
  if (m.take("r")) return funnel_shift_form<false>(m);
  return std::nullopt;
}

MaybeForm decode_prmt(Mnemonic& m) {
  if (!m.take("b32")) return std::nullopt;
  const std::optional<unsigned> mode = m.take_one_of(kPermuteModes);
  return mode ? form_of<permute_in_mode>(PermuteMode{*mode}) : form_of<permute>();
}

constexpr Opcode kOpcodes[] = {{"and", decode_binary<std::bit_and<>>},
                               {"or", decode_binary<std::bit_or<>>},
                               {"xor", decode_binary<std::bit_xor<>>},
                               {"not", decode_not},
                               {"cnot", decode_cnot},
                               {"lop3", decode_lop3},
                               {"shl", decode_shl},
                               {"shr", decode_shr},
                               {"shf", decode_shf},
                               {"prmt", decode_prmt}};

}  // namespace

std::span<const Opcode> logic_opcodes() { return kOpcodes; }

}  // namespace myelin::sim::isa
