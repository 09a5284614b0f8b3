// What the transformer family's answers are, exactly, and how far a float result may lie from them.
//
// Each check takes an op's inputs and a claimed output, and gives the first element that the spec
// forbids, if there is one. Sizes that do not fit together throw std::invalid_argument.
// docs/transformer.md has the bounds, and the extreme inputs for which there is none.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include <myelin/spec/violation.hpp>
#include <myelin/transformer_types.hpp>

namespace myelin::spec {

std::optional<Violation> check_matmul(std::span<const float> a, std::span<const float> b,
                                      const MatmulShape& shape, std::span<const float> c);
std::optional<Violation> check_rms_norm(std::span<const float> x, std::span<const float> weights,
                                        const NormShape& shape, float epsilon,
                                        std::span<const float> y);

std::optional<Violation> check_rope_frequencies(float theta,
                                                std::span<const std::uint64_t> frequencies);
std::optional<Violation> check_rope(std::span<const float> x,
                                    std::span<const std::uint32_t> positions,
                                    std::span<const std::uint64_t> frequencies,
                                    const RopeShape& shape, std::span<const float> y);

std::optional<Violation> check_silu(std::span<const float> x, std::span<const float> y);
std::optional<Violation> check_add(std::span<const float> a, std::span<const float> b,
                                   std::span<const float> y);
std::optional<Violation> check_mul(std::span<const float> a, std::span<const float> b,
                                   std::span<const float> y);

/// These two judge the keys, or the values.
std::optional<Violation> check_kv_cache_write(std::span<const float> fresh,
                                              std::span<const std::uint32_t> lengths,
                                              const KvShape& shape, std::size_t tokens,
                                              std::span<const std::uint16_t> before,
                                              std::span<const std::uint16_t> after);
std::optional<Violation> check_kv_cache_read(std::span<const std::uint16_t> cache,
                                             std::span<const std::uint32_t> lengths,
                                             const KvShape& shape, std::size_t tokens,
                                             std::span<const float> read);

std::optional<Violation> check_attention(std::span<const float> q,
                                         std::span<const std::uint16_t> k_cache,
                                         std::span<const std::uint16_t> v_cache,
                                         std::span<const std::uint32_t> lengths,
                                         const AttentionShape& shape, std::span<const float> y);

}  // namespace myelin::spec
