// A run of mutants of the WGSL kernels. It uses a software adapter alone, since a mutant's endless
// loop could hang a card.
#pragma once

#include "mutation/campaign.hpp"
#include "mutation/shader_mutants.hpp"

namespace myelin::mutation {

struct ShaderResults {
  struct Result {
    ShaderMutant mutant;
    Verdict verdict;
    bool is_waived;
  };

  std::size_t killed() const;
  std::size_t waived() const;
  bool passes() const { return killed() + waived() == results.size(); }

  std::string table() const;
  std::string json() const;

  std::vector<Result> results;
  /// How many the sample was taken from.
  std::size_t population = 0;
  /// Chosen mutants that are not WGSL. They count for nothing.
  std::size_t invalid = 0;
};

/// Takes the plan's choice of mutants, its cases, waivers and jobs. No context may have been opened
/// on the webgpu backend in this process. Throws as run_campaign does.
ShaderResults run_shader_campaign(const verify::OpList& list, const Plan& plan);

}  // namespace myelin::mutation
