// What the similarity family's cases share.
#pragma once

#include <myelin/similarity_types.hpp>

#include "verify/cases/families.hpp"

namespace myelin::verify {

Values draw_cosine_batched(Choices& choices);
Values draw_cosine_top_k(Choices& choices);
Values draw_cosine_bounds(Choices& choices);

std::vector<Workload> cosine_batched_workloads();
std::vector<Workload> cosine_top_k_workloads();
std::vector<Workload> cosine_bounds_workloads();

inline Tensor k_of(std::size_t k, bool negative = false) {
  const auto size = static_cast<std::int32_t>(k);
  return {{}, std::vector{negative ? -size : size}};
}

}  // namespace myelin::verify
