#include "reference/fpu_mode.hpp"

#include <cfloat>

#include <myelin/oracle.hpp>

#include "reference/operands.hpp"
#include "reference/products.hpp"
#include "support/catch.hpp"

namespace myelin::test {
namespace {

using Bits = std::vector<std::uint64_t>;

void append(Bits& bits, const std::vector<float>& values) {
  for (const float value : values) bits.push_back(bits_of(value));
}

Bits float_model_results() {
  Bits bits;
  for (std::size_t i = 0; i < hard_operands().size(); i += 7) {
    const auto [a, b, c] = hard_operands()[i];
    append(bits, {oracle::flush(a), oracle::add(a, b), oracle::mul(a, b), oracle::fma(a, b, c),
                  oracle::div(a, b), oracle::sqrt(a), oracle::scaled_fma(a, b, -30, c),
                  oracle::to_float(bits_of(a))});
    bits.push_back(oracle::less(a, b) ? 1 : 0);
    if (oracle::is_finite(a)) bits.push_back(oracle::to_integer(a, 22 - oracle::exponent_of(a)));
  }
  return bits;
}

/// The inputs are drawn inside the mode too.
Bits ternary_results() {
  Bits bits;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const Product p = draw_product(seed);
    for (const TernaryMode mode : kTernaryModes) {
      append(bits, oracle::ternary_gemm(p.weights, p.x, p.batch, mode));
      append(bits, oracle::ternary_gemm(p.weights, p.x_int8, p.x_scales, p.batch, mode));
    }
    const TernaryMatrix quantised = oracle::ternary_quantize(p.x, {1, p.x.size(), 1 + seed % 3});
    append(bits, quantised.scales);
    bits.insert(bits.end(), quantised.words.begin(), quantised.words.end());
    append(bits, {oracle::Random(seed).unit()});
  }
  return bits;
}

std::string subnormal_mismatch() {
  const auto mismatch = oracle::compare(std::vector{0.0F}, std::vector{from_bits(0x00400000)});
  return mismatch ? oracle::describe(*mismatch) : kNoDifference;
}

Bits host_results() {
  volatile float smallest = FLT_MIN;
  volatile float tiny = 0x1p-30F;
  Bits bits;
  append(bits, {smallest / 2, 1 + tiny, 1 - tiny, tiny - 1});
  return bits;
}

TEST_CASE("the oracles give the same bits in every mode of the host's FPU") {
  const Bits floats = float_model_results();
  const Bits ternary = ternary_results();
  const std::string mismatch = subnormal_mismatch();
  const Bits host = host_results();
  for (const FpuMode mode : all_fpu_modes()) {
    CAPTURE(mode.rounding, mode.flush);
    const InFpuMode scope(mode);
    REQUIRE((host_results() == host) == (mode.rounding == FE_TONEAREST && !mode.flush));
    CHECK_FALSE(oracle::compare(floats, float_model_results()));
    CHECK_FALSE(oracle::compare(ternary, ternary_results()));
    CHECK(subnormal_mismatch() == mismatch);
  }
}

}  // namespace
}  // namespace myelin::test
