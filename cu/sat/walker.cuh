// One walker, on one warp. Its lanes share out a node's children, a clause's literals and a
// variable's occurrences.
//
// No loop is unrolled: most run once.
#pragma once

#include "bits/sat.hpp"
#include "bits/sat_draws.hpp"
#include "cu/common/grid.cuh"
#include "cu/common/memory.cuh"
#include "runtime/ops/sat.hpp"

namespace myelin::cu {

/// The sum over this lane and those before it. A flip's time is its chain of waits, so this takes
/// two rounds of five shuffles at once, and not five rounds of one.
__device__ inline std::uint32_t running_sum(std::uint32_t value) {
  constexpr unsigned kRadix = 6;
#pragma unroll
  for (unsigned stride = 1; stride < kWarpSize; stride *= kRadix) {
    const std::uint32_t own = value;
#pragma unroll
    for (unsigned distance = stride; distance < kRadix * stride; distance += stride) {
      const std::uint32_t before = __shfl_up_sync(kAllLanes, own, distance);
      if (threadIdx.x >= distance) value += before;
    }
  }
  return value;
}

/// Of running sums, the first that passes `rank`.
__device__ inline unsigned lane_past(std::uint32_t sum, std::uint32_t rank) {
  return __popc(__ballot_sync(kAllLanes, sum <= rank));
}

/// Word is the type of a tally.
template <class Word>
class Walker {
 public:
  __device__ Walker(const ops::SatLists& lists, const ops::WalkerLayout& layout,
                    std::uint32_t* memory)
      : lists_(lists),
        layout_(layout),
        memory_(memory),
        lane_weight_(__ldg(lists.weights + threadIdx.x)) {}

  __device__ std::uint32_t score() const { return score_; }

  __device__ void load(const std::uint32_t* values, std::uint32_t words) {
#pragma unroll 1
    for (std::uint32_t i = layout_.bitmap + threadIdx.x; i < layout_.values; i += kWarpSize)
      memory_[i] = 0;
    copy(values, memory_ + layout_.values, words);
    std::uint32_t false_clauses = 0;
#pragma unroll 1
    for (std::uint32_t clause = threadIdx.x; clause < lists_.clauses; clause += kWarpSize)
      false_clauses += apply(clause, Tally::share(tally(clause) = count(clause)));
    score_ = __reduce_add_sync(kAllLanes, false_clauses);
    __syncwarp();
  }

  __device__ void store(std::uint32_t* values, std::uint32_t words) const {
    copy(memory_ + layout_.values, values, words);
  }

  template <SatRule Rule>
  __device__ void step(const bits::PhiloxWords& draws) {
    const std::uint32_t clause = false_clause(bits::draw_below(draws.x, score_));
    if constexpr (Rule == SatRule::ProbSat && kIsInShared) {
      const auto* const cards = reinterpret_cast<const uint4*>(lists_.cards) + threadIdx.x;
      const uint4 card = __ldg(cards + clause * Cards::kLanes);
      // The lanes agree. The vote tells the compiler so.
      if (__any_sync(kAllLanes, card.x != Cards::kNoLiteral))
        return flip_by_card(probsat_choice(card, draws.y));
    }
    const Range literals = range_of(lists_.clause_starts, clause);
    if (literals.begin == literals.end) return;
    flip_by_lists(
        __ldg(lists_.literals + (Rule == SatRule::WalkSat ? walksat_choice(literals, draws)
                                                          : probsat_choice(literals, draws.y))));
  }

 private:
  using Tally = bits::Tally<Word, 4 * sizeof(Word)>;
  using Cards = ops::ClauseCards;
  static constexpr bool kIsInShared = sizeof(Word) == sizeof(std::uint32_t);
  static constexpr std::uint32_t kLeafClauses = ops::WalkerLayout::kLeafClauses;
  /// Of the tree, for the most clauses that there can be.
  static constexpr unsigned kMostLevels = kIsInShared ? 2 : 5;
  static_assert(ops::WalkerLayout::kWarpFan == kWarpSize && detail::kSatWeights == kWarpSize &&
                Cards::kLanes == kWarpSize);

  struct Range {
    std::uint32_t begin;
    std::uint32_t end;
  };

  __device__ static Range range_of(const std::uint32_t* starts, std::uint32_t index) {
    return {__ldg(starts + index), __ldg(starts + index + 1)};
  }

