#include <limits>

#include <myelin/oracle/philox.hpp>
#include <myelin/oracle/sat.hpp>
#include <myelin/philox_constants.hpp>

#include "oracle/sat/formula.hpp"

namespace myelin::oracle {
namespace {

using Words = std::vector<std::uint32_t>;

/// What an assignment makes of the clauses.
struct Recount {
  Recount(const std::vector<Clause>& clauses, std::size_t variables,
          std::span<const std::uint32_t> assignment)
      : breaks(variables) {
    for (const Clause& clause : clauses) {
      std::size_t true_literals = 0;
      std::int32_t last_true = 0;
      for (const std::int32_t literal : clause.literals) {
        if (!is_true(assignment, literal)) continue;
        ++true_literals;
        last_true = literal;
      }
      if (true_literals == 0) false_clauses.push_back(&clause);
      if (true_literals == 1 && !clause.is_tautology) ++breaks[variable_of(last_true)];
    }
  }

  std::vector<const Clause*> false_clauses;
  /// How many true clauses a flip of each variable would make false.
  Words breaks;
};

std::size_t below(std::uint32_t draw, std::uint64_t bound) { return draw * bound >> 32; }

std::size_t probsat_choice(const Words& breaks, const Words& table, std::uint32_t draw) {
  std::vector<std::uint64_t> sums;
  for (const std::size_t count : breaks)
    sums.push_back((sums.empty() ? 0 : sums.back()) + table[std::min(count, table.size() - 1)]);
  return std::ranges::upper_bound(sums, below(draw, sums.back())) - sums.begin();
}

std::size_t walksat_choice(const Words& breaks, std::uint32_t draw, std::uint32_t noise_draw) {
  const auto first_least = std::ranges::min_element(breaks);
  if (*first_least != 0 && noise_draw < detail::kSatNoise) return below(draw, breaks.size());
  return first_least - breaks.begin();
}

void flip_one(const Recount& now, SatRule rule, const Words& table,
              const std::array<std::uint32_t, 4>& draws, std::span<std::uint32_t> assignment) {
  const Clause& clause = *now.false_clauses[below(draws[0], now.false_clauses.size())];
  if (clause.literals.empty()) return;
  Words breaks;
  for (const std::int32_t literal : clause.literals)
    breaks.push_back(now.breaks[variable_of(literal)]);
  const std::size_t variable = variable_of(
      clause.literals[rule == SatRule::ProbSat ? probsat_choice(breaks, table, draws[1])
                                               : walksat_choice(breaks, draws[1], draws[2])]);
  assignment[variable / 32] ^= 1U << (variable % 32);
}

Words weights_of(const std::vector<Clause>& clauses) {
  std::size_t count = 0;
  std::size_t literals = 0;
  std::size_t longest = 0;
  for (const Clause& clause : clauses) {
    if (clause.is_tautology) continue;
    ++count;
    literals += clause.literals.size();
    longest = std::max(longest, clause.literals.size());
  }
  return sat_weights(count == 0 ? 0 : (2 * literals + count) / (2 * count), longest);
}

}  // namespace

std::vector<std::uint32_t> sat_weights(std::size_t mean, std::size_t longest) {
  // So that the weights of a clause add up to less than 2^32.
  const std::uint64_t top = 0xFFFFFFFF / std::max<std::size_t>(longest, 1);
  Words table;
  for (std::size_t count = 0; count < detail::kSatWeights; ++count) {
    std::uint64_t weight = top * detail::kSatPolynomial[count] >> 31;
    if (mean > 3 && count > 0) {
      weight =
          std::uint64_t{table.back()} * 100 / detail::kSatBases[std::min<std::size_t>(mean, 7) - 4];
    }
    table.push_back(static_cast<std::uint32_t>(std::max<std::uint64_t>(weight, 1)));
  }
  return table;
}

SatWalk sat_step(const Cnf& cnf, const SatWalkers& walkers, const SatFlips& flips,
                 std::span<const std::uint32_t> from) {
  const std::vector<Clause> clauses = clauses_of(cnf);
  const std::size_t words = sat_words(cnf.variables);
  require_walkers(walkers.count, walkers.first);
  require_size("assignments", from.size(), walkers.count, words);
  const Words table = weights_of(clauses);

  from = from.first(walkers.count * words);
  SatWalk walk{{from.begin(), from.end()},
               std::vector<std::int32_t>(walkers.count),
               std::vector(walkers.count, std::numeric_limits<std::int32_t>::max()),
               Words(walkers.count)};
  for (std::size_t i = 0; i < walkers.count; ++i) {
    const auto assignment = std::span(walk.assignments).subspan(i * words, words);
    for (std::uint32_t made = 0;; ++made) {
      const Recount now(clauses, cnf.variables, assignment);
      walk.scores[i] = static_cast<std::int32_t>(now.false_clauses.size());
      if (walk.scores[i] < walk.lowest_scores[i]) {
        walk.lowest_scores[i] = walk.scores[i];
        walk.lowest_flips[i] = made;
      }
      if (walk.scores[i] == 0 || made == flips.count) break;
      const std::uint64_t flip = flips.first + made;
      const auto draws = philox(
          walkers.seed, {static_cast<std::uint32_t>(flip >> 32), static_cast<std::uint32_t>(flip),
                         static_cast<std::uint32_t>(walkers.first + i), detail::kSatFlipDraws});
      flip_one(now, flips.rule, table, draws, assignment);
    }
  }
  return walk;
}

}  // namespace myelin::oracle
