// A module's text with addresses for its variables, and its kernels once they are decoded.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "sim/machine/memory.hpp"
#include "sim/machine/program.hpp"

namespace myelin::sim {

struct Kernel {
  const Module* module = nullptr;
  const ptx::Function* function = nullptr;
  /// Empty until it is first needed, as are the facts.
  Program program = {};
  KernelFacts facts = {};
};

class Module {
 public:
  /// Throws ptx::Unsupported.
  Module(std::string_view text, GlobalMemory& memory);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  const ptx::Module& syntax() const { return syntax_; }
  /// Function `index` of the syntax, whose body may be changed. Kernels are then decoded again.
  ptx::Function& edit(std::size_t index);
  Kernel* kernel(std::string_view name);
  /// Its definition if it has one, or else its declaration. Null if it has neither.
  const ptx::Function* function(std::string_view name) const;
  std::optional<Allocation> variable(std::string_view name) const;
  /// Of a function, or of a global or constant variable.
  std::optional<std::uint64_t> address_of(std::string_view name) const;

 private:
  void allocate(const ptx::Variable& variable, GlobalMemory& memory);
  void initialise(const ptx::Variable& variable) const;

  ptx::Module syntax_;
  std::map<std::string_view, const ptx::Function*> functions_;
  std::map<std::string_view, Allocation> variables_;
  std::map<std::string_view, Kernel> kernels_;
};

/// The type that a word such as "u32" or "f16x2" names, if it names one.
std::optional<isa::Type> type_named(std::string_view word);
/// The bits of a number, as an operand of this type.
std::uint64_t bits_of(const ptx::Operand& literal, isa::Type type);

/// Fills in the kernel's program and facts, and adds a site for each of its instructions.
void decode(Kernel& kernel, std::deque<Site>& sites);

}  // namespace myelin::sim
