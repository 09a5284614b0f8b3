#include <myelin/oracle/inputs.hpp>
#include <myelin/oracle/sat.hpp>

#include "oracle/sat/formula.hpp"

namespace myelin::oracle {

Cnf random_cnf(std::size_t variables, std::size_t clauses, std::size_t length, std::uint64_t seed) {
  require_variables(variables);
  if (length > variables) throw std::invalid_argument("a clause is longer than the variables");
  Random random(seed);
  Cnf cnf{variables};
  for (std::size_t clause = 0; clause < clauses; ++clause) {
    std::set<std::int32_t> taken;
    while (taken.size() < length) {
      const auto variable = static_cast<std::int32_t>(1 + random.below(variables));
      if (taken.insert(variable).second)
        cnf.literals.push_back(random.below(2) == 0 ? variable : -variable);
    }
    cnf.literals.push_back(0);
  }
  return cnf;
}

}  // namespace myelin::oracle
