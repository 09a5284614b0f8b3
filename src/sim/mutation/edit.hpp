// An instruction that is being changed.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <utility>

#include "sim/mutation/operators.hpp"

namespace myelin::sim::mutation {

/// A register that replace() declares, for a value that passes between two new instructions.
inline constexpr std::string_view kScratch = "%mutant";

inline ptx::Operand scratch() { return {ptx::Operand::Kind::Name, std::string(kScratch)}; }
inline ptx::Operand integer(std::uint64_t value) {
  return {ptx::Operand::Kind::Integer, "", value};
}

class Edit {
 public:
  using Words = std::initializer_list<std::string_view>;

  Edit(const ptx::Function& function, std::size_t index)
      : operands(function.body[index].operands), original_(function.body[index]) {
    const std::string& text = original_.mnemonic;
    for (std::size_t begin = 0, end = 0; end != std::string::npos; begin = end + 1) {
      end = text.find('.', begin);
      words.push_back(text.substr(begin, end - begin));
    }
  }

  /// The opcode, then its modifiers.
  std::vector<std::string> words;
  std::vector<ptx::Operand> operands;

  bool is(Words opcodes) const { return std::ranges::find(opcodes, words[0]) != opcodes.end(); }
  bool has(Words any) const { return std::ranges::find_first_of(words, any) != words.end(); }
  const std::string& type() const { return words.back(); }
  bool is_float() const { return type().starts_with('f') || type().starts_with("bf"); }

  /// Changes the first word that is the first of a pair into the second. False if there is none.
  bool change(std::initializer_list<std::pair<std::string_view, std::string_view>> pairs) {
    for (std::string& word : words) {
      for (const auto& [from, to] : pairs) {
        if (word != from) continue;
        word = to;
        return true;
      }
    }
    return false;
  }

  /// The same, in either direction.
  bool exchange(std::initializer_list<std::pair<std::string_view, std::string_view>> pairs) {
    return std::ranges::any_of(
        pairs, [&](const auto& pair) { return change({pair, {pair.second, pair.first}}); });
  }

  /// With the guard and the place of the original.
  ptx::Instruction instruction() const {
    ptx::Instruction result = original_;
    result.mnemonic = words[0];
    for (std::size_t i = 1; i < words.size(); ++i) result.mnemonic += '.' + words[i];
    result.operands = operands;
    return result;
  }

  std::optional<Replacement> done_if(bool changed) const {
    return changed ? std::optional(Replacement{instruction()}) : std::nullopt;
  }

  /// Becomes a copy of one of its operands.
  Replacement keep(std::size_t operand) {
    words = {"mov", type()};
    operands = {operands[0], operands[operand]};
    return {instruction()};
  }

 private:
  const ptx::Instruction& original_;
};

}  // namespace myelin::sim::mutation
