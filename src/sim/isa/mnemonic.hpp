// An instruction's name, taken apart, and the tables that turn it into a Form.
#pragma once

#include <initializer_list>
#include <span>

#include "sim/isa/forms.hpp"

namespace myelin::sim::isa {

/// A decoder takes the modifiers that it models. If any is left over, there is no form.
class Mnemonic {
 public:
  Mnemonic(std::string_view text, std::size_t outputs, std::size_t inputs);

  std::string_view opcode() const { return opcode_; }
  std::size_t outputs() const { return outputs_; }
  std::size_t inputs() const { return inputs_; }
  bool all_taken() const { return modifiers_.empty(); }

  bool take(std::string_view modifier);
  /// Takes the first modifier that is among `choices`, and gives its index in them.
  std::optional<unsigned> take_one_of(std::span<const std::string_view> choices);
  std::optional<unsigned> take_one_of(std::initializer_list<std::string_view> choices) {
    return take_one_of(std::span(choices.begin(), choices.size()));
  }
  /// Takes the first of pred, b8 to b64, u8 to u64, s8 to s64, f32 and f64.
  std::optional<Type> take_type();
  /// The last modifier that is left, which is a type in most instructions. Empty if none is.
  std::string_view last() const { return modifiers_.empty() ? "" : modifiers_.back(); }
  /// Takes it.
  std::string_view take_last();

 private:
  std::string_view opcode_;
  std::vector<std::string_view> modifiers_;
  std::size_t outputs_;
  std::size_t inputs_;
};

/// Of a name that Mnemonic::take_type would take.
std::optional<Type> type_named(std::string_view name);

inline bool is_integer(Type type) {
  return type.kind == Type::Kind::Unsigned || type.kind == Type::Kind::Signed;
}

using MaybeForm = std::optional<Form>;

/// Several topics may have a row for one opcode, as integers and floats have for "add".
struct Opcode {
  std::string_view name;
  MaybeForm (*decode)(Mnemonic&);
};

std::span<const Opcode> integer_opcodes();
std::span<const Opcode> carry_opcodes();
std::span<const Opcode> logic_opcodes();
std::span<const Opcode> bit_field_opcodes();
std::span<const Opcode> move_opcodes();
std::span<const Opcode> compare_opcodes();
std::span<const Opcode> float_opcodes();
std::span<const Opcode> approximate_opcodes();
std::span<const Opcode> convert_opcodes();
std::span<const Opcode> matrix_opcodes();

}  // namespace myelin::sim::isa