  __device__ static void copy(const std::uint32_t* from, std::uint32_t* to, std::uint32_t words) {
#pragma unroll 1
    for (std::uint32_t i = threadIdx.x; i < words; i += kWarpSize) to[i] = from[i];
    __syncwarp();
  }

  __device__ Word& tally(std::uint32_t clause) { return reinterpret_cast<Word*>(memory_)[clause]; }
  __device__ std::uint32_t& word_of(std::uint32_t variable) const {
    return memory_[layout_.values + bits::value_word(variable)];
  }
  __device__ std::uint32_t variable_at(std::uint32_t i) const {
    return bits::without_sign(__ldg(lists_.literals + i));
  }
  __device__ std::uint32_t& breaks_of(std::uint32_t variable) const {
    return memory_[layout_.breaks + variable];
  }

  /// This and apply() are a single lane's work.
  __device__ Word count(std::uint32_t clause) const {
    const Range literals = range_of(lists_.clause_starts, clause);
    Word sum = 0;
#pragma unroll 1
    for (std::uint32_t i = literals.begin; i < literals.end; ++i) {
      const std::uint32_t literal = __ldg(lists_.literals + i);
      const std::uint32_t variable = bits::without_sign(literal);
      const std::uint32_t value = bits::value_in(word_of(variable), variable);
      sum += Tally::term(variable) * bits::holds(literal, value);
    }
    return sum;
  }

  /// Gives the change of the score. Integer sums are the same in any order of the lanes.
  __device__ std::uint32_t apply(std::uint32_t clause, const bits::TallyChange<Word>& change) {
    if (change.breaks != 0) atomicAdd(&breaks_of(change.variable), change.breaks);
    const std::uint32_t falsified = change.false_clauses;
    if (falsified != 0) {
      atomicAdd(memory_ + layout_.bitmap + clause / 32, falsified << clause % 32);
      std::uint32_t node = layout_.first_leaf + clause / kLeafClauses;
#pragma unroll
      for (unsigned level = 0; level < kMostLevels; ++level, node = node / kWarpSize - 1) {
        atomicAdd(memory_ + layout_.nodes + node, falsified);
        if (node < kWarpSize) break;
      }
    }
    return falsified;
  }

  __device__ std::uint32_t false_clause(std::uint32_t rank) const {
    std::uint32_t node = 0;
#pragma unroll 1
    for (;; node = kWarpSize * (node + 1)) {
      const std::uint32_t sum = running_sum(memory_[layout_.nodes + node + threadIdx.x]);
      node += lane_past(sum, rank);
      rank -= __reduce_max_sync(kAllLanes, sum <= rank ? sum : 0);
      if (node >= layout_.first_leaf) break;
    }
    const std::uint32_t leaf = node - layout_.first_leaf;
    const uint2 halves = reinterpret_cast<const uint2*>(memory_ + layout_.bitmap)[leaf];
    const std::uint32_t up_to_lane = (2U << threadIdx.x) - 1;
    return leaf * kLeafClauses + lane_past(__popc(halves.x & up_to_lane), rank) +
           lane_past(__popc(halves.x) + __popc(halves.y & up_to_lane), rank);
  }

  /// The lane's own among those from `first` on. A lane past the end takes the first.
  __device__ std::uint32_t own_variable(std::uint32_t first, std::uint32_t end) const {
    return variable_at(threadIdx.x < end - first ? first + threadIdx.x : first);
  }

  __device__ std::uint32_t weight_of(std::uint32_t variable) const {
    return __shfl_sync(kAllLanes, lane_weight_, min(breaks_of(variable), kWarpSize - 1));
  }

  /// 0 in the lanes past the end.
  __device__ std::uint32_t weight_at(std::uint32_t first, std::uint32_t end) const {
    const std::uint32_t weight = weight_of(own_variable(first, end));
    return threadIdx.x < end - first ? weight : 0;
  }

