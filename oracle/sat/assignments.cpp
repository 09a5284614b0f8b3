#include <myelin/oracle/philox.hpp>
#include <myelin/oracle/sat.hpp>
#include <myelin/philox_constants.hpp>

#include "oracle/sat/formula.hpp"

namespace myelin::oracle {

std::vector<std::uint32_t> sat_initialize(std::size_t variables, const SatWalkers& walkers,
                                          std::uint32_t attempt) {
  require_variables(variables);
  require_walkers(walkers.count, walkers.first);
  const std::size_t words = sat_words(variables);
  std::vector<std::uint32_t> assignments(walkers.count * words);
  for (std::size_t i = 0; i < assignments.size(); ++i) {
    const auto word = static_cast<std::uint32_t>(i % words);
    const auto walker = static_cast<std::uint32_t>(walkers.first + i / words);
    assignments[i] =
        philox(walkers.seed, {word / 4, attempt, walker, detail::kSatStartDraws})[word % 4];
    if (word == variables / 32) assignments[i] %= 1U << (variables % 32);
  }
  return assignments;
}

std::vector<std::uint8_t> sat_flags(const Cnf& cnf, std::span<const std::uint32_t> assignments,
                                    std::size_t walkers) {
  const std::vector<Clause> clauses = clauses_of(cnf);
  const std::size_t words = sat_words(cnf.variables);
  require_walkers(walkers);
  require_size("assignments", assignments.size(), walkers, words);
  std::vector<std::uint8_t> flags;
  for (std::size_t walker = 0; walker < walkers; ++walker) {
    const auto holds = [&](std::int32_t literal) {
      return is_true(assignments.subspan(walker * words), literal);
    };
    for (const Clause& clause : clauses)
      flags.push_back(std::ranges::any_of(clause.literals, holds) ? 1 : 0);
  }
  return flags;
}

std::vector<std::int32_t> sat_scores(const Cnf& cnf, std::span<const std::uint32_t> assignments,
                                     std::size_t walkers) {
  const std::vector<std::uint8_t> flags = sat_flags(cnf, assignments, walkers);
  std::vector<std::int32_t> scores(walkers);
  for (std::size_t i = 0; i < flags.size(); ++i)
    scores[i / (flags.size() / walkers)] += 1 - flags[i];
  return scores;
}

std::vector<std::uint8_t> sat_check(std::span<const std::int32_t> scores) {
  std::vector<std::uint8_t> solved;
  for (const std::int32_t score : scores) solved.push_back(score == 0 ? 1 : 0);
  return solved;
}

SatBest sat_best(std::span<const std::int32_t> scores) {
  require_walkers(scores.size());
  const auto first_least = std::ranges::min_element(scores);
  return {*first_least, static_cast<std::int32_t>(first_least - scores.begin())};
}

std::vector<std::uint8_t> sat_extract(std::span<const std::uint32_t> assignments,
                                      std::size_t variables, std::size_t walkers,
                                      std::int32_t walker) {
  require_variables(variables);
  require_walkers(walkers);
  require_size("assignments", assignments.size(), walkers, sat_words(variables));
  std::vector<std::uint8_t> values(variables, kSatNoValue);
  if (walker < 0 || static_cast<std::size_t>(walker) >= walkers) return values;
  for (std::size_t variable = 0; variable < variables; ++variable)
    values[variable] = value_of(assignments.subspan(walker * sat_words(variables)), variable);
  return values;
}

}  // namespace myelin::oracle
