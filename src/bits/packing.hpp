// The public packed forms, four elements at a time. W has 32 bits; element i of four is byte i.
#pragma once

#include "bits/portable.hpp"

namespace myelin::bits {

inline constexpr unsigned kLowBitOfBytes = 0x01010101;

/// 1 in each byte that is not 0.
template <class W>
MYELIN_PORTABLE W nonzero_bytes(W bytes) {
  const W carried = (bytes & W{0x7F7F7F7F}) + W{0x7F7F7F7F};
  return ((carried | bytes) >> W{7}) & W{kLowBitOfBytes};
}

/// Four bytes as the four bits that they take in a word, at `quad` (0 to 7).
template <class W>
MYELIN_PORTABLE W pack_four_bits(W bytes, W quad) {
  return ((nonzero_bytes(bytes) * W{0x01020408}) >> W{24}) << (W{4} * quad);
}

template <class W>
MYELIN_PORTABLE W unpack_four_bits(W word, W quad) {
  const W nibble = (word >> (W{4} * quad)) & W{0xF};
  return (nibble * W{0x00204081}) & W{kLowBitOfBytes};
}

/// The signs of four int8 values as the four codes that they take in a word, at `quad` (0 to 3).
template <class W>
MYELIN_PORTABLE W pack_four_trits(W bytes, W quad) {
  const W negative = (bytes >> W{7}) & W{kLowBitOfBytes};
  const W codes = nonzero_bytes(bytes) + negative;
  return ((codes * W{0x01041040}) >> W{24}) << (W{8} * quad);
}

/// Four int8 trits. The reserved code gives 0.
template <class W>
MYELIN_PORTABLE W unpack_four_trits(W word, W quad) {
  const W byte = (word >> (W{8} * quad)) & W{0xFF};
  const W codes = byte | (byte << W{6}) | (byte << W{12}) | (byte << W{18});
  const W positive = codes & ~(codes >> W{1}) & W{kLowBitOfBytes};
  const W negative = ~codes & (codes >> W{1}) & W{kLowBitOfBytes};
  return positive | (negative * W{0xFF});
}

/// The two forms under one set of names, for code that serves both.
struct BinaryCodec {
  static constexpr unsigned kPerWord = 32;
  static MYELIN_PORTABLE unsigned pack(unsigned bytes, unsigned quad) {
    return pack_four_bits(bytes, quad);
  }
  static MYELIN_PORTABLE unsigned unpack(unsigned word, unsigned quad) {
    return unpack_four_bits(word, quad);
  }
};

struct TernaryCodec {
  static constexpr unsigned kPerWord = 16;
  static MYELIN_PORTABLE unsigned pack(unsigned bytes, unsigned quad) {
    return pack_four_trits(bytes, quad);
  }
  static MYELIN_PORTABLE unsigned unpack(unsigned word, unsigned quad) {
    return unpack_four_trits(word, quad);
  }
};

}  // namespace myelin::bits
