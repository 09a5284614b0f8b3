// Brute force, with no filter: scores for a round of keys go through the workspace.
#include <myelin/similarity_types.hpp>

#include "backends/webgpu/launch.hpp"
#include "runtime/ops/similarity.hpp"

namespace myelin::webgpu {
namespace {

/// A round bounds the time of a dispatch, and how much of the keys one binding must hold.
constexpr std::size_t kRoundKeys = 32768;
constexpr std::size_t kGroupKeys = 32;

std::size_t round_keys(const Job& job, const CosineShape& shape) {
  const std::size_t bound = job.engine.gpu.limits().storage_binding_bytes / 2 / sizeof(float);
  return std::clamp<std::size_t>(bound / shape.dim, 1, kRoundKeys);
}

/// Row q of the scores starts q * pitch in.
void score(const Job& job, const ops::CosineInputs& in, float* scores, std::size_t pitch) {
  const auto [queries, keys, dim] = in.shape;
  if (keys == 0) return;
  const bool quads = dim % 4 == 0 && dim > kCosineLanes;
  job.launch({.file = "similarity/scores",
              .arrays = {reads("queries", in.queries, queries * dim).in_quads(quads),
                         reads("keys", in.keys, keys * dim).in_quads(quads),
                         writes("scores", scores, (queries - 1) * pitch + keys)},
              .parameters = {{"query_count", queries},
                             {"key_count", keys},
                             {"dim", dim},
                             {"pitch", pitch},
                             {"epsilon", kCosineEpsilon}},
              .groups = queries * ceil_div(keys, kGroupKeys)});
}

/// Calls round(part, first query, first key). Even no keys make a round.
template <class Round>
void for_each_round(const ops::CosineInputs& in, std::size_t queries, std::size_t keys,
                    const Round& round) {
  const CosineShape& all = in.shape;
  for (std::size_t query = 0; query < all.queries; query += queries) {
    for (std::size_t key = 0; key == 0 || key < all.keys; key += keys) {
      round({{std::min(all.queries - query, queries), std::min(all.keys - key, keys), all.dim},
             in.queries + query * all.dim,
             in.keys + key * all.dim},
            query, key);
    }
  }
}

void batched(const Job& job, const ops::CosineBatched& op) {
  const bits::Round& most = job.is_plain ? bits::kSmallRound : bits::kRound;
  const std::size_t pitch = op.in.shape.keys;
  for_each_round(op.in, most.queries, std::min(round_keys(job, op.in.shape), most.keys),
                 [&](const ops::CosineInputs& part, std::size_t query, std::size_t key) {
                   score(job, part, op.scores + query * pitch + key, pitch);
                 });
}

void top_k(const Job& job, const ops::CosineTopK& op) {
  const CosineShape& shape = op.in.shape;
  auto* const scores = reinterpret_cast<float*>(job.workspace);
  const std::size_t room = ops::SearchWorkspace::of(shape, op.k).bytes / sizeof(float);
  const std::size_t queries = std::min(shape.queries, job.is_plain ? 3 : bits::kRound.queries);
  // Each 256 keys may move all k slots.
  const std::size_t merged = kRoundKeys / ceil_div(op.k, bits::kRound.slots);
  for_each_round(op.in, queries,
                 std::min({round_keys(job, shape), room / queries, std::max(merged, kThreads)}),
                 [&](const ops::CosineInputs& part, std::size_t query, std::size_t key) {
                   const std::size_t keys = part.shape.keys;
                   const std::size_t slots = part.shape.queries * op.k;
                   score(job, part, scores, keys);
                   job.launch({.file = "similarity/select",
                               .arrays = {reads("scores", scores, part.shape.queries * keys),
                                          writes("best", op.scores + query * op.k, slots),
                                          writes("indices", op.indices + query * op.k, slots)},
                               .parameters = {{"k", op.k}, {"key_count", keys}, {"first_key", key}},
                               .groups = part.shape.queries});
                 });
}

}  // namespace

void add_similarity(detail::OpTable& table) {
  add_op<ops::CosineBatched, batched>(table);
  add_op<ops::CosineTopK, top_k>(table).needs_workspace = always;
}

}  // namespace myelin::webgpu
