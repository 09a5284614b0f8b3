// Makes a Form of a function on one lane's values. Its signature gives the operands' types.
#pragma once

#include <bit>
#include <type_traits>
#include <utility>

#include "sim/isa/mnemonic.hpp"

namespace myelin::sim::isa {

using U8 = std::uint8_t;
using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;
using S8 = std::int8_t;
using S16 = std::int16_t;
using S32 = std::int32_t;
using S64 = std::int64_t;
__extension__ using U128 = unsigned __int128;
__extension__ using S128 = __int128;

template <class T>
inline constexpr unsigned kBits = 8 * sizeof(T);

/// The low `count` bits, for any count.
constexpr U64 low_mask(unsigned count) { return count >= 64 ? ~U64{0} : (U64{1} << count) - 1; }

template <class T>
constexpr T from_lane(U64 lane) {
  if constexpr (std::is_same_v<T, bool>) {
    return (lane & 1) != 0;
  } else {
    return static_cast<T>(lane);
  }
}

template <class T>
constexpr U64 to_lane(T value) {
  return static_cast<std::conditional_t<sizeof(T) == 8, U64, U32>>(value);
}

template <class T>
constexpr Type type_of() {
  if (std::is_same_v<T, bool>) return {Type::Kind::Predicate, 1};
  return {std::is_signed_v<T> ? Type::Kind::Signed : Type::Kind::Unsigned, kBits<T>};
}

/// Sets each lane of `output` to function(lane). The copy lets the compiler use vector
/// instructions, although `output` may be one of the inputs.
template <class Function>
void fill(Lanes& output, Function function) {
  Lanes result;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) result[lane] = function(lane);
  output = result;
}

/// A function's first parameter is Form::detail if it is a struct.
template <auto Function, class Signature = std::decay_t<decltype(Function)>>
struct Lanewise;

template <auto Function, class Result, class First, class... Rest>
struct Lanewise<Function, Result (*)(First, Rest...)> {
  static void compute(Lanes* const* outputs, const Lanes* const* inputs, U32 detail) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      fill(*outputs[0], [&](unsigned lane) {
        if constexpr (std::is_class_v<First>) {
          return to_lane(
              Function(std::bit_cast<First>(detail), from_lane<Rest>((*inputs[Index])[lane])...));
        } else {
          return to_lane(Function(from_lane<First>((*inputs[0])[lane]),
                                  from_lane<Rest>((*inputs[Index + 1])[lane])...));
        }
      });
    }(std::index_sequence_for<Rest...>{});
  }

  static constexpr Type kOutput = type_of<Result>();
  static constexpr std::array kParameters = {type_of<First>(), type_of<Rest>()...};
  static constexpr std::span<const Type> kInputs =
      std::span(kParameters).subspan(std::is_class_v<First> ? 1 : 0);
};

using Compute = decltype(Form::compute);

Form make_form(Compute compute, U32 detail, Type output, std::span<const Type> inputs);

template <auto Function, class Detail = U32>
Form form_of(Detail detail = {}) {
  using Lifted = Lanewise<Function>;
  return make_form(Lifted::compute, std::bit_cast<U32>(detail), Lifted::kOutput, Lifted::kInputs);
}

/// Gives `type` to the output and to the first `inputs` inputs.
Form with_type(Form form, Type type, std::size_t inputs);

/// Calls `make` with a zero of the unsigned type that has 16, 32 or 64 `bits`.
template <class Make>
MaybeForm for_width(unsigned bits, Make make) {
  if (bits == 16) return make(U16{});
  if (bits == 32) return make(U32{});
  if (bits == 64) return make(U64{});
  return std::nullopt;
}

/// Likewise for one of u16 to s64.
template <class Make>
MaybeForm for_integer(std::optional<Type> type, Make make) {
  if (!type || !is_integer(*type)) return std::nullopt;
  return for_width(type->bits, [&]<class T>(T) -> MaybeForm {
    if (type->kind == Type::Kind::Signed) return make(std::make_signed_t<T>{});
    return make(T{});
  });
}

/// Likewise for one of b16 to b64.
template <class Make>
MaybeForm for_bits(std::optional<Type> type, Make make) {
  if (!type || type->kind != Type::Kind::Bits) return std::nullopt;
  return for_width(type->bits, make);
}

/// The high half of the product.
template <class T>
T multiply_high(T a, T b) {
  using Product =
      std::conditional_t<sizeof(T) == 8, std::conditional_t<std::is_signed_v<T>, S128, U128>,
                         std::conditional_t<std::is_signed_v<T>, S64, U64>>;
  return static_cast<T>(Product{a} * Product{b} >> kBits<T>);
}

}  // namespace myelin::sim::isa
