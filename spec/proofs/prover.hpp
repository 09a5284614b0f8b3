#pragma once

#include <string>
#include <utility>
#include <vector>

#include "proofs/proof.hpp"

namespace myelin::proofs {

enum class Verdict {
  Proved,
  Refuted,
  /// No values meet the assumptions, so the statement says nothing.
  Vacuous,
  /// Z3 gave up or ran out of time, or a lemma was not proved.
  Unknown,
};

struct Attempt {
  Verdict verdict = Verdict::Unknown;
  /// If refuted, each variable's name and value.
  std::vector<std::pair<std::string, std::string>> counter_example;
  /// The assumptions and the negated claims in SMT-LIB: unsat means proved.
  std::string smt_lib;
};

struct Outcome {
  Proof proof;
  Attempt shipped;
  Attempt twin;

  bool passed() const {
    return shipped.verdict == Verdict::Proved && twin.verdict == Verdict::Refuted;
  }
};

/// Gives a proof and its twin to Z3, for at most a minute a question.
Outcome prove(const Proof& proof);

}  // namespace myelin::proofs
