// Statistics and verdicts, on samples that are made up.
#include "budget/verdict.hpp"

#include <cmath>
#include <numbers>

#include <myelin/oracle/inputs.hpp>

#include "support/catch.hpp"

namespace myelin::budget {
namespace {

using Samples = std::vector<double>;

Manifest timed(Samples samples) {
  return {"cuda",
          {{"device", {{"name", std::string("H100")}, {"uuid", std::string("GPU-1")}}}},
          {},
          {{"row", "op", "automatic", {{"x.0", 4}}, 1, 3, std::move(samples)}}};
}

Manifest steady(double microseconds) { return timed(Samples(8, microseconds)); }

Manifest counted(std::uint64_t count, const std::string& nvcc = "13.0.88") {
  return {"sim", {{"toolchain", {{"nvcc", nvcc}}}}, {}, {{.name = "k", .counts = {{"n", count}}}}};
}

std::string_view verdict(const Manifest& base, const Manifest& current, const Limits& limits = {}) {
  return to_string(overall(compare(base, current, limits)));
}

/// How often each verdict ends a paired comparison, where rounds have log-normal noise.
std::map<Verdict, int> outcomes(double ratio, double noise, int comparisons) {
  oracle::Random random(7);
  const auto unit = [&] { return static_cast<double>((random.next() >> 11) + 1) * 0x1p-53; };
  std::map<Verdict, int> counts;
  for (int i = 0; i < comparisons; ++i) {
    Samples ratios;
    Verdict last = Verdict::Noisy;
    for (const std::size_t rounds : kLooks) {
      while (last == Verdict::Noisy && ratios.size() < rounds) {
        const double radius = std::sqrt(-2 * std::log(unit()));
        ratios.push_back(ratio *
                         std::exp(noise * radius * std::cos(2 * std::numbers::pi * unit())));
      }
      last = judge_pairs({}, ratios, 2).verdict;
    }
    ++counts[last];
  }
  return counts;
}

TEST_CASE("a summary follows the worked example") {
  const Summary summary = summarize(Samples{400, 10, 300, 20, 250, 50, 100, 80});
  CHECK(summary.median == 90);
  CHECK(summary.p50 == 80);
  CHECK(summary.p95 == 400);
  CHECK(summary.mad == 75);
  CHECK(summary.dispersion == 75.0 / 90);
  CHECK(summary.mean == 151.25);
  CHECK(summary.min == 10);
  CHECK(summarize(Samples{3, 1, 2}).median == 2);
}

TEST_CASE("a summary of nothing, or round zero, is defined") {
  CHECK(summarize({}).p99 == 0);
  CHECK(summarize(Samples{0, 0, 0}).dispersion == 0);
  CHECK(std::isinf(summarize(Samples{-1, 0, 1}).dispersion));
}

TEST_CASE("the interval of ratios is Student's") {
  // Logarithms of -1 and 1 have a standard error of 1 / sqrt(7), and t(0.995, 7) is 3.49948.
  Samples ratios(4, std::numbers::e);
  ratios.resize(8, 1 / std::numbers::e);
  const Estimate ratio = mean_ratio(ratios, 0.99);
  CHECK(std::abs(ratio.value - 1) < 1e-12);
  CHECK(std::abs(std::log(ratio.high) * std::sqrt(7) - 3.49948) < 1e-5);
  CHECK(std::abs(ratio.low * ratio.high - 1) < 1e-12);
}

TEST_CASE("times are held to the budget, strictly") {
  const Limits loose{.budget_percent = 10, .floor_us = 2};
  CHECK(verdict(steady(100), steady(130), loose) == "fail");
  CHECK(verdict(steady(100), steady(110), loose) == "pass");
  CHECK(verdict(steady(10), steady(11.5), loose) == "pass");
  CHECK(verdict(steady(100), steady(102)) == "pass");
  CHECK(verdict(steady(100), steady(102.1)) == "fail");
  CHECK(verdict(steady(10), steady(11.5)) == "fail");
  CHECK(verdict(steady(100), steady(50)) == "pass");
}

TEST_CASE("noise and too few samples never pass") {
  const Manifest scattered = timed({10, 20, 50, 80, 100, 250, 300, 400});
  CHECK(verdict(scattered, scattered) == "noisy");
  CHECK(verdict(steady(1e6), scattered) == "noisy");
  // Calm enough for the limit on dispersion, but not to tell 2%.
  const Manifest restless = timed({90, 92, 95, 99, 101, 105, 108, 110});
  CHECK(verdict(restless, restless) == "noisy");
  // Noise does not excuse what is slower beyond doubt.
  CHECK(verdict(scattered, steady(10000)) == "fail");
  CHECK(verdict(steady(0), steady(0)) == "noisy");
  CHECK(verdict(timed(Samples(7, 100)), steady(100)) == "insufficient_samples");
  CHECK(verdict(steady(100), timed({})) == "insufficient_samples");
}

TEST_CASE("rows that differ in anything else never pass") {
  Manifest other = steady(100);
  Row& row = other.rows[0];
  SECTION("device") { other.facts["device"]["name"] = std::string("A100"); }
  SECTION("card") { other.facts["device"]["uuid"] = std::string("GPU-2"); }
  SECTION("no device") { other.facts.clear(); }
  SECTION("backend") { other.backend = "cpu"; }
  SECTION("variant") { row.kernel_variant = "2"; }
  SECTION("dimensions") { row.input_dimensions["x.0"] = 5; }
  SECTION("seed") { row.seed = 2; }
  SECTION("kind") { row.counts["n"] = 1; }
  SECTION("a wrong base") { row.wrong = "y differs"; }
  CHECK(verdict(other, steady(100)) == "incomparable");
}

TEST_CASE("rows that are missing, new or wrong never pass") {
  Manifest more = steady(100);
  more.rows.push_back({"other"});
  CHECK(verdict(more, steady(100)) == "missing");
  CHECK(verdict(steady(100), more) == "new");
  more.rows[0].wrong = "y differs";
  CHECK(verdict(steady(100), more) == "wrong");
  more.rows.clear();
  CHECK(verdict(more, more) == "missing");
}

TEST_CASE("counts are held to the budget, under one release of nvcc") {
  CHECK(verdict(counted(100), counted(102)) == "pass");
  CHECK(verdict(counted(100), counted(103)) == "fail");
  CHECK(verdict(counted(100), counted(1)) == "pass");
  CHECK(verdict(counted(0), counted(1), {.budget_percent = 1000}) == "fail");
  CHECK(verdict(counted(100, "13.0"), counted(100)) == "pass");
  CHECK(verdict(counted(100, "13.1.88"), counted(100)) == "incomparable");
}

TEST_CASE("a paired failure needs a second look") {
  CHECK(judge_pairs({}, Samples(7, 1), 2).verdict == Verdict::InsufficientSamples);
  CHECK(judge_pairs({}, Samples(8, 1.01), 2).verdict == Verdict::Pass);
  CHECK(judge_pairs({}, Samples(8, 1.05), 2).verdict == Verdict::Noisy);
  CHECK(judge_pairs({}, Samples(16, 1.05), 2).verdict == Verdict::Fail);
  CHECK(judge_pairs({}, Samples(8, 0), 2).verdict == Verdict::Noisy);
  Samples one_unlucky_pair(8, 1.04);
  one_unlucky_pair.resize(16, 1);
  CHECK(judge_pairs({}, one_unlucky_pair, 2).verdict == Verdict::Noisy);
}

TEST_CASE("paired comparisons tell 5% from nothing, or say that they cannot") {
  CHECK(outcomes(1, 0.01, 500)[Verdict::Pass] == 500);
  CHECK(outcomes(1.05, 0.01, 500)[Verdict::Fail] == 500);
  CHECK(outcomes(1, 0.3, 500)[Verdict::Noisy] > 480);
}

TEST_CASE("all four looks together err in under 1% of comparisons") {
  // Right at the budget, any verdict but noisy is an error.
  CHECK(outcomes(1.02, 0.01, 10000)[Verdict::Noisy] >= 9900);
}

}  // namespace
}  // namespace myelin::budget
