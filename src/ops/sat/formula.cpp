#include "ops/sat/formula.hpp"

#include <cstdlib>
#include <numeric>

#include "bits/sat.hpp"

namespace myelin {
namespace {

using detail::refuse;
using Words = std::vector<std::uint32_t>;

constexpr const char* kFormula = "SatFormula";

void check(const char* op, const Cnf& cnf) {
  detail::require_variables(op, cnf.variables);
  if (cnf.literals.size() > kMostSatLiterals)
    refuse(op, ": there are ", cnf.literals.size(), " literals, but the limit is 2^28");
  for (std::size_t i = 0; i < cnf.literals.size(); ++i) {
    if (static_cast<std::size_t>(std::llabs(cnf.literals[i])) > cnf.variables) {
      refuse(op, ": literals[", i, "] is ", cnf.literals[i], ", but there are ", cnf.variables,
             " variables");
    }
  }
  if (!cnf.literals.empty() && cnf.literals.back() != 0)
    refuse(op, ": the last clause does not end in 0");
}

/// The clauses as ops::SatLists has them.
struct Clauses {
  explicit Clauses(const Cnf& cnf) {
    // For each literal, the last clause that had it, counted from 1.
    Words seen_in(2 * cnf.variables);
    bool clashes = false;
    for (const std::int32_t dimacs : cnf.literals) {
      if (dimacs == 0) {
        end_clause(std::exchange(clashes, false));
        continue;
      }
      const std::uint32_t literal = bits::literal_of_dimacs(static_cast<std::uint32_t>(dimacs));
      const auto clause = static_cast<std::uint32_t>(starts.size());
      if (std::exchange(seen_in[literal], clause) != clause) literals.push_back(literal);
      clashes = clashes || seen_in[literal ^ 1] == clause;
    }
  }

  void end_clause(bool clashes) {
    if (clashes) {
      literals.resize(starts.back());
      literals.insert(literals.end(), {0, 0, 1, 1});
    } else {
      longest = std::max(longest, literals.size() - starts.back());
    }
    is_tautology.push_back(clashes);
    starts.push_back(static_cast<std::uint32_t>(literals.size()));
  }

  /// Calls visit(variable, occurrence), in the order of the clauses.
  template <class Visit>
  void for_each_occurrence(const Visit& visit) const {
    for (std::uint32_t clause = 0; clause < is_tautology.size(); ++clause) {
      for (std::uint32_t i = starts[clause]; i < starts[clause + 1] && !is_tautology[clause]; ++i)
        visit(bits::without_sign(literals[i]), 2 * clause + literals[i] % 2);
    }
  }

  Words starts{0};
  Words literals;
  std::vector<bool> is_tautology;
  std::size_t longest = 1;
};

struct Occurrences {
  Occurrences(const Clauses& clauses, std::size_t variables) : starts(variables + 1) {
    clauses.for_each_occurrence([&](std::uint32_t variable, auto) { ++starts[variable + 1]; });
    most = std::ranges::max(starts);
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    entries.resize(starts.back());
    Words next = starts;
    clauses.for_each_occurrence(
        [&](std::uint32_t variable, std::uint32_t entry) { entries[next[variable]++] = entry; });
  }

