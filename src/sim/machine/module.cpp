#include "sim/machine/module.hpp"

#include <bit>
#include <cstring>

namespace myelin::sim {

std::optional<isa::Type> type_named(std::string_view word) {
  using enum isa::Type::Kind;
  // Never destroyed, since a program may launch a kernel from a static destructor.
  static const auto& types = *new std::map<std::string_view, isa::Type>{
      {"b8", {Bits, 8}},       {"b16", {Bits, 16}},     {"b32", {Bits, 32}},
      {"b64", {Bits, 64}},     {"u8", {Unsigned, 8}},   {"u16", {Unsigned, 16}},
      {"u32", {Unsigned, 32}}, {"u64", {Unsigned, 64}}, {"s8", {Signed, 8}},
      {"s16", {Signed, 16}},   {"s32", {Signed, 32}},   {"s64", {Signed, 64}},
      {"f16", {Float, 16}},    {"bf16", {Float, 16}},   {"f16x2", {Bits, 32}},
      {"bf16x2", {Bits, 32}},  {"f32", {Float, 32}},    {"f64", {Float, 64}}};
  const auto found = types.find(word);
  if (found == types.end()) return std::nullopt;
  return found->second;
}

std::uint64_t bits_of(const ptx::Operand& literal, isa::Type type) {
  using Kind = ptx::Operand::Kind;
  if (type.kind == isa::Type::Kind::Predicate) return literal.value != 0 ? 1 : 0;
  if (literal.kind == Kind::Double && type.bits == 32) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(literal.value)));
  }
  if (literal.kind == Kind::Float && type.bits == 64) {
    const auto single = std::bit_cast<float>(static_cast<std::uint32_t>(literal.value));
    return std::bit_cast<std::uint64_t>(static_cast<double>(single));
  }
  return literal.value;
}

Module::Module(std::string_view text, GlobalMemory& memory) : syntax_(ptx::parse(text)) {
  for (const ptx::Function& function : syntax_.functions) {
    if (function.has_body || !functions_.contains(function.name)) {
      functions_[function.name] = &function;
    }
    if (function.is_kernel && function.has_body) kernels_[function.name] = {this, &function};
  }
  for (const ptx::Variable& variable : syntax_.variables) {
    const bool global = variable.space == ptx::Space::Global || variable.space == ptx::Space::Const;
    if (global && variable.bytes != 0) allocate(variable, memory);
  }
  // Only now, since an initialiser may hold the address of a later variable.
  for (const ptx::Variable& variable : syntax_.variables) initialise(variable);
}

void Module::allocate(const ptx::Variable& variable, GlobalMemory& memory) {
  const GlobalMemory::Entry* entry = memory.allocate(variable.bytes, Allocation::Kind::Variable);
  if (entry == nullptr) {
    throw ptx::Unsupported("the variable " + variable.name + " does not fit in device memory");
  }
  variables_[variable.name] = entry->allocation();
}

void Module::initialise(const ptx::Variable& variable) const {
  if (variable.initializer.empty() || !variables_.contains(variable.name)) return;
  const std::optional<isa::Type> type = type_named(variable.type);
  if (!type || variable.initializer.size() * (type->bits / 8) > variable.bytes) {
    throw ptx::Unsupported("the initialiser of " + variable.name + " does not suit its type");
  }
  std::byte* next = variables_.at(variable.name).address;
  for (const ptx::Operand& element : variable.initializer) {
    std::uint64_t bits = bits_of(element, *type);
    if (element.kind == ptx::Operand::Kind::Name) {
      const std::optional<std::uint64_t> address = address_of(element.name);
      if (!address || type->bits != 64) {
        throw ptx::Unsupported("the address of " + element.name + " in the initialiser of " +
                               variable.name + " is not modelled");
      }
      bits += *address;
    }
    std::memcpy(next, &bits, type->bits / 8);
    next += type->bits / 8;
  }
}

ptx::Function& Module::edit(std::size_t index) {
  ptx::Function& function = syntax_.functions.at(index);
  for (auto& [name, kernel] : kernels_) {
    if (!function.is_kernel || kernel.function == &function) kernel.program = {};
  }
  return function;
}

Kernel* Module::kernel(std::string_view name) {
  const auto found = kernels_.find(name);
  return found == kernels_.end() ? nullptr : &found->second;
}

const ptx::Function* Module::function(std::string_view name) const {
  const auto found = functions_.find(name);
  return found == functions_.end() ? nullptr : found->second;
}

std::optional<Allocation> Module::variable(std::string_view name) const {
  const auto found = variables_.find(name);
  if (found == variables_.end()) return std::nullopt;
  return found->second;
}

std::optional<std::uint64_t> Module::address_of(std::string_view name) const {
  if (const auto found = variable(name)) return reinterpret_cast<std::uintptr_t>(found->address);
  if (const auto* found = function(name)) {
    return kFunctionWindow + static_cast<std::uint64_t>(found - syntax_.functions.data());
  }
  return std::nullopt;
}

}  // namespace myelin::sim
