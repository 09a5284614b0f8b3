// The inputs that the similarity family is checked on, and that its budgets are measured on.
#include <algorithm>
#include <limits>

#include <myelin/oracle/floats.hpp>
#include <myelin/similarity_filter.hpp>

#include "bits/similarity_tiles.hpp"
#include "bits/tiles.hpp"
#include "verify/cases/shapes.hpp"
#include "verify/cases/similarity.hpp"

namespace myelin::verify {
namespace {

using detail::filter::kGroupKeys;

/// Rows of floats that are being made.
struct Rows {
  explicit Rows(const Tensor& tensor)
      : count(rows_of(tensor)), dim(columns_of(tensor)), values(tensor.values<float>()) {}

  std::span<float> operator[](std::size_t row) { return {values.data() + row * dim, dim}; }
  Tensor tensor() const { return {{count, dim}, values}; }

  /// Makes a row `pole` plus 2^exponent times itself.
  void pull(std::size_t row, std::span<const float> pole, int exponent) {
    std::ranges::transform((*this)[row], pole, (*this)[row].begin(), [=](float x, float to) {
      return oracle::scaled_fma(x, 1.0F, exponent, to);
    });
  }

  std::size_t count;
  std::size_t dim;
  std::vector<float> values;
};

/// How keys lie to one another.
enum class Cloud { Any, Spread, SharedMean, Clusters, Runs, Opposed };

/// Draws every row towards one of a few poles: by turns, or in runs that fill whole groups.
void gather(Rows& rows, Rows& poles, std::size_t run, int exponent) {
  for (std::size_t row = 0; row < rows.count; ++row) {
    rows.pull(row, poles[row / run % poles.count], exponent);
  }
}

/// Turns a few rows into those that a bound or a tie rule could get wrong.
void plant_rows(Choices& choices, Rows& rows, Rows& others) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  for (int planted = 0; planted < 3; ++planted) {
    const std::uint64_t kind = choices.below(16);
    const std::size_t at = choices.below(std::max<std::size_t>(rows.count, 1));
    const std::size_t from = choices.below(1 << 16);
    // Round the squares at which the filter's bound begins and ends, and those that overflow.
    const int exponent = choices.pick({-30, 30, -31, 31, -15, -29, -66, -130, 63, 70});
    const float special =
        choices.pick({0x1p20F, std::numeric_limits<float>::quiet_NaN(), kInfinity});
    if (rows.count == 0) continue;
    const std::span<float> row = rows[at];
    if (kind == 10 || kind == 11) std::ranges::fill(row, 0.0F);
    if (kind == 11) row[from % rows.dim] = oracle::scaled_fma(1.0F, 1.0F, exponent, 0.0F);
    if (kind == 12) rows.pull(at, std::vector(rows.dim, -0.0F), exponent);
    if (kind == 13) row[from % rows.dim] = special;
    if (kind == 14 && others.count != 0)
      std::ranges::copy(others[from % others.count], row.begin());
    if (kind == 15 && from % rows.count != at)
      std::ranges::copy(rows[from % rows.count], row.begin());
  }
}

Values draw_vectors(Choices& choices, const CosineShape& shape) {
  using enum Cloud;
  const Cloud cloud =
      choices.pick({Any, Any, Spread, Spread, Spread, SharedMean, Clusters, Runs, Opposed});
  const auto draw_rows = [&](std::size_t count) {
    const Tensor any = choices.array(Dtype::F32, {count, shape.dim});
    const std::uint64_t seed = choices.below(1 << 20);
    return Rows(cloud == Any ? any : everyday(Dtype::F32, any.shape(), seed));
  };
  Rows queries = draw_rows(shape.queries);
  Rows keys = draw_rows(shape.keys);
  Rows poles = draw_rows(cloud == Clusters || cloud == Runs ? 7 : 1);
  // From a loose cloud through near ties to equal keys.
  const int exponent = choices.pick({-1, -3, -6, -11, -22, -60});
  if (cloud != Any && cloud != Spread) {
    gather(keys, poles, cloud == Runs ? kGroupKeys + 3 : 1, exponent);
    if (cloud == Opposed) {
      for (float& x : poles.values) x = -x;
    }
    gather(queries, poles, 1, -2);
  }
  plant_rows(choices, keys, queries);
  plant_rows(choices, queries, keys);
  return {{{"queries", queries.tensor()}, {"keys", keys.tensor()}}};
}

/// At most one of the three sizes is large, to keep the simulator quick.
CosineShape draw_shape(Choices& choices, std::size_t most_queries, std::size_t most_keys) {
  CosineShape shape{choices.size({bits::kScoreQueries}, 5),
                    choices.size({bits::kScoreKeys, kGroupKeys}, 65),
                    choices.size({kCosineLanes}, kCosineLanes + 1)};
  const CosineShape large{
      choices.size({bits::kScoreQueries, 16, bits::kFilterMostQueries / 2}, most_queries),
      choices.size({bits::kFilterKeys, bits::kSmallRound.keys / 2}, most_keys),
      choices.size({kCosineLanes, bits::kFilterStepDepth, bits::kElementwiseThreads}, 300)};
  const std::size_t short_dim = 2 + choices.below(7);
  const std::uint64_t which = choices.below(6);
  if (which == 1) shape = {large.queries, shape.keys, short_dim};
  if (which == 2 || which == 3) shape.dim = large.dim;
  if (which > 3) shape = {shape.queries, large.keys, short_dim};
  if (!choices.one_in(8)) shape.queries = std::max<std::size_t>(shape.queries, 1);
  shape.dim = std::max<std::size_t>(shape.dim, 1);
  return shape;
}

Workload workload(Workload::Use use, const CosineShape& shape, const std::string& more = "",
                  const Values& arguments = {}) {
  return {concat(shape.queries, 'x', shape.keys, 'x', shape.dim, more), use,
          [=](std::uint64_t seed) {
            Values all = arguments;
            all.tensors.emplace("queries", everyday(Dtype::F32, {shape.queries, shape.dim}, seed));
            all.tensors.emplace("keys", everyday(Dtype::F32, {shape.keys, shape.dim}, seed + 1));
            return all;
          }};
}

Workload search(Workload::Use use, const CosineShape& shape, std::size_t k, bool indexed = true) {
  return workload(use, shape, concat(" k", k, indexed ? " index" : ""),
                  {{{"k", k_of(k)}}, {{"index", indexed ? "yes" : "no"}}});
}

}  // namespace

