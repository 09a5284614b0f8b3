// The two kinds of `Math` that bits/elementary.hpp may be given on the CPU.
#pragma once

#include <cmath>

#include <myelin/oracle/floats.hpp>

#include "backends/cpu/features.hpp"

namespace myelin::cpu {

/// The processor's own arithmetic. It is the float model's on x86 under FloatMode.
struct NativeMath {
  static float abs(float x) { return std::fabs(x); }
  static float add(float a, float b) { return a + b; }
  static float mul(float a, float b) { return a * b; }
  static float fma(float a, float b, float c) { return std::fma(a, b, c); }
  static float div(float a, float b) { return a / b; }
  static float min(float a, float b) { return a < b ? a : b; }
  static float max(float a, float b) { return a > b ? a : b; }
};

/// The float model in integers, for any processor.
struct ModelMath {
  static float abs(float x) { return std::fabs(x); }
  static float add(float a, float b) { return oracle::add(a, b); }
  static float mul(float a, float b) { return oracle::mul(a, b); }
  static float fma(float a, float b, float c) { return oracle::fma(a, b, c); }
  static float div(float a, float b) { return oracle::div(a, b); }
  static float min(float a, float b) { return oracle::less(a, b) ? oracle::flush(a) : b; }
  static float max(float a, float b) { return oracle::less(b, a) ? oracle::flush(a) : b; }
};

#ifdef __x86_64__

inline bool has_native_math() { return has_avx2_and_fma(); }

/// Calls body(NativeMath). All of it is inlined here, so no shared function is compiled for AVX2.
template <class Body>
[[gnu::target("avx2,fma"), gnu::flatten]] void with_native_math(const Body& body) {
  body(NativeMath{});
}

#else

inline bool has_native_math() { return false; }
template <class Body>
void with_native_math(const Body& /*body*/) {}

#endif

}  // namespace myelin::cpu
