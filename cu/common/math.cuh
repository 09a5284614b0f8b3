#pragma once

#include <cuda_runtime_api.h>

#include <cmath>
#include <cstdint>

namespace myelin::cu {

/// The `Math` of bits/elementary.hpp. The build's flags make the GPU's arithmetic the float model.
struct DeviceMath {
  __host__ __device__ static float abs(float x) { return fabsf(x); }
  __host__ __device__ static float add(float a, float b) { return a + b; }
  __host__ __device__ static float mul(float a, float b) { return a * b; }
  __host__ __device__ static float fma(float a, float b, float c) { return fmaf(a, b, c); }
  __host__ __device__ static float div(float a, float b) { return a / b; }
  __host__ __device__ static float min(float a, float b) { return fminf(a, b); }
  __host__ __device__ static float max(float a, float b) { return fmaxf(a, b); }
};

/// A float that was passed as its bits. The simulator's ld.param.f32 has no probe on a real card,
/// and with a plain cast nvcc would make one.
__device__ inline float float_parameter(std::uint32_t bits) {
  float value = 0;
  asm("mov.b32 %0, %1;" : "=f"(value) : "r"(bits));
  return value;
}

}  // namespace myelin::cu
