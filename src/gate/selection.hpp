// Which ops a change can reach.
#pragma once

#include "gate/build.hpp"

namespace myelin::gate {

inline constexpr const char* kWaiversFile = "cu/waivers.txt";
inline constexpr const char* kShaderFolder = "wgsl/";
inline constexpr const char* kShaderWaiversFile = "wgsl/waivers.txt";
inline constexpr const char* kBaselineFolder = "budgets/";

using Names = std::set<std::string>;

struct OpFacts {
  std::string name;
  std::string family;
  /// The files whose lines its cases run as kernels.
  Paths kernel_files;
};

struct Selection {
  /// In the op list's order.
  Words ops;
  Names families;
  /// Some file belongs to no family, so any test may depend on it.
  bool whole_suite = false;
  /// For each changed file, what it reaches.
  std::map<std::string, std::string> reasons;
};

Selection select(const Paths& changed, const Readers& readers, const std::vector<OpFacts>& ops,
                 bool everything);

/// The family that is named as a folder, or as the start of the file's name.
std::optional<std::string> family_of(const fs::path& path, const std::vector<OpFacts>& ops);

bool is_documentation(const std::string& path);
/// C++ or CUDA that the build has to compile. What tests compile for themselves does not count.
bool must_be_built(const std::string& path);

}  // namespace myelin::gate
