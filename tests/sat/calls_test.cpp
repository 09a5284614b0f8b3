#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <myelin/oracle/sat.hpp>
#include <myelin/sat.hpp>

#include "runtime/ops/sat_pace.hpp"
#include "support/backend.hpp"
#include "support/catch.hpp"
#include "support/difference.hpp"

namespace myelin {
namespace {

using test::context;
using test::mentions;
using Words = std::vector<std::uint32_t>;
using Scores = std::vector<std::int32_t>;
using Values = std::vector<std::uint8_t>;

template <class Call>
std::string refusal(const Call& call) {
  const Error error = test::error_of(call);
  CHECK(error.kind() == Error::Kind::InvalidInput);
  return error.what();
}

void check_walk(const Cnf& cnf, const SatWalkers& walkers, const SatFlips& flips,
                const Words& from) {
  const SatWalk due = oracle::sat_step(cnf, walkers, flips, from);
  const SatWalk got = sat_step(context(), SatFormula(context(), cnf), walkers, flips, from);
  CHECK(test::difference(due.assignments, got.assignments).empty());
  CHECK(got.scores == due.scores);
  CHECK(got.lowest_flips == due.lowest_flips);
}

/// x and not x.
Cnf contradiction() { return {1, {1, 0, -1, 0}}; }

TEST_CASE("four walkers are scored, checked and ranked") {
  const SatFormula formula(context(), {3, {1, 2, 0, -1, 3, 0, -2, -3, 0, 1, -3, 0}});
  const Words rows{0b101, 0b111, 0b110, 0b010};
  const Scores scores = sat_scores(context(), formula, rows, 4);
  CHECK(scores == Scores{0, 1, 2, 0});
  CHECK(sat_check(context(), scores) == Values{1, 0, 0, 1});
  CHECK(sat_best(context(), scores) == SatBest{0, 0});
  CHECK(sat_extract(context(), rows, 3, 4, 2) == Values{0, 1, 1});
  CHECK(sat_check(context(), {}).empty());
}

TEST_CASE("bad arguments are refused by name") {
  CHECK_THAT(refusal([] { SatFormula(context(), {2, {1, -3, 0}}); }),
             mentions("literals[1] is -3"));
  CHECK_THAT(refusal([] { SatFormula(context(), {2, {INT32_MIN, 0}}); }), mentions("2 variables"));
  CHECK_THAT(refusal([] { SatFormula(context(), {2, {1}}); }), mentions("does not end in 0"));
  CHECK_THAT(refusal([] { SatFormula(context(), {kMostSatVariables + 1}); }), mentions("2^24"));
  CHECK_THAT(refusal([] { sat_initialize(context(), 1, {0}); }), mentions("at least one walker"));
  CHECK_THAT(refusal([] { sat_initialize(context(), 1, {2, 0, kMostSatWalkers - 1}); }),
             mentions("2^31 - 1"));
  CHECK_THAT(refusal([] { sat_best(context(), {}); }), mentions("at least one walker"));
  CHECK_THAT(refusal([] { sat_extract(context(), Words(2), 1, 2, 2); }), mentions("no walker 2"));
  CHECK_THAT(refusal([] { sat_false_clauses(contradiction(), {}); }), mentions("values has 0"));
  CHECK_THAT(refusal([] { sat_solve(context(), {}, {.max_seconds = NAN}); }),
             mentions("max_seconds"));

  const SatFormula formula(context(), contradiction());
  CHECK_THAT(refusal([&] { sat_step(context(), formula, {2}, {}, Words(1)); }),
             mentions("from has 1"));
  CHECK_THAT(refusal([&] { sat_scores(Context(Backend::Cpu), formula, Words(1), 1); }),
             mentions("another context's"));
}

TEST_CASE("odd formulas get their answers") {
  const auto solve = [](const Cnf& cnf) { return sat_solve(context(), cnf, {.walkers = 2}); };
  CHECK(solve({}).end == SatEnd::Solved);
  CHECK(solve({70}).values.size() == 70);
  CHECK(solve({1, {1, -1, 0}}).end == SatEnd::Solved);
  CHECK(solve({3, {1, 1, 0, -2, 0, 2, -1, 3, 3, 0}}).values == Values{1, 0, 1});
  const SatResult empty_clause = solve({0, {0, 0}});
  CHECK(empty_clause.end == SatEnd::EmptyClause);
  CHECK(empty_clause.false_clauses == 2);
}

TEST_CASE("a search says why it ended") {
  const SatResult limited = sat_solve(context(), contradiction(), {.walkers = 1, .max_flips = 70});
  CHECK(limited.end == SatEnd::FlipLimit);
  CHECK(limited.progress.flips == 70);
  CHECK(limited.false_clauses == 1);
  CHECK(sat_solve(context(), contradiction(), {.walkers = 1, .max_seconds = 0}).end ==
        SatEnd::TimeLimit);

  std::vector<std::uint64_t> seen;
  const auto three_times = [&](const SatProgress& now) {
    seen.push_back(now.flips);
    return seen.size() < 3;
  };
  const SatResult stopped =
      sat_solve(context(), contradiction(), {.walkers = 1, .progress = three_times});
  CHECK(stopped.end == SatEnd::Stopped);
  CHECK(seen == std::vector<std::uint64_t>{0, 32, stopped.progress.flips});
}

TEST_CASE("a call is sized for the dearest flip, the time left and the device") {
  const auto grown = [](const detail::SatWork& work) {
    detail::SatPace pace(work, 2, 1 << 20);
    pace.note_round(0, 1);
    for (int round = 0; round < 20; ++round) pace.note_round(pace.flips(INFINITY), 1);
    return pace;
  };
  const detail::SatPace pace = grown({1024, 16});
  CHECK(pace.flips(INFINITY) == 65536);
  CHECK(pace.flips(0.25) == 16384);
  CHECK(pace.flips(0) == 32);
  CHECK(pace.batch(0) == 128);
  CHECK(pace.batch(64) == 64);
  CHECK(pace.batch(65536) == 2);
  CHECK(grown({1, 1 << 18}).flips(INFINITY) == 4);
  CHECK(grown({1, 1 << 28}).flips(0) == 1);
}

TEST_CASE("a long clause or a common variable keeps the rounds short", "[large]") {
  constexpr std::int32_t kMany = 1 << 18;
  for (const bool is_one_clause : {true, false}) {
    // The flips stay cheap, since they soon take variable 1 alone.
    Cnf cnf{kMany + 1, {1, 0, -1, 0}};
    for (std::int32_t v = 2; v <= kMany + 1; ++v) {
      cnf.literals.push_back(is_one_clause ? v : 2);
      if (!is_one_clause || v > kMany) cnf.literals.push_back(0);
    }
    std::uint64_t before = 0;
    const auto check_round = [&](const SatProgress& now) {
      CHECK(now.flips - std::exchange(before, now.flips) <= 2048);
      return true;
    };
    sat_solve(context(), cnf, {.walkers = 1, .max_flips = 20000, .progress = check_round});
    CHECK(before != 0);
  }
}

/// Unused variables make a recount dear, so that these walkers go in several batches.
struct Crowd {
  Crowd() { cnf.variables = is_sim ? 1 << 14 : 1 << 22; }

