#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <z3++.h>

namespace myelin::proofs {

/// A planted fault: wherever the proved code uses `constant`, it gets `replacement`.
struct Fault {
  std::uint64_t constant;
  std::uint64_t replacement;
};

/// "For all values of the variables that meet the assumptions, the claims hold."
///
/// Only one may exist at a time: the shipped code writes W{constant}, which has no room to name
/// one.
class Statement {
 public:
  explicit Statement(std::optional<Fault> fault);
  ~Statement();
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;

  static Statement& current();
  z3::context& context() { return context_; }

  /// A bit-vector with any value.
  z3::expr bits(const std::string& name, unsigned width);
  /// A bit-vector of 32 bits, from 0 to limit - 1.
  z3::expr below(const std::string& name, unsigned limit);
  /// An integer from 0 up.
  z3::expr natural(const std::string& name);
  /// One of the proved code's constants, or the twin's replacement for it.
  std::uint64_t constant(std::uint64_t value) const;

  void assume(const z3::expr& fact) { assumptions_.push_back(fact); }
  void claim(const z3::expr& fact) { claims_.push_back(fact); }
  /// A hint. It is proved on its own, from no assumptions, and then assumed.
  void use_lemma(const z3::expr& fact);

  z3::expr assumptions() const { return z3::mk_and(assumptions_); }
  z3::expr claims() const { return z3::mk_and(claims_); }
  const std::vector<z3::expr>& lemmas() const { return lemmas_; }
  const std::vector<z3::expr>& variables() const { return variables_; }

 private:
  z3::context context_;
  z3::expr_vector assumptions_{context_};
  z3::expr_vector claims_{context_};
  std::vector<z3::expr> lemmas_;
  std::vector<z3::expr> variables_;
  std::optional<Fault> fault_;
};

}  // namespace myelin::proofs
