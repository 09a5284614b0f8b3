// The transformer family's plain data, shared by the library, the oracle and the spec.
#pragma once

#include <cstddef>

namespace myelin {

/// How the second matrix of a product is stored.
enum class MatmulLayout {
  KByN = 0,
  /// Transposed, as a linear layer keeps its weights: [outputs, inputs].
  NByK = 1,
};

/// c[m x n] = a[m x k] b[k x n].
struct MatmulShape {
  std::size_t m = 0;
  std::size_t k = 0;
  std::size_t n = 0;
  MatmulLayout layout = MatmulLayout::KByN;
};

struct NormShape {
  std::size_t rows = 0;
  std::size_t columns = 0;
};

/// Which two elements of a head make pair i of p.
enum class RopePairing {
  /// i and i + p.
  Halves = 0,
  /// 2 i and 2 i + 1.
  Interleaved = 1,
};

/// An array [tokens, heads, head_size].
struct RopeShape {
  std::size_t tokens = 0;
  std::size_t heads = 0;
  std::size_t head_size = 0;
  RopePairing pairing = RopePairing::Halves;
};

/// A cache of keys, or of values, is [sequences, capacity, kv_heads, head_size], in IEEE
/// half-precision numbers that are given as their bits.
struct KvShape {
  std::size_t sequences = 0;
  std::size_t capacity = 0;
  std::size_t kv_heads = 0;
  std::size_t head_size = 0;
};

/// Queries and results are [sequences, tokens, heads, head_size]. `heads` is a multiple of
/// kv_heads, and each run of heads / kv_heads of them shares a head of the cache.
struct AttentionShape {
  KvShape cache;
  std::size_t tokens = 0;
  std::size_t heads = 0;
};

/// Keys and values, or anything that there is one of for each.
template <class T>
struct KeysAndValues {
  T k;
  T v;
};

// What fixes the results' bits. docs/transformer.md has the orders of summation.
namespace detail {

/// A product is summed in chunks of this many terms.
inline constexpr unsigned kMatmulChunk = 128;

/// A row's squares are summed in runs, and those in slots.
inline constexpr unsigned kNormSlots = 256;
inline constexpr unsigned kNormRun = 4;

/// Attention weighs this many keys at a time.
inline constexpr unsigned kAttentionTile = 128;

/// rope_frequencies errs by at most this many units of 2^-64 turns.
inline constexpr unsigned kFrequencyWorstError = 8;

}  // namespace detail

}  // namespace myelin
