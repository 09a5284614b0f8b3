// The ops of a transformer's layers. <myelin/oracle/transformer.hpp> says which bits come out: a
// token's are the same alone or in any batch, in a prefill or decoded one at a time. softmax is in
// <myelin/routing.hpp>.
//
// With a Context an op takes host spans and returns when it is done. With a Stream it takes device
// views and queues the work. Arrays are row-major. A buffer may be longer than needed, and its
// tail is left alone. A short buffer, or an output that overlaps another argument, throws an Error
// of kind InvalidInput before any work begins. But the `y` of rms_norm, rope, silu, add and mul may
// be the very same array as `x`, `a` or `b`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <myelin/context.hpp>
#include <myelin/transformer_types.hpp>

namespace myelin {

/// c = a b. Each chunk of 128 terms is a chain of fma, and the chunks are added in order.
std::vector<float> matmul(const Context& context, std::span<const float> a,
                          std::span<const float> b, const MatmulShape& shape);
void matmul(Stream& stream, View<const float> a, View<const float> b, const MatmulShape& shape,
            View<float> c);

/// y = x / sqrt(mean(x^2) + epsilon) * weights along each row. epsilon is finite and not negative.
std::vector<float> rms_norm(const Context& context, std::span<const float> x,
                            std::span<const float> weights, const NormShape& shape, float epsilon);
void rms_norm(Stream& stream, View<const float> x, View<const float> weights,
              const NormShape& shape, float epsilon, View<float> y);

/// theta^(-i / pairs) radians for each pair i, in units of 2^-64 turns. theta is finite and at
/// least 1. A model that scales its frequencies can scale these.
std::vector<std::uint64_t> rope_frequencies(std::size_t pairs, float theta);

/// Turns pair i of each head by its token's position times frequencies[i]. There are as many pairs
/// as frequencies, and the elements of a head past them are copied.
std::vector<float> rope(const Context& context, std::span<const float> x,
                        std::span<const std::uint32_t> positions,
                        std::span<const std::uint64_t> frequencies, const RopeShape& shape);
void rope(Stream& stream, View<const float> x, View<const std::uint32_t> positions,
          View<const std::uint64_t> frequencies, const RopeShape& shape, View<float> y);

/// y = x / (1 + exp(-x)), over all of `x`.
std::vector<float> silu(const Context& context, std::span<const float> x);
void silu(Stream& stream, View<const float> x, View<float> y);

/// Element by element, over all of `a`.
std::vector<float> add(const Context& context, std::span<const float> a, std::span<const float> b);
void add(Stream& stream, View<const float> a, View<const float> b, View<float> y);
std::vector<float> mul(const Context& context, std::span<const float> a, std::span<const float> b);
void mul(Stream& stream, View<const float> a, View<const float> b, View<float> y);

// The calls below take the last `tokens` tokens of each sequence, whose length counts them: token t
// is at position length - tokens + t. One at a negative position is padding. A call on host spans
// refuses a length past the capacity. A call on a stream cannot see it, and leaves out the
// positions that the cache lacks.

/// Rounds k and v, each [sequences, tokens, kv_heads, head_size], into their places in the caches.
void kv_cache_write(const Context& context, std::span<const float> k, std::span<const float> v,
                    std::span<const std::uint32_t> lengths, const KvShape& shape,
                    std::size_t tokens, std::span<std::uint16_t> k_cache,
                    std::span<std::uint16_t> v_cache);
void kv_cache_write(Stream& stream, View<const float> k, View<const float> v,
                    View<const std::uint32_t> lengths, const KvShape& shape, std::size_t tokens,
                    View<std::uint16_t> k_cache, View<std::uint16_t> v_cache);

/// The reverse, which is exact. Padding reads as zeros.
KeysAndValues<std::vector<float>> kv_cache_read(const Context& context,
                                                std::span<const std::uint16_t> k_cache,
                                                std::span<const std::uint16_t> v_cache,
                                                std::span<const std::uint32_t> lengths,
                                                const KvShape& shape, std::size_t tokens);
void kv_cache_read(Stream& stream, View<const std::uint16_t> k_cache,
                   View<const std::uint16_t> v_cache, View<const std::uint32_t> lengths,
                   const KvShape& shape, std::size_t tokens, View<float> k, View<float> v);

/// y = softmax(q . K / sqrt(head_size)) V, over the keys up to the token's own position. Padding
/// gives zeros. The cache is never read past a sequence's length, so it need not be cleared.
std::vector<float> attention(const Context& context, std::span<const float> q,
                             std::span<const std::uint16_t> k_cache,
                             std::span<const std::uint16_t> v_cache,
                             std::span<const std::uint32_t> lengths, const AttentionShape& shape);
void attention(Stream& stream, View<const float> q, View<const std::uint16_t> k_cache,
               View<const std::uint16_t> v_cache, View<const std::uint32_t> lengths,
               const AttentionShape& shape, View<float> y);

/// Enough workspace for attention with up to these sizes, on any backend. No other call of this
/// family needs any.
std::size_t transformer_workspace_bytes(const AttentionShape& shape);

}  // namespace myelin
