#include <atomic>

#include "backends/cpu/sat/walker.hpp"
#include "backends/cpu/table.hpp"

namespace myelin::cpu {
namespace {

/// What a flip or a draw costs, as bytes for the thread pool.
constexpr std::size_t kFlipCost = 1024;
constexpr std::size_t kDrawCost = 64;
constexpr std::size_t kClauseCost = 64;

void initialize(const Job& job, const ops::SatInitialize& op) {
  const std::size_t words = sat_words(op.variables);
  job.pool.for_ranges(op.walkers.count * words, kDrawCost, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      op.assignments[i] = bits::start_word(op.walkers.seed, op.walkers.first + i / words,
                                           op.attempt, i % words, op.variables);
    }
  });
}

void walk(const ops::SatStep& op, std::size_t index, std::byte* memory) {
  const std::size_t words = sat_words(op.lists.variables);
  // Rows of other threads' walkers share cache lines with this one, so it flips a copy.
  auto* const values = reinterpret_cast<std::uint32_t*>(memory) +
                       ops::WalkerLayout::of(op.lists, 2, ops::WalkerLayout::kCpuFan).values;
  std::copy_n(op.from + index * words, words, values);
  Walker walker(op.lists, memory, values);
  std::uint32_t lowest = walker.score();
  std::uint32_t lowest_flips = 0;
  const auto draw = [&](std::uint32_t made) {
    return bits::flip_draws(op.walkers.seed, op.walkers.first + index, op.flips.first + made);
  };
  // Drawn a flip ahead, so that a mispredicted branch does not wait for them.
  bits::PhiloxWords draws = draw(0);
  for (std::uint32_t made = 0; made < op.flips.count && lowest != 0;) {
    walker.step(op.flips.rule, std::exchange(draws, draw(++made)));
    if (walker.score() < lowest) {
      lowest = walker.score();
      lowest_flips = made;
    }
  }
  std::copy_n(values, words, op.to + index * words);
  op.scores[index] = static_cast<std::int32_t>(walker.score());
  op.lowest_scores[index] = static_cast<std::int32_t>(lowest);
  op.lowest_flips[index] = lowest_flips;
}

void step(const Job& job, const ops::SatStep& op) {
  const auto room = ops::SatWorkspace::of(op.lists, op.walkers.count);
  const std::size_t cost = op.lists.clauses * kClauseCost + op.flips.count * kFlipCost;
  // A thread stays in the first slot that it gets, which is thus in its cache.
  std::atomic<std::size_t> next = 0;
  job.pool.for_ranges(room.slots, cost, [&](std::size_t slot, std::size_t /*end*/) {
    for (std::size_t index = next++; index < op.walkers.count; index = next++)
      walk(op, index, job.workspace + slot * room.slot_bytes);
  });
}

void score(const ops::SatScores& op, std::size_t walker) {
  const ops::SatLists& lists = op.lists;
  const std::uint32_t* const values = op.assignments + walker * sat_words(lists.variables);
  std::int32_t false_clauses = 0;
  for (std::uint32_t clause = 0; clause < lists.clauses; ++clause) {
    std::uint8_t holds = 0;
    for (std::uint32_t i = lists.clause_starts[clause]; i < lists.clause_starts[clause + 1]; ++i) {
      const std::uint32_t literal = lists.literals[i];
      holds |= bits::holds(literal, value_of(values, bits::without_sign(literal)));
    }
    false_clauses += 1 - holds;
    if (op.flags != nullptr) op.flags[walker * lists.clauses + clause] = holds;
  }
  op.scores[walker] = false_clauses;
}

void scores(const Job& job, const ops::SatScores& op) {
  job.pool.for_ranges(op.walkers, op.lists.clauses * kClauseCost,
                      [&](std::size_t begin, std::size_t end) {
                        for (std::size_t walker = begin; walker < end; ++walker) score(op, walker);
                      });
}

void check(const Job& /*job*/, const ops::SatCheck& op) {
  std::transform(op.scores, op.scores + op.walkers, op.solved,
                 [](std::int32_t score) { return score == 0; });
}

void find_best(const Job& /*job*/, const ops::SatFindBest& op) {
  const std::span all(op.scores, op.walkers);
  *op.score = std::ranges::min(all);
  *op.walker = static_cast<std::int32_t>(std::ranges::find(all, *op.score) - all.begin());
}

void extract(const Job& /*job*/, const ops::SatExtract& op) {
  const auto walker = static_cast<std::uint32_t>(*op.walker);
  for (std::uint32_t variable = 0; variable < op.variables; ++variable) {
    op.values[variable] =
        walker < op.walkers ? value_of(op.assignments + walker * sat_words(op.variables), variable)
                            : kSatNoValue;
  }
}

}  // namespace

void add_sat(detail::OpTable& table) {
  add_op<ops::SatInitialize, initialize>(table);
  add_op<ops::SatStep, step>(table).needs_workspace = [](const void*, int) { return true; };
  add_op<ops::SatScores, scores>(table);
  add_op<ops::SatCheck, check>(table);
  add_op<ops::SatFindBest, find_best>(table);
  add_op<ops::SatExtract, extract>(table);
}

}  // namespace myelin::cpu
