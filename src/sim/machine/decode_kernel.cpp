// Decodes a kernel and all that it may call into one program.
#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <set>
#include <span>

#include "sim/machine/decoder.hpp"
#include "sim/machine/slots.hpp"

namespace myelin::sim {
namespace {

/// A multiple of the 128 bytes that the banks span, so that it moves no address to another bank.
constexpr std::size_t kSharedGap = 1024;

std::string demangle(const std::string& name) {
  // The name of an extern "C" kernel may happen to spell a type.
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

/// The functions and names that a kernel can reach, by calls or through addresses.
class Reach {
 public:
  Reach(const Module& module, const ptx::Function& kernel) : module_(module) {
    functions.push_back(&kernel);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows as it is walked.
    for (std::size_t i = 0; i < functions.size(); ++i) {
      for (const ptx::Instruction& instruction : functions[i]->body) visit(instruction);
    }
  }

  std::vector<const ptx::Function*> functions;
  std::set<std::string_view> names;

 private:
  void add(const ptx::Function* function) {
    if (function != nullptr && function->has_body && !function->is_kernel &&
        std::ranges::find(functions, function) == functions.end()) {
      functions.push_back(function);
    }
  }

  void visit(const ptx::Instruction& instruction) {
    bool names_function = false;
    for (const ptx::Operand& operand : instruction.operands) {
      if (operand.name.empty() || operand.name.starts_with('%')) continue;
      names.insert(operand.name);
      const ptx::Function* function = module_.function(operand.name);
      names_function |= function != nullptr;
      add(function);
    }
    // A pointer may have come from anywhere.
    if (instruction.mnemonic.starts_with("call") && !names_function) {
      for (const ptx::Function& function : module_.syntax().functions) add(&function);
    }
  }

  const Module& module_;
};

/// Returns the bytes that the static arrays take on a device, which has no gaps between them.
std::size_t lay_out_shared(const Reach& reach, Linkage& linkage) {
  std::vector<const ptx::Variable*> arrays;
  const auto collect = [&](const std::vector<ptx::Variable>& variables) {
    for (const ptx::Variable& variable : variables) {
      if (variable.space == ptx::Space::Shared && reach.names.contains(variable.name)) {
        arrays.push_back(&variable);
      }
    }
  };
  collect(linkage.module.syntax().variables);
  for (const ptx::Function* function : reach.functions) collect(function->variables);

  Program& program = linkage.program;
  std::size_t packed = 0;
  std::size_t end = 0;
  std::size_t dynamic_alignment = 16;
  for (const ptx::Variable* array : arrays) {
    if (array->bytes == 0) {
      dynamic_alignment = std::max(dynamic_alignment, array->alignment);
      continue;
    }
    packed = round_up(packed, array->alignment) + array->bytes;
    const std::size_t offset = round_up(end + kSharedGap, array->alignment);
    program.shared_arrays.push_back({offset, array->bytes});
    linkage.shared_offsets[array] = offset;
    end = offset + array->bytes;
  }
  program.dynamic_shared_offset = round_up(end + kSharedGap, dynamic_alignment);
  for (const ptx::Variable* array : arrays) {
    if (array->bytes == 0) linkage.shared_offsets[array] = program.dynamic_shared_offset;
  }
  return packed;
}

const Site& add_site(const ptx::Instruction& instruction, const ptx::Module& module,
                     std::deque<Site>& sites) {
  Site site{
      static_cast<std::uint32_t>(sites.size()), instruction.mnemonic, {}, instruction.ptx_line};
  for (const ptx::Position& position : instruction.positions) {
    const auto file = module.files.find(position.file);
    if (file != module.files.end() && position.line != 0) {
      site.lines.push_back({file->second, position.line});
    }
  }
  return sites.emplace_back(std::move(site));
}

struct Mnemonics {
  std::set<std::string> all;
  std::set<std::string> inexact;
};

Op decode_or_refuse(const ptx::Instruction& instruction, Symbols& symbols, Mnemonics& mnemonics) {
  mnemonics.all.insert(instruction.mnemonic);
  Decoding decoding(instruction, symbols);
  try {
    decode_instruction(decoding);
  } catch (const ptx::Unsupported& error) {
    std::vector<std::string>& refusals = symbols.program().refusals;
    Op refusal;
    refusal.code = Op::Code::Unsupported;
    refusal.detail = static_cast<std::uint32_t>(refusals.size());
    refusals.push_back(instruction.mnemonic + ": " + error.what());
    return refusal;
  }
  if (!decoding.exact) mnemonics.inexact.insert(instruction.mnemonic);
  return std::move(decoding.op);
}

void decode_function(const ptx::Function& function, Linkage& linkage, std::deque<Site>& sites,
                     Mnemonics& mnemonics) {
  Program& program = linkage.program;
  Routine& routine = program.routines.emplace_back();
  routine.address = linkage.module.address_of(function.name).value_or(0);
  routine.entry = static_cast<std::uint32_t>(program.ops.size());
  Symbols symbols(linkage, function, routine);
  for (const ptx::Instruction& instruction : function.body) {
    program.ops.push_back(decode_or_refuse(instruction, symbols, mnemonics));
    program.ops.back().site = &add_site(instruction, linkage.module.syntax(), sites);
  }
  program.ops.emplace_back().code = function.is_kernel ? Op::Code::Exit : Op::Code::Return;
  routine.slots = assign_slots(std::span(program.ops).subspan(routine.entry), routine.entry,
                               symbols.register_count());
  program.slots = std::max(program.slots, routine.slots);
}

}  // namespace

void decode(Kernel& kernel, std::deque<Site>& sites) {
  const Reach reach(*kernel.module, *kernel.function);
  Linkage linkage{*kernel.module, kernel.program};
  KernelFacts& facts = kernel.facts;
  facts.static_shared_bytes = lay_out_shared(reach, linkage);
  Mnemonics mnemonics;
  for (const ptx::Function* function : reach.functions) {
    decode_function(*function, linkage, sites, mnemonics);
  }
  facts.name = demangle(kernel.function->name);
  facts.parameters = lay_out_parameters(*kernel.function);
  if (!facts.parameters.empty()) {
    facts.parameter_bytes = facts.parameters.back().offset + facts.parameters.back().bytes;
  }
  facts.local_bytes = kernel.program.routines.front().frame_bytes;
  facts.most_threads = kernel.function->most_threads;
  facts.mnemonics.assign(mnemonics.all.begin(), mnemonics.all.end());
  facts.inexact_mnemonics.assign(mnemonics.inexact.begin(), mnemonics.inexact.end());
}

}  // namespace myelin::sim
