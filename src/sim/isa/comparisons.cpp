// setp, set and testp.
#include <functional>

#include "sim/isa/float_mode.hpp"

namespace myelin::sim::isa {
namespace {

/// A condition is the set of relations in which it holds.
enum Relation : U8 { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

/// Name i is that of the set i + 1.
constexpr std::string_view kConditions[] = {"lt",  "eq",  "le",  "gt",  "ne",  "ge",  "num",
                                            "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"};
constexpr std::string_view kUnsignedConditions[] = {"lo", "eq", "ls", "hi", "ne", "hs"};

enum class Combiner : U8 { None, And, Or, Xor };
/// What stands for true.
enum class Truth : U8 { Predicate, AllOnes, Float, F16, Bf16 };

struct Comparison {
  U8 condition;
  Format format : 6;
  bool packed : 1;
  bool ftz : 1;
  Combiner combiner : 7;
  /// p|q. The second is the opposite of the first, or with packed operands the upper half's.
  bool two_outputs : 1;
  Truth truth;
};

template <class T>
void compare_integers(Lanes* const* outputs, const Lanes* const* inputs, U32 detail) {
  const U8 condition = std::bit_cast<Comparison>(detail).condition;
  // A set of two relations is the opposite of the third.
  const U64 opposite = std::has_single_bit(condition) ? 0 : 1;
  const unsigned relation = opposite != 0 ? (Less | Equal | Greater) ^ condition : condition;
  const Lanes& a = *inputs[relation == Greater ? 1 : 0];
  const Lanes& b = *inputs[relation == Greater ? 0 : 1];
  const auto apply = [&](auto holds) {
    fill(*outputs[0], [&](unsigned lane) {
      return to_lane(holds(from_lane<T>(a[lane]), from_lane<T>(b[lane]))) ^ opposite;
    });
  };
  if (relation == Equal) {
    apply(std::equal_to<T>{});
  } else {
    apply(std::less<T>{});
  }
}

bool floats_satisfy(Comparison comparison, U64 a, U64 b) {
  const Layout& layout = layout_of(comparison.format);
  const auto rank = [&](U64 x) { return layout.rank(comparison.ftz ? layout.flushed(x) : x); };
  const int order = 1 + static_cast<int>(rank(a) > rank(b)) - static_cast<int>(rank(a) < rank(b));
  const int relation = layout.is_nan(a) || layout.is_nan(b) ? Unordered : Less << order;
  return (comparison.condition & relation) != 0;
}

/// Bit 1 is for the upper halves of packed operands.
U32 compare_floats(Comparison comparison, U64 a, U64 b) {
  const bool upper = comparison.packed && floats_satisfy(comparison, a >> 16, b >> 16);
  return static_cast<U32>(upper) << 1 | static_cast<U32>(floats_satisfy(comparison, a, b));
}

bool combined(Combiner combiner, bool a, bool b) {
  if (combiner == Combiner::And) return a && b;
  if (combiner == Combiner::Or) return a || b;
  return combiner == Combiner::Xor ? a != b : a;
}

/// Runs Compare, and then does whatever the instruction asks beyond one plain predicate.
template <Compute Compare>
void compare_and_combine(Lanes* const* outputs, const Lanes* const* inputs, U32 detail) {
  const auto comparison = std::bit_cast<Comparison>(detail);
  constexpr U64 kTrue[] = {1, 0xFFFFFFFF, layout_of(Format::F32).one(),
                           layout_of(Format::F16).one(), layout_of(Format::Bf16).one()};
  const bool in_halves = comparison.packed && comparison.truth != Truth::Predicate;
  const U64 truth = kTrue[static_cast<U8>(comparison.truth)] & low_mask(in_halves ? 16 : 32);
  Lanes holds;
  Lanes* const target = &holds;
  Compare(&target, inputs, detail);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const bool other = comparison.combiner != Combiner::None && from_lane<bool>((*inputs[2])[lane]);
    const auto result = [&](U64 bit) {
      return combined(comparison.combiner, from_lane<bool>(bit), other) ? truth : 0;
    };
    const U64 second = result(comparison.packed ? holds[lane] >> 1 : ~holds[lane]);
    (*outputs[0])[lane] = result(holds[lane]) | (in_halves ? second << 16 : 0);
    if (comparison.two_outputs) (*outputs[1])[lane] = second;
  }
}

template <Compute Compare>
Form comparison_form(Comparison comparison, Type output, Type operand) {
  const bool plain = comparison.truth == Truth::Predicate && !comparison.two_outputs &&
                     comparison.combiner == Combiner::None;
  Form form{plain ? Compare : compare_and_combine<Compare>,
            std::bit_cast<U32>(comparison),
            std::vector(comparison.two_outputs ? 2 : 1, output),
            {operand, operand}};
  if (comparison.combiner != Combiner::None) form.inputs.push_back(type_of<bool>());
  return form;
}

MaybeForm integer_comparison(Mnemonic& m, Comparison comparison, Type output, Type operand) {
  std::optional<unsigned> index = m.take_one_of(std::span(kConditions).first(6));
  if (!index && operand.kind == Type::Kind::Unsigned) index = m.take_one_of(kUnsignedConditions);
  if (!index) return std::nullopt;
  comparison.condition = static_cast<U8>(*index + 1);
  Type number = operand;
  if (operand.kind == Type::Kind::Bits) {
    if (comparison.condition != Equal && comparison.condition != (Less | Greater))
      return std::nullopt;
    number.kind = Type::Kind::Unsigned;
  }
  return for_integer(number, [&]<class T>(T) {
    return comparison_form<compare_integers<T>>(comparison, output, operand);
  });
}

MaybeForm float_comparison(Mnemonic& m, Comparison comparison, Type output) {
  const std::optional<FloatMode> mode = take_float_mode(m);
  const std::optional<unsigned> index = m.take_one_of(kConditions);
  if (!mode || !index) return std::nullopt;
  comparison.condition = static_cast<U8>(*index + 1);
  comparison.format = mode->type.format;
  comparison.packed = mode->type.packed;
  comparison.ftz = mode->ftz;
  if (comparison.packed && comparison.truth == Truth::Predicate) comparison.two_outputs = true;
  return comparison_form<Lanewise<compare_floats>::compute>(comparison, output,
                                                            mode->type.operand());
}

/// The output's type has been taken.
MaybeForm decode_comparison(Mnemonic& m, Type output, Truth truth) {
  Comparison comparison = {};
  comparison.truth = truth;
  comparison.two_outputs = truth == Truth::Predicate && m.outputs() == 2;
  if (const std::optional<unsigned> index = m.take_one_of({"and", "or", "xor"})) {
    comparison.combiner = static_cast<Combiner>(*index + 1);
  }
  if (float_type_named(m.last())) return float_comparison(m, comparison, output);
  const std::optional<Type> operand = m.take_type();
  if (!operand) return std::nullopt;
  return integer_comparison(m, comparison, output, *operand);
}

MaybeForm decode_setp(Mnemonic& m) {
  return decode_comparison(m, type_of<bool>(), Truth::Predicate);
}

MaybeForm decode_set(Mnemonic& m) {
  Mnemonic without_operand = m;
  const bool packed = without_operand.take_last().ends_with("x2");
  const std::string_view name = without_operand.last();
  m.take(name);
  if (name == "u32" || name == "s32") {
    return decode_comparison(m, name == "u32" ? type_of<U32>() : type_of<S32>(), Truth::AllOnes);
  }
  const std::optional<FloatType> type = float_type_named(name);
  if (!type || type->packed != packed || type->format == Format::F64) return std::nullopt;
  const Truth narrow = type->format == Format::F16 ? Truth::F16 : Truth::Bf16;
  return decode_comparison(m, type->operand(), type->is_narrow() ? narrow : Truth::Float);
}

/// PTX counts the zeros as normal.
enum Class : U8 { Subnormal = 1, Normal = 2, Infinite = 4, Nan = 8 };

struct Test {
  U16 is_double;
  U16 classes;
};

bool is_among(Test test, U64 a) {
  const Layout& layout = layout_of(test.is_double != 0 ? Format::F64 : Format::F32);
  const U64 magnitude = layout.magnitude(a);
  Class found = magnitude != 0 && magnitude < layout.least_normal() ? Subnormal : Normal;
  if (magnitude >= layout.infinity) found = layout.is_nan(a) ? Nan : Infinite;
  return (test.classes & found) != 0;
}

MaybeForm decode_testp(Mnemonic& m) {
  constexpr U8 kClasses[] = {
      Subnormal | Normal, Infinite, Subnormal | Normal | Infinite, Nan, Normal, Subnormal};
  const std::optional<FloatType> type = float_type_named(m.take_last());
  const std::optional<unsigned> index =
      m.take_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  if (!type || !index || type->is_narrow()) return std::nullopt;
  Form form = form_of<is_among>(Test{type->format == Format::F64, kClasses[*index]});
  form.inputs = {type->operand()};
  return form;
}

constexpr Opcode kOpcodes[] = {{"setp", decode_setp}, {"set", decode_set}, {"testp", decode_testp}};

}  // namespace

std::span<const Opcode> compare_opcodes() { return kOpcodes; }

}  // namespace myelin::sim::isa
