// The ternary family's plain data, shared by the library, the oracle and the spec.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <myelin/sizes.hpp>

namespace myelin {

inline constexpr std::size_t kBitsPerWord = 32;
inline constexpr std::size_t kTritsPerWord = 16;

/// Float activations are quantised in blocks of at most this many, inside one scale group.
inline constexpr std::size_t kTernaryFloatBlock = 128;
/// A block of float activations becomes integers of magnitude at most 2^22.
inline constexpr int kTernaryActivationBits = 22;
/// int8 activations are summed exactly in blocks of at most this many, inside one scale group.
inline constexpr std::size_t kTernaryInt8Block = 65536;

/// How a ternary product is summed. docs/ternary.md has the equations.
enum class TernaryMode {
  /// Exact integer sums over blocks, and one rounded step per block. The fast mode.
  Limbs,
  /// One fused multiply-add per weight, in rising order.
  Chain,
  /// Chain without the zero weights, so they hide an infinite or NaN activation.
  ChainSkipZeros,
};

/// A matrix of M `rows` and K `columns`; each run of `group_size` columns in a row shares a scale.
struct TernaryShape {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t group_size = 128;

  constexpr std::size_t words_per_row() const { return ceil_div(columns, kTritsPerWord); }
  constexpr std::size_t groups_per_row() const { return ceil_div(columns, group_size); }
  friend bool operator==(const TernaryShape&, const TernaryShape&) = default;
};

/// Packed weights on the host. Weight (m, k) is scale (m, k / group_size) times trit (m, k).
struct TernaryMatrix {
  TernaryShape shape;
  /// rows x words_per_row. Trit k is bits 2(k % 16) and up of word k / 16: 00 is 0, 01 is +1,
  /// 10 is -1, and the reserved 11 is read as 0. Bits past the row's end are ignored.
  std::vector<std::uint32_t> words;
  /// rows x groups_per_row.
  std::vector<float> scales;
};

}  // namespace myelin
