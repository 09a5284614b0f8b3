#include "oracle/similarity/filter.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <myelin/oracle/floats.hpp>
#include <myelin/oracle/similarity.hpp>
#include <myelin/similarity_filter.hpp>

namespace myelin::oracle {
namespace {

namespace filter = detail::filter;
using filter::kGroupKeys;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

/// A unit vector as along * centre + step * codes, and the norms of the residual and of what the
/// codes lost of it.
struct Split {
  std::vector<std::int8_t> codes;
  float along = 0.0F;
  float step = 0.0F;
  float length = 0.0F;
  float loss = 0.0F;
};

struct Query {
  Split split;
  float reach;
  float slack;
};

struct Group {
  std::vector<Split> keys;
  float length = 0.0F;
  float loss = 0.0F;
};

float larger(float a, float b) { return less(a, b) ? b : a; }

float square_of(Vector vector) { return cosine_dot(vector, vector); }
bool is_tame(float square) { return is_finite(square) && !less(square, filter::kLeastSquare); }
float inverse_norm(float square) { return div(1.0F, sqrt(square)); }

std::vector<float> unit_of(Vector vector, float square) {
  const float inverse = inverse_norm(square);
  std::vector<float> unit;
  for (const float x : vector) unit.push_back(mul(x, inverse));
  return unit;
}

std::vector<float> centre_of(Vector keys, const CosineShape& shape) {
  const std::size_t samples = std::min(shape.keys, filter::kCentreSamples);
  std::vector<float> sum(shape.dim);
  for (std::size_t i = 0; i < samples; ++i) {
    const Vector key = row_of(keys, i * (shape.keys / samples), shape.dim);
    const float square = square_of(key);
    if (!is_tame(square)) continue;
    const float inverse = inverse_norm(square);
    for (std::size_t j = 0; j < shape.dim; ++j) sum[j] = fma(key[j], inverse, sum[j]);
  }
  const float square = square_of(sum);
  return is_tame(square) ? unit_of(sum, square) : std::vector<float>(shape.dim);
}

Split zero_split(std::size_t dim) { return {std::vector<std::int8_t>(dim)}; }

Split split_of(Vector unit, Vector centre) {
  Split split = zero_split(unit.size());
  split.along = cosine_dot(unit, centre);
  std::vector<float> residual(unit.size());
  float peak = 0.0F;
  for (std::size_t j = 0; j < unit.size(); ++j) {
    residual[j] = fma(-split.along, centre[j], unit[j]);
    peak = larger(peak, std::fabs(residual[j]));
  }
  if (!less(peak, filter::kLeastPeak)) {
    split.step = div(peak, filter::kLargestCode);
    const float factor = div(filter::kLargestCode, peak);
    for (std::size_t j = 0; j < unit.size(); ++j) {
      split.codes[j] = static_cast<std::int8_t>(to_integer(mul(residual[j], factor), 0));
    }
  }
  std::vector<float> lost(unit.size());
  for (std::size_t j = 0; j < unit.size(); ++j) {
    lost[j] = fma(-split.step, to_float(split.codes[j]), residual[j]);
  }
  split.length = sqrt(square_of(residual));
  split.loss = sqrt(square_of(lost));
  return split;
}

Split split_key(Vector key, Vector centre) {
  const float square = square_of(key);
  if (is_tame(square)) return split_of(unit_of(key, square), centre);
  Split split = zero_split(key.size());
  const bool nonzero = std::ranges::any_of(key, [](float x) { return less(0.0F, std::fabs(x)); });
  if (nonzero && less(square, filter::kLeastSquare)) split.loss = kInfinity;
  return split;
}

Query split_query(Vector query, Vector centre) {
  const float square = square_of(query);
  if (!is_tame(square) || less(filter::kMostQuerySquare, square)) {
    return {zero_split(query.size()), 1.0F, kInfinity};
  }
  const Split split = split_of(unit_of(query, square), centre);
  const float slack = filter::slack(query.size());
  return {split, add(add(split.length, split.loss), slack), slack};
}

Group group_of(Vector keys, const CosineShape& shape, std::size_t first, Vector centre) {
  Group group;
  for (std::size_t i = first; i < std::min(first + kGroupKeys, shape.keys); ++i) {
    group.keys.push_back(split_key(row_of(keys, i, shape.dim), centre));
    group.length = larger(group.length, group.keys.back().length);
    group.loss = larger(group.loss, group.keys.back().loss);
  }
  return group;
}

float estimate_of(const Split& query, const Split& key) {
  std::int64_t sum = 0;
  for (std::size_t j = 0; j < key.codes.size(); ++j) sum += query.codes[j] * key.codes[j];
  return fma(mul(to_float(sum), key.step), query.step, fma(query.along, key.along, filter::kBias));
}

}  // namespace

std::vector<Estimate> filter_estimates(Vector queries, Vector keys, const CosineShape& shape) {
  require_vectors(queries, keys, shape);
  if (shape.dim > filter::kLongestDim) {
    throw std::invalid_argument("dim is " + std::to_string(shape.dim) +
                                ", but there is no filter past " +
                                std::to_string(filter::kLongestDim));
  }
  std::vector<Estimate> estimates(checked_product("bounds", shape.queries, shape.keys));
  const std::vector<float> centre = centre_of(keys, shape);
  std::vector<Query> split_queries;
  split_queries.reserve(shape.queries);
  for (std::size_t q = 0; q < shape.queries; ++q) {
    split_queries.push_back(split_query(row_of(queries, q, shape.dim), centre));
  }
  for (std::size_t first = 0; first < shape.keys; first += kGroupKeys) {
    const Group group = group_of(keys, shape, first, centre);
    for (std::size_t q = 0; q < shape.queries; ++q) {
      const Query& query = split_queries[q];
      const float margin =
          fma(query.reach, group.loss, fma(query.split.loss, group.length, query.slack));
      for (std::size_t i = 0; i < group.keys.size(); ++i) {
        estimates[q * shape.keys + first + i] = {estimate_of(query.split, group.keys[i]), margin};
      }
    }
  }
  return estimates;
}

}  // namespace myelin::oracle
