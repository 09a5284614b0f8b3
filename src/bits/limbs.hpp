// Quantised activations as int8 limbs. W has 32 bits, and holds signed values in two's complement.
#pragma once

#include "bits/portable.hpp"

namespace myelin::bits {

inline constexpr unsigned kLimbs = 3;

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
  // An arithmetic shift, written with unsigned operations.
  return ((sum ^ W{0x80000000}) >> W{6}) - W{0x02000000};
}

}  // namespace myelin::bits
