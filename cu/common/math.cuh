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

}  // namespace myelin::cu
