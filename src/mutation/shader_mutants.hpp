// Small changes to the text of wgsl/.
#pragma once

#include "mutation/mutants.hpp"

namespace myelin::mutation {

struct ShaderMutant {
  /// FILE:KEY:OPERATOR, with .2 and so on after an operator that applies to its line again.
  std::string id;
  /// From the root of the project.
  std::string file;
  std::uint32_t line;
  std::string operator_name;
  /// The line as it becomes.
  std::string text;
};

/// Binary operators count only with a blank on each side, which tells < from a template's bracket.
std::vector<ShaderMutant> shader_mutants(const SourceFile& file);

}  // namespace myelin::mutation
