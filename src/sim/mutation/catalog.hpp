// The mutants of a set of kernels. A mutant is one operator, applied to every instruction that came
// from one source line: in all unrolled copies, and in all kernels.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "sim/machine/machine.hpp"
#include "sim/mutation/operators.hpp"
#include "sim/mutation/origin.hpp"

namespace myelin::sim::mutation {

struct Line {
  std::string file;
  std::uint32_t number = 0;

  auto operator<=>(const Line&) const = default;
};

struct Target {
  Module* module = nullptr;
  /// Indices in the module's functions, and in that function's body.
  std::size_t function = 0;
  std::size_t instruction = 0;

  auto operator<=>(const Target&) const = default;
};

struct Mutant {
  Line line;
  const Operator* op = nullptr;
  std::set<Target> targets = {};
  /// By Site::id. A launch in which none of these runs is the same with the mutant as without.
  std::vector<std::uint32_t> witnesses = {};
  /// The first site of each kernel that has a target.
  std::set<std::uint32_t> kernels = {};
};

class Catalog {
 public:
  /// The kernel must have been decoded.
  void add(Module& module, const Kernel& kernel);

  /// By file, line and operator.
  std::vector<Mutant> mutants() const;
  /// The project's lines, each with the sites that came from it or were inlined at it.
  const std::map<Line, std::vector<std::uint32_t>>& lines() const { return lines_; }

 private:
  const Origin& origin(std::string_view file);
  void note_lines(const Site& site);
  /// The innermost line of the project, unless a library's lies inside that.
  std::optional<Line> owner_of(const Site& site);

  std::map<std::string_view, Origin> origins_;
  std::map<std::pair<Line, const Operator*>, Mutant> mutants_;
  std::map<Line, std::vector<std::uint32_t>> lines_;
};

/// Changes the modules for good. Their kernels are decoded again when they are next launched.
void plant(const Mutant& mutant);

struct Change {
  std::string before;
  /// Empty if the instruction is dropped.
  std::string after;
};

/// One for each target, as PTX. Call it before plant().
std::vector<Change> changes_of(const Mutant& mutant);

}  // namespace myelin::sim::mutation
