#pragma once

#include <cfenv>
#include <vector>

namespace myelin::test {

struct FpuMode {
  int rounding = FE_TONEAREST;
  /// x86's FTZ and DAZ.
  bool flush = false;
};

/// Every rounding direction, and on x86-64 each with flushing off and on.
std::vector<FpuMode> all_fpu_modes();

/// Puts this thread's FPU into a mode, until the end of the scope.
class InFpuMode {
 public:
  explicit InFpuMode(FpuMode mode);
  ~InFpuMode();
  InFpuMode(const InFpuMode&) = delete;
  InFpuMode& operator=(const InFpuMode&) = delete;

 private:
  std::fenv_t saved_{};
};

}  // namespace myelin::test
