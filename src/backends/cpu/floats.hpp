#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace myelin::cpu {

/// Rounds to nearest with no traps while it lives, then gives the caller's mode and flags back.
/// On x86 it also sets FTZ and DAZ, which flush exactly as the GPU does. Other processors flush by
/// another rule, so portable code leaves float results to the oracle's arithmetic.
class FloatMode {
 public:
#ifdef __x86_64__
  FloatMode() : saved_(_mm_getcsr()) {
    _mm_setcsr(_MM_MASK_MASK | _MM_ROUND_NEAREST | _MM_FLUSH_ZERO_ON | kDenormalsAreZero);
  }
  ~FloatMode() { _mm_setcsr(saved_); }
#else
  FloatMode() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~FloatMode() { std::fesetenv(&saved_); }
#endif
  FloatMode(const FloatMode&) = delete;
  FloatMode& operator=(const FloatMode&) = delete;

 private:
#ifdef __x86_64__
  static constexpr unsigned kDenormalsAreZero = 0x40;
  unsigned saved_;
#else
  std::fenv_t saved_{};
#endif
};

}  // namespace myelin::cpu
