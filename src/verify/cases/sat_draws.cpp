#include <algorithm>
#include <limits>

#include <myelin/oracle/sat.hpp>

#include "bits/tiles.hpp"
#include "verify/cases/sat.hpp"
#include "verify/text.hpp"

namespace myelin::verify {
namespace {

using enum Workload::Use;
using Words = std::vector<std::uint32_t>;
using Scores = std::vector<std::int32_t>;

constexpr std::size_t kWarp = 32;
constexpr std::size_t kBlock = bits::kElementwiseThreads;
/// Past so many clauses, a warp's tree of false clauses has a second level.
constexpr std::size_t kOneLevelClauses = 2048;
constexpr std::uint64_t kSeeds = std::uint64_t{1} << 32;

Values arguments_of(Cnf cnf, std::size_t walkers, Words assignments) {
  const Shape literals{cnf.literals.size()};
  return {{{"clauses", {literals, std::move(cnf.literals)}},
           {"variables", Tensor::scalar(cnf.variables)},
           {"assignments", {{walkers, sat_words(cnf.variables)}, std::move(assignments)}}}};
}

Tensor word_of(std::uint64_t value) { return {{}, Words{static_cast<std::uint32_t>(value)}}; }

Words random_words(std::size_t count, oracle::Random& random) {
  Words words(count);
  for (std::uint32_t& word : words) word = static_cast<std::uint32_t>(random.next());
  return words;
}

std::size_t draw_walkers(Choices& choices) { return 1 + choices.below(choices.one_in(6) ? 12 : 3); }

/// Random long clauses are nearly always true, so a walk would never meet one. Here the walkers
/// start near one assignment, and some clauses are made false under that.
Values draw_formula(Choices& choices, std::size_t walkers) {
  const bool is_large = choices.one_in(16);
  const std::size_t variables = is_large ? 1020 + choices.below(80) : choices.size({8, kWarp}, 100);
  const std::size_t clauses =
      is_large ? kOneLevelClauses - 1 + choices.below(140) : choices.size({8, 64, kBlock}, 300);
  const std::size_t longest = is_large ? 3 : choices.pick<std::size_t>({3, 2, 4, 5, 6, 7, 40, 100});
  const std::size_t shortest = choices.one_in(8) ? 0 : choices.pick<std::size_t>({1, 1, 2});
  const std::size_t false_odds = choices.pick({1000, 16, 2});
  // One variable in most clauses has more occurrences than a warp has lanes, and large breaks.
  const bool has_hub = choices.one_in(4);
  // The mean length picks the weights.
  const bool is_even = longest <= 7 && choices.one_in(3);
  oracle::Random random(choices.below(kSeeds));

  const Words base = random_words(sat_words(variables), random);
  Cnf cnf{variables};
  for (std::size_t clause = 0; clause < clauses; ++clause) {
    const std::size_t most = random.below(2) == 0 ? longest : 2;
    const std::size_t mixed = shortest + random.below(most - shortest + 1);
    const std::size_t length = variables == 0 ? 0 : is_even ? longest : mixed;
    const bool is_false = length > 8 || random.below(false_odds) == 0;
    for (std::size_t i = 0; i < length; ++i) {
      const std::size_t v = has_hub && random.below(3) == 0 ? 0 : random.below(variables);
      const bool negated = is_false ? (base[v / 32] >> v % 32) % 2 == 1 : random.below(2) == 1;
      cnf.literals.push_back(static_cast<std::int32_t>(v + 1) * (negated ? -1 : 1));
    }
    cnf.literals.push_back(0);
  }
  Words assignments = random_words(walkers * base.size(), random);
  for (std::size_t i = 0; i < assignments.size(); ++i)
    if (i / base.size() % 3 != 2) assignments[i] = base[i % base.size()];
  return arguments_of(std::move(cnf), walkers, std::move(assignments));
}

void draw_seed(Choices& choices, std::size_t walkers, Values& arguments) {
  arguments.tensors.emplace("seed", Tensor::scalar(choices.below(kSeeds) * 0x9E3779B97F4A7C15));
  arguments.tensors.emplace(
      "first_walker", Tensor::scalar(choices.pick<std::size_t>({0, 5, kMostSatWalkers - walkers})));
}

Values draw_score_list(Choices& choices, std::size_t count) {
  using Limits = std::numeric_limits<std::int32_t>;
  const std::int64_t least = choices.pick({0, -1, Limits::min(), Limits::max() - 1, Limits::max()});
  const auto spread = choices.pick<std::uint64_t>({2, 1, 40, kSeeds});
  oracle::Random random(choices.below(kSeeds));
  Scores scores(count);
  for (std::int32_t& score : scores) {
    score = static_cast<std::int32_t>(std::min<std::int64_t>(
        least + static_cast<std::int64_t>(random.below(spread)), Limits::max()));
  }
  return {{{"scores", {{count}, std::move(scores)}}}};
}

struct Size {
  std::size_t variables;
  std::size_t clauses;
  std::size_t walkers;
  std::size_t length = 3;

