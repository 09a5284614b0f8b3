// Which bits the similarity ops give. docs/similarity.md has the equations.
//
// These throw std::invalid_argument for a short array or a `dim` of 0.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <myelin/similarity_types.hpp>

namespace myelin::oracle {

/// The sum of a[j] * b[j] in the family's order. They have the same size.
float cosine_dot(std::span<const float> a, std::span<const float> b);

std::vector<float> cosine_batched(std::span<const float> queries, std::span<const float> keys,
                                  const CosineShape& shape);

Neighbours cosine_top_k(std::span<const float> queries, std::span<const float> keys,
                        const CosineShape& shape, std::int64_t k);

/// Unlike the others, these bits may change between releases.
std::vector<float> cosine_bounds(std::span<const float> queries, std::span<const float> keys,
                                 const CosineShape& shape);

}  // namespace myelin::oracle
