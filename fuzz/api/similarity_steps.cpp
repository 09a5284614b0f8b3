#include <myelin/oracle/similarity.hpp>
#include <myelin/similarity.hpp>

#include "call.hpp"
#include "steps.hpp"

namespace myelin::fuzz {
namespace {

struct Index {
  Home home;
  std::vector<float> model;
  /// Its keys, if it was made on a stream.
  std::shared_ptr<const Buffer<float>> borrowed;
  CosineIndex device;
};
using Shelf = std::vector<Index>;

CosineShape draw_shape(Session& session) {
  return {session.size(4, 5), session.size(session.choices.pick({8, 128}), 130),
          session.size(16, 65)};
}

std::int64_t draw_k(Session& session) {
  return session.choices.one_in(16) ? -1 : static_cast<std::int64_t>(session.size(8, 17));
}
std::size_t slots_of(std::int64_t k) { return k > 0 ? static_cast<std::size_t>(k) : 0; }

Input<float> vectors_of(Call& call, std::size_t count, std::size_t dim) {
  if (dim == 0) call.must_refuse("vectors of no dimension");
  return call.input<float>(times(count, dim));
}

void note_workspace(Session& session, Call& call, const CosineShape& shape, std::int64_t k) {
  is_refused(session, [&] { call.uses_workspace(cosine_workspace_bytes(shape, k)); });
}

/// What a search writes, with or without an index.
struct Found {
  Found(Call& call, const CosineShape& given_shape, std::int64_t given_k)
      : shape(given_shape),
        k(given_k),
        slots(times(shape.queries, slots_of(k))),
        pairs(k > 0 ? times(shape.queries, shape.keys) : 0),
        indices(call.output<std::int32_t>(slots)),
        scores(call.output<float>(slots)),
        all_scores(call.is_on_host() ? Output<float>{} : call.optional_output<float>(pairs)) {}

  void take(Neighbours neighbours) {
    indices.values = std::move(neighbours.indices);
    scores.values = std::move(neighbours.scores);
  }
  void expect(Call& call, std::span<const float> queries, std::span<const float> keys) {
    const auto exact = [&] { return oracle::cosine_top_k(queries, keys, shape, k); };
    call.expect(indices, slots, [&] { return exact().indices; });
    call.expect(scores, slots, [&] { return exact().scores; });
    if (all_scores.view.empty()) return;
    call.expect(all_scores, pairs, [&] { return oracle::cosine_batched(queries, keys, shape); });
  }

