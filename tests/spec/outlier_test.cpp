// Prints the outlier table of docs/numerics.md.
#include <algorithm>
#include <cmath>
#include <cstdio>

#include <myelin/oracle.hpp>
#include <myelin/spec.hpp>

#include "support/catch.hpp"
#include "verdict.hpp"

namespace myelin::test {
namespace {

constexpr TernaryShape kShape{64, 4096, 128};

/// The largest error of any row, over that row's sum of |w x|. Activations are uniform in [-1, 1),
/// but for `outlier` under a zero weight at the start of every `stride` columns.
double worst_error(TernaryMode mode, float outlier, std::size_t stride) {
  oracle::Random random(68);
  Int8s trits = random.trits(kShape.rows * kShape.columns);
  Floats x = random.uniforms(kShape.columns);
  for (std::size_t i = 0; i < trits.size(); i += stride) {
    trits[i] = 0;
    x[i % kShape.columns] = outlier;
  }
  const TernaryMatrix weights{kShape, oracle::pack_ternary(trits),
                              Floats(kShape.rows * kShape.groups_per_row(), 1)};
  const Floats y = oracle::ternary_gemv(weights, x, mode);
  CHECK(verdict(spec::check_ternary_gemm(weights, x, 1, mode, y)) == kAllowed);

  double worst = 0;
  for (std::size_t m = 0; m < kShape.rows; ++m) {
    // Sums of these multiples of 2^-23 are exact in a double.
    double exact = 0;
    double magnitudes = 0;
    for (std::size_t k = 0; k < kShape.columns; ++k) {
      const double term = trits[m * kShape.columns + k] * static_cast<double>(x[k]);
      exact += term;
      magnitudes += std::fabs(term);
    }
    worst = std::max(worst, std::fabs(y[m] - exact) / magnitudes);
  }
  return worst;
}

TEST_CASE("an outlier under a zero weight costs limbs accuracy, and a chain none", "[outlier]") {
  const double chain_without = worst_error(TernaryMode::Chain, 0, kTernaryFloatBlock);
  std::puts("outlier  limbs, one  limbs, each block  chain");
  for (const float outlier : {0.0F, 1e2F, 1e3F, 1e5F, 1e7F}) {
    const double one = worst_error(TernaryMode::Limbs, outlier, kShape.columns);
    const double each = worst_error(TernaryMode::Limbs, outlier, kTernaryFloatBlock);
    const double chain = worst_error(TernaryMode::Chain, outlier, kTernaryFloatBlock);
    std::printf("%-7.0e  %-10.1e  %-17.1e  %.1e\n", outlier, one, each, chain);
    CHECK(chain == chain_without);
    CHECK((each > chain) == (outlier > 0));
  }
}

}  // namespace
}  // namespace myelin::test
