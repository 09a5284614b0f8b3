#include "sim/ptx/print.hpp"

#include <array>
#include <cinttypes>
#include <cstdio>

namespace myelin::sim::ptx {
namespace {

std::string text_of(const Operand& operand);

std::string joined(const std::vector<Operand>& operands, const char* between) {
  std::string text;
  for (const Operand& operand : operands) text += (text.empty() ? "" : between) + text_of(operand);
  return text;
}

std::string hex(std::uint64_t bits, int digits) {
  std::array<char, 17> text{};
  std::snprintf(text.data(), text.size(), "%0*" PRIX64, digits, bits);
  return text.data();
}

std::string text_of(const Operand& operand) {
  using enum Operand::Kind;
  std::string number = std::to_string(static_cast<std::int64_t>(operand.value));
  const std::string place = operand.name + (operand.value != 0 ? "+" + number : "");
  switch (operand.kind) {
    case Name:
      return (operand.negated ? "!" : "") + place;
    case Integer:
      return number;
    case Float:
      return "0f" + hex(operand.value, 8);
    case Double:
      return "0d" + hex(operand.value, 16);
    case Address:
      return "[" + (operand.name.empty() ? number : place) + "]";
    case Vector:
      return "{" + joined(operand.parts, ", ") + "}";
    case Pair:
      return joined(operand.parts, "|");
    case List:
      return "(" + joined(operand.parts, ", ") + ")";
    case Sink:
      break;
  }
  return "_";
}

}  // namespace

std::string to_string(const Instruction& instruction) {
  std::string text;
  if (!instruction.guard.empty()) {
    text = (instruction.guard_negated ? "@!" : "@") + instruction.guard + " ";
  }
  text += instruction.mnemonic;
  if (!instruction.operands.empty()) text += " " + joined(instruction.operands, ", ");
  return text + ";";
}

}  // namespace myelin::sim::ptx
