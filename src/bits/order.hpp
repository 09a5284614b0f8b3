// Ranks: unsigned words that are ordered as the keys that they stand for.
#pragma once

#include "bits/portable.hpp"

namespace myelin::bits {

template <class W>
MYELIN_PORTABLE W signed_rank(W key) {
  return key ^ W{0x80000000};
}

/// Both zeros and all subnormals share one rank. All NaNs share the last.
template <class W>
MYELIN_PORTABLE W float_rank(W key) {
  const W magnitude = key & W{0x7FFFFFFF};
  const W negative = shift_signed(key, W{31});
  const W not_tiny = shift_signed(W{0x007FFFFF} - magnitude, W{31});
  const W nan = shift_signed(W{0x7F800000} - magnitude, W{31});
  return signed_rank(((magnitude & not_tiny) ^ negative) - negative) | nan;
}

}  // namespace myelin::bits