  /// Every lane makes the whole choice, and gives its word of the chosen literal.
  __device__ std::uint32_t probsat_choice(const uint4& card, std::uint32_t draw) const {
    std::uint32_t before[Cards::kLiterals];
    std::uint32_t total = 0;
#pragma unroll
    for (unsigned i = 0; i < Cards::kLiterals; ++i) {
      const bool exists = i == 0 || component(card, i) != Cards::kNoLiteral;
      const std::uint32_t word = exists ? component(card, i) : card.x;
      const std::uint32_t weight = weight_of(bits::without_sign(word & 0xFFFF));
      before[i] = total;
      if (exists) total += weight;
    }
    const std::uint32_t rank = bits::draw_below(draw, total);
    std::uint32_t chosen = card.x;
#pragma unroll
    for (unsigned i = 1; i < Cards::kLiterals; ++i) {
      if (before[i] <= rank) chosen = component(card, i);
    }
    return chosen;
  }

  /// This and walksat_choice() give a place among the formula's literals.
  __device__ std::uint32_t probsat_choice(Range literals, std::uint32_t draw) const {
    std::uint32_t weight = weight_at(literals.begin, literals.end);
    std::uint32_t total = __reduce_add_sync(kAllLanes, weight);
#pragma unroll 1
    for (std::uint32_t i = literals.begin + kWarpSize; i < literals.end; i += kWarpSize)
      total += __reduce_add_sync(kAllLanes, weight_at(i, literals.end));
    std::uint32_t rank = bits::draw_below(draw, total);
#pragma unroll 1
    for (std::uint32_t i = literals.begin;; weight = weight_at(i += kWarpSize, literals.end)) {
      const unsigned lane = lane_past(running_sum(weight), rank);
      if (lane < kWarpSize) return i + lane;
      rank -= __reduce_add_sync(kAllLanes, weight);
    }
  }

  __device__ std::uint32_t walksat_choice(Range literals, const bits::PhiloxWords& draws) const {
    std::uint32_t breaks = lists_.clauses;
    std::uint32_t place = literals.end;
#pragma unroll 1
    for (std::uint32_t i = literals.begin + threadIdx.x; i < literals.end; i += kWarpSize) {
      const std::uint32_t own = breaks_of(variable_at(i));
      if (own >= breaks) continue;
      breaks = own;
      place = i;
    }
    const std::uint32_t least = __reduce_min_sync(kAllLanes, breaks);
    if (least != 0 && draws.z < detail::kSatNoise)
      return literals.begin + bits::draw_below(draws.y, literals.end - literals.begin);
    return __reduce_min_sync(kAllLanes, breaks == least ? place : literals.end);
  }

  /// Makes a false literal true in one clause of its variable, or false if the signs differ there.
  /// Gives the change of the score.
  __device__ std::uint32_t flip_in(std::uint32_t occurrence, std::uint32_t literal) {
    const std::uint32_t clause = bits::without_sign(occurrence);
    // The literal is false, so its sign bit is the variable's value.
    const std::uint32_t held = bits::holds(occurrence, literal);
    const Word before = tally(clause);
    const Word after = tally(clause) = Tally::flipped(before, bits::without_sign(literal), held);
    return apply(clause, Tally::change(before, after));
  }

  /// `flip_in_clauses` gives this lane's change of the score.
  template <class FlipInClauses>
  __device__ void flip(std::uint32_t literal, const FlipInClauses& flip_in_clauses) {
    __syncwarp();
    score_ += __reduce_add_sync(kAllLanes, flip_in_clauses());
    const std::uint32_t variable = bits::without_sign(literal);
    if (threadIdx.x == 0) atomicXor(&word_of(variable), bits::value_mask(variable));
    __syncwarp();
  }

  __device__ void flip_by_card(std::uint32_t word) {
    const std::uint32_t literal = word & 0xFFFF;
    const std::uint32_t own = word >> 16;
    flip(literal, [&] { return own != Cards::kNoOccurrence ? flip_in(own, literal) : 0; });
  }

  __device__ void flip_by_lists(std::uint32_t literal) {
    const Range own = range_of(lists_.variable_starts, bits::without_sign(literal));
    flip(literal, [&] {
      std::uint32_t change = 0;
#pragma unroll 1
      for (std::uint32_t i = own.begin + threadIdx.x; i < own.end; i += kWarpSize)
        change += flip_in(__ldg(lists_.occurrences + i), literal);
      return change;
    });
  }

  const ops::SatLists& lists_;
  const ops::WalkerLayout& layout_;
  std::uint32_t* memory_;
  /// The weight of a break count equal to the lane's index.
  std::uint32_t lane_weight_;
  std::uint32_t score_ = 0;
};

}  // namespace myelin::cu
