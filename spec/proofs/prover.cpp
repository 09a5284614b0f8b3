#include "proofs/prover.hpp"

#include <optional>

namespace myelin::proofs {
namespace {

constexpr unsigned kTimeLimitMilliseconds = 60'000;

z3::solver solver_for(const z3::expr& formula) {
  z3::solver solver(formula.ctx());
  z3::params limits(formula.ctx());
  limits.set("timeout", kTimeLimitMilliseconds);
  // Z3 would take Ctrl-C as the end of one question, and go on to the next.
  limits.set("ctrl_c", false);
  solver.set(limits);
  solver.add(formula);
  return solver;
}

/// For claims that have no counter-example.
Verdict verdict_on_assumptions(const Statement& statement) {
  for (const z3::expr& lemma : statement.lemmas()) {
    if (solver_for(!lemma).check() != z3::unsat) return Verdict::Unknown;
  }
  const z3::check_result result = solver_for(statement.assumptions()).check();
  if (result == z3::unknown) return Verdict::Unknown;
  return result == z3::sat ? Verdict::Proved : Verdict::Vacuous;
}

Attempt attempt(const Proof& proof, std::optional<Fault> fault) {
  Statement statement(fault);
  proof.state(statement);
  z3::solver solver = solver_for(statement.assumptions());
  solver.add(!statement.claims());

  Attempt result;
  result.smt_lib = solver.to_smt2(fault ? "sat" : "unsat");
  const z3::check_result answer = solver.check();
  if (answer == z3::unsat) result.verdict = verdict_on_assumptions(statement);
  if (answer == z3::sat) {
    result.verdict = Verdict::Refuted;
    const z3::model model = solver.get_model();
    for (const z3::expr& variable : statement.variables()) {
      result.counter_example.emplace_back(variable.to_string(),
                                          model.eval(variable, true).to_string());
    }
  }
  return result;
}

}  // namespace

Outcome prove(const Proof& proof) {
  return {proof, attempt(proof, std::nullopt), attempt(proof, proof.twin)};
}

}  // namespace myelin::proofs
