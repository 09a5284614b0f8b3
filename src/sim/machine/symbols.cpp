#include "sim/machine/symbols.hpp"

namespace myelin::sim {

using Kind = ptx::Operand::Kind;
using ptx::Space;

std::vector<KernelFacts::Parameter> lay_out_parameters(const ptx::Function& kernel) {
  std::vector<KernelFacts::Parameter> parameters;
  std::size_t end = 0;
  for (const ptx::Variable& parameter : kernel.parameters) {
    parameters.push_back({round_up(end, parameter.alignment), parameter.bytes});
    end = parameters.back().offset + parameter.bytes;
  }
  return parameters;
}

std::vector<const ptx::Operand*> parts_of(const ptx::Operand& operand) {
  if (operand.kind != Kind::Vector && operand.kind != Kind::Pair) return {&operand};
  std::vector<const ptx::Operand*> parts;
  parts.reserve(operand.parts.size());
  for (const ptx::Operand& part : operand.parts) parts.push_back(&part);
  return parts;
}

Symbols::Symbols(Linkage& linkage, const ptx::Function& function, Routine& routine)
    : linkage_(linkage), function_(function), entry_(routine.entry) {
  registers_[kCarry] = kNoSlot;
  for (const auto* list : {&module().syntax().variables, &function.variables}) {
    for (const ptx::Variable& variable : *list) {
      if (variable.space == Space::Register) registers_[variable.name] = kNoSlot;
      const auto shared = linkage.shared_offsets.find(&variable);
      if (shared != linkage.shared_offsets.end()) {
        variables_[variable.name] = {Space::Shared, shared->second, variable.bytes};
      }
    }
  }
  if (function.is_kernel) {
    const auto layout = lay_out_parameters(function);
    for (std::size_t i = 0; i < layout.size(); ++i) {
      variables_[function.parameters[i].name] = {Space::Param, layout[i].offset, layout[i].bytes};
    }
  } else {
    for (const ptx::Variable& parameter : function.parameters) {
      routine.signature.arguments.push_back(place_in_frame(parameter, routine));
    }
    for (const ptx::Variable& result : function.results) {
      routine.signature.results.push_back(place_in_frame(result, routine));
    }
  }
  // Local arrays come last, so that an overrun leaves the frame.
  for (const Space space : {Space::Param, Space::Local}) {
    for (const ptx::Variable& variable : function.variables) {
      if (variable.space == space) place_in_frame(variable, routine);
    }
  }
}

Extent Symbols::place_in_frame(const ptx::Variable& variable, Routine& routine) {
  const Extent extent{round_up(routine.frame_bytes, variable.alignment), variable.bytes};
  routine.frame_bytes = extent.offset + extent.bytes;
  variables_[variable.name] = {Space::Local, extent.offset, extent.bytes};
  return extent;
}

std::optional<Symbol> Symbols::variable(std::string_view name) const {
  if (registers_.contains(name)) return std::nullopt;
  if (const auto found = variables_.find(name); found != variables_.end()) return found->second;
  if (const auto address = module().address_of(name)) return Symbol{Space::Global, *address};
  return std::nullopt;
}

Slot Symbols::constant(std::uint64_t value) {
  std::vector<Register>& constants = program().constants;
  const auto [found, added] =
      linkage_.constants.emplace(value, kConstantSlot | static_cast<Slot>(constants.size()));
  if (added) constants.emplace_back().value.fill(value);
  return found->second;
}

Slot Symbols::named_register(std::string_view name) {
  const auto found = registers_.find(name);
  if (found == registers_.end()) {
    throw ptx::Unsupported("the operand '" + std::string(name) + "' is not modelled there");
  }
  if (found->second == kNoSlot) found->second = register_count_++;
  return found->second;
}

std::uint32_t Symbols::label(const std::string& name) const {
  const auto found = function_.labels.find(name);
  if (found == function_.labels.end()) throw ptx::Unsupported("there is no label " + name);
  return entry_ + static_cast<std::uint32_t>(found->second);
}

void Symbols::add_output(Op& op, const ptx::Operand& operand) {
  op.outputs.push_back(operand.kind == Kind::Sink ? register_count_++
                                                  : named_register(operand.name));
}

void Symbols::add_input(Op& op, const ptx::Operand& operand, isa::Type type) {
  if (operand.kind == Kind::Integer || operand.kind == Kind::Float ||
      operand.kind == Kind::Double) {
    op.inputs.push_back(constant(bits_of(operand, type)));
    return;
  }
  if (operand.kind != Kind::Name) throw ptx::Unsupported("an operand is of the wrong kind");
  if (operand.name == "WARP_SZ") {
    op.inputs.push_back(constant(kWarpSize));
    return;
  }
  if (const auto symbol = variable(operand.name); symbol && symbol->space != Space::Local) {
    op.inputs.push_back(constant(symbol->address + operand.value));
    return;
  }
  if (operand.value != 0 || (operand.negated && op.negated_input != kNoSlot)) {
    throw ptx::Unsupported("an expression in an operand is not modelled");
  }
  if (operand.negated) op.negated_input = static_cast<std::uint32_t>(op.inputs.size());
  op.inputs.push_back(named_register(operand.name));
}

std::uint64_t Symbols::add_address(Op& op, const ptx::Operand& operand) {
  if (operand.kind != Kind::Address) throw ptx::Unsupported("an address is missing");
  const std::optional<Symbol> symbol = variable(operand.name);
  // Only a kernel has a parameter space: a function's parameters are in its frame.
  if (op.space == Space::Param && (symbol ? symbol->space == Space::Local : !function_.is_kernel)) {
    op.space = Space::Local;
  }
  if (!symbol) {
    op.inputs.push_back(operand.name.empty() ? constant(0) : named_register(operand.name));
    return operand.value;
  }
  if (op.space == Space::Generic) op.space = symbol->space;
  op.in_frame = symbol->space == Space::Local;
  op.inputs.push_back(constant(0));
  return symbol->address + operand.value;
}

}  // namespace myelin::sim
