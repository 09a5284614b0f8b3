// What atom and red leave in memory.
#include <algorithm>

#include "sim/isa/float_mode.hpp"

namespace myelin::sim::isa {
namespace {

template <class T>
T add(T old, T b, T /*c*/) {
  return old + b;
}
template <class T>
T minimum(T old, T b, T /*c*/) {
  return std::min(old, b);
}
template <class T>
T maximum(T old, T b, T /*c*/) {
  return std::max(old, b);
}
template <class T>
T both(T old, T b, T /*c*/) {
  return old & b;
}
template <class T>
T either(T old, T b, T /*c*/) {
  return old | b;
}
template <class T>
T differing(T old, T b, T /*c*/) {
  return old ^ b;
}
template <class T>
T exchange(T /*old*/, T b, T /*c*/) {
  return b;
}
template <class T>
T swap_if_equal(T old, T b, T c) {
  return old == b ? c : old;
}
U32 increment(U32 old, U32 limit, U32 /*c*/) { return old >= limit ? 0 : old + 1; }
U32 decrement(U32 old, U32 limit, U32 /*c*/) { return old == 0 || old > limit ? limit : old - 1; }

template <auto Function>
U64 on_integers(U64 old, U64 b, U64 c) {
  using T = decltype(Function(0, 0, 0));
  return to_lane(Function(from_lane<T>(old), from_lane<T>(b), from_lane<T>(c)));
}

U64 add_numbers(FloatMode m, U64 a, U64 b) {
  return m.write(sum(m.read(a), m.read(b), m.rounding));
}

template <Format Numbers, bool Packed = false>
U64 add_floats(U64 old, U64 b, U64 /*c*/) {
  return on_each_number<add_numbers>({.type = {Numbers, Packed}, .ftz = Numbers == Format::F32},
                                     old, b);
}

struct Atomic {
  std::string_view operation;
  std::string_view type;
  AtomicFunction function;
};

constexpr Atomic kAtomics[] = {{"add", "u32", on_integers<add<U32>>},
                               {"add", "s32", on_integers<add<U32>>},
                               {"add", "u64", on_integers<add<U64>>},
                               {"add", "s64", on_integers<add<U64>>},
                               {"add", "f32", add_floats<Format::F32>},
                               {"add", "f64", add_floats<Format::F64>},
                               {"add", "f16", add_floats<Format::F16>},
                               {"add", "f16x2", add_floats<Format::F16, true>},
                               {"add", "bf16", add_floats<Format::Bf16>},
                               {"add", "bf16x2", add_floats<Format::Bf16, true>},
                               {"inc", "u32", on_integers<increment>},
                               {"dec", "u32", on_integers<decrement>},
                               {"min", "u32", on_integers<minimum<U32>>},
                               {"min", "s32", on_integers<minimum<S32>>},
                               {"min", "u64", on_integers<minimum<U64>>},
                               {"min", "s64", on_integers<minimum<S64>>},
                               {"max", "u32", on_integers<maximum<U32>>},
                               {"max", "s32", on_integers<maximum<S32>>},
                               {"max", "u64", on_integers<maximum<U64>>},
                               {"max", "s64", on_integers<maximum<S64>>},
                               {"and", "b32", on_integers<both<U32>>},
                               {"and", "b64", on_integers<both<U64>>},
                               {"or", "b32", on_integers<either<U32>>},
                               {"or", "b64", on_integers<either<U64>>},
                               {"xor", "b32", on_integers<differing<U32>>},
                               {"xor", "b64", on_integers<differing<U64>>},
                               {"exch", "b32", on_integers<exchange<U32>>},
                               {"exch", "b64", on_integers<exchange<U64>>},
                               {"cas", "b16", on_integers<swap_if_equal<U16>>},
                               {"cas", "b32", on_integers<swap_if_equal<U32>>},
                               {"cas", "b64", on_integers<swap_if_equal<U64>>}};

}  // namespace

AtomicFunction find_atomic(std::string_view operation, std::string_view type) {
  for (const Atomic& atomic : kAtomics) {
    if (atomic.operation == operation && atomic.type == type) return atomic.function;
  }
  return nullptr;
}

}  // namespace myelin::sim::isa
