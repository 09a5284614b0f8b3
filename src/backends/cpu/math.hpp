// The two kinds of `Math` that the CPU's loops, and bits/elementary.hpp, may be given.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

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
  static bool less(float a, float b) { return a < b; }
  static bool at_most(float a, float b) { return a <= b; }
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
  static bool less(float a, float b) { return oracle::less(a, b); }
  static bool at_most(float a, float b) { return oracle::flush(a) <= oracle::flush(b); }
};

/// `condition ? a : b` on the bits. Compilers keep a branch around arithmetic that may raise a
/// flag, and then do not vectorise the loop.
template <class T>
T choose(bool condition, T a, T b) {
  const std::uint32_t mask = 0U - static_cast<std::uint32_t>(condition);
  return std::bit_cast<T>((std::bit_cast<std::uint32_t>(a) & mask) |
                          (std::bit_cast<std::uint32_t>(b) & ~mask));
}

/// The GPU's NaN, so that files written from either backend have the same bytes.
inline float with_gpu_nan(float x) {
  return choose(std::isnan(x), std::bit_cast<float>(0x7FFFFFFF), x);
}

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
