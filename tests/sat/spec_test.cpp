// The spec refuses wrong results, and the oracle chooses as often as the rules say.
#include <cmath>

#include <myelin/oracle/sat.hpp>
#include <myelin/spec/sat.hpp>

#include "support/catch.hpp"

namespace myelin {
namespace {

using test::mentions;
using Words = std::vector<std::uint32_t>;
using Scores = std::vector<std::int32_t>;
using Bytes = std::vector<std::uint8_t>;

std::string said(const std::optional<spec::Violation>& found) {
  return found ? found->message : "";
}

TEST_CASE("the weights are probSAT's") {
  for (const std::size_t longest : {0, 1, 3, 4, 5, 6, 7, 100, 1 << 24}) {
    const std::size_t mean = longest == 100 ? 2 : longest;
    Words weights = oracle::sat_weights(mean, longest);
    CHECK(said(spec::check_sat_weights(mean, longest, weights)).empty());
    weights[2] += 7;
    CHECK_THAT(said(spec::check_sat_weights(mean, longest, weights)), mentions("weights[2]"));
  }
}

/// How often each of 3 variables is the first to be flipped, from all false.
std::vector<double> shares(const Cnf& cnf, SatRule rule) {
  constexpr std::size_t kWalkers = 20000;
  std::vector<double> share(3);
  for (const auto row :
       oracle::sat_step(cnf, {kWalkers}, {1, 0, rule}, Words(kWalkers)).assignments)
    share.at(row / 2) += 1.0 / kWalkers;
  return share;
}

void check_shares(const std::vector<double>& got, const std::vector<double>& weights) {
  for (std::size_t i = 0; i < got.size(); ++i)
    CHECK(std::abs(got[i] - weights[i] / (weights[0] + weights[1] + weights[2])) < 0.012);
}

TEST_CASE("clauses and variables are chosen with the rules' probabilities") {
  check_shares(shares({3, {1, 0, 2, 0, 3, 0}}, SatRule::ProbSat), {1, 1, 1});
  // The variables would break 2, 1 and 1 clauses.
  const Cnf costly{3, {1, 2, 3, 0, -1, 0, -1, 0, -2, 0, -3, 0}};
  const double once = std::pow(1.9, -2.06);
  check_shares(shares(costly, SatRule::ProbSat), {std::pow(2.9, -2.06), once, once});
  check_shares(shares(costly, SatRule::WalkSat), {0.19, 0.62, 0.19});
  check_shares(shares({3, {1, 2, 3, 0, -1, 0}}, SatRule::WalkSat), {0, 1, 0});
}

TEST_CASE("the mean length of the clauses picks the weights") {
  // Variable 1 would break a clause. The long one is true, and brings the mean to 10 / 3 or 11 / 3.
  Cnf cnf{10, {1, 2, 3, 0, -1, 0, -4, -5, -6, -7, -8, -9, 0}};
  check_shares(shares(cnf, SatRule::ProbSat), {std::pow(1.9 / 0.9, -2.06), 1, 1});
  cnf.literals.insert(cnf.literals.end() - 1, -10);
  check_shares(shares(cnf, SatRule::ProbSat), {1 / 2.85, 1, 1});
}

TEST_CASE("a wrong step is refused") {
  const Cnf cnf{3, {1, 2, 0, -1, 0}};
  const auto judge = [&](const SatWalk& walk, SatRule rule = SatRule::ProbSat) {
    return said(spec::check_sat_step(cnf, 1, {1, 0, rule}, Words{0}, walk));
  };
  CHECK(judge({{0b010}, {0}, {0}, {1}}).empty());
  CHECK(judge({{0b001}, {1}, {1}, {0}}).empty());
  CHECK_THAT(judge({{0b001}, {1}, {1}, {0}}, SatRule::WalkSat), mentions("a flip to 1"));
  CHECK_THAT(judge({{0b100}, {1}, {1}, {0}}), mentions("a flip to 3"));
  CHECK_THAT(judge({{0b001}, {0}, {0}, {1}}), mentions("scores[0] is 0"));
  CHECK_THAT(judge({{0b010}, {0}, {1}, {0}}), mentions("lowest_scores"));
  CHECK_THAT(judge({{0b010}, {0}, {0}, {0}}), mentions("lowest_flips"));
  CHECK_THAT(judge({{0b110}, {0}, {0}, {1}}), mentions("2 variables from its start"));
  CHECK_THAT(judge({{0b000}, {1}, {1}, {0}}), mentions("0 variables from its start"));
}

TEST_CASE("wrong results of the other ops are refused") {
  CHECK_THAT(said(spec::check_sat_initialize(33, 1, Words{~0U, 2})), mentions("assignments[1]"));
  CHECK_THAT(said(spec::check_sat_scores({1, {1, 0, 0}}, Words{1}, Scores{1}, Bytes{1, 1})),
             mentions("flags[1]"));
  CHECK_THAT(said(spec::check_sat_check(Scores{0, -1}, Bytes{1, 1})), mentions("solved[1]"));
  CHECK_THAT(said(spec::check_sat_best(Scores{3, 2, 2}, {2, 2})), mentions("no worse than 1"));
  CHECK_THAT(said(spec::check_sat_best(Scores{3, 2}, {1, 1})), mentions("one with 1"));
  CHECK_THAT(said(spec::check_sat_extract(Words{1}, 1, 1, 1, Bytes{1})), mentions("must be 255"));
}

}  // namespace
}  // namespace myelin
