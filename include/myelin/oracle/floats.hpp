// The float model: binary32, round to nearest even, subnormals flushed as the GPU flushes them.
//
// A subnormal input counts as a zero of its sign. A result is rounded to 24 bits with no limit on
// the exponent, and only then flushed if it is below FLT_MIN. Every NaN result is 0x7FFFFFFF.
// These functions compute in integers, so neither the FPU's mode nor compiler flags reach them.
#pragma once

#include <cstdint>

namespace myelin::oracle {

float flush(float x);
float add(float a, float b);
float mul(float a, float b);
float fma(float a, float b, float c);
float div(float a, float b);
float sqrt(float x);

/// a * b * 2^exponent + c, rounded once. |exponent| is at most 4096.
float scaled_fma(float a, float b, int exponent, float c);

/// The float nearest to `value`.
float to_float(std::int64_t value);

/// The integer nearest to x * 2^exponent, ties to even. x is finite and the result is below 2^62.
std::int64_t to_integer(float x, int exponent);

/// The e with 2^(e-1) <= |x| < 2^e, as frexp gives it; 0 for a zero or subnormal. x is finite.
int exponent_of(float x);

/// a < b after flushing: false if either is NaN, and -0 equals +0.
bool less(float a, float b);

bool is_nan(float x);
bool is_finite(float x);

}  // namespace myelin::oracle
