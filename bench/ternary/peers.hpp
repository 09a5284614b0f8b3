// What users would run in place of a ternary product: dense weights through cuBLAS.
#pragma once

#include "bench/rows.hpp"
#include "bench/ternary/problem.hpp"

namespace myelin::bench {

/// Weights, activations and results in that type, summed in fp32. TF32 is off.
Timing time_cublas_fp32(const Size& size);
Timing time_cublas_bf16(const Size& size);
/// Trits as int8 times int8 activations, to int32: no scale is applied.
Timing time_cublaslt_int8(const Size& size);

}  // namespace myelin::bench
