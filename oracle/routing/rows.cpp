// The ops on rows of scores.
#include <limits>
#include <numeric>

#include <myelin/elementary_constants.hpp>
#include <myelin/oracle/routing.hpp>

#include "oracle/routing/sums.hpp"
#include "oracle/sizes.hpp"

namespace myelin::oracle {
namespace {

using Floats = std::vector<float>;
constexpr float kMinusInfinity = -std::numeric_limits<float>::infinity();

/// The sum of a[i] * b[i], in the order that all sums along a row have.
float row_sum(const Floats& a, const Floats& b) {
  Floats quads;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (i % detail::kRowQuad == 0) quads.push_back(0.0F);
    quads.back() = fma(a[i], b[i], quads.back());
  }
  const Floats tiles = totals_of_runs(quads, detail::kRowTile / detail::kRowQuad, halving_sum);
  return halving_sum(slot_sums(tiles, detail::kRowSlots));
}

Floats cleaned_row(std::span<const float> scores, const ScoreShape& shape, std::size_t row) {
  Floats values;
  for (const float score : scores.subspan(row * shape.columns, shape.columns)) {
    if (shape.kind == ScoreKind::Logits) {
      values.push_back(is_nan(score) ? kMinusInfinity : score);
    } else {
      values.push_back(is_finite(score) && less(0.0F, score) ? score : 0.0F);
    }
  }
  return values;
}

/// A row of logits, which is not empty, as the terms of its softmax.
struct Exponentials {
  explicit Exponentials(const Floats& logits) {
    const float top = *std::ranges::max_element(logits, less);
    for (const float logit : logits) {
      const float distance = less(logit, top) ? add(logit, -top) : 0.0F;
      terms.push_back(exp(distance));
      distances.push_back(less(0.0F, terms.back()) ? distance : 0.0F);
    }
    sum = less(kMinusInfinity, top) ? row_sum(terms, Floats(terms.size(), 1.0F))
                                    : to_float(static_cast<std::int64_t>(terms.size()));
  }

  Floats terms;
  /// 0 where the term is 0.
  Floats distances;
  float sum;
};

Floats probabilities_of(const Floats& row, ScoreKind kind) {
  if (kind == ScoreKind::Probabilities || row.empty()) return row;
  Exponentials exponentials(row);
  const float inverse = div(1.0F, exponentials.sum);
  for (float& term : exponentials.terms) term = mul(term, inverse);
  return std::move(exponentials.terms);
}

float entropy_of(const Floats& row, ScoreKind kind) {
  if (row.empty()) return 0.0F;
  if (kind == ScoreKind::Logits) {
    const Exponentials exponentials(row);
    const float mean = div(row_sum(exponentials.terms, exponentials.distances), exponentials.sum);
    return fma(-mean, detail::kLog2OfE, log2(exponentials.sum));
  }
  Floats surprises;
  for (const float p : row) surprises.push_back(less(detail::kLeastProbability, p) ? -log2(p) : 0);
  return row_sum(row, surprises);
}

}  // namespace

std::vector<float> softmax(std::span<const float> x, const ScoreShape& shape) {
  require_size("x", x.size(), shape.rows, shape.columns);
  Floats y;
  for (std::size_t row = 0; row < shape.rows && shape.columns > 0; ++row) {
    const Floats probabilities = probabilities_of(cleaned_row(x, shape, row), shape.kind);
    y.insert(y.end(), probabilities.begin(), probabilities.end());
  }
  return y;
}

Routes routing_top_k(std::span<const float> scores, const ScoreShape& shape, std::size_t k) {
  require_size("scores", scores.size(), shape.rows, shape.columns);
  if (shape.columns > std::numeric_limits<std::int32_t>::max()) {
    throw std::invalid_argument("the limit is 2^31 - 1 columns");
  }
  const std::size_t slots = checked_product("indices", shape.rows, k);
  Routes routes{std::vector<std::int32_t>(slots, -1), Floats(slots)};
  for (std::size_t row = 0; row < shape.rows && k > 0; ++row) {
    const Floats values = cleaned_row(scores, shape, row);
    const Floats probabilities = probabilities_of(values, shape.kind);
    std::vector<std::int32_t> order(shape.columns);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](std::int32_t a, std::int32_t b) {
      return less(values[b], values[a]) || (a < b && !less(values[a], values[b]));
    });
    for (std::size_t slot = 0; slot < std::min(k, shape.columns); ++slot) {
      routes.indices[row * k + slot] = order[slot];
      routes.probabilities[row * k + slot] = probabilities[order[slot]];
    }
  }
  return routes;
}

Entropy routing_entropy(std::span<const float> scores, const ScoreShape& shape) {
  require_size("scores", scores.size(), shape.rows, shape.columns);
  Floats rows(shape.rows);
  for (std::size_t row = 0; row < shape.rows; ++row) {
    rows[row] = entropy_of(cleaned_row(scores, shape, row), shape.kind);
  }
  const SumAndMax total = sum_and_max(rows);
  return {std::move(rows), total};
}

FusedRouting fused_routing(std::span<const float> scores, const ScoreShape& shape, std::size_t k,
                           std::span<const float> state, std::span<const float> adaptation,
                           float scale) {
  require_size("state", state.size(), 1, shape.rows);
  return {routing_top_k(scores, shape, k), routing_entropy(scores, shape),
          adjusted_argmax(state.first(shape.rows), adaptation, scale)};
}

}  // namespace myelin::oracle
