// The fast layout of prepared ternary weights, the same on every backend. It is never stored.
//
// A fast word holds 16 neighbours of a row as 2-bit two's complement numbers, trit 4q + i at bit
// 2q of byte i. One shift and one mask then give four neighbours as four bytes, which is what
// tensor cores and vector units multiply. Words and scales are stored in tiles of 32 rows, with
// the row varying fastest.
#pragma once

#include "bits/portable.hpp"

namespace myelin::bits {

inline constexpr unsigned kTileRows = 32;
/// Rows are padded with zero trits to a multiple of this many words.
inline constexpr unsigned kRowPaddingWords = 8;
/// scaled_trits gives each trit times this.
inline constexpr unsigned kTritScale = 64;
/// biased_trits gives each trit plus this.
inline constexpr unsigned kTritBias = 2;

/// Where item `item` of row `row` lies, when each row has `items` words or scales. W has 64 bits.
template <class W>
MYELIN_PORTABLE W tiled_index(W row, W item, W items) {
  return ((row / W{kTileRows}) * items + item) * W{kTileRows} + row % W{kTileRows};
}

/// Transposes a word as a 4 x 4 matrix of 2-bit fields. From here on W has 32 bits.
template <class W>
MYELIN_PORTABLE W transpose_fields(W word) {
  const W inner = ((word >> W{6}) ^ word) & W{0x00CC00CC};
  const W half = word ^ inner ^ (inner << W{6});
  const W outer = ((half >> W{12}) ^ half) & W{0x0000F0F0};
  return half ^ outer ^ (outer << W{12});
}

/// The bits of a fast word that hold its first `count` trits (0 to 16).
template <class W>
MYELIN_PORTABLE W leading_trits_mask(W count) {
  // Two shifts, since one of 32 places is not defined.
  return transpose_fields(~((W{0xFFFFFFFF} << count) << count));
}

/// The fast word for the first `count` trits of a packed word. The rest, and reserved codes, are 0.
template <class W>
MYELIN_PORTABLE W to_fast_word(W packed, W count) {
  const W nonzero = (packed ^ (packed >> W{1})) & W{0x55555555};
  const W negative = nonzero & (packed >> W{1});
  return transpose_fields(nonzero | (negative << W{1})) & leading_trits_mask(count);
}

/// Trits 4 quad to 4 quad + 3 of a fast word as signed bytes, each times kTritScale.
template <class W>
MYELIN_PORTABLE W scaled_trits(W fast, W quad) {
  return (fast << (W{6} - W{2} * quad)) & W{0xC0C0C0C0};
}

/// The same trits as unsigned bytes, each plus kTritBias.
template <class W>
MYELIN_PORTABLE W biased_trits(W fast, W quad) {
  return ((fast ^ W{0xAAAAAAAA}) >> (W{2} * quad)) & W{0x03030303};
}

/// Trit `slot` (0 to 15) of a fast word as the bits of a float: +0, 1 or -1.
template <class W>
MYELIN_PORTABLE W trit_float_bits(W fast, W slot) {
  const W field = fast >> (W{8} * (slot % W{4}) + W{2} * (slot / W{4}));
  return ((field & W{1}) * W{0x3F800000}) | ((field & W{2}) << W{30});
}

}  // namespace myelin::bits
