#pragma once

#include <algorithm>
#include <cstdlib>
#include <set>
#include <span>

#include <myelin/sat_types.hpp>

#include "oracle/sizes.hpp"

namespace myelin::oracle {

struct Clause {
  /// Each once, in the order in which they first come.
  std::vector<std::int32_t> literals;
  bool is_tautology = false;
};

inline std::size_t variable_of(std::int32_t literal) { return std::llabs(literal) - 1; }

inline bool value_of(std::span<const std::uint32_t> assignment, std::size_t variable) {
  return (assignment[variable / 32] >> (variable % 32)) % 2 == 1;
}

inline bool is_true(std::span<const std::uint32_t> assignment, std::int32_t literal) {
  return value_of(assignment, variable_of(literal)) == (literal > 0);
}

inline void require_variables(std::size_t variables) {
  if (variables > kMostSatVariables) throw std::invalid_argument("the limit is 2^24 variables");
}

inline void require_walkers(std::size_t count, std::size_t first = 0) {
  if (count == 0) throw std::invalid_argument("there must be at least one walker");
  if (count > kMostSatWalkers || first > kMostSatWalkers - count)
    throw std::invalid_argument("the limit is 2^31 - 1 walkers");
}

inline std::vector<Clause> clauses_of(const Cnf& cnf) {
  require_variables(cnf.variables);
  std::vector<Clause> clauses;
  Clause clause;
  std::set<std::int32_t> seen;
  for (const std::int32_t literal : cnf.literals) {
    if (literal == 0) {
      clauses.push_back(clause);
      clause = {};
      seen.clear();
    } else if (variable_of(literal) >= cnf.variables) {
      throw std::invalid_argument("the literal " + std::to_string(literal) + " is out of range");
    } else if (seen.insert(literal).second) {
      clause.literals.push_back(literal);
      clause.is_tautology = clause.is_tautology || seen.contains(-literal);
    }
  }
  if (!seen.empty()) throw std::invalid_argument("the last clause does not end in 0");
  return clauses;
}

}  // namespace myelin::oracle
