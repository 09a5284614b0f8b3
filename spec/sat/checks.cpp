#include <algorithm>
#include <bitset>
#include <cmath>
#include <set>

#include <myelin/spec/sat.hpp>

#include "spec/sizes.hpp"
#include "spec/text.hpp"

namespace myelin::spec {
namespace {

using std::to_string;
using Verdict = std::optional<Violation>;
/// A clause is a set of literals, and so is an assignment: those that it makes true.
using Literals = std::set<std::int32_t>;
using Clauses = std::vector<Literals>;

Clauses clauses_of(const Cnf& cnf) {
  Clauses clauses(1);
  for (const std::int32_t literal : cnf.literals) {
    if (static_cast<std::size_t>(std::llabs(literal)) > cnf.variables)
      throw std::invalid_argument("the literal " + to_string(literal) + " is out of range");
    literal == 0 ? void(clauses.emplace_back()) : void(clauses.back().insert(literal));
  }
  if (!clauses.back().empty()) throw std::invalid_argument("the last clause does not end in 0");
  clauses.pop_back();
  return clauses;
}

Literals assignment_of(std::span<const std::uint32_t> rows, std::size_t variables,
                       std::size_t walker) {
  Literals assignment;
  for (std::size_t v = 0; v < variables; ++v) {
    const std::bitset<32> word(rows[walker * sat_words(variables) + v / 32]);
    const auto name = static_cast<std::int32_t>(v + 1);
    assignment.insert(word[v % 32] ? name : -name);
  }
  return assignment;
}

bool meet(const Literals& clause, const Literals& assignment) {
  return std::ranges::any_of(clause, [&](std::int32_t each) { return assignment.contains(each); });
}

std::int32_t score_of(const Clauses& clauses, const Literals& assignment) {
  return static_cast<std::int32_t>(std::ranges::count_if(
      clauses, [&](const Literals& clause) { return !meet(clause, assignment); }));
}

bool breaks_nothing(const Clauses& clauses, const Literals& before, std::int32_t literal) {
  Literals after = before;
  after.erase(-literal);
  after.insert(literal);
  return std::ranges::all_of(clauses, [&](const Literals& clause) {
    return !clause.contains(-literal) || meet(clause, after);
  });
}

bool may_flip(const Clauses& clauses, SatRule rule, const Literals& before, std::int32_t literal) {
  const auto is_free = [&](std::int32_t each) { return breaks_nothing(clauses, before, each); };
  return std::ranges::any_of(clauses, [&](const Literals& clause) {
    return clause.contains(literal) && !meet(clause, before) &&
           (rule != SatRule::WalkSat || is_free(literal) || std::ranges::none_of(clause, is_free));
  });
}

Verdict check_lowest(const SatWalk& walk, std::size_t i, std::int32_t start, std::uint32_t flips) {
  const std::int32_t lowest = walk.lowest_scores[i];
  const std::int32_t end = walk.scores[i];
  if (lowest < 0 || lowest > std::min(start, end) || (lowest == 0 && end != 0) ||
      (flips <= 1 && lowest != std::min(start, end))) {
    return violation("lowest_scores", i, to_string(lowest),
                     "the least of a path from " + to_string(start) + " to " + to_string(end));
  }
  if (walk.lowest_flips[i] > flips || (walk.lowest_flips[i] == 0) != (lowest == start))
    return violation("lowest_flips", i, to_string(walk.lowest_flips[i]), "when it first came");
  return std::nullopt;
}

}  // namespace

Verdict check_sat_initialize(std::size_t variables, std::size_t walkers,
                             std::span<const std::uint32_t> assignments) {
  const std::size_t words = sat_words(variables);
  require_output({"assignments", assignments.size(), walkers, words});
  for (std::size_t i = 0; i < assignments.size(); ++i) {
    if ((std::bitset<32>(assignments[i]) >> (variables - 32 * (i % words))).any())
      return violation("assignments", i, hex(assignments[i]), "0 past the last variable");
  }
  return std::nullopt;
}

Verdict check_sat_step(const Cnf& cnf, std::size_t walkers, const SatFlips& flips,
                       std::span<const std::uint32_t> from, const SatWalk& walk) {
  require_input({"from", from.size(), walkers, sat_words(cnf.variables)});
  require_output({"assignments", walk.assignments.size(), walkers, sat_words(cnf.variables)});
  require_output({"scores", walk.scores.size(), walkers, 1});
  require_output({"lowest_scores", walk.lowest_scores.size(), walkers, 1});
  require_output({"lowest_flips", walk.lowest_flips.size(), walkers, 1});
  if (Verdict wrong = check_sat_scores(cnf, walk.assignments, walk.scores)) return wrong;
  const Clauses clauses = clauses_of(cnf);
  const bool may_idle = std::ranges::any_of(clauses, &Literals::empty);
  for (std::size_t i = 0; i < walkers; ++i) {
    const Literals before = assignment_of(from, cnf.variables, i);
    if (Verdict wrong = check_lowest(walk, i, score_of(clauses, before), flips.count)) return wrong;

    Literals won = assignment_of(walk.assignments, cnf.variables, i);
    std::erase_if(won, [&](std::int32_t literal) { return before.contains(literal); });
    const std::size_t made = walk.scores[i] == 0 ? walk.lowest_flips[i] : flips.count;
    if (won.size() > made || (!may_idle && won.size() % 2 != made % 2)) {
      return violation("assignments", i, to_string(won.size()) + " variables from its start",
                       to_string(made) + " flips from it");
    }
    if (made == 1 && !won.empty() && !may_flip(clauses, flips.rule, before, *won.begin()))
      return violation("assignments", i, "a flip to " + to_string(*won.begin()), "the rule's");
  }
  return std::nullopt;
}

Verdict check_sat_weights(std::size_t mean, std::size_t longest,
                          std::span<const std::uint32_t> weights) {
  require_output({"weights", weights.size(), 1, detail::kSatWeights});
  const double top =
      std::floor(4294967295.0 / static_cast<double>(std::max<std::size_t>(longest, 1)));
  const double base = mean == 4 ? 2.85 : mean == 5 ? 3.7 : mean == 6 ? 5.1 : 5.4;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const auto b = static_cast<double>(i);
    const double due = top * (mean <= 3 ? std::pow(1 + b / 0.9, -2.06) : std::pow(base, -b));
    if (weights[i] == 0 || std::abs(weights[i] - due) > 3)
      return violation("weights", i, to_string(weights[i]), "positive and near " + to_string(due));
  }
  return std::nullopt;
}

