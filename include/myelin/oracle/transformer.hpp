// Scalar references for the transformer family: the bits that every backend gives.
// <myelin/transformer.hpp> describes the ops. Sizes that do not fit together throw
// std::invalid_argument.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <myelin/transformer_types.hpp>
#include <myelin/turn_constants.hpp>

namespace myelin::oracle {

std::vector<float> matmul(std::span<const float> a, std::span<const float> b,
                          const MatmulShape& shape);
std::vector<float> rms_norm(std::span<const float> x, std::span<const float> weights,
                            const NormShape& shape, float epsilon);

/// Of `angle` / 2^32 turns. Both are exact at the quarter turns.
SineAndCosine sin_cos(std::uint32_t angle);
std::vector<std::uint64_t> rope_frequencies(std::size_t pairs, float theta);
std::vector<float> rope(std::span<const float> x, std::span<const std::uint32_t> positions,
                        std::span<const std::uint64_t> frequencies, const RopeShape& shape);

std::vector<float> silu(std::span<const float> x);
std::vector<float> elementwise_add(std::span<const float> a, std::span<const float> b);
std::vector<float> elementwise_mul(std::span<const float> a, std::span<const float> b);

/// The nearest IEEE half-precision numbers, ties to even, as their bits. Subnormal ones are kept,
/// and every NaN becomes 0x7FFF.
std::vector<std::uint16_t> to_halves(std::span<const float> values);

void kv_cache_write(std::span<const float> k, std::span<const float> v,
                    std::span<const std::uint32_t> lengths, const KvShape& shape,
                    std::size_t tokens, std::span<std::uint16_t> k_cache,
                    std::span<std::uint16_t> v_cache);
KeysAndValues<std::vector<float>> kv_cache_read(std::span<const std::uint16_t> k_cache,
                                                std::span<const std::uint16_t> v_cache,
                                                std::span<const std::uint32_t> lengths,
                                                const KvShape& shape, std::size_t tokens);
std::vector<float> attention(std::span<const float> q, std::span<const std::uint16_t> k_cache,
                             std::span<const std::uint16_t> v_cache,
                             std::span<const std::uint32_t> lengths, const AttentionShape& shape);

}  // namespace myelin::oracle