  std::string name() const {
    return concat(length, "-SAT ", variables, "x", clauses, " w", walkers);
  }
  Values make(std::uint64_t seed) const {
    return arguments_of(oracle::random_cnf(variables, clauses, length, seed), walkers,
                        oracle::sat_initialize(variables, {walkers, seed}));
  }
};

Workload walk(Workload::Use use, Size size, std::uint32_t flips, const char* rule = "probsat") {
  return {concat(size.name(), " f", flips, " ", rule), use, [=](std::uint64_t seed) {
            Values arguments = size.make(seed);
            arguments.tensors.emplace("flips", word_of(flips));
            arguments.words["rule"] = rule;
            return arguments;
          }};
}

}  // namespace

Values draw_sat_initialize(Choices& choices) {
  const std::size_t walkers = 1 + choices.size({4, 64}, 130);
  Values arguments{{{"variables", Tensor::scalar(choices.size({kWarp, 4 * kWarp}, 700))},
                    {"walkers", Tensor::scalar(walkers)},
                    {"attempt", word_of(choices.pick<std::uint64_t>({0, 1, kSeeds - 1}))}}};
  draw_seed(choices, walkers, arguments);
  return arguments;
}

Values draw_sat_step(Choices& choices) {
  const std::size_t walkers = draw_walkers(choices);
  Values arguments = draw_formula(choices, walkers);
  draw_seed(choices, walkers, arguments);
  arguments.tensors.emplace("flips", word_of(choices.size({kWarp}, 70)));
  arguments.tensors.emplace(
      "first_flip", Tensor::scalar(choices.pick<std::uint64_t>({0, 7, kSeeds - 9, ~kSeeds})));
  arguments.words["rule"] = choices.one_in(3) ? "walksat" : "probsat";
  arguments.words["in_place"] = choices.one_in(3) ? "yes" : "no";
  return arguments;
}

Values draw_sat_scores(Choices& choices) {
  Values arguments = draw_formula(choices, draw_walkers(choices));
  arguments.words["flags"] = choices.one_in(2) ? "yes" : "no";
  return arguments;
}

Values draw_sat_check(Choices& choices) {
  return draw_score_list(choices, choices.size({kBlock, 4 * kBlock}, 3100));
}

Values draw_sat_best(Choices& choices) {
  return draw_score_list(choices, std::max<std::size_t>(1, choices.size({kWarp}, 200)));
}

Values draw_sat_extract(Choices& choices) {
  const std::size_t variables = choices.size({kWarp, kBlock, 4 * kBlock}, 3100);
  const std::size_t walkers = draw_walkers(choices);
  const auto row = static_cast<std::int32_t>(choices.below(walkers));
  const std::int32_t walker = choices.pick({row, row, row, static_cast<int>(walkers), -1});
  oracle::Random random(choices.below(kSeeds));
  const Shape shape{walkers, sat_words(variables)};
  return {{{"assignments", {shape, random_words(shape[0] * shape[1], random)}},
           {"variables", Tensor::scalar(variables)},
           {"walker", {{}, Scores{walker}}}}};
}

std::vector<Workload> sat_initialize_workloads() {
  const auto start = [](Workload::Use use, std::size_t variables, std::size_t walkers) {
    return Workload{concat(variables, " w", walkers), use, [=](std::uint64_t seed) {
                      return Values{{{"variables", Tensor::scalar(variables)},
                                     {"walkers", Tensor::scalar(walkers)},
                                     {"seed", Tensor::scalar(seed)}}};
                    }};
  };
  return {start(Counted, 2000, 64), start(Timed, 100000, 4096)};
}

std::vector<Workload> sat_step_workloads() {
  return {walk(Counted, {250, 1065, 2}, 256),  walk(Counted, {250, 1065, 1}, 256, "walksat"),
          walk(Counted, {600, 2550, 1}, 256),  walk(Counted, {40, 840, 1, 5}, 128),
          walk(Timed, {250, 1065, 4096}, 128), walk(Timed, {250, 1065, 4096}, 128, "walksat"),
          walk(Timed, {2000, 8500, 256}, 256)};
}

std::vector<Workload> sat_scores_workloads() {
  const auto count = [](Workload::Use use, Size size) {
    return Workload{size.name(), use, [=](std::uint64_t seed) { return size.make(seed); }};
  };
  return {count(Counted, {250, 1065, 8}), count(Timed, {2000, 8500, 4096})};
}

std::vector<Workload> sat_score_list_workloads() {
  const auto list = [](Workload::Use use, std::size_t walkers) {
    return Workload{concat("w", walkers), use, [=](std::uint64_t seed) {
                      return Values{{{"scores", everyday(Dtype::I32, {walkers}, seed)}}};
                    }};
  };
  return {list(Counted, 4096), list(Timed, 65536)};
}

std::vector<Workload> sat_extract_workloads() {
  const auto row = [](Workload::Use use, std::size_t variables) {
    return Workload{
        concat(variables), use, [=](std::uint64_t seed) {
          return Values{{{"assignments", everyday(Dtype::U32, {4, sat_words(variables)}, seed)},
                         {"variables", Tensor::scalar(variables)},
                         {"walker", {{}, Scores{2}}}}};
        }};
  };
  return {row(Counted, 2000), row(Timed, 1000000)};
}

}  // namespace myelin::verify
