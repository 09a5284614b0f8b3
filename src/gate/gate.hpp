// Whether a change may merge. docs/gate.md describes the steps.
#pragma once

#include <stdexcept>

#include "gate/report.hpp"

namespace myelin::gate {

struct Options {
  std::optional<std::string> base;
  fs::path build;
  bool every_op = false;
  bool gpu = false;
  /// Times the WGSL kernels against the base's.
  bool webgpu = false;
  bool fail_fast = false;
  std::uint64_t seed = 1;
  std::size_t mutants = 24;
  std::size_t jobs = core_count();
  /// CTest's JUnit file, of tests that need not run again.
  std::optional<fs::path> tested;
  std::optional<fs::path> base_program;
  /// By default both go to the folder `gate` of the build.
  std::optional<fs::path> summary;
  std::optional<fs::path> junit;
};

/// This build or this machine cannot judge any change.
class CannotJudge : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Judges the checkout of the current folder, and writes the summary and the JUnit file.
/// Throws CannotJudge, or std::invalid_argument for an option that does not fit the checkout.
Report judge(const Options& options);

}  // namespace myelin::gate
