// The functions in this folder are generic over the word type W. Kernels and the CPU backend use
// them on unsigned integers, and spec/proofs on Z3's bit-vectors, so what is proved is what ships.
// They may use only W{constant}, the operators of an unsigned integer and shift_signed, and may not
// branch on a W.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define MYELIN_PORTABLE __host__ __device__ __forceinline__ constexpr
#else
#define MYELIN_PORTABLE constexpr
#endif

namespace myelin::bits {

/// Shifts right, and fills with the sign bit.
MYELIN_PORTABLE std::uint32_t shift_signed(std::uint32_t word, std::uint32_t places) {
  return static_cast<std::uint32_t>(static_cast<std::int32_t>(word) >> places);
}

}  // namespace myelin::bits
