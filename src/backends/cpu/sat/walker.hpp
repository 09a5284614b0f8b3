#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <utility>

#include "bits/sat.hpp"
#include "bits/sat_draws.hpp"
#include "runtime/ops/sat.hpp"

namespace myelin::cpu {

inline std::uint32_t value_of(const std::uint32_t* values, std::uint32_t variable) {
  return bits::value_in(values[bits::value_word(variable)], variable);
}

/// One walker, on one thread. Which way a clause's count goes is as good as random, so the loops
/// avoid branches.
class Walker {
 public:
  /// Counts everything afresh in `memory`, and flips `values` in place.
  Walker(const ops::SatLists& lists, std::byte* memory, std::uint32_t* values)
      : lists_(lists), values_(values) {
    const auto layout = ops::WalkerLayout::of(lists, 2, kFan);
    auto* const words = reinterpret_cast<std::uint32_t*>(memory);
    std::memset(words + layout.bitmap, 0, (layout.values - layout.bitmap) * sizeof *words);
    tallies_ = reinterpret_cast<std::uint64_t*>(words);
    bitmap_ = reinterpret_cast<std::uint64_t*>(words + layout.bitmap);
    nodes_ = words + layout.nodes;
    breaks_ = words + layout.breaks;
    first_leaf_ = layout.first_leaf;
    for (std::uint32_t clause = 0; clause < lists.clauses; ++clause) count(clause);
  }

  std::uint32_t score() const { return score_; }

  void step(SatRule rule, const bits::PhiloxWords& draws) {
    const std::uint32_t clause = false_clause(bits::draw_below(draws.x, score_));
    const Literals literals(lists_.literals + lists_.clause_starts[clause],
                            lists_.literals + lists_.clause_starts[clause + 1]);
    if (literals.empty()) return;
    if (is_large_) prefetch_candidates(literals);
    flip(bits::without_sign(rule == SatRule::ProbSat ? probsat_choice(literals, draws)
                                                     : walksat_choice(literals, draws)));
  }

 private:
  using Tally = bits::Tally<std::uint64_t, 32>;
  using Literals = std::span<const std::uint32_t>;
  static constexpr std::uint32_t kMostCachedClauses = 1 << 15;
  static constexpr std::uint32_t kFan = ops::WalkerLayout::kCpuFan;
  static constexpr std::uint32_t kLeafClauses = ops::WalkerLayout::kLeafClauses;

  void count(std::uint32_t clause) {
    std::uint64_t tally = 0;
    for (std::uint32_t i = lists_.clause_starts[clause]; i < lists_.clause_starts[clause + 1];
         ++i) {
      const std::uint32_t variable = bits::without_sign(lists_.literals[i]);
      tally += Tally::term(variable) * bits::holds(lists_.literals[i], value_of(values_, variable));
    }
    tallies_[clause] = tally;
    const auto share = Tally::share(tally);
    if (tally == 0) return toggle(clause);
    breaks_[share.variable] += share.breaks;
  }

  /// Enters a clause among the false ones, or takes it out.
  void toggle(std::uint32_t clause) {
    bitmap_[clause / kLeafClauses] ^= std::uint64_t{1} << clause % kLeafClauses;
    const std::uint32_t change = tallies_[clause] == 0 ? 1 : -1;
    score_ += change;
    for (std::uint32_t node = first_leaf_ + clause / kLeafClauses;; node = node / kFan - 1) {
      nodes_[node] += change;
      if (node < kFan) break;
    }
  }

  std::uint32_t false_clause(std::uint32_t rank) const {
    std::uint32_t node = 0;
    for (;; node = kFan * (node + 1)) {
      const std::uint32_t* const children = nodes_ + node;
      std::uint32_t sum = 0;
      std::uint32_t skipped = 0;
      for (std::uint32_t i = 0; i + 1 < kFan; ++i) {
        sum += children[i];
        const std::uint32_t is_past = sum <= rank;
        node += is_past;
        skipped += children[i] & -is_past;
      }
      rank -= skipped;
      if (node >= first_leaf_) break;
    }
    std::uint64_t leaf = bitmap_[node - first_leaf_];
    for (; rank != 0; --rank) leaf &= leaf - 1;
    return (node - first_leaf_) * kLeafClauses + std::countr_zero(leaf);
  }

  void prefetch_candidates(Literals literals) const {
    for (const std::uint32_t literal : literals)
      __builtin_prefetch(lists_.occurrences + lists_.variable_starts[bits::without_sign(literal)]);
  }

  std::uint32_t breaks_of(std::uint32_t literal) const {
    return breaks_[bits::without_sign(literal)];
  }

  std::uint32_t probsat_choice(Literals literals, const bits::PhiloxWords& draws) const {
    const auto weight = [&](std::uint32_t literal) {
      return lists_.weights[std::min(breaks_of(literal), detail::kSatWeights - 1)];
    };
    std::uint32_t sum = 0;
    for (const std::uint32_t literal : literals) sum += weight(literal);
    const std::uint32_t target = bits::draw_below(draws.y, std::exchange(sum, 0));
    std::size_t chosen = 0;
    for (const std::uint32_t literal : literals) chosen += (sum += weight(literal)) <= target;
    return literals[chosen];
  }

  std::uint32_t walksat_choice(Literals literals, const bits::PhiloxWords& draws) const {
    const std::uint32_t least =
        std::ranges::min(literals, {}, [&](std::uint32_t literal) { return breaks_of(literal); });
    if (breaks_of(least) == 0 || draws.z >= detail::kSatNoise) return least;
    return literals[bits::draw_below(draws.y, static_cast<std::uint32_t>(literals.size()))];
  }

  void flip(std::uint32_t variable) {
    constexpr std::uint32_t kBatch = 64;
    const std::uint32_t value = value_of(values_, variable);
    values_[bits::value_word(variable)] ^= bits::value_mask(variable);
    const std::uint32_t end = lists_.variable_starts[variable + 1];
    for (std::uint32_t i = lists_.variable_starts[variable]; is_large_ && i < end; ++i)
      __builtin_prefetch(tallies_ + bits::without_sign(lists_.occurrences[i]));
    for (std::uint32_t i = lists_.variable_starts[variable]; i < end;) {
      std::uint32_t toggled[kBatch];
      std::uint32_t toggles = 0;
      for (const std::uint32_t stop = std::min(end, i + kBatch); i < stop; ++i) {
        const std::uint32_t occurrence = lists_.occurrences[i];
        const std::uint32_t clause = bits::without_sign(occurrence);
        const std::uint64_t before = tallies_[clause];
        tallies_[clause] = Tally::flipped(before, variable, bits::holds(occurrence, value));
        const auto change = Tally::change(before, tallies_[clause]);
        breaks_[change.variable] += change.breaks;
        toggled[toggles] = clause;
        toggles += change.false_clauses % 2;
      }
      for (const std::uint32_t clause : std::span(toggled, toggles)) toggle(clause);
    }
  }

  ops::SatLists lists_;
  std::uint32_t* values_;
  std::uint64_t* tallies_;
  std::uint64_t* bitmap_;
  std::uint32_t* nodes_;
  std::uint32_t* breaks_;
  std::uint32_t first_leaf_;
  std::uint32_t score_ = 0;
  /// Too large for a core's own cache, so that a flip is mostly waits, which should overlap.
  bool is_large_ = lists_.clauses > kMostCachedClauses;
};

}  // namespace myelin::cpu
