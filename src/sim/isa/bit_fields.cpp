// Counting, finding, extracting and inserting bits.
#include <algorithm>
#include <limits>

#include "sim/isa/lanewise.hpp"

namespace myelin::sim::isa {
namespace {

constexpr U32 kNotFound = 0xFFFFFFFF;

template <class T>
U32 count_ones(T a) {
  return static_cast<U32>(std::popcount(a));
}
template <class T>
U32 count_leading_zeros(T a) {
  return static_cast<U32>(std::countl_zero(a));
}

template <class T>
T reverse(T a) {
  T mask = ~T{0};
  for (unsigned step = kBits<T> / 2; step > 0; step /= 2) {
    mask ^= mask << step;
    a = (a >> step & mask) | (a & mask) << step;
  }
  return a;
}

/// The highest bit that is not a sign bit: its index, or the shift that takes it to the top.
template <class T, bool AsShift>
U32 find_highest(T a) {
  const auto bits = static_cast<std::make_unsigned_t<T>>(std::cmp_less(a, 0) ? ~a : a);
  if (bits == 0) return kNotFound;
  return AsShift ? count_leading_zeros(bits) : kBits<T> - 1 - count_leading_zeros(bits);
}

/// The index of set bit number |offset|, counting up or down from bit `base`.
U32 find_nth_set(U32 mask, U32 base, S32 offset) {
  if (offset == 0) return base < 32 && (mask >> base & 1) != 0 ? base : kNotFound;
  // As on a card, where it has no magnitude.
  if (offset == std::numeric_limits<S32>::min()) return 0;
  const S32 step = offset > 0 ? 1 : -1;
  for (U32 index = base; index < 32; index += static_cast<U32>(step)) {
    if ((mask >> index & 1) != 0) offset -= step;
    if (offset == 0) return index;
  }
  return kNotFound;
}

template <class T>
T extract(T a, U32 start, U32 length) {
  start %= 256;
  length %= 256;
  if (length == 0 || (std::is_unsigned_v<T> && start >= kBits<T>)) return 0;
  // A field that passes the top ends there. The shift back down extends it as T's sign asks.
  const U32 end = std::min(start + length, kBits<T>);
  const auto at_top = static_cast<T>(static_cast<U64>(a) << (kBits<T> - end));
  return at_top >> (kBits<T> - end + std::min(start, kBits<T> - 1));
}

template <class T>
T insert(T field, T into, U32 start, U32 length) {
  start %= 256;
  if (start >= kBits<T>) return into;
  const auto mask = static_cast<T>(low_mask(length % 256) << start);
  return (into & ~mask) | (field << start & mask);
}

template <bool Clamp>
U32 limit(U32 count) {
  return Clamp ? std::min(count, 32U) : count % 32;
}

template <bool Clamp>
U32 make_mask(U32 start, U32 length) {
  return static_cast<U32>(low_mask(limit<Clamp>(length)) << limit<Clamp>(start));
}

template <class T, bool Clamp>
T extend(T a, U32 length) {
  return extract(a, 0, limit<Clamp>(length));
}

/// Calls `make` with a zero of U32 for b32, or of U64 for b64.
template <class Make>
MaybeForm for_word(Mnemonic& m, Make make) {
  if (m.take("b32")) return make(U32{});
  if (m.take("b64")) return make(U64{});
  return std::nullopt;
}

MaybeForm decode_popc(Mnemonic& m) {
  return for_word(m, []<class T>(T) { return form_of<count_ones<T>>(); });
}
MaybeForm decode_clz(Mnemonic& m) {
  return for_word(m, []<class T>(T) { return form_of<count_leading_zeros<T>>(); });
}
MaybeForm decode_brev(Mnemonic& m) {
  return for_word(m, []<class T>(T) { return form_of<reverse<T>>(); });
}
MaybeForm decode_bfi(Mnemonic& m) {
  return for_word(m, []<class T>(T) { return form_of<insert<T>>(); });
}

MaybeForm decode_bfind(Mnemonic& m) {
  return for_integer(m.take_type(), [&]<class T>(T) -> MaybeForm {
    if constexpr (sizeof(T) >= 4) {
      return m.take("shiftamt") ? form_of<find_highest<T, true>>()
                                : form_of<find_highest<T, false>>();
    }
    return std::nullopt;
  });
}

MaybeForm decode_bfe(Mnemonic& m) {
  return for_integer(m.take_type(), []<class T>(T) -> MaybeForm {
    if constexpr (sizeof(T) >= 4) return form_of<extract<T>>();
    return std::nullopt;
  });
}

MaybeForm decode_fns(Mnemonic& m) {
  if (!m.take("b32")) return std::nullopt;
  return form_of<find_nth_set>();
}

MaybeForm decode_bmsk(Mnemonic& m) {
  if (!m.take("b32")) return std::nullopt;
  if (m.take("clamp")) return form_of<make_mask<true>>();
  if (m.take("wrap")) return form_of<make_mask<false>>();
  return std::nullopt;
}

MaybeForm decode_szext(Mnemonic& m) {
  return for_integer(m.take_type(), [&]<class T>(T) -> MaybeForm {
    if constexpr (sizeof(T) == 4) {
      if (m.take("clamp")) return form_of<extend<T, true>>();
      if (m.take("wrap")) return form_of<extend<T, false>>();
    }
    return std::nullopt;
  });
}

constexpr Opcode kOpcodes[] = {
    {"popc", decode_popc}, {"clz", decode_clz},     {"brev", decode_brev},
    {"bfi", decode_bfi},   {"bfind", decode_bfind}, {"bfe", decode_bfe},
    {"fns", decode_fns},   {"bmsk", decode_bmsk},   {"szext", decode_szext}};

}  // namespace

std::span<const Opcode> bit_field_opcodes() { return kOpcodes; }

}  // namespace myelin::sim::isa
