// The float model stated a second time, on exact fractions. It shares no code with the oracle.
#pragma once

#include <cstdint>

namespace myelin::test::rule {

enum class Flush {
  /// The model: round to 24 bits with no limit on the exponent, then flush.
  AfterRounding,
  /// Wrong: round as IEEE does, to a subnormal if need be, then flush.
  IeeeResult,
  /// Wrong: flush whenever the exact value is below FLT_MIN.
  ExactValue,
};

float add(float a, float b);
float mul(float a, float b, Flush flush = Flush::AfterRounding);
float scaled_fma(float a, float b, int exponent, float c, Flush flush = Flush::AfterRounding);
float div(float a, float b, Flush flush = Flush::AfterRounding);
float sqrt(float x);
float to_float(std::int64_t value);
std::int64_t to_integer(float x, int exponent);
int exponent_of(float x);
bool less(float a, float b);

}  // namespace myelin::test::rule
