#include <algorithm>
#include <array>
#include <limits>

#include <myelin/oracle/floats.hpp>
#include <myelin/oracle/similarity.hpp>

#include "oracle/similarity/shape.hpp"

namespace myelin::oracle {
namespace {

constexpr float kMinusInfinity = -std::numeric_limits<float>::infinity();

float chain(Vector a, Vector b, std::size_t first, std::size_t stride) {
  float sum = 0.0F;
  for (std::size_t j = first; j < a.size(); j += stride) sum = fma(a[j], b[j], sum);
  return sum;
}

float norm_of(Vector vector) { return sqrt(cosine_dot(vector, vector)); }

}  // namespace

float cosine_dot(std::span<const float> a, std::span<const float> b) {
  require_dim(a.size());
  if (a.size() != b.size()) throw std::invalid_argument("a and b differ in size");
  if (a.size() <= kCosineLanes) return chain(a, b, 0, 1);

  std::array<float, kCosineLanes> lanes{};
  for (std::size_t lane = 0; lane < kCosineLanes; ++lane) {
    lanes[lane] = chain(a, b, lane, kCosineLanes);
  }
  for (std::size_t half = kCosineLanes / 2; half > 0; half /= 2) {
    for (std::size_t i = 0; i < half; ++i) lanes[i] = add(lanes[i], lanes[i + half]);
  }
  return lanes[0];
}

std::vector<float> cosine_batched(std::span<const float> queries, std::span<const float> keys,
                                  const CosineShape& shape) {
  require_vectors(queries, keys, shape);
  std::vector<float> scores(checked_product("scores", shape.queries, shape.keys));
  std::vector<float> key_norms(shape.keys);
  for (std::size_t i = 0; i < shape.keys; ++i) key_norms[i] = norm_of(row_of(keys, i, shape.dim));

  for (std::size_t q = 0; q < shape.queries; ++q) {
    const Vector query = row_of(queries, q, shape.dim);
    const float query_norm = norm_of(query);
    for (std::size_t i = 0; i < shape.keys; ++i) {
      scores[q * shape.keys + i] = div(cosine_dot(query, row_of(keys, i, shape.dim)),
                                       fma(query_norm, key_norms[i], kCosineEpsilon));
    }
  }
  return scores;
}

Neighbours cosine_top_k(std::span<const float> queries, std::span<const float> keys,
                        const CosineShape& shape, std::int64_t k) {
  require_vectors(queries, keys, shape);
  if (shape.keys > kMostCosineKeys) throw std::invalid_argument("there are 2^31 keys or more");
  if (k <= 0) return {};
  const auto slots = static_cast<std::size_t>(k);
  const std::size_t size = checked_product("indices", shape.queries, slots);
  Neighbours best{std::vector<std::int32_t>(size, -1), std::vector<float>(size, kMinusInfinity)};

  const std::vector<float> all_scores = cosine_batched(queries, keys, shape);
  for (std::size_t q = 0; q < shape.queries; ++q) {
    const Vector scores = row_of(all_scores, q, shape.keys);
    std::vector<std::size_t> order;
    for (std::size_t i = 0; i < shape.keys; ++i) {
      if (less(kMinusInfinity, scores[i])) order.push_back(i);
    }
    std::ranges::sort(order, [&](std::size_t a, std::size_t b) {
      return less(scores[b], scores[a]) || (!less(scores[a], scores[b]) && a < b);
    });
    for (std::size_t slot = 0; slot < std::min(slots, order.size()); ++slot) {
      best.indices[q * slots + slot] = static_cast<std::int32_t>(order[slot]);
      best.scores[q * slots + slot] = scores[order[slot]];
    }
  }
  return best;
}

}  // namespace myelin::oracle
