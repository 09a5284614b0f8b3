// Scores every pair, with runs of keys shared among the threads. A search needs no memory but its
// outputs.
#include <mutex>
#include <span>

#include <myelin/oracle/similarity.hpp>

#include "backends/cpu/similarity/best_keys.hpp"
#include "backends/cpu/similarity/kernels.hpp"
#include "backends/cpu/table.hpp"
#include "runtime/ops/similarity.hpp"

namespace myelin::cpu {
namespace {

constexpr int kPortableVariant = 1;
/// So many queries share the work of finding a run's norms.
constexpr std::size_t kBandQueries = 64 * kRunQueries;

/// Calls take(query, first key, scores) for every run of keys, from any thread and in any order.
template <class Take>
void score_runs(const Job& job, const ops::CosineInputs& in, const Take& take) {
  const CosineShape& shape = in.shape;
  const CosineKernels kernels =
      job.variant == kPortableVariant ? portable_cosine_kernels() : vector_cosine_kernels();
  const auto score_band = [&](std::size_t first_query, std::size_t first_key) {
    const Vectors keys{in.keys + first_key * shape.dim, std::min(kRunKeys, shape.keys - first_key),
                       shape.dim};
    RunFloats norms;
    RunScores scores;
    if (shape.queries == 1 && kernels.lone_scores != nullptr) {
      kernels.lone_scores(in.queries, keys, scores[0]);
      return take(0, first_key, std::span<const float>(scores[0]).first(keys.count));
    }
    kernels.norms(keys, norms);
    const std::size_t end = std::min(first_query + kBandQueries, shape.queries);
    for (std::size_t q = first_query; q < end; q += kRunQueries) {
      const Vectors queries{in.queries + q * shape.dim, std::min(kRunQueries, end - q), shape.dim};
      kernels.scores(queries, keys, norms, scores);
      for (std::size_t row = 0; row < queries.count; ++row) {
        take(q + row, first_key, std::span<const float>(scores[row]).first(keys.count));
      }
    }
  };
  // Bands vary fastest, so that a run's keys stay in the cache.
  const std::size_t bands = ceil_div(shape.queries, kBandQueries);
  const std::size_t cost = ceil_div(std::min(shape.queries, kBandQueries), kRunQueries) *
                           std::min(shape.keys, kRunKeys) * shape.dim * sizeof(float);
  job.pool.for_ranges(bands * ceil_div(shape.keys, kRunKeys), cost, [&](auto begin, auto end) {
    for (std::size_t i = begin; i < end; ++i) {
      score_band(i % bands * kBandQueries, i / bands * kRunKeys);
    }
  });
}

void batched(const Job& job, const ops::CosineBatched& op) {
  score_runs(job, op.in, [&](std::size_t query, std::size_t first, std::span<const float> scores) {
    std::ranges::copy(scores, op.scores + query * op.in.shape.keys + first);
  });
}

void top_k(const Job& job, const ops::CosineTopK& op) {
  const auto best_of = [&](std::size_t query, std::size_t slots) {
    return BestKeys(op.scores + query * op.k, op.indices + query * op.k, slots);
  };
  const auto for_queries = [&](const auto& body) {
    job.pool.for_ranges(op.in.shape.queries, op.k * sizeof(BestKeys::Entry),
                        [&](std::size_t begin, std::size_t end) {
                          for (std::size_t query = begin; query < end; ++query) body(query);
                        });
  };
  const std::size_t used = std::min(op.k, op.in.shape.keys);
  std::array<std::mutex, 64> locks;

  for_queries([&](std::size_t query) { best_of(query, op.k).clear(); });
  score_runs(job, op.in, [&](std::size_t query, std::size_t first, std::span<const float> scores) {
    const BestKeys best = best_of(query, used);
    // Few runs hold a contender. Counting them has no branch, so it is vectorised.
    const float threshold = best.threshold();
    unsigned contenders = 0;
    for (const float score : scores) contenders += score >= threshold ? 1 : 0;
    if (contenders == 0) return;
    const std::scoped_lock lock(locks[query % locks.size()]);
    for (std::size_t i = 0; i < scores.size(); ++i) {
      if (scores[i] >= threshold) best.offer({scores[i], static_cast<std::int32_t>(first + i)});
    }
  });
  for_queries([&](std::size_t query) { best_of(query, used).sort(); });
}

/// This backend searches with no filter, so it has none of its own to show.
void bounds(const Job& /*job*/, const ops::CosineBounds& op) {
  const CosineShape& shape = op.in.shape;
  std::ranges::copy(oracle::cosine_bounds({op.in.queries, shape.queries * shape.dim},
                                          {op.in.keys, shape.keys * shape.dim}, shape),
                    op.bounds);
}

}  // namespace

void add_similarity(detail::OpTable& table) {
  add_op<ops::CosineBatched, batched>(table).variants = kPortableVariant;
  add_op<ops::CosineTopK, top_k>(table).variants = kPortableVariant;
  add_op<ops::CosineBounds, bounds>(table).is_oracle = true;
}

}  // namespace myelin::cpu
