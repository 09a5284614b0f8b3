// The runs of some ops' cases, what each does without a mutant, and trying a mutant on them.
#pragma once

#include <deque>
#include <map>
#include <stdexcept>
#include <vector>

#include "mutation/cases.hpp"
#include "mutation/record.hpp"
#include "mutation/text.hpp"
#include "mutation/verdict.hpp"
#include "runtime/mutator.hpp"

namespace myelin::mutation {

/// A case fails with no mutant, so a mutant's failure would show nothing.
struct BaselineFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Suite {
 public:
  /// The context's backend is sim, and its mutator has made its survey.
  explicit Suite(const Context& context);

  /// Runs one op's cases without a mutant. Throws BaselineFailure.
  Record trace(const std::vector<Case>& cases) const;
  void add(std::vector<Case> cases, std::vector<Probe> probes);

  bool reaches(std::size_t mutation) const;
  /// Changes with the cases and with what they run.
  const Hash& fingerprint() const { return fingerprint_; }

  /// Plants the mutant for good, so call it in a forked process. A brief trial stops early.
  Verdict judge(std::size_t mutation, bool brief) const;

 private:
  verify::RunResult perform(const Case& input, const verify::Run& run,
                            detail::KernelWork& work) const;
  std::optional<Verdict> try_on(const Probe& probe) const;

  const Context& context_;
  detail::Simulator& simulator_;
  std::deque<Case> cases_;
  /// In the order that a mutant meets them. Their inputs count among all of cases_.
  std::multimap<std::uint64_t, Probe> probes_;
  Hash fingerprint_;
};

}  // namespace myelin::mutation