Values draw_cosine_batched(Choices& choices) {
  return draw_vectors(choices, draw_shape(choices, 20, 130));
}

Values draw_cosine_top_k(Choices& choices) {
  const CosineShape shape = draw_shape(choices, 20, 1000);
  Values arguments = draw_vectors(choices, shape);
  // The filter needs more groups than slots, so most of these are few.
  const std::size_t few = 1 + choices.below(3);
  const std::size_t many = choices.size({bits::kSmallRound.slots, kGroupKeys}, 50);
  arguments.tensors.emplace("k", k_of(choices.one_in(3) ? many : few, choices.one_in(50)));
  arguments.words["index"] = choices.one_in(4) ? "no" : "yes";
  arguments.words["all_scores"] = choices.one_in(10) ? "yes" : "no";
  return arguments;
}

Values draw_cosine_bounds(Choices& choices) {
  return draw_vectors(choices, draw_shape(choices, 65, 260));
}

std::vector<Workload> cosine_batched_workloads() {
  using enum Workload::Use;
  return {workload(Counted, {8, 256, 128}), workload(Timed, {32, 32768, 128})};
}

std::vector<Workload> cosine_top_k_workloads() {
  using enum Workload::Use;
  return {search(Counted, {4, 2048, 40}, 12),        search(Counted, {4, 1024, 64}, 4, false),
          search(Counted, {1, 4096, 8}, 160, false), search(Timed, {1, 1 << 19, 128}, 10),
          search(Timed, {64, 1 << 15, 128}, 10),     search(Timed, {1, 1 << 19, 128}, 10, false)};
}

std::vector<Workload> cosine_bounds_workloads() {
  using enum Workload::Use;
  return {workload(Counted, {24, 128, 128}), workload(Counted, {128, 128, 128}),
          workload(Timed, {256, 1 << 15, 256})};
}

}  // namespace myelin::verify