  bool is_sim = context().backend() == Backend::Sim;
  std::size_t walkers =
      1 + (is_sim ? 12 : 24) * std::min<std::size_t>(context().capabilities().processors, 21);
  Cnf cnf = oracle::random_cnf(20, 80, 3, 1);
};

TEST_CASE("a search can be stopped inside a round") {
  const Crowd crowd;
  const SatResult result = sat_solve(
      context(), crowd.cnf,
      {.walkers = crowd.walkers, .max_flips = 0, .progress = [](const auto&) { return false; }});
  CHECK(result.end == SatEnd::Stopped);
}

TEST_CASE("batches do not change who wins") {
  const Crowd crowd;
  const Cnf small{20, crowd.cnf.literals};
  for (const std::uint32_t flips : {0, 2, 32}) {
    const SatWalkers walkers{crowd.walkers, flips};
    const SatWalk walk =
        oracle::sat_step(small, walkers, {flips}, oracle::sat_initialize(20, walkers));
    std::vector<std::array<std::uint64_t, 3>> lows(walkers.count);
    for (std::size_t i = 0; i < walkers.count; ++i)
      lows[i] = {static_cast<std::uint64_t>(walk.lowest_scores[i]), walk.lowest_flips[i], i};
    const SatResult got = sat_solve(
        context(), crowd.cnf,
        {.seed = flips, .walkers = walkers.count, .max_flips = flips, .max_seconds = INFINITY});
    CHECK(std::array<std::uint64_t, 3>{got.false_clauses, got.walker_flips, got.walker} ==
          std::ranges::min(lows));
  }
}

TEST_CASE("the default number of walkers falls with the formula's size") {
  CHECK(sat_default_walkers({}) == 4096);
  CHECK(sat_default_walkers({2000, Scores(8500)}) == 512);
  CHECK(sat_default_walkers({1000000, Scores(4200000)}) == 4);
}

// Paths are part of the interface: a user's seed must keep its model.
TEST_CASE("a seed keeps its path") {
  const Cnf cnf = oracle::random_cnf(30, 100, 3, 1);
  const auto found = [&](SatRule rule) {
    const SatResult result =
        sat_solve(context(), cnf, {.seed = 7, .walkers = 3, .rule = rule, .max_flips = 999});
    CHECK(result.end == SatEnd::Solved);
    return Words{static_cast<std::uint32_t>(result.walker),
                 static_cast<std::uint32_t>(result.walker_flips)};
  };
  CHECK(found(SatRule::ProbSat) == Words{1, 21});
  CHECK(found(SatRule::WalkSat) == Words{0, 16});
}

TEST_CASE("formulas at and past the size of shared memory walk as the oracle does") {
  // The first fills 99 KiB, and the last has three levels of counts.
  for (const std::size_t clauses : {22034, 22036, 66000}) {
    const Cnf cnf = oracle::random_cnf(2168, clauses, 2, clauses);
    check_walk(cnf, {1}, {8}, oracle::sat_initialize(cnf.variables, {1}));
  }
}

TEST_CASE("a clause may be longer than a 16-bit count", "[large]") {
  Cnf cnf{65537};
  for (std::int32_t v = 1; v <= 65537; ++v) cnf.literals.push_back(v);
  cnf.literals.push_back(0);
  for (std::int32_t v = 1; v <= 65537; v += 2) cnf.literals.insert(cnf.literals.end(), {-v, 0});
  Words from(sat_words(cnf.variables));
  from.resize(2 * from.size(), ~0U);
  check_walk(cnf, {2}, {6}, from);
}

TEST_CASE("a million variables are solved", "[large]") {
  const Cnf cnf = oracle::random_cnf(1000000, 1000000, 3, 1);
  const SatResult result = sat_solve(context(), cnf, {.walkers = 1, .max_seconds = INFINITY});
  CHECK(result.end == SatEnd::Solved);
  CHECK(sat_false_clauses(cnf, result.values) == 0);
}

}  // namespace
}  // namespace myelin
