// The small faults that can be planted in PTX. Each operator changes one instruction.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/ptx/syntax.hpp"

namespace myelin::sim::mutation {

/// What takes an instruction's place. Empty if it is dropped.
using Replacement = std::vector<ptx::Instruction>;

struct Operator {
  /// Part of a mutant's id, so it never changes.
  std::string_view name;
  /// Nothing if it does not apply to instruction `index` of the body.
  std::optional<Replacement> (*rewrite)(const ptx::Function& function, std::size_t index);
};

std::span<const Operator> operators();

/// Puts each replacement at its index in the body, and moves the labels along.
void replace(ptx::Function& function, const std::map<std::size_t, Replacement>& replacements);

}  // namespace myelin::sim::mutation
