// exp and log2 at their worst inputs, and what the spec allows and forbids.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include <myelin/oracle.hpp>
#include <myelin/spec/routing.hpp>

#include "backends/cpu/floats.hpp"
#include "backends/cpu/math.hpp"
#include "bits/elementary.hpp"
#include "support/catch.hpp"

namespace myelin {
namespace {

using bits::bits_of;
using bits::float_of;
using bits::kInfinity;
using test::mentions;
using Floats = std::vector<float>;

constexpr const char* kAllowed = "allowed";

std::string verdict(const std::optional<spec::Violation>& violation) {
  return violation ? violation->message : kAllowed;
}

float moved(float x, int places) { return float_of(bits_of(x) + places); }

/// In units of 2^-24.
double relative_error(float result, double due) { return std::abs(result / due - 1) * 0x1p24; }
double ulps(float result, double due) {
  return std::abs(result - due) / std::ldexp(1, std::ilogb(due) - 23);
}

TEST_CASE("exp and log2 have their stated errors at their worst inputs") {
  const float exp_in_ulps = float_of(0xC0BB2813);
  const float exp_relative = float_of(0x40BAC7D6);
  const float log2_both = float_of(0x3F343461);
  const auto is_just_below = [](double error, double bound) {
    return error <= bound && error > bound - 0.011;
  };
  CHECK(is_just_below(ulps(oracle::exp(exp_in_ulps), std::exp(double{exp_in_ulps})), 0.9));
  CHECK(is_just_below(relative_error(oracle::exp(exp_relative), std::exp(double{exp_relative})),
                      detail::kExpWorstError));
  CHECK(is_just_below(ulps(oracle::log2(log2_both), std::log2(double{log2_both})), 0.96));
  CHECK(is_just_below(relative_error(oracle::log2(log2_both), std::log2(double{log2_both})),
                      detail::kLog2WorstError));
}

TEST_CASE("exp and log2 are exact where they promise it, and end where floats do") {
  CHECK(oracle::exp(0) == 1);
  CHECK(oracle::exp(-0x1p-127F) == 1);
  CHECK(bits_of(oracle::exp(-kInfinity)) == 0);
  CHECK(std::isnormal(oracle::exp(float_of(0xC2AEAC4F))));
  CHECK(bits_of(oracle::exp(float_of(0xC2AEAC50))) == 0);
  CHECK(std::isfinite(oracle::exp(float_of(0x42B17217))));
  CHECK(oracle::exp(float_of(0x42B17218)) == kInfinity);
  for (int n = -126; n <= 127; ++n)
    CHECK(oracle::log2(std::ldexp(1.0F, n)) == static_cast<float>(n));
  CHECK(bits_of(oracle::log2(1)) == 0);
  CHECK(oracle::log2(-0x1p-127F) == -kInfinity);
  CHECK(oracle::log2(kInfinity) == kInfinity);
  CHECK(bits_of(oracle::log2(-1)) == 0x7FFFFFFF);
}

TEST_CASE("the shipped exp and log2, which were measured, have the oracle's bits") {
  Floats inputs = oracle::Random(1).boundaries(5000);
  for (std::uint64_t bits = 0; bits >> 32 == 0; bits += 65521) inputs.push_back(float_of(bits));
  for (const std::uint32_t edge : {0xC2AEAC4F, 0xC2B00000, 0x42B17217U, 0x42B20000U, 0x3F3504F3U}) {
    for (int step = -2; step <= 2; ++step) inputs.push_back(float_of(edge + step));
  }
  Floats expected;
  for (const float x : inputs) expected.insert(expected.end(), {oracle::exp(x), oracle::log2(x)});
  const auto compare = [&]<class Math>(Math) {
    Floats actual;
    {
      const cpu::FloatMode mode;
      for (const float x : inputs)
        actual.insert(actual.end(), {bits::exp<Math>(x), bits::log2<Math>(x)});
    }
    const auto mismatch = oracle::compare(expected, actual);
    CHECK((mismatch ? oracle::describe(*mismatch) : "").empty());
  };
  compare(cpu::ModelMath{});
  if (cpu::has_native_math()) compare(cpu::NativeMath{});
}

TEST_CASE("the spec takes a softmax rounded from doubles, and none that is 32 places off") {
  const Floats x = oracle::Random(1).uniforms(1500);
  const ScoreShape shape{1, x.size()};
  double sum = 0;
  for (const float logit : x) sum += std::exp(double{logit});
  Floats y;
  for (const float logit : x) y.push_back(static_cast<float>(std::exp(double{logit}) / sum));
  CHECK(verdict(spec::check_softmax(x, shape, y)) == kAllowed);
  for (const int places : {-32, 32}) {
    Floats wrong = y;
    wrong[1200] = moved(y[1200], places);
    CHECK_THAT(verdict(spec::check_softmax(x, shape, wrong)), mentions("y[1200]"));
  }
  CHECK_THAT(verdict(spec::check_softmax(Floats{0, -kInfinity}, {1, 2}, Floats{1, 0x1p-126F})),
             mentions("y[1]"));
  CHECK_THAT(verdict(spec::check_softmax(Floats{0.5}, {1, 1, ScoreKind::Probabilities},
                                         Floats{moved(0.5, 1)})),
             mentions("y[0]"));
  CHECK_THROWS_AS(spec::check_softmax(x, shape, Floats(3)), std::invalid_argument);
}

TEST_CASE("the spec has one right top-k") {
  const Floats scores{5, -kInfinity, 5};
  const auto judge = [&](const Routes& routes) {
    return verdict(spec::check_routing_top_k(scores, {1, 3}, 4, routes));
  };
  CHECK(judge({{0, 2, 1, -1}, {0.5, 0.5, 0, 0}}) == kAllowed);
  CHECK_THAT(judge({{2, 0, 1, -1}}), mentions("indices[0] is 2"));
  CHECK_THAT(judge({{0, 2, -1, -1}}), mentions("indices[2] is -1"));
  CHECK_THAT(judge({{0, 2, 1, -1}, {0.5, 0.50001F, 0, 0}}), mentions("probabilities[1]"));
  CHECK_THAT(judge({{0, 2, 1, -1}, {0.5, 0.5, 0, 0.5}}), mentions("probabilities[3]"));
}

TEST_CASE("the spec holds each entropy, their sum and their maximum") {
  const auto judge = [](ScoreKind kind, const Floats& scores, const Entropy& entropy) {
    return verdict(spec::check_routing_entropy(scores, {2, 3, kind}, entropy));
  };
  const Floats logits{1, 2, 3, 0, 0, -kInfinity};
  constexpr float kFirst = 1.200893F;
  using enum ScoreKind;
  CHECK(judge(Logits, logits, {{kFirst, 1}, {kFirst + 1, kFirst}}) == kAllowed);
  CHECK_THAT(judge(Logits, logits, {{1.200896F, 1}, {2.200896F, 1.200896F}}),
             mentions("entropies[0]"));
  CHECK_THAT(judge(Logits, logits, {{kFirst, 1}, {moved(kFirst + 1, 4), kFirst}}), mentions("sum"));
  CHECK_THAT(judge(Logits, logits, {{kFirst, 1}, {kFirst + 1, 1}}), mentions("max"));

  const Floats given{0.5, 0.25, 1e-8F, 3e38F, 0, 0};
  CHECK(judge(Probabilities, given, {{1, -kInfinity}, {-kInfinity, 1}}) == kAllowed);
  CHECK_THAT(judge(Probabilities, given, {{moved(1, 8), -kInfinity}, {-kInfinity, 1}}),
             mentions("entropies[0]"));
  CHECK_THAT(judge(Probabilities, given, {{1, -3e38F}, {-3e38F, 1}}), mentions("entropies[1]"));
}

TEST_CASE("the spec rounds each step of the ops on vectors once") {
  // Two roundings would give 0.
  const Floats above_one{moved(1, 1)};
  const Floats logits{-moved(1, 2)};
  CHECK(verdict(spec::check_neuro_bias_logits(logits, above_one, above_one[0], Floats{0x1p-46F})) ==
        kAllowed);
  CHECK_THAT(verdict(spec::check_neuro_bias_logits(logits, above_one, above_one[0], Floats{0})),
             mentions("biased[0]"));

  const Floats state{1, 3, 3};
  const Floats adaptation{0, 1, 1};
  CHECK(verdict(spec::check_adjusted_argmax(state, adaptation, 1, {1, 2})) == kAllowed);
  CHECK_THAT(verdict(spec::check_adjusted_argmax(state, adaptation, 1, {2, 2})), mentions("index"));
  CHECK_THAT(verdict(spec::check_adjusted_argmax(state, adaptation, 1, {1, 3})), mentions("score"));

  CHECK(verdict(spec::check_membrane_dvdt(state, adaptation, -0.5, {10, 4})) == kAllowed);
  CHECK_THAT(verdict(spec::check_membrane_dvdt(state, adaptation, -0.5, {moved(10, 4), 4})),
             mentions("sum"));
  CHECK_THAT(verdict(spec::check_membrane_dvdt(state, adaptation, -0.5, {10, moved(4, 1)})),
             mentions("max"));
}

}  // namespace
}  // namespace myelin
