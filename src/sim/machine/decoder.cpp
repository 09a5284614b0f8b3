#include "sim/machine/decoder.hpp"

#include <algorithm>
#include <map>

namespace myelin::sim {
namespace {

using Code = Op::Code;

bool decode_special(Op& op, std::string_view name) {
  using enum Special;
  // Never destroyed, since a program may launch a kernel from a static destructor.
  static const auto& vectors = *new std::map<std::string_view, Special>{
      {"%tid", Thread}, {"%ntid", BlockSize}, {"%ctaid", Block}, {"%nctaid", GridSize}};
  static const auto& scalars =
      *new std::map<std::string_view, Special>{{"%laneid", Lane},
                                               {"%warpid", Warp},
                                               {"%nwarpid", MostWarps},
                                               {"%smid", Multiprocessor},
                                               {"%nsmid", Multiprocessors},
                                               {"%lanemask_eq", LanesEqual},
                                               {"%lanemask_lt", LanesBelow},
                                               {"%lanemask_le", LanesUpTo},
                                               {"%lanemask_gt", LanesAbove},
                                               {"%lanemask_ge", LanesFrom},
                                               {"%clock", Clock},
                                               {"%clock64", Clock},
                                               {"%globaltimer", Clock},
                                               {"%globaltimer_lo", Clock},
                                               {"%dynamic_smem_size", DynamicSharedBytes},
                                               {"%total_smem_size", TotalSharedBytes},
                                               {"%envreg1", WorkspaceHigh},
                                               {"%envreg2", WorkspaceLow}};
  const bool has_axis = name.ends_with(".x") || name.ends_with(".y") || name.ends_with(".z");
  const auto& table = has_axis ? vectors : scalars;
  const auto found = table.find(has_axis ? name.substr(0, name.size() - 2) : name);
  if (found == table.end()) return false;
  op.special = found->second;
  if (has_axis) op.detail = name.back() - 'x';
  return true;
}

/// A mov from a special register, or of a local variable's address.
bool decode_special_move(Decoding& d) {
  if (d.operand_count() != 2 || d.operand(1).kind != ptx::Operand::Kind::Name) return false;
  const ptx::Operand& source = d.operand(1);
  const std::optional<Symbol> symbol = d.symbols.variable(source.name);
  if (symbol && symbol->space == ptx::Space::Local) {
    d.op.special = Special::Frame;
    d.op.offset = symbol->address + source.value;
  } else if (!decode_special(d.op, source.name)) {
    return false;
  }
  d.op.code = Code::ReadSpecial;
  d.symbols.add_output(d.op, d.operand(0));
  return true;
}

void use_form(Decoding& d, const isa::Form& form) {
  const auto is_predicate = [](isa::Type type) { return type.kind == isa::Type::Kind::Predicate; };
  d.op.code = Code::Compute;
  d.op.compute = form.compute;
  d.op.detail = form.detail;
  d.op.aligned = form.whole_warp;
  d.op.compares = !form.outputs.empty() && is_predicate(form.outputs.front()) &&
                  !std::ranges::all_of(form.inputs, is_predicate);
  d.exact = form.exact;
}

void decode_form(Decoding& d) {
  std::vector<const ptx::Operand*> inputs;
  for (std::size_t i = 1; i < d.operand_count(); ++i) {
    for (const ptx::Operand* part : parts_of(d.operand(i))) inputs.push_back(part);
  }
  const std::size_t outputs = parts_of(d.operand(0)).size();
  const isa::Form form = required(isa::find_form(d.instruction.mnemonic, outputs, inputs.size()));
  use_form(d, form);
  d.add_outputs(0);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    d.symbols.add_input(d.op, *inputs[i], form.inputs.at(i));
  }
  if (form.writes_carry) d.op.outputs.push_back(d.symbols.carry());
  if (form.reads_carry) d.op.inputs.push_back(d.symbols.carry());
  d.take_all();
}

void decode_address_conversion(Decoding& d) {
  const bool from_generic = d.take("to");
  const ptx::Space space = d.take_space();
  require(space != ptx::Space::Generic && d.take("u64"));
  if (!from_generic && decode_special_move(d)) {
    d.op.offset += window_of(space);
    return;
  }
  use_form(d, required(isa::find_form(from_generic ? "sub.s64" : "add.s64", 1, 2)));
  d.symbols.add_output(d.op, d.operand(0));
  d.symbols.add_input(d.op, d.operand(1));
  d.op.inputs.push_back(d.symbols.constant(window_of(space)));
}

void is_in_space(Lanes* const* outputs, const Lanes* const* inputs, std::uint32_t space) {
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    (*outputs[0])[lane] = space_of((*inputs[0])[lane]) == static_cast<ptx::Space>(space) ? 1 : 0;
  }
}

