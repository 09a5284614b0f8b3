// Float forms against the oracle's model, the host's FPU, and values worked by hand.
#include <bit>
#include <cfenv>
#include <cmath>
#include <functional>
#include <random>
#include <sstream>

#include <myelin/oracle/floats.hpp>

#include "evaluate.hpp"
#include "support/catch.hpp"

namespace myelin::sim::test {
namespace {

using Bits = std::uint64_t;

constexpr Bits kOne = 0x3F800000;
constexpr Bits kNan = 0x7FFFFFFF;
constexpr Bits kSign = 0x80000000;
constexpr Bits kInfinity = 0x7F800000;

template <class T>
using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <class T>
T number(Bits bits) {
  return std::bit_cast<T>(static_cast<Word<T>>(bits));
}

/// Any NaN is the GPU's.
template <class T>
Bits bits_of(T x) {
  return std::isnan(x) ? Word<T>(-1) >> 1 : std::bit_cast<Word<T>>(x);
}

/// Exponents near the ends of the range and its square roots, and fractions with few or many ones:
/// those that give ties, cancellation, overflow, and results next to the least normal number.
template <class T>
Bits boundary_operand(std::mt19937_64& random) {
  constexpr int kFraction = std::numeric_limits<T>::digits - 1;
  constexpr int kBias = std::numeric_limits<T>::max_exponent - 1;
  constexpr int kExponents[] = {0,
                                1,
                                2,
                                kBias / 2,
                                kBias / 2 + 1,
                                kBias - 1,
                                kBias,
                                kBias + 1,
                                kBias - kFraction - 1,
                                kBias + kFraction + 1,
                                2 * kBias,
                                2 * kBias + 1};
  const Bits few = Bits{1} << random() % kFraction;
  const Bits fractions[] = {0, ~Bits{0}, 1, ~Bits{1}, few, 0 - few, few + 1, random()};
  const auto exponent = static_cast<Bits>(kExponents[random() % std::size(kExponents)]);
  const Bits fraction = fractions[random() % std::size(fractions)] % (Bits{1} << kFraction);
  return random() % 2 << (8 * sizeof(T) - 1) | exponent << kFraction | fraction;
}

/// The first operands on which the form and `expected` differ, or an empty string.
template <class T>
std::string first_difference(const std::string& mnemonic, std::size_t inputs,
                             const std::function<Bits(T, T, T)>& expected) {
  const isa::Form form = form_named(mnemonic, 1, inputs);
  const bool gives_double =
      form.outputs[0].kind == isa::Type::Kind::Float && form.outputs[0].bits == 64;
  std::mt19937_64 random(inputs);
  for (int warp = 0; warp < 1000; ++warp) {
    std::vector<Lanes> in(3);
    for (Lanes& operand : in) {
      for (Bits& lane : operand) lane = boundary_operand<T>(random);
    }
    const Lanes out = evaluate(form, {in.data(), in.data() + inputs})[0];
    for (unsigned i = 0; i < kWarpSize; ++i) {
      const Bits want = expected(number<T>(in[0][i]), number<T>(in[1][i]), number<T>(in[2][i]));
      if (want == (gives_double ? bits_of(number<double>(out[i])) : out[i])) continue;
      std::ostringstream text;
      text << std::hex << mnemonic << ' ' << in[0][i] << ' ' << in[1][i] << ' ' << in[2][i]
           << " gives " << out[i] << ", not " << want;
      return text.str();
    }
  }
  return "";
}

template <class T, class Function>
void check_against(const std::string& mnemonic, std::size_t inputs, Function function,
                   int rounding = FE_TONEAREST) {
  const std::string difference = first_difference<T>(mnemonic, inputs, [&](T a, T b, T c) -> Bits {
    // The volatile values keep the arithmetic between the two changes of mode.
    const volatile T operands[] = {a, b, c};
    std::fesetround(rounding);
    const volatile auto result = function(operands[0], operands[1], operands[2]);
    std::fesetround(FE_TONEAREST);
    if constexpr (std::is_same_v<decltype(function(a, b, c)), bool>) {
      return result ? 1 : 0;
    } else {
      return bits_of(result);
    }
  });
  INFO(difference);
  CHECK(difference.empty());
}

TEST_CASE("flushing arithmetic is the oracle's") {
  check_against<float>("add.rn.ftz.f32", 2,
                       [](float a, float b, float) { return oracle::add(a, b); });
  check_against<float>("sub.rn.ftz.f32", 2,
                       [](float a, float b, float) { return oracle::add(a, -b); });
  check_against<float>("mul.rn.ftz.f32", 2,
                       [](float a, float b, float) { return oracle::mul(a, b); });
  check_against<float>("div.rn.ftz.f32", 2,
                       [](float a, float b, float) { return oracle::div(a, b); });
  check_against<float>("rcp.rn.ftz.f32", 1,
                       [](float a, float, float) { return oracle::div(1, a); });
  check_against<float>("sqrt.rn.ftz.f32", 1, [](float a, float, float) { return oracle::sqrt(a); });
  check_against<float>("fma.rn.ftz.f32", 3, oracle::fma);
  check_against<float>("setp.lt.ftz.f32", 2,
                       [](float a, float b, float) { return oracle::less(a, b); });
}

template <class T>
void check_arithmetic(const std::string& suffix, int mode) {
  check_against<T>("add" + suffix, 2, [](T a, T b, T) { return a + b; }, mode);
  check_against<T>("sub" + suffix, 2, [](T a, T b, T) { return a - b; }, mode);
  check_against<T>("mul" + suffix, 2, [](T a, T b, T) { return a * b; }, mode);
  check_against<T>("div" + suffix, 2, [](T a, T b, T) { return a / b; }, mode);
  check_against<T>("rcp" + suffix, 1, [](T a, T, T) { return 1 / a; }, mode);
  check_against<T>("sqrt" + suffix, 1, [](T a, T, T) { return std::sqrt(a); }, mode);
  check_against<T>("fma" + suffix, 3, [](T a, T b, T c) { return std::fma(a, b, c); }, mode);
}

TEST_CASE("each rounding mode is the host's") {
  const std::pair<std::string, int> modes[] = {
      {".rn", FE_TONEAREST}, {".rz", FE_TOWARDZERO}, {".rm", FE_DOWNWARD}, {".rp", FE_UPWARD}};
  for (const auto& [name, mode] : modes) {
    check_arithmetic<float>(name + ".f32", mode);
    check_arithmetic<double>(name + ".f64", mode);
    check_against<double>(
        "cvt" + name + ".f32.f64", 1,
        [](double a, double, double) { return static_cast<float>(a); }, mode);
    check_against<float>(
        "cvt" + name + "i.f32.f32", 1, [](float a, float, float) { return std::nearbyint(a); },
        mode);
    check_against<float>(
        "cvt" + name + ".f32.s32", 1,
        [](float a, float, float) { return static_cast<float>(std::bit_cast<std::int32_t>(a)); },
        mode);
    check_against<double>(
        "cvt" + name + ".f64.s64", 1,
        [](double a, double, double) {
          return static_cast<double>(std::bit_cast<std::int64_t>(a));
        },
        mode);
  }
}

TEST_CASE("comparisons are the host's") {
  check_against<float>("setp.eq.f32", 2, [](float a, float b, float) { return a == b; });
  check_against<float>("setp.neu.f32", 2, [](float a, float b, float) { return a != b; });
  check_against<float>("setp.ne.f32", 2, [](float a, float b, float) { return a < b || a > b; });
  check_against<float>("setp.le.f32", 2, [](float a, float b, float) { return a <= b; });
  check_against<double>("setp.gtu.f64", 2, [](double a, double b, double) { return !(a <= b); });
  check_against<double>("setp.nan.f64", 2,
                        [](double a, double b, double) { return std::isunordered(a, b); });
  check_against<double>("testp.finite.f64", 1,
                        [](double a, double, double) { return std::isfinite(a); });
  check_against<float>("testp.subnormal.f32", 1,
                       [](float a, float, float) { return std::fpclassify(a) == FP_SUBNORMAL; });
}

TEST_CASE("what was measured on a GPU") {
  check_examples({
      {"mul.rn.ftz.f32", {0x20000001, 0x1FFFFFFE}, {0x00800000}},
      {"fma.rn.ftz.f32", {0x9A000000, 0x19800000, 0x00800000}, {0x00800000}},
      {"fma.rn.ftz.f32", {0x9A400000, 0x19800000, 0x00800000}, {0}},
      {"fma.rn.f32", {0x9A400000, 0x19800000, 0x00800000}, {0x00800000}},
      {"mul.rn.ftz.f32", {0x3F7FFFFF, 0x00800000}, {0}},
      {"div.rn.ftz.f32", {0x00FFFFFF, 0x40000000}, {0}},
      {"sqrt.rn.ftz.f32", {0x80400000}, {kSign}},
      {"neg.f32", {0x7FC00001}, {kNan}},
      {"abs.ftz.f32", {kSign + 1}, {0}},
      {"max.f32", {0x7F800001, kOne}, {kOne}},
      {"min.f32", {kOne, 0xFFC00000}, {kOne}},
      {"max.f32", {0x7FC00000, 0x7FC00000}, {kNan}},
      {"max.f32", {kSign, 0}, {0}},
      {"min.f32", {0, kSign}, {kSign}},
      {"div.approx.ftz.f32", {0x7F000000, 0x7F000000}, {0}},
  });
}

TEST_CASE("modifiers, signs and conversions") {
  check_examples({
      // (1 + 2^-12)^2 is a tie, which 2^-100 breaks: a sum rounded to a double first would not.
      {"fma.rn.f32", {0x3F800800, 0x3F800800, 0x0D800000}, {0x3F801001}},
      {"add.sat.f32", {kOne, kOne}, {kOne}},
      {"mul.sat.f32", {kInfinity, 0}, {0}},
      {"sub.rn.sat.f32", {0, kOne}, {0}},
      {"max.NaN.f32", {kOne, 0x7FC00000}, {kNan}},
      {"min.f32", {kSign + kOne, kSign + 1}, {kSign + kOne}},
      {"max.ftz.f32", {1, kSign}, {0}},
      {"neg.f64", {1}, {0x8000000000000001}},
      {"copysign.f32", {kSign, kOne}, {kSign + kOne}},
      {"slct.b32.f32", {1, 2, kSign + 1}, {2}},
      {"slct.ftz.b32.f32", {1, 2, kSign + 1}, {1}},
      {"testp.normal.f32", {0}, {1}},
      {"cvt.rni.s32.f32", {0x40200000}, {2}},
      {"cvt.rmi.s32.f32", {kSign + 1}, {0xFFFFFFFF}},
      {"cvt.rmi.ftz.s32.f32", {kSign + 1}, {0}},
      {"cvt.rzi.s32.f32", {kInfinity}, {0x7FFFFFFF}},
      {"cvt.rzi.s32.f32", {kNan}, {0}},
      {"cvt.rzi.s64.f32", {kNan}, {0x8000000000000000}},
      {"cvt.rzi.u8.f32", {kSign + kOne}, {0}},
      {"cvt.rzi.u64.f64", {0x43E0000000000001}, {0x8000000000000800}},
      {"cvt.rz.f32.u64", {~Bits{0}}, {0x5F7FFFFF}},
      {"cvt.rn.f32.u32", {0xFFFFFFFF}, {0x4F800000}},
      {"cvt.f64.f32", {1}, {0x36A0000000000000}},
      {"cvt.ftz.f64.f32", {1}, {0}},
      {"cvt.sat.f32.f32", {0x40000000}, {kOne}},
      {"cvt.rna.tf32.f32", {0x3F801000}, {0x3F802000}},
  });
}

TEST_CASE("16-bit floats") {
  check_examples({
      {"cvt.f32.f16", {0x8001}, {0xB3800000}},
      {"cvt.f32.bf16", {0x3F81}, {0x3F810000}},
      {"cvt.rn.f16.f32", {0x477FEFFF}, {0x7BFF}},
      {"cvt.rn.f16.f32", {0x477FF000}, {0x7C00}},
      {"cvt.rn.satfinite.f16.f32", {kSign + kInfinity}, {0xFBFF}},
      {"cvt.rn.f16.f32", {0x33000000}, {0}},
      {"cvt.rn.f16.f32", {0x33000001}, {1}},
      {"cvt.rn.f16.f32", {0xFFC00000}, {0x7FFF}},
      {"cvt.rn.bf16.f32", {0x3F818000}, {0x3F82}},
      {"cvt.rz.bf16.f32", {0x3F81FFFF}, {0x3F81}},
      {"cvt.rn.relu.f16x2.f32", {kOne, kSign + kOne}, {0x3C000000}},
      {"cvt.rn.f16.s32", {2049}, {0x6800}},
      {"cvt.rzi.s16.f16", {0xC100}, {0xFFFFFFFE}},
      {"add.f16x2", {0x3C000001, 0x40000001}, {0x42000002}},
      {"add.ftz.f16", {1, 1}, {0}},
      {"mul.f16", {0x4000, 0x7BFF}, {0x7C00}},
      {"fma.rn.bf16x2", {0x40003F80, 0x40403F80, 0x3F80BF80}, {0x40E00000}},
      {"fma.rn.relu.f16", {0x3C00, 0xC000, 0x3C00}, {0}},
      {"neg.bf16x2", {0x3F80BF80}, {0xBF803F80}},
      {"max.f16x2", {0x7FFF3C00, 0xC0004000}, {0xC0004000}},
      {"setp.lt.f16x2", {0x3C004000, 0x40003C00}, {0, 1}},
      {"set.eq.f16x2.f16x2", {0x3C004000, 0x3C003C00}, {0x3C000000}},
      {"set.gt.u32.f16x2", {0x3C004000, 0x3C003C00}, {0x0000FFFF}},
  });
}

TEST_CASE("forms whose bits PTX leaves open say so") {
  check_examples({
      {"ex2.approx.ftz.f32", {0x40400000}, {0x41000000}},
      {"lg2.approx.f32", {0x41000000}, {0x40400000}},
      {"rsqrt.approx.f32", {0x40800000}, {0x3F000000}},
      {"sqrt.approx.f32", {kSign + kOne}, {kNan}},
      {"rcp.approx.ftz.f32", {1}, {kInfinity}},
      {"sin.approx.f32", {0x3FC90FDB}, {kOne}},
      {"cos.approx.f32", {0x40490FDB}, {kSign + kOne}},
      {"tanh.approx.f16x2", {0x7C000000}, {0x3C000000}},
      {"div.full.f32", {0x7F000000, 0x7F000000}, {kOne}},
  });
  CHECK(!form_named("sin.approx.f32", 1, 1).exact);
  CHECK(!form_named("div.full.f32", 1, 2).exact);
  CHECK(!form_named("mul.ftz.f32", 1, 2).exact);
  CHECK(form_named("mul.rn.ftz.f32", 1, 2).exact);
}

}  // namespace
}  // namespace myelin::sim::test
