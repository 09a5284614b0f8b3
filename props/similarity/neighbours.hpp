// What the similarity family's properties and tests share.
#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <string>

#include <myelin/similarity_types.hpp>

#include "support/difference.hpp"

namespace myelin::test {

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();
inline constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

/// Empty if the indices and the scores' bits are the same.
inline std::string difference(const Neighbours& expected, const Neighbours& actual) {
  const std::string indices = difference(expected.indices, actual.indices);
  return indices.empty() ? difference(expected.scores, actual.scores) : "indices: " + indices;
}

/// The first k of a stable sort of each query's scores.
inline Neighbours best_of(std::span<const float> scores, const CosineShape& shape, std::size_t k) {
  Neighbours best;
  for (std::size_t query = 0; query < shape.queries; ++query) {
    const float* row = scores.data() + query * shape.keys;
    std::vector<std::int32_t> order;
    for (std::size_t key = 0; key < shape.keys; ++key) {
      if (row[key] > -kInfinity) order.push_back(static_cast<std::int32_t>(key));
    }
    std::ranges::sort(order,
                      [row](int a, int b) { return row[a] == row[b] ? a < b : row[a] > row[b]; });
    order.resize(k, -1);
    for (const std::int32_t key : order) {
      best.indices.push_back(key);
      best.scores.push_back(key < 0 ? -kInfinity : row[key]);
    }
  }
  return best;
}

}  // namespace myelin::test