Verdict check_sat_scores(const Cnf& cnf, std::span<const std::uint32_t> assignments,
                         std::span<const std::int32_t> scores,
                         std::span<const std::uint8_t> flags) {
  const Clauses clauses = clauses_of(cnf);
  require_input({"assignments", assignments.size(), scores.size(), sat_words(cnf.variables)});
  if (!flags.empty()) require_output({"flags", flags.size(), scores.size(), clauses.size()});
  for (std::size_t walker = 0; walker < scores.size(); ++walker) {
    const Literals assignment = assignment_of(assignments, cnf.variables, walker);
    if (const std::int32_t due = score_of(clauses, assignment); scores[walker] != due)
      return violation("scores", walker, to_string(scores[walker]), to_string(due));
    for (std::size_t clause = 0; clause < clauses.size() && !flags.empty(); ++clause) {
      const std::size_t i = walker * clauses.size() + clause;
      if (const int due = meet(clauses[clause], assignment); flags[i] != due)
        return violation("flags", i, to_string(flags[i]), to_string(due));
    }
  }
  return std::nullopt;
}

Verdict check_sat_check(std::span<const std::int32_t> scores,
                        std::span<const std::uint8_t> solved) {
  require_output({"solved", solved.size(), 1, scores.size()});
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (const int due = scores[i] == 0; solved[i] != due)
      return violation("solved", i, to_string(solved[i]), to_string(due));
  }
  return std::nullopt;
}

Verdict check_sat_best(std::span<const std::int32_t> scores, const SatBest& best) {
  const auto walker = static_cast<std::size_t>(best.walker);
  if (walker >= scores.size() || scores[walker] != best.score)
    return violation("walker", 0, to_string(best.walker), "one with " + to_string(best.score));
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (std::pair(scores[i], i) < std::pair(best.score, walker))
      return violation("walker", 0, to_string(walker), "no worse than " + to_string(i));
  }
  return std::nullopt;
}

Verdict check_sat_extract(std::span<const std::uint32_t> assignments, std::size_t variables,
                          std::size_t walkers, std::int32_t walker,
                          std::span<const std::uint8_t> values) {
  require_input({"assignments", assignments.size(), walkers, sat_words(variables)});
  require_output({"values", values.size(), 1, variables});
  const bool exists = static_cast<std::size_t>(walker) < walkers;
  const Literals assignment = exists ? assignment_of(assignments, variables, walker) : Literals();
  for (std::size_t v = 0; v < variables; ++v) {
    const int due = exists ? assignment.contains(static_cast<std::int32_t>(v + 1)) : kSatNoValue;
    if (values[v] != due) return violation("values", v, to_string(values[v]), to_string(due));
  }
  return std::nullopt;
}

}  // namespace myelin::spec