  Words starts;
  Words entries;
  /// Of any one variable.
  std::size_t most = 0;
};

/// probSAT is tuned for clauses of one length. With mixed lengths the mean stands in for that,
/// since a few long clauses would make the whole walk too greedy.
Words weights_for(const Clauses& clauses, const Occurrences& occurrences) {
  const std::size_t kept = std::max<std::size_t>(
      1, std::count(clauses.is_tautology.begin(), clauses.is_tautology.end(), false));
  const std::size_t mean = (occurrences.entries.size() + kept / 2) / kept;
  const std::uint64_t top = std::numeric_limits<std::uint32_t>::max() / clauses.longest;
  Words weights(detail::kSatWeights);
  std::uint64_t power = top;
  for (std::size_t count = 0; count < weights.size(); ++count) {
    const std::uint64_t weight = mean <= 3 ? top * detail::kSatPolynomial[count] >> 31 : power;
    weights[count] = std::max(static_cast<std::uint32_t>(weight), 1U);
    power = power * 100 / detail::kSatBases[std::clamp<std::size_t>(mean, 4, 7) - 4];
  }
  return weights;
}

Words cards_of(const Clauses& clauses, const Occurrences& occurrences) {
  using Cards = ops::ClauseCards;
  const auto occurrences_of = [&](std::uint32_t literal) {
    const std::uint32_t* const start = &occurrences.starts[bits::without_sign(literal)];
    return std::span(occurrences.entries).subspan(start[0], start[1] - start[0]);
  };
  const auto fits = [&](std::uint32_t literal) {
    return occurrences_of(literal).size() <= Cards::kLanes;
  };
  Words cards(clauses.is_tautology.size() * Cards::kWords, Cards::kNoLiteral);
  for (std::size_t clause = 0; clause < clauses.is_tautology.size(); ++clause) {
    const std::span literals(clauses.literals.data() + clauses.starts[clause],
                             clauses.literals.data() + clauses.starts[clause + 1]);
    if (literals.size() > Cards::kLiterals || !std::ranges::all_of(literals, fits)) continue;
    for (std::size_t i = 0; i < literals.size(); ++i) {
      const auto own = occurrences_of(literals[i]);
      for (std::size_t lane = 0; lane < Cards::kLanes; ++lane) {
        cards[clause * Cards::kWords + lane * Cards::kLiterals + i] =
            literals[i] | (lane < own.size() ? own[lane] : Cards::kNoOccurrence) << 16;
      }
    }
  }
  return cards;
}

}  // namespace

SatFormula::SatFormula(const Context& context, const Cnf& cnf) {
  const detail::TraceRange range(kFormula);
  check(kFormula, cnf);
  const Clauses clauses(cnf);
  const Occurrences occurrences(clauses, cnf.variables);
  const Words weights = weights_for(clauses, occurrences);
  const bool has_cards =
      context.backend() != Backend::Cpu &&
      clauses.is_tautology.size() + cnf.variables <= ops::ClauseCards::kMostItems;
  const Words cards = has_cards ? cards_of(clauses, occurrences) : Words();

  auto lists = std::make_shared<Lists>();
  lists->memory = context.allocate<std::uint32_t>(
      cards.size() + clauses.starts.size() + clauses.literals.size() + occurrences.starts.size() +
      occurrences.entries.size() + weights.size());
  Stream stream = context.create_stream();
  std::size_t used = 0;
  const auto place = [&](const Words& part) {
    const View<std::uint32_t> view = lists->memory.view().subview(used, part.size());
    stream.upload(part, view);
    used += part.size();
    return view.data();
  };
  lists->parts = {static_cast<std::uint32_t>(cnf.variables),
                  static_cast<std::uint32_t>(clauses.is_tautology.size()),
                  place(cards),
                  place(clauses.starts),
                  place(clauses.literals),
                  place(occurrences.starts),
                  place(occurrences.entries),
                  place(weights)};
  lists->work = {clauses.starts.size() + clauses.literals.size() + cnf.variables,
                 clauses.longest + occurrences.most};
  stream.synchronize();
  lists_ = std::move(lists);
}

std::size_t SatFormula::variables() const { return lists_->parts.variables; }
std::size_t SatFormula::clauses() const { return lists_->parts.clauses; }

std::size_t sat_false_clauses(const Cnf& cnf, std::span<const std::uint8_t> values) {
  constexpr const char* kOp = "sat_false_clauses";
  check(kOp, cnf);
  detail::require_size(kOp, "values", values.size(), cnf.variables);
  std::size_t count = 0;
  bool holds = false;
  for (const std::int32_t literal : cnf.literals) {
    if (literal != 0) {
      holds = holds || (values[std::abs(literal) - 1] != 0) == (literal > 0);
    } else if (!std::exchange(holds, false)) {
      ++count;
    }
  }
  return count;
}

}  // namespace myelin
