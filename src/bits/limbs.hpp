// Quantised activations as int8 limbs. W has 32 bits, and holds signed values in two's complement.
#pragma once

#include "bits/portable.hpp"

namespace myelin::bits {

inline constexpr unsigned kLimbs = 3;

/// The float 1.5 * 2^17, whose last place is 1 / 64. A sum over scaled_trits of one float block
/// that starts from these bits ends as that float plus the unscaled sum.
inline constexpr std::uint32_t kSumOriginBits = 0x48400000;

/// Bytes 0, 1 and 2 of the result, read as signed, are the limbs of q = l0 + 256 l1 + 65536 l2.
/// |q| is at most 2^kTernaryActivationBits.
template <class W>
MYELIN_PORTABLE W split_limbs(W q) {
  return (q + W{0x8080}) ^ W { 0x8080 };
}

/// The sum over q, from the sums over each limb.
template <class W>
MYELIN_PORTABLE W join_limbs(W low, W middle, W high) {
  return low + middle * W{256} + high * W{65536};
}

/// Divides a sum over scaled_trits, which is a multiple of 64, by 64.
template <class W>
MYELIN_PORTABLE W unscale_sum(W sum) {
  return shift_signed(sum, W{6});
}

/// join_limbs of three unscaled sums over a float block, in fewer instructions.
template <class W>
MYELIN_PORTABLE W join_scaled_limbs(W low, W middle, W high) {
  return unscale_sum(low + middle * W{256}) + high * W{1024};
}

}  // namespace myelin::bits
