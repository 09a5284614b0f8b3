// The functions in this folder are generic over the word type W. Kernels and the CPU backend use
// them on unsigned integers, and spec/proofs on Z3's bit-vectors, so what is proved is what ships.
// They may use only W{constant} and the operators of an unsigned integer, and may not branch on a
// W.
#pragma once

#ifdef __CUDACC__
#define MYELIN_PORTABLE __host__ __device__ __forceinline__ constexpr
#else
#define MYELIN_PORTABLE constexpr
#endif
