// Turns the operands of one function's instructions into slots.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sim/machine/module.hpp"

namespace myelin::sim {

/// A variable that is not a register.
struct Symbol {
  /// A function's parameters, and those it passes on, count as local.
  ptx::Space space = ptx::Space::Global;
  /// In its space, and if that is local in its frame.
  std::uint64_t address = 0;
  std::size_t bytes = 0;
};

/// What the functions of one kernel share while they are decoded.
struct Linkage {
  const Module& module;
  Program& program;
  std::map<const ptx::Variable*, std::size_t> shared_offsets = {};
  std::map<std::uint64_t, Slot> constants = {};
};

/// Registers are numbered densely here, and assign_slots packs them later. Operands that make no
/// sense throw ptx::Unsupported.
class Symbols {
 public:
  /// Lays out the routine's frame and signature.
  Symbols(Linkage& linkage, const ptx::Function& function, Routine& routine);

  const ptx::Function& function() const { return function_; }
  const Module& module() const { return linkage_.module; }
  Program& program() const { return linkage_.program; }
  std::uint32_t register_count() const { return register_count_; }

  std::optional<Symbol> variable(std::string_view name) const;
  Slot constant(std::uint64_t value);
  Slot named_register(std::string_view name);
  Slot carry() { return named_register(kCarry); }
  std::uint32_t label(const std::string& name) const;

  void add_output(Op& op, const ptx::Operand& operand);
  void add_input(Op& op, const ptx::Operand& operand, isa::Type type = {});
  /// Adds the base to the inputs, and returns the offset.
  std::uint64_t add_address(Op& op, const ptx::Operand& operand);

 private:
  static constexpr std::string_view kCarry = "carry flag";

  Extent place_in_frame(const ptx::Variable& variable, Routine& routine);

  Linkage& linkage_;
  const ptx::Function& function_;
  std::uint32_t entry_;
  /// kNoSlot until its first use.
  std::unordered_map<std::string_view, Slot> registers_;
  std::unordered_map<std::string_view, Symbol> variables_;
  std::uint32_t register_count_ = 0;
};

/// Where each of a kernel's parameters lies.
std::vector<KernelFacts::Parameter> lay_out_parameters(const ptx::Function& kernel);

/// The parts of a vector or a pair, or else the operand itself.
std::vector<const ptx::Operand*> parts_of(const ptx::Operand& operand);

}  // namespace myelin::sim