void decode_space_test(Decoding& d) {
  const ptx::Space space = d.take_space();
  // Constant memory has no window of its own to be told by.
  require(space != ptx::Space::Generic && space != ptx::Space::Const);
  d.op.code = Code::Compute;
  d.op.compute = is_in_space;
  d.op.detail = static_cast<std::uint32_t>(space);
  d.symbols.add_output(d.op, d.operand(0));
  d.symbols.add_input(d.op, d.operand(1));
}

}  // namespace

void require(bool modelled) {
  if (!modelled) throw ptx::Unsupported("this form is not modelled");
}

Decoding::Decoding(const ptx::Instruction& from, Symbols& scope)
    : instruction(from), symbols(scope) {
  std::string_view rest = from.mnemonic;
  for (auto dot = rest.rfind('.'); dot != std::string_view::npos; dot = rest.rfind('.')) {
    words_.insert(words_.begin(), rest.substr(dot + 1));
    rest = rest.substr(0, dot);
  }
  opcode_ = rest;
}

bool Decoding::take(std::string_view word) { return std::erase(words_, word) != 0; }

std::string_view Decoding::take_any(std::initializer_list<std::string_view> words) {
  for (const std::string_view word : words) {
    if (take(word)) return word;
  }
  return {};
}

std::pair<std::string_view, isa::Type> Decoding::take_type() {
  require(!words_.empty());
  const std::string_view word = words_.back();
  words_.pop_back();
  return {word, required(type_named(word))};
}

ptx::Space Decoding::take_space() {
  using enum ptx::Space;
  return choose<ptx::Space>({{"global", Global},
                             {"shared", Shared},
                             {"shared::cta", Shared},
                             {"local", Local},
                             {"const", Const},
                             {"param", Param},
                             {"param::entry", Param},
                             {"param::func", Param}})
      .value_or(Generic);
}

const ptx::Operand& Decoding::operand(std::size_t index) const {
  require(index < operand_count());
  return instruction.operands[index];
}

void Decoding::add_outputs(std::size_t index) {
  for (const ptx::Operand* part : parts_of(operand(index))) symbols.add_output(op, *part);
}

void Decoding::add_inputs(std::size_t index, isa::Type type) {
  for (const ptx::Operand* part : parts_of(operand(index))) symbols.add_input(op, *part, type);
}

void decode_instruction(Decoding& decoding) {
  Op& op = decoding.op;
  if (!decoding.instruction.guard.empty()) {
    op.guard = decoding.symbols.named_register(decoding.instruction.guard);
    op.guard_negated = decoding.instruction.guard_negated;
  }
  if (decoding.opcode() == "cvta") {
    decode_address_conversion(decoding);
  } else if (decoding.opcode() == "isspacep") {
    decode_space_test(decoding);
  } else if (decoding.opcode() == "mov" && decode_special_move(decoding)) {
    decoding.take_type();
  } else if (!decode_memory(decoding) && !decode_control(decoding)) {
    decode_form(decoding);
  }
  require(decoding.all_taken() && op.outputs.size() <= kMostOutputs &&
          op.inputs.size() <= kMostInputs);
}

}  // namespace myelin::sim
