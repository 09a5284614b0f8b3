// Decodes one instruction.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/machine/symbols.hpp"

namespace myelin::sim {

/// An instruction on its way to an operation. A decoder takes each word of the mnemonic that it
/// models, and one that is left over makes the instruction unsupported.
class Decoding {
 public:
  Decoding(const ptx::Instruction& from, Symbols& scope);

  const ptx::Instruction& instruction;
  Symbols& symbols;
  Op op;
  /// Whether PTX fixes the bits of its results.
  bool exact = true;

  std::string_view opcode() const { return opcode_; }
  bool take(std::string_view word);
  /// The first of these that is there, or an empty word.
  std::string_view take_any(std::initializer_list<std::string_view> words);
  template <class T>
  std::optional<T> choose(std::initializer_list<std::pair<std::string_view, T>> choices) {
    for (const auto& [word, value] : choices) {
      if (take(word)) return value;
    }
    return std::nullopt;
  }
  /// The last word, which must name a type.
  std::pair<std::string_view, isa::Type> take_type();
  ptx::Space take_space();
  void take_all() { words_.clear(); }
  bool all_taken() const { return words_.empty(); }

  std::size_t operand_count() const { return instruction.operands.size(); }
  const ptx::Operand& operand(std::size_t index) const;
  void add_outputs(std::size_t index);
  void add_inputs(std::size_t index, isa::Type type = {});

 private:
  std::string_view opcode_;
  std::vector<std::string_view> words_;
};

/// Throws ptx::Unsupported unless the form is one that is modelled.
void require(bool modelled);

template <class T>
T required(const std::optional<T>& value) {
  if (!value) throw ptx::Unsupported("this form is not modelled");
  return *value;
}

/// Each is false if the opcode is not of its kind.
bool decode_memory(Decoding& decoding);
bool decode_control(Decoding& decoding);

/// Throws ptx::Unsupported.
void decode_instruction(Decoding& decoding);

}  // namespace myelin::sim
