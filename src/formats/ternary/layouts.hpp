// Where each file format keeps a trit. docs/formats.md has the same in words.
//
// The functions are generic over the word type W, of 32 bits or more. Readers and writers use them
// on unsigned integers, and spec/proofs on Z3's bit-vectors, so they may use only W{constant} and
// the operators of an unsigned integer, and may not branch on a W.
//
// A "code" is myelin's: 0, 1 and 2 stand for 0, +1 and -1. A "biased" code is the trit plus 1.
#pragma once

namespace myelin::formats::layouts {

/// No writer stores this 2-bit field, as a code or as a biased code.
inline constexpr unsigned kReservedField = 3;

/// `biased` is 0 to 2.
template <class W>
constexpr W code_from_biased(W biased) {
  return (biased + W{2}) % W{3};
}

/// The reserved code gives the biased code of 0.
template <class W>
constexpr W biased_from_code(W code) {
  return (code + W{1}) % W{3};
}

/// The 2-bit field of `byte` at `shift`. Every format but TQ1_0 is made of these.
template <class W>
constexpr W decode_field(W byte, W shift) {
  return (byte >> shift) & W{3};
}

/// A byte is the bitwise or of this over its four fields.
template <class W>
constexpr W encode_field(W field, W shift) {
  return field << shift;
}

// TQ1_0 and TQ2_0: blocks of biased codes, each followed by an fp16 scale. `element` is 0 to 255.

inline constexpr unsigned kTqBlockWeights = 256;
inline constexpr unsigned kTq1CodeBytes = 52;
inline constexpr unsigned kTq2CodeBytes = 64;
inline constexpr unsigned kTqScaleBytes = 2;

template <class W>
constexpr W tq2_byte(W element) {
  return W{32} * (element / W{128}) + element % W{32};
}

template <class W>
constexpr W tq2_shift(W element) {
  return W{2} * ((element % W{128}) / W{32});
}

/// A TQ1_0 block has three runs, from elements 0, 160 and 240. This is `element`'s place in its
/// own.
template <class W>
constexpr W tq1_place_in_run(W element) {
  return element - W{160} * (element / W{160}) - W{80} * (element / W{240});
}

/// The run of `element` takes 2 to the power of this many bytes: 32, 16 or 4.
template <class W>
constexpr W tq1_run_log2_bytes(W element) {
  return W{5} - element / W{160} - W{2} * (element / W{240});
}

template <class W>
constexpr W tq1_byte(W element) {
  const W run_start = W{32} * (element / W{160}) + W{16} * (element / W{240});
  const W run_bytes = W{1} << tq1_run_log2_bytes(element);
  return run_start + (tq1_place_in_run(element) & (run_bytes - W{1}));
}

/// Which base-3 digit of its byte holds `element`: 0, the most significant, to 4.
template <class W>
constexpr W tq1_digit(W element) {
  return tq1_place_in_run(element) >> tq1_run_log2_bytes(element);
}

/// `exponent` is 0 to 4.
template <class W>
constexpr W power_of_three(W exponent) {
  const W low = (W{0x1B090301} >> (W{8} * (exponent & W{3}))) & W{0xFF};
  return low + W{80} * (exponent >> W{2});
}

/// The biased code at `digit`. It is 0 to 2 for every byte.
template <class W>
constexpr W tq1_decode(W byte, W digit) {
  return (((byte * power_of_three(digit)) & W{0xFF}) * W{3}) >> W{8};
}

/// What a biased code at `digit` adds to the base-3 number of its byte.
template <class W>
constexpr W tq1_term(W biased, W digit) {
  return biased * power_of_three(W{4} - digit);
}

/// The byte for a sum of tq1_term (0 to 242): number / 243 in 8-bit fixed point, rounded up.
template <class W>
constexpr W tq1_encode(W number) {
  return (W{256} * number + W{242}) / W{243};
}

// I2_S: biased codes, then a tail that starts with a float32 scale. `element` counts row by row
// through the whole tensor.

inline constexpr unsigned kI2sBlockWeights = 128;
inline constexpr unsigned kI2sBlockBytes = 32;
inline constexpr unsigned kI2sTailBytes = 32;

template <class W>
constexpr W i2s_byte(W element) {
  return tq2_byte(element);
}

template <class W>
constexpr W i2s_shift(W element) {
  return W{6} - tq2_shift(element);
}

// Hugging Face BitNet: biased codes in a byte matrix of `packed_rows` x `columns`, which holds four
// times as many rows.

inline constexpr unsigned kBitnetRowsPerByte = 4;

template <class W>
constexpr W bitnet_byte(W row, W column, W packed_rows, W columns) {
  return (row % packed_rows) * columns + column;
}

template <class W>
constexpr W bitnet_shift(W row, W packed_rows) {
  return W{2} * (row / packed_rows);
}

// GOZ1: myelin's codes. `element` counts row by row through the whole tensor.

inline constexpr unsigned kGoz1TritsPerByte = 4;

template <class W>
constexpr W goz1_byte(W element) {
  return element / W{kGoz1TritsPerByte};
}

template <class W>
constexpr W goz1_shift(W element) {
  return W{2} * (element % W{kGoz1TritsPerByte});
}

/// The code for a field of a GOZ1 file: the field itself, or 0 for the reserved one.
template <class W>
constexpr W code_from_goz1(W field) {
  return field % W{kReservedField};
}

}  // namespace myelin::formats::layouts
