// What the steps of one run of the gate share.
#pragma once

#include "gate/gate.hpp"

namespace myelin::gate {

using Status = Step::Status;

/// A step that is one run of a program.
struct Task {
  std::string name;
  Process process;
  /// Is given the step as the exit code and the output alone would have it, and may say more.
  std::function<void(const Outcome&, Step&)> read = {};
};

class Session {
 public:
  explicit Session(const Options& given);

  const Options& options;
  const Checkout checkout;
  const Build build;
  /// For replay files and whatever else a run leaves. It is emptied at the start.
  const fs::path scratch;
  Paths changed;
  std::vector<OpFacts> ops;
  Report report;

  /// What the build or this very run writes into the tree is no part of the change.
  bool is_output(const std::string& name) const;

  /// The built program with these arguments, and `names` after the first.
  Process myelin(const Words& arguments, const Words& names = {}) const;

  /// Runs several at a time, and reports them in the order given. True if none blocks.
  bool run(const std::vector<Task>& tasks);
  void add(Step step);
  /// With --fail-fast, after a step that does not pass. No task runs from then on.
  bool has_stopped() const { return options.fail_fast && !report.passed(); }

  bool build_target(const std::string& step, const std::string& target);

 private:
  formats::Descriptor lock_;
};

/// The last lines of an output, no more than a summary has room for.
std::string tail(const std::string& output);

}  // namespace myelin::gate
