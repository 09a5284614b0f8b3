// The walkers and Z3 together.
#pragma once

#include <filesystem>
#include <stdexcept>

#include <myelin/sat.hpp>

namespace myelin::apps {

/// What Z3 adds to a search.
enum class Z3Verdict { None, ConfirmedModel, FoundModel, Unsatisfiable };

struct Certified {
  SatResult search;
  Z3Verdict verdict = Z3Verdict::None;
  /// For FoundModel. It has been checked against the formula.
  std::vector<std::uint8_t> z3_model = {};
};

/// Z3 and our own check do not agree on a model.
struct Disagreement : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using Solver = std::function<SatResult(const Context&, const Cnf&, const SatOptions&)>;

/// Z3 runs beside the walkers, and on to the time limit if they end first. A proof that there is no
/// model stops them at once. A model of Z3's stops them only after 10 seconds, so that a formula
/// which they solve gets the same model as without Z3. Z3 then checks theirs, with no time limit.
///
/// Throws Disagreement, or an Error of kind Unavailable if Z3 is missing or fails.
Certified solve_and_certify(const Context& context, const Cnf& cnf, const SatOptions& options,
                            const std::filesystem::path& helper, const Solver& solve = sat_solve);

}  // namespace myelin::apps
