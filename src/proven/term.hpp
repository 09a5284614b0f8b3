#pragma once

#include <myelin/proven.hpp>

namespace myelin::webgpu {

struct Term::Node {
  enum class Kind { Constant, Items, Invocation, Sum, Difference, Product, Quotient };

  Kind kind;
  std::int64_t constant = 0;
  std::vector<Term> operands = {};
};

/// In SMT-LIB, over the constants `items` and `invocation`.
std::string smtlib_of(const Term& term);
bool has_invocation(const Term& term);
/// Of a term with no invocation. Refuses one that passes 64 bits on the way.
std::int64_t value_of(const Term& term, std::int64_t items);

}  // namespace myelin::webgpu