  CosineShape shape;
  std::int64_t k;
  std::size_t slots;
  std::size_t pairs;
  Output<std::int32_t> indices;
  Output<float> scores;
  Output<float> all_scores;
};

void score(Session& session) {
  const CosineShape shape = draw_shape(session);
  const std::size_t pairs = times(shape.queries, shape.keys);
  Call call(session, "cosine_batched", {shape.queries, shape.keys, shape.dim});
  const auto queries = vectors_of(call, shape.queries, shape.dim);
  const auto keys = vectors_of(call, shape.keys, shape.dim);
  auto scores = call.output<float>(pairs);
  if (call.run([&] { cosine_batched(call.stream(), queries.view, keys.view, shape, scores.view); },
               [&] {
                 scores.values = cosine_batched(call.context(), queries.values, keys.values, shape);
               })) {
    call.expect(scores, pairs,
                [&] { return oracle::cosine_batched(queries.values, keys.values, shape); });
  }
}

void search(Session& session) {
  const CosineShape shape = draw_shape(session);
  const std::int64_t k = draw_k(session);
  Call call(session, "cosine_top_k", {shape.queries, shape.keys, shape.dim, slots_of(k)});
  note_workspace(session, call, shape, k);
  const auto queries = vectors_of(call, shape.queries, shape.dim);
  const auto keys = vectors_of(call, shape.keys, shape.dim);
  Found out(call, shape, k);
  const auto on_stream = [&] {
    cosine_top_k(call.stream(), queries.view, keys.view, shape, k, out.indices.view,
                 out.scores.view, out.all_scores.view);
  };
  const auto on_host = [&] {
    out.take(cosine_top_k(call.context(), queries.values, keys.values, shape, k));
  };
  if (call.run(on_stream, on_host)) out.expect(call, queries.values, keys.values);
}

void make_index(Session& session, Shelf& shelf) {
  const CosineShape shape = draw_shape(session);
  Call call(session, "CosineIndex", {shape.keys, shape.dim});
  const auto keys = vectors_of(call, shape.keys, shape.dim);
  std::vector<CosineIndex> made;
  if (!call.run([&] { made.emplace_back(call.stream(), keys.view, shape.keys, shape.dim); },
                [&] { made.emplace_back(call.context(), keys.values, shape.keys, shape.dim); })) {
    return;
  }
  std::shared_ptr<const Buffer<float>> borrowed;
  if (!call.is_on_host()) {
    // Later steps may write to those keys, so the index that is kept borrows others.
    borrowed = std::make_shared<const Buffer<float>>(call.context().upload(keys.values));
    made[0] = CosineIndex(call.stream(), *borrowed, shape.keys, shape.dim);
  }
  shelf.push_back({call.home(), keys.values, std::move(borrowed), made[0]});
}

/// Null if none could be made.
const Index* any_index(Session& session, Shelf& shelf) {
  if (shelf.empty() || session.choices.one_in(4)) make_index(session, shelf);
  if (shelf.empty()) return nullptr;
  return session.choices.one_in(4) ? &session.any_of(shelf) : &shelf.back();
}

void search_index(Session& session, Shelf& shelf) {
  const Index* index = any_index(session, shelf);
  if (index == nullptr) return;
  const CosineShape shape{session.size(4, 5), index->device.count(), index->device.dim()};
  const std::int64_t k = draw_k(session);
  Call call(session, "cosine_top_k", {shape.queries, shape.keys, shape.dim, slots_of(k)});
  if (call.home() != index->home) call.must_refuse("another context's index");
  note_workspace(session, call, shape, k);
  const auto queries = vectors_of(call, shape.queries, shape.dim);
  Found out(call, shape, k);
  const auto on_stream = [&] {
    cosine_top_k(call.stream(), index->device, queries.view, shape.queries, k, out.indices.view,
                 out.scores.view, out.all_scores.view);
  };
  const auto on_host = [&] {
    out.take(cosine_top_k(call.context(), index->device, queries.values, shape.queries, k));
  };
  if (call.run(on_stream, on_host)) out.expect(call, queries.values, index->model);
}

void bound(Session& session, Shelf& shelf) {
  const Index* index = any_index(session, shelf);
  if (index == nullptr) return;
  const CosineShape shape{session.size(4, 5), index->device.count(), index->device.dim()};
  const std::size_t pairs = times(shape.queries, shape.keys);
  Call call(session, "cosine_bounds", {shape.queries, shape.keys, shape.dim});
  if (call.home() != index->home) call.must_refuse("another context's index");
  note_workspace(session, call, shape, 0);
  const auto queries = vectors_of(call, shape.queries, shape.dim);
  auto bounds = call.output<float>(pairs);
  if (call.run(
          [&] {
            cosine_bounds(call.stream(), index->device, queries.view, shape.queries, bounds.view);
          },
          [&] {
            bounds.values =
                cosine_bounds(call.context(), index->device, queries.values, shape.queries);
          })) {
    call.expect(bounds, pairs,
                [&] { return oracle::cosine_bounds(queries.values, index->model, shape); });
  }
}

}  // namespace

std::vector<Step> similarity_steps() {
  const auto shelf = std::make_shared<Shelf>();
  return {{"score", score},
          {"search", search},
          {"make index", [=](Session& session) { make_index(session, *shelf); }},
          {"search index", [=](Session& session) { search_index(session, *shelf); }},
          {"bound", [=](Session& session) { bound(session, *shelf); }}};
}

}  // namespace myelin::fuzz
