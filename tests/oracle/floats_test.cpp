#include <myelin/oracle/floats.hpp>

#include <cfloat>
#include <cmath>
#include <map>

#include <myelin/oracle/inputs.hpp>

#include "reference/operands.hpp"
#include "reference/rule.hpp"
#include "support/catch.hpp"

namespace myelin::test {
namespace {

using rule::Flush;

constexpr std::uint32_t kMinusZero = 0x80000000;
constexpr std::uint32_t kSmallestNormal = 0x00800000;
constexpr std::uint32_t kNan = 0x7FFFFFFF;

void require_rule(float (*expected)(float, float), float (*actual)(float, float)) {
  REQUIRE(first_difference([&](float a, float b, float) { return bits_of(expected(a, b)); },
                           [&](float a, float b, float) { return bits_of(actual(a, b)); }) ==
          kNoDifference);
}

std::string difference_of_fma(int exponent, Flush flush) {
  return first_difference(
      [&](float a, float b, float c) {
        return bits_of(rule::scaled_fma(a, b, exponent, c, flush));
      },
      [&](float a, float b, float c) {
        return bits_of(exponent == 0 ? oracle::fma(a, b, c)
                                     : oracle::scaled_fma(a, b, exponent, c));
      });
}

TEST_CASE("add follows the rule") { require_rule(rule::add, oracle::add); }

TEST_CASE("mul follows the rule") {
  require_rule([](float a, float b) { return rule::mul(a, b); }, oracle::mul);
}

TEST_CASE("div follows the rule") {
  require_rule([](float a, float b) { return rule::div(a, b); }, oracle::div);
}

TEST_CASE("sqrt follows the rule") {
  // Boost's integer root is slow, and the operands repeat.
  std::map<std::uint32_t, float> roots;
  for (const Operands& operands : hard_operands()) roots[bits_of(operands.a)] = 0;
  for (auto& [bits, root] : roots) root = rule::sqrt(from_bits(bits));
  REQUIRE(first_difference([&](float a, float, float) { return bits_of(roots[bits_of(a)]); },
                           [](float a, float, float) { return bits_of(oracle::sqrt(a)); }) ==
          kNoDifference);
}

TEST_CASE("fma and scaled_fma follow the rule") {
  const int exponent = GENERATE(0, -1, 24, -147, 106, -4096, 4096);
  CAPTURE(exponent);
  REQUIRE(difference_of_fma(exponent, Flush::AfterRounding) == kNoDifference);
}

TEST_CASE("the hard operands tell the model from both obvious ways to flush") {
  REQUIRE(difference_of_fma(0, Flush::IeeeResult) != kNoDifference);
  REQUIRE(difference_of_fma(0, Flush::ExactValue) != kNoDifference);
}

TEST_CASE("less follows the rule") {
  REQUIRE(first_difference([](float a, float b, float) { return rule::less(a, b); },
                           [](float a, float b, float) { return oracle::less(a, b); }) ==
          kNoDifference);
}

TEST_CASE("exponent_of follows the rule") {
  REQUIRE(first_difference([](float a, float, float) { return rule::exponent_of(a); },
                           [](float a, float, float) {
                             return std::isfinite(a) ? oracle::exponent_of(a) : 0;
                           }) == kNoDifference);
}

TEST_CASE("to_integer follows the rule") {
  const int result_bits = GENERATE(-41, -40, -1, 0, 1, 2, 22, 23, 24, 61);
  CAPTURE(result_bits);
  const auto scaled = [&](std::int64_t (*to_integer)(float, int)) {
    return [=](float a, float, float) {
      return std::isfinite(a) ? to_integer(a, result_bits - oracle::exponent_of(a)) : 0;
    };
  };
  REQUIRE(first_difference(scaled(rule::to_integer), scaled(oracle::to_integer)) == kNoDifference);
}

TEST_CASE("to_float follows the rule") {
  std::vector<std::int64_t> values = {INT64_MIN, INT64_MAX};
  for (int shift = 0; shift <= 37; ++shift) {
    // With 25 bits the odd ones are ties, and the last carries into the next binade.
    for (const std::int64_t digits : {0, 1, 0xFFFFFF, 0x1000001, 0x1000003, 0x1FFFFFF}) {
      for (const int offset : {-1, 0, 1}) {
        values.push_back((digits << shift) + offset);
        values.push_back(-values.back());
      }
    }
  }
  oracle::Random random(1);
  for (int i = 0; i < 2000; ++i)
    values.push_back(static_cast<std::int64_t>(random.next()) >> (i % 64));
  for (const std::int64_t value : values) {
    CAPTURE(value);
    REQUIRE(bits_of(oracle::to_float(value)) == bits_of(rule::to_float(value)));
  }
}

// The expected bits from here on were measured on an sm_90 card with -ftz=true.

TEST_CASE("tininess is detected after rounding, as on the GPU") {
  struct Row {
    std::uint32_t a, b, c, gpu;
    Flush wrong_way;
  };
  const Row row =
      GENERATE(Row{0x20000001, 0x1FFFFFFE, 0, kSmallestNormal, Flush::ExactValue},
               Row{0x9A000000, 0x19800000, kSmallestNormal, kSmallestNormal, Flush::ExactValue},
               Row{0x9A400000, 0x19800000, kSmallestNormal, 0, Flush::IeeeResult},
               Row{0x3F7FFFFF, kSmallestNormal, 0, 0, Flush::IeeeResult});
  const auto [a, b, c] = Operands{from_bits(row.a), from_bits(row.b), from_bits(row.c)};
  CAPTURE(row.a);
  CHECK(bits_of(oracle::fma(a, b, c)) == row.gpu);
  CHECK(bits_of(rule::scaled_fma(a, b, 0, c, row.wrong_way)) != row.gpu);
  if (row.c == 0) {
    CHECK(bits_of(oracle::mul(a, b)) == row.gpu);
    CHECK(bits_of(rule::mul(a, b, row.wrong_way)) != row.gpu);
  }
}

TEST_CASE("a quotient just below FLT_MIN is flushed, as on the GPU") {
  CHECK(bits_of(oracle::div(from_bits(0x00FFFFFF), 2)) == 0);
  CHECK(bits_of(rule::div(from_bits(0x00FFFFFF), 2, Flush::IeeeResult)) == kSmallestNormal);
}

TEST_CASE("subnormals behave as on the GPU") {
  const float subnormal = from_bits(0x00400000);
  CHECK(bits_of(oracle::flush(-subnormal)) == kMinusZero);
  CHECK(bits_of(oracle::flush(FLT_MIN)) == kSmallestNormal);
  CHECK(bits_of(oracle::mul(-subnormal, 4)) == kMinusZero);
  CHECK(bits_of(oracle::mul(-FLT_MIN, 0.5F)) == kMinusZero);
  CHECK(bits_of(oracle::fma(FLT_MIN, 0.5F, FLT_MIN)) == 0x00C00000);
  CHECK(bits_of(oracle::div(subnormal, 0.25F)) == 0);
  CHECK(oracle::div(0.25F, subnormal) == INFINITY);
  CHECK(bits_of(oracle::div(subnormal, subnormal)) == kNan);
  CHECK(bits_of(oracle::sqrt(subnormal)) == 0);
  CHECK(bits_of(oracle::sqrt(-subnormal)) == kMinusZero);
  CHECK_FALSE(oracle::less(0, subnormal));
}

TEST_CASE("every NaN result is the GPU's") {
  const float payload = from_bits(0xFFA00123);
  for (const float result :
       {oracle::add(INFINITY, -INFINITY), oracle::mul(0, INFINITY), oracle::fma(0, INFINITY, 1),
        oracle::div(0, 0), oracle::sqrt(-1), oracle::add(payload, 1), oracle::mul(1, payload),
        oracle::fma(1, 1, payload), oracle::div(payload, 1), oracle::sqrt(payload),
        oracle::flush(payload)}) {
    CHECK(bits_of(result) == kNan);
  }
}

}  // namespace
}  // namespace myelin::test
