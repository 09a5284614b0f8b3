#include "sim/mutation/catalog.hpp"

#include <algorithm>

#include "sim/machine/module.hpp"
#include "sim/ptx/print.hpp"

namespace myelin::sim::mutation {
namespace {

bool has_form(const ptx::Instruction& instruction) {
  std::size_t counts[2] = {};
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    counts[i == 0 ? 0 : 1] += std::max<std::size_t>(instruction.operands[i].parts.size(), 1);
  }
  return isa::find_form(instruction.mnemonic, counts[0], counts[1]).has_value();
}

/// A mutant that is no PTX, or none that is modelled, would die of that and show nothing.
bool is_viable(const ptx::Instruction& original, const Replacement& replacement) {
  return std::ranges::all_of(replacement, [&](const ptx::Instruction& instruction) {
    return instruction.mnemonic == original.mnemonic || has_form(instruction) ||
           !has_form(original);
  });
}

/// An instruction whose guard holds in no lane is not seen to run, but what follows it is.
void add_witnesses(std::span<const Op> from, std::vector<std::uint32_t>& witnesses) {
  for (const Op& op : from) {
    if (op.site == nullptr) return;
    witnesses.push_back(op.site->id);
    if (op.guard == kNoSlot) return;
  }
}

const ptx::Function& function_of(const Target& target) {
  return target.module->syntax().functions[target.function];
}

Replacement replacement_at(const Target& target, const Operator& op) {
  return op.rewrite(function_of(target), target.instruction).value_or(Replacement{});
}

}  // namespace

const Origin& Catalog::origin(std::string_view file) {
  const auto found = origins_.find(file);
  return found != origins_.end() ? found->second : origins_[file] = origin_of(file);
}

void Catalog::note_lines(const Site& site) {
  for (const SourceLine& place : site.lines) {
    const Origin& from = origin(place.file);
    if (from.kind == Origin::Kind::Project) lines_[{from.path, place.line}].push_back(site.id);
  }
}

std::optional<Line> Catalog::owner_of(const Site& site) {
  for (const SourceLine& place : site.lines) {
    const Origin& from = origin(place.file);
    if (from.kind == Origin::Kind::Project) return Line{from.path, place.line};
    if (from.kind == Origin::Kind::Library) break;
  }
  return std::nullopt;
}

void Catalog::add(Module& module, const Kernel& kernel) {
  const std::span<const Op> ops = kernel.program.ops;
  for (const Routine& routine : kernel.program.routines) {
    Target target{&module, routine.address - kFunctionWindow};
    const ptx::Function& function = function_of(target);
    for (std::size_t i = 0; i < function.body.size(); ++i) {
      const std::span<const Op> from = ops.subspan(routine.entry + i);
      note_lines(*from[0].site);
      const auto line = owner_of(*ops[routine.entry + placed_user_of(function, i)].site);
      if (!line || from[0].code == Op::Code::Unsupported || chooses_a_division(function, i))
        continue;
      target.instruction = i;
      for (const Operator& op : operators()) {
        const std::optional<Replacement> replacement = op.rewrite(function, i);
        if (!replacement || !is_viable(function.body[i], *replacement)) continue;
        Mutant& mutant = mutants_.try_emplace({*line, &op}, Mutant{*line, &op}).first->second;
        mutant.targets.insert(target);
        mutant.kernels.insert(ops[0].site->id);
        add_witnesses(from, mutant.witnesses);
      }
    }
  }
}

std::vector<Mutant> Catalog::mutants() const {
  std::vector<Mutant> all;
  all.reserve(mutants_.size());
  for (const auto& entry : mutants_) all.push_back(entry.second);
  return all;
}

void plant(const Mutant& mutant) {
  std::map<Target, std::map<std::size_t, Replacement>> by_function;
  for (const Target& target : mutant.targets) {
    by_function[{target.module, target.function}][target.instruction] =
        replacement_at(target, *mutant.op);
  }
  for (const auto& [place, replacements] : by_function) {
    replace(place.module->edit(place.function), replacements);
  }
}

std::vector<Change> changes_of(const Mutant& mutant) {
  std::vector<Change> changes;
  for (const Target& target : mutant.targets) {
    Change change{ptx::to_string(function_of(target).body[target.instruction]), ""};
    for (const ptx::Instruction& instruction : replacement_at(target, *mutant.op)) {
      change.after += (change.after.empty() ? "" : " ") + ptx::to_string(instruction);
    }
    changes.push_back(std::move(change));
  }
  return changes;
}

}  // namespace myelin::sim::mutation
