#include <cfloat>
#include <cmath>
#include <stdexcept>

#include <myelin/oracle.hpp>
#include <myelin/spec.hpp>

#include "reference/fpu_mode.hpp"
#include "reference/products.hpp"
#include "support/catch.hpp"
#include "verdict.hpp"

namespace myelin::test {
namespace {

using enum TernaryMode;

bool allows(const TernaryMatrix& row, const Floats& x, TernaryMode mode, float y) {
  return !spec::check_ternary_gemm(row, x, 1, mode, Floats{y});
}

/// Both ends are allowed, and the floats next to them are not.
void check_range(const TernaryMatrix& row, const Floats& x, TernaryMode mode, float least,
                 float most) {
  CAPTURE(mode, least, most);
  CHECK(allows(row, x, mode, least));
  CHECK(allows(row, x, mode, most));
  CHECK_FALSE(allows(row, x, mode, std::nextafter(least, -INFINITY)));
  CHECK_FALSE(allows(row, x, mode, std::nextafter(most, INFINITY)));
}

/// Which of `finite`, the infinities and NaN the spec allows.
std::string outcomes(const TernaryMatrix& row, const Floats& x, TernaryMode mode,
                     float finite = 0) {
  std::string text;
  for (const auto& [y, name] :
       {std::pair{finite, "finite"}, {INFINITY, "+inf"}, {-INFINITY, "-inf"}, {NAN, "NaN"}}) {
    if (allows(row, x, mode, y)) text += (text.empty() ? "" : " ") + std::string(name);
  }
  return text;
}

TEST_CASE("the worked product has one answer, in every mode") {
  for (const TernaryMode mode : kTernaryModes) {
    const auto check = [&](const Floats& y) {
      return verdict(spec::check_ternary_gemm(worked_example(), Floats{1, 2, 3, 4}, 1, mode, y));
    };
    CHECK(check({13.5F, 0}) == kAllowed);
    CHECK(check({13.500001F, 0}) ==
          "y[0] is 13.50000095 (0x41580001), but must be zero or normal, and within 0 of 13.5");
    for (const float wrong : {FLT_MIN, FLT_TRUE_MIN, INFINITY, NAN})
      CHECK_THAT(check({13.5F, wrong}), mentions("y[1]"));
    CHECK_FALSE(spec::check_ternary_gemm(worked_example(), Int8s{1, 2, 3, 4}, Floats{-2}, 1, mode,
                                         Floats{-27, 0}));
    CHECK(spec::check_ternary_gemm(worked_example(), Int8s{1, 2, 3, 4}, Floats{-2}, 1, mode,
                                   Floats{13.5F, 0}));
    check_range({{1, 0, 8}}, {}, mode, 0, 0);
  }
}

TEST_CASE("the first violation is the first in row-major order") {
  const Floats x = {1, 1, 2, 2, 3, 3, 4, 4};
  const auto found =
      spec::check_ternary_gemm(worked_example(), x, 2, Limbs, Floats{13.5F, 9, 9, 0});
  CHECK(found.value_or(spec::Violation{}).index == 1);
}

TEST_CASE("a chain may lose half a last place for each term that is not zero") {
  // 1 + 8 x 2^-24 is exact, and the chain's 1 is at the very end of the bound.
  Floats x(12, 0x1p-24F);
  x[0] = 1;
  x[1] = 0;
  const TernaryMatrix row = one_row({1, 1, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1}, {1});
  for (const TernaryMode mode : {Chain, ChainSkipZeros}) {
    CHECK(oracle::ternary_gemv(row, x, mode) == Floats{1});
    check_range(row, x, mode, 1, 1 + 0x1p-20F);
  }
}

TEST_CASE("limbs may lose half a quantum for each rounded activation under a weight") {
  // The outlier makes the quantum 2^-1, so each 1.25 is a tie that rounds down.
  const Floats x = {0x1p20F, 1.25F, 1.25F, 1.25F, 1.25F, 1.25F, 3};
  const TernaryMatrix row = one_row({0, 1, 1, 1, 1, 0, -1}, {-2});
  CHECK(oracle::ternary_gemv(row, x) == Floats{-2});
  // The last rounding may add 2^-22, which is half a last place at -6 and a whole one at -2.
  check_range(row, x, Limbs, -6, -2 + 0x1p-22F);
  check_range(row, x, Chain, -4, -4);
}

TEST_CASE("an outlier reaches no further than its block and its group") {
  Floats x(130, 1.25F);
  x[0] = 0x1p30F;
  Int8s trits(130);
  trits[128] = 1;
  check_range(one_row(trits, {1}), x, Limbs, 1.25F, 1.25F);
  trits[128] = 0;
  trits[65] = 1;
  check_range(one_row(trits, {1, 1}), x, Limbs, 1.25F, 1.25F);
  CHECK(allows(one_row(trits, {1}), x, Limbs, 0));
}

TEST_CASE("a block's sum may round once as it becomes a float, and once as it is added") {
  // The quantum is 1, and the sum is 2^24 + 1.
  const Floats x = {0x1p22F - 1, 0x1p22F - 1, 0x1p22F - 1, 0x1p22F - 1, 5};
  check_range(one_row({1, 1, 1, 1, 1}, {1}), x, Limbs, 0x1p24F - 1, 0x1p24F + 2);
}

TEST_CASE("an int8 block is exact, where a chain is not") {
  const TernaryMatrix row = one_row(Int8s(4096, 1), {0.1F});
  const Int8s x(4096, -128);
  const float exact = 0.1F * -0x1p19F;
  const Floats beside = {std::nextafter(exact, 0.0F)};
  CHECK_FALSE(spec::check_ternary_gemm(row, x, {}, 1, Limbs, Floats{exact}));
  CHECK(spec::check_ternary_gemm(row, x, {}, 1, Limbs, beside));
  CHECK_FALSE(spec::check_ternary_gemm(row, x, {}, 1, Chain, beside));
}

TEST_CASE("a flush may lose a partial sum below FLT_MIN, and nothing above it") {
  for (const TernaryMode mode : kTernaryModes) {
    const Floats x = {FLT_MIN, FLT_MIN};
    CHECK(oracle::ternary_gemv(one_row({1, 1}, {0.5F, 5}), x, mode) == Floats{5 * FLT_MIN});
    check_range(one_row({1, 1}, {0.5F, 5}), x, mode, 5 * FLT_MIN, 6 * FLT_MIN);
    check_range(one_row({1, 1}, {4, 0.5F}), x, mode, 4.5F * FLT_MIN, 4.5F * FLT_MIN);
    check_range(one_row({1}, {0x1p100F}), {FLT_MIN / 2}, mode, 0, 0);
    CHECK_FALSE(allows(one_row({1}, {0.5F}), {FLT_MIN}, mode, FLT_MIN / 2));
  }
}

TEST_CASE("each mode has its own rule for an activation that is not finite") {
  CHECK(outcomes(one_row({0, 1}, {1}), {INFINITY, 2}, Limbs, 2) == "NaN");
  CHECK(outcomes(one_row({0, 1}, {1}), {INFINITY, 2}, Chain, 2) == "NaN");
  CHECK(outcomes(one_row({0, 1}, {1}), {NAN, 2}, ChainSkipZeros, 2) == "finite");
  CHECK(outcomes(one_row({-1, 1}, {1}), {INFINITY, 2}, Limbs) == "NaN");
  CHECK(outcomes(one_row({-1, 1}, {1}), {INFINITY, 2}, Chain) == "-inf");
  CHECK(outcomes(one_row({-1, 1}, {1}), {INFINITY, INFINITY}, Chain) == "NaN");
  CHECK(outcomes(one_row({1}, {FLT_MIN / 2}), {INFINITY}, ChainSkipZeros) == "NaN");
}

TEST_CASE("an infinite scale takes the sign of its term") {
  CHECK(outcomes(one_row({0, -1}, {INFINITY}), {1, 2}, Limbs) == "-inf");
  CHECK(outcomes(one_row({0, -1}, {INFINITY}), {1, 2}, Chain) == "NaN");
  CHECK(outcomes(one_row({0, -1}, {-INFINITY}), {1, 2}, ChainSkipZeros) == "+inf");
  CHECK(outcomes(one_row({1, -1}, {INFINITY}), {2, 2}, Limbs) == "NaN");
  CHECK(outcomes(one_row({0}, {NAN}), {1}, Limbs) == "NaN");
  CHECK(outcomes(one_row({0}, {NAN}), {1}, ChainSkipZeros) == "finite");
  // Quantising may leave this sum with any sign.
  CHECK(outcomes(one_row({0, 1}, {INFINITY}), {1, 0x1p-30F}, Limbs) == "+inf -inf NaN");
}

TEST_CASE("infinity is allowed only where a partial sum can overflow") {
  const TernaryMatrix row = one_row({1, 1, -1}, {1});
  CHECK(outcomes(row, {0x1p127F, 0x1p127F, 0x1p127F}, Chain, 0x1p127F) == "+inf");
  CHECK(outcomes(row, {0x1p127F, 0x1p127F, 0x1p127F}, Limbs, 0x1p127F) == "finite");
  CHECK(outcomes(row, {FLT_MAX, 0x1p102F, 0}, Chain, FLT_MAX) == "finite");
  CHECK(outcomes(row, {-FLT_MAX, -0x1p103F, 0}, Chain, -FLT_MAX) == "-inf");
  // Quantising can round FLT_MAX up to 2^128.
  CHECK(oracle::ternary_gemv(row, Floats{FLT_MAX, 0, 0}) == Floats{INFINITY});
  CHECK(outcomes(row, {FLT_MAX, 0, 0}, Limbs, FLT_MAX) == "finite +inf");
}

std::string verdict_on_oracle(const Product& p, TernaryMode mode) {
  auto found = spec::check_ternary_gemm(p.weights, p.x, p.batch, mode,
                                        oracle::ternary_gemm(p.weights, p.x, p.batch, mode));
  if (found) return "float: " + found->message;
  return verdict(spec::check_ternary_gemm(
      p.weights, p.x_int8, p.x_scales, p.batch, mode,
      oracle::ternary_gemm(p.weights, p.x_int8, p.x_scales, p.batch, mode)));
}

TEST_CASE("the oracle is inside the bound") {
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    const Product product = draw_product(seed);
    for (const TernaryMode mode : kTernaryModes) {
      CAPTURE(seed, mode);
      REQUIRE(verdict_on_oracle(product, mode) == kAllowed);
    }
  }
}

TEST_CASE("the oracle is inside the bound over several int8 blocks of the largest terms") {
  const std::size_t columns = 2 * kTernaryInt8Block + 1;
  const Product product{one_row(Int8s(columns, -1), {0.3F}),
                        1,
                        Floats(columns, -0.99999994F),
                        Int8s(columns, -127),
                        {FLT_MIN}};
  for (const TernaryMode mode : kTernaryModes) CHECK(verdict_on_oracle(product, mode) == kAllowed);
}

TEST_CASE("one wrong trit or scale among 4096 weights is outside the bound") {
  oracle::Random random(5);
  Int8s trits = random.trits(4096);
  Floats scales = random.uniforms(32);
  Floats x = random.uniforms(4096);
  trits[700] = 1;
  scales[700 / 128] = x[700] = 0.125F;
  const TernaryMatrix right = one_row(trits, scales);
  TernaryMatrix wrong_scale = right;
  wrong_scale.scales[700 / 128] *= 1.125F;
  trits[700] = 0;
  for (const TernaryMode mode : kTernaryModes) {
    CHECK(allows(right, x, mode, oracle::ternary_gemv(right, x, mode)[0]));
    CHECK_FALSE(allows(right, x, mode, oracle::ternary_gemv(one_row(trits, scales), x, mode)[0]));
    CHECK_FALSE(allows(right, x, mode, oracle::ternary_gemv(wrong_scale, x, mode)[0]));
  }
}

TEST_CASE("the spec says the same in every mode of the host's FPU") {
  const auto verdicts = [] {
    std::string text;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
      const Product p = draw_product(seed);
      const Floats y = oracle::Random(seed).boundaries(p.weights.shape.rows * p.batch);
      const TernaryMode mode = kTernaryModes[seed % kTernaryModes.size()];
      text += verdict(spec::check_ternary_gemm(p.weights, p.x, p.batch, mode, y));
      text += verdict(spec::check_ternary_gemm(p.weights, p.x_int8, p.x_scales, p.batch, mode, y));
    }
    return text;
  };
  const std::string expected = verdicts();
  for (const FpuMode mode : all_fpu_modes()) {
    CAPTURE(mode.rounding, mode.flush);
    const InFpuMode scope(mode);
    CHECK(verdicts() == expected);
  }
}

TEST_CASE("the product's spec refuses sizes that do not fit") {
  const auto check = [](const TernaryMatrix& weights, std::size_t x, std::size_t x_scales,
                        std::size_t y) {
    return spec::check_ternary_gemm(weights, Int8s(x), Floats(x_scales), 2, Limbs, Floats(y));
  };
  CHECK_FALSE(check(worked_example(), 8, 2, 4));
  CHECK_THROWS_WITH(check(worked_example(), 7, 2, 4), mentions("x has 7"));
  CHECK_THROWS_WITH(check(worked_example(), 8, 1, 4), mentions("x_scales has 1"));
  CHECK_THROWS_WITH(check(worked_example(), 8, 2, 5), mentions("y has 5"));
  CHECK_THROWS_WITH(check({{1, 1, 1}, {}, {1}}, 2, 2, 2), mentions("words has 0"));
  CHECK_THROWS_WITH(check({{1, 1, 1}, {0}, {}}, 2, 2, 2), mentions("scales has 0"));
  CHECK_THROWS_AS(check({{1, 1, 0}, {0}, {1}}, 2, 2, 2), std::invalid_argument);
}

}  // namespace
}  // namespace myelin::test
