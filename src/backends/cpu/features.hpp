// What the processor can do beyond its architecture's baseline.
#pragma once

namespace myelin::cpu {

#ifdef __x86_64__
inline bool has_avx2_and_fma() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}
#endif

}  // namespace myelin::cpu
