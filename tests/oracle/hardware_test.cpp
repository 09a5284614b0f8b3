// x86 with FTZ and DAZ was measured to agree with the GPU, so it can stand in for one here.
#include <myelin/oracle/floats.hpp>

#include "reference/fpu_mode.hpp"
#include "reference/operands.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"

namespace myelin::test {
namespace {

#ifdef __x86_64__

// Assembly, since a compiler may fold an intrinsic, or move it out of the FPU mode's scope.
float x86_add(float a, float b, float /*c*/) {
  asm volatile("addss %1, %0" : "+x"(a) : "x"(b));
  return a;
}
float x86_mul(float a, float b, float /*c*/) {
  asm volatile("mulss %1, %0" : "+x"(a) : "x"(b));
  return a;
}
float x86_div(float a, float b, float /*c*/) {
  asm volatile("divss %1, %0" : "+x"(a) : "x"(b));
  return a;
}
float x86_sqrt(float a, float /*b*/, float /*c*/) {
  asm volatile("sqrtss %0, %0" : "+x"(a));
  return a;
}
float x86_fma(float a, float b, float c) {
  asm volatile("vfmadd231ss %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
  return c;
}
bool x86_less(float a, float b, float /*c*/) {
  asm volatile("cmpltss %1, %0" : "+x"(a) : "x"(b));
  return bits_of(a) != 0;
}

using Arithmetic = float (*)(float, float, float);

/// Only the bits of a NaN may differ.
std::string difference(Arithmetic hardware, Arithmetic model) {
  return first_difference(
      [&](float a, float b, float c) {
        const float result = hardware(a, b, c);
        return oracle::is_nan(result) ? 0x7FFFFFFF : bits_of(result);
      },
      [&](float a, float b, float c) { return bits_of(model(a, b, c)); });
}

TEST_CASE("the float model agrees with x86 under FTZ and DAZ", "[hardware]") {
  if (!__builtin_cpu_supports("fma")) skip("this processor has no FMA instruction");
  // This also draws the operands before the mode changes, and shows that the mode matters.
  REQUIRE(difference(x86_fma, oracle::fma) != kNoDifference);

  const InFpuMode mode({FE_TONEAREST, true});
  CHECK(difference(x86_add, [](float a, float b, float) { return oracle::add(a, b); }) ==
        kNoDifference);
  CHECK(difference(x86_mul, [](float a, float b, float) { return oracle::mul(a, b); }) ==
        kNoDifference);
  CHECK(difference(x86_div, [](float a, float b, float) { return oracle::div(a, b); }) ==
        kNoDifference);
  CHECK(difference(x86_sqrt, [](float a, float, float) { return oracle::sqrt(a); }) ==
        kNoDifference);
  CHECK(difference(x86_fma, oracle::fma) == kNoDifference);
  CHECK(first_difference(x86_less, [](float a, float b, float) { return oracle::less(a, b); }) ==
        kNoDifference);
}

#else

TEST_CASE("the float model agrees with x86 under FTZ and DAZ", "[hardware]") {
  skip("this is not an x86-64 processor");
}

#endif

}  // namespace
}  // namespace myelin::test
