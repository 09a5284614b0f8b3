// The transformer family's ops as backends receive them: checked, on the device, and with a result
// that is not empty. Sizes of heads and caches, and a call's tokens, fit an int.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <myelin/sizes.hpp>
#include <myelin/transformer_types.hpp>

#include "bits/transformer_tiles.hpp"

namespace myelin::ops {

struct Matmul {
  static constexpr std::string_view kName = "matmul";
  const float* a;
  const float* b;
  MatmulShape shape;
  float* c;
};

/// `y` may be `x`.
struct RmsNorm {
  static constexpr std::string_view kName = "rms_norm";
  const float* x;
  const float* weights;
  NormShape shape;
  /// The number of columns, rounded.
  float count;
  float epsilon;
  float* y;
};

/// `y` may be `x`.
struct Rope {
  static constexpr std::string_view kName = "rope";
  const float* x;
  const std::uint32_t* positions;
  const std::uint64_t* frequencies;
  std::size_t pairs;
  RopeShape shape;
  float* y;
};

enum class Function { Silu, Add, Mul };

/// `y` may be `a` or `b`. Silu has no `b`.
template <Function F>
struct Elementwise {
  static constexpr std::string_view kName = F == Function::Silu  ? "silu"
                                            : F == Function::Add ? "add"
                                                                 : "mul";
  const float* a;
  const float* b;
  std::size_t count;
  float* y;
};
using Silu = Elementwise<Function::Silu>;
using Add = Elementwise<Function::Add>;
using Mul = Elementwise<Function::Mul>;

/// A sequence's last `tokens`, and the cache that they go to or come from.
template <class Float, class Half>
struct KvTransfer {
  KeysAndValues<Float*> fresh;
  KeysAndValues<Half*> cache;
  const std::uint32_t* lengths;
  KvShape shape;
  std::size_t tokens;
};

struct KvCacheWrite : KvTransfer<const float, std::uint16_t> {
  static constexpr std::string_view kName = "kv_cache_write";
};

struct KvCacheRead : KvTransfer<float, const std::uint16_t> {
  static constexpr std::string_view kName = "kv_cache_read";
};

struct Attention {
  static constexpr std::string_view kName = "attention";
  const float* q;
  KeysAndValues<const std::uint16_t*> cache;
  const std::uint32_t* lengths;
  AttentionShape shape;
  /// heads / kv_heads.
  unsigned group;
  /// 1 / sqrt(head_size).
  float scale;
  float* y;
};

/// Decoding leaves these for each query's head and each tile of the cache: a peak and a sum of
/// weights, and then, after all of those, the weighted sums of the values.
struct AttentionWorkspace {
  explicit AttentionWorkspace(const AttentionShape& shape)
      : tiles(ceil_div(shape.cache.capacity, detail::kAttentionTile)),
        parts(shape.cache.sequences * shape.tokens * shape.heads * tiles),
        bytes(parts * (2 + shape.cache.head_size) * sizeof(float)) {}

  std::size_t tiles;
  std::size_t parts;
  std::size_t bytes;
};

}  // namespace myelin::ops
