#include "sim/isa/mnemonic.hpp"

#include <algorithm>
#include <utility>

namespace myelin::sim::isa {

Mnemonic::Mnemonic(std::string_view text, std::size_t outputs, std::size_t inputs)
    : opcode_(text.substr(0, text.find('.'))), outputs_(outputs), inputs_(inputs) {
  text.remove_prefix(opcode_.size());
  while (!text.empty()) {
    text.remove_prefix(1);
    modifiers_.push_back(text.substr(0, text.find('.')));
    text.remove_prefix(modifiers_.back().size());
  }
}

bool Mnemonic::take(std::string_view modifier) { return take_one_of({modifier}).has_value(); }

std::optional<unsigned> Mnemonic::take_one_of(std::span<const std::string_view> choices) {
  const auto modifier = std::ranges::find_first_of(modifiers_, choices);
  if (modifier == modifiers_.end()) return std::nullopt;
  const auto index = static_cast<unsigned>(std::ranges::find(choices, *modifier) - choices.begin());
  modifiers_.erase(modifier);
  return index;
}

std::optional<Type> Mnemonic::take_type() {
  const auto modifier = std::ranges::find_if(
      modifiers_, [](std::string_view name) { return type_named(name).has_value(); });
  if (modifier == modifiers_.end()) return std::nullopt;
  const std::optional<Type> type = type_named(*modifier);
  modifiers_.erase(modifier);
  return type;
}

std::string_view Mnemonic::take_last() {
  const std::string_view modifier = last();
  if (!modifiers_.empty()) modifiers_.pop_back();
  return modifier;
}

std::optional<Type> type_named(std::string_view name) {
  using enum Type::Kind;
  static constexpr std::pair<std::string_view, Type> kTypes[] = {
      {"pred", {Predicate, 1}}, {"b8", {Bits, 8}},       {"b16", {Bits, 16}},
      {"b32", {Bits, 32}},      {"b64", {Bits, 64}},     {"u8", {Unsigned, 8}},
      {"u16", {Unsigned, 16}},  {"u32", {Unsigned, 32}}, {"u64", {Unsigned, 64}},
      {"s8", {Signed, 8}},      {"s16", {Signed, 16}},   {"s32", {Signed, 32}},
      {"s64", {Signed, 64}},    {"f32", {Float, 32}},    {"f64", {Float, 64}}};
  for (const auto& [text, type] : kTypes) {
    if (text == name) return type;
  }
  return std::nullopt;
}

}  // namespace myelin::sim::isa
