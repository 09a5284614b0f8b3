// What cosine scores are, exactly, and how far a float result may lie from that.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <myelin/similarity_types.hpp>
#include <myelin/spec/violation.hpp>

namespace myelin::spec {

std::optional<Violation> check_cosine_batched(std::span<const float> queries,
                                              std::span<const float> keys, const CosineShape& shape,
                                              std::span<const float> scores);

std::optional<Violation> check_cosine_top_k(std::span<const float> queries,
                                            std::span<const float> keys, const CosineShape& shape,
                                            std::int64_t k, const Neighbours& neighbours);

std::optional<Violation> check_cosine_bounds(std::span<const float> queries,
                                             std::span<const float> keys, const CosineShape& shape,
                                             std::span<const float> bounds);

}  // namespace myelin::spec
