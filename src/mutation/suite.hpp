// The runs of some ops' cases, what each does without a mutant, and trying a mutant on them.
#pragma once

#include <deque>
#include <map>
#include <stdexcept>
#include <vector>

#include "mutation/cases.hpp"
#include "mutation/text.hpp"
#include "mutation/verdict.hpp"
#include "runtime/meter.hpp"
#include "runtime/mutator.hpp"
#include "verify/runs.hpp"

namespace myelin::mutation {

/// A case fails with no mutant, so a mutant's failure would show nothing.
struct BaselineFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What all of an op's cases ran, indexed as the survey is.
struct Reach {
  std::vector<bool> launched;
  std::vector<bool> lines;
};

class Suite {
 public:
  /// The context's backend is sim, and its mutator has made its survey.
  explicit Suite(const Context& context);

  /// Runs them without a mutant. Throws BaselineFailure.
  Reach add(std::vector<Case> cases);

  bool reaches(std::size_t mutation) const;
  /// Changes with the cases and with what they run.
  const Hash& fingerprint() const { return fingerprint_; }

  /// Plants the mutant for good, so call it in a forked process. A brief trial stops early.
  Verdict judge(std::size_t mutation, bool brief) const;

 private:
  struct Probe {
    const Case* input = nullptr;
    verify::Run run = {};
    std::uint64_t instructions = 0;
    std::vector<bool> reached = {};
    /// Of a counted case.
    detail::KernelWork work = {};
  };
  struct Traced {
    Probe probe;
    std::vector<bool> sites;
  };
  using ByCost = std::multimap<std::uint64_t, Traced>;

  verify::RunResult perform(const Case& input, const verify::Run& run,
                            detail::KernelWork& work) const;
  void trace(const Case& input, ByCost& traced, Reach& reach) const;
  void rank(ByCost traced);
  std::optional<Verdict> try_on(const Probe& probe) const;

  const Context& context_;
  detail::Simulator& simulator_;
  std::deque<Case> cases_;
  /// In the order that a mutant meets them.
  std::multimap<std::uint64_t, Probe> probes_;
  Hash fingerprint_;
};

}  // namespace myelin::mutation
