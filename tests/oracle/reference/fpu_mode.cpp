#include "reference/fpu_mode.hpp"

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

namespace myelin::test {

std::vector<FpuMode> all_fpu_modes() {
  std::vector<FpuMode> modes;
  for (const int rounding : {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    modes.push_back({rounding, false});
#ifdef __x86_64__
    modes.push_back({rounding, true});
#endif
  }
  return modes;
}

InFpuMode::InFpuMode(FpuMode mode) {
  std::fegetenv(&saved_);
  std::fesetround(mode.rounding);
#ifdef __x86_64__
  _MM_SET_FLUSH_ZERO_MODE(mode.flush ? _MM_FLUSH_ZERO_ON : _MM_FLUSH_ZERO_OFF);
  _MM_SET_DENORMALS_ZERO_MODE(mode.flush ? _MM_DENORMALS_ZERO_ON : _MM_DENORMALS_ZERO_OFF);
#endif
}

InFpuMode::~InFpuMode() { std::fesetenv(&saved_); }

}  // namespace myelin::test
