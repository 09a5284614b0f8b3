#include "ops/similarity/access.hpp"
#include "runtime/ops/similarity.hpp"

namespace myelin {
namespace {

using detail::argument;
using detail::element_count;
using detail::HostCall;
using detail::StreamCall;
using detail::vector_floats;

constexpr const char* kBatched = "cosine_batched";
constexpr const char* kTopK = "cosine_top_k";
constexpr const char* kBounds = "cosine_bounds";

/// Views of queries and keys, with the sizes that their shape asks for.
struct Inputs {
  Inputs(const char* op, View<const float> query_view, View<const float> key_view,
         const CosineShape& shape)
      : in{shape, query_view.data(), key_view.data()},
        queries(argument("queries", query_view,
                         vector_floats(op, "queries", shape.queries, shape.dim))),
        keys(argument("keys", key_view, vector_floats(op, "keys", shape.keys, shape.dim))) {}

  ops::CosineInputs in;
  detail::Argument queries;
  detail::Argument keys;
};

std::size_t slots_of(std::int64_t k) { return k > 0 ? static_cast<std::size_t>(k) : 0; }

CosineShape shape_of(const CosineIndex& index, std::size_t queries) {
  return {queries, index.count(), index.dim()};
}

const std::byte* filter_of(const char* op, const StreamCall& call, const CosineIndex& index) {
  const detail::Allocation& filter = CosineIndexAccess::filter(index);
  if (filter.owner != call.device().get()) detail::refuse(op, ": the index is another context's");
  return index.device_bytes() == 0 ? nullptr : static_cast<const std::byte*>(filter.memory.get());
}

void top_k(const StreamCall& call, const Inputs& inputs, const std::byte* filter, std::size_t k,
           View<std::int32_t> indices, View<float> scores, View<float> all_scores) {
  const CosineShape& shape = inputs.in.shape;
  detail::require_indexable(kTopK, shape.keys);
  const std::size_t slots = element_count(kTopK, "indices", shape.queries, k);
  const std::size_t pairs = all_scores.empty() || k == 0
                                ? 0
                                : element_count(kTopK, "all_scores", shape.queries, shape.keys);
  call.check({inputs.queries, inputs.keys, argument("indices", indices, slots),
              argument("scores", scores, slots), argument("all_scores", all_scores, pairs)});
  if (slots == 0) return;
  // First, since it may be refused for its workspace, and then nothing is to be written.
  call.run(ops::CosineTopK{inputs.in, filter, k, indices.data(), scores.data()},
           ops::SearchWorkspace::of(shape, k).bytes);
  if (pairs != 0) call.run(ops::CosineBatched{inputs.in, all_scores.data()});
}

Buffer<float> upload(const char* op, HostCall& call, const char* name,
                     std::span<const float> vectors, std::size_t count, std::size_t dim) {
  return call.input(name, vectors, vector_floats(op, name, count, dim));
}

/// `search` gets the views of the indices and of the scores.
template <class Search>
Neighbours neighbours(HostCall& call, const Context& context, std::size_t queries, std::int64_t k,
                      const Search& search) {
  const std::size_t slots = element_count(kTopK, "indices", queries, slots_of(k));
  auto indices = context.allocate<std::int32_t>(slots);
  auto scores = context.allocate<float>(slots);
  search(indices.view(), scores.view());
  return {call.result(indices), call.result(scores)};
}

}  // namespace

void cosine_batched(Stream& stream, View<const float> queries, View<const float> keys,
                    const CosineShape& shape, View<float> scores) {
  const StreamCall call(kBatched, stream);
  const Inputs inputs(kBatched, queries, keys, shape);
  const std::size_t pairs = element_count(kBatched, "scores", shape.queries, shape.keys);
  call.check({inputs.queries, inputs.keys, argument("scores", scores, pairs)});
  if (pairs != 0) call.run(ops::CosineBatched{inputs.in, scores.data()});
}

std::vector<float> cosine_batched(const Context& context, std::span<const float> queries,
                                  std::span<const float> keys, const CosineShape& shape) {
  HostCall call(kBatched, context);
  const auto own_queries = upload(kBatched, call, "queries", queries, shape.queries, shape.dim);
  const auto own_keys = upload(kBatched, call, "keys", keys, shape.keys, shape.dim);
  auto scores =
      context.allocate<float>(element_count(kBatched, "scores", shape.queries, shape.keys));
  cosine_batched(call.stream(), own_queries, own_keys, shape, scores);
  return call.result(scores);
}

void cosine_top_k(Stream& stream, View<const float> queries, View<const float> keys,
                  const CosineShape& shape, std::int64_t k, View<std::int32_t> indices,
                  View<float> scores, View<float> all_scores) {
  const StreamCall call(kTopK, stream);
  top_k(call, {kTopK, queries, keys, shape}, nullptr, slots_of(k), indices, scores, all_scores);
}

void cosine_top_k(Stream& stream, const CosineIndex& index, View<const float> queries,
                  std::size_t query_count, std::int64_t k, View<std::int32_t> indices,
                  View<float> scores, View<float> all_scores) {
  const StreamCall call(kTopK, stream);
  top_k(call, {kTopK, queries, index.keys(), shape_of(index, query_count)},
        filter_of(kTopK, call, index), slots_of(k), indices, scores, all_scores);
}

Neighbours cosine_top_k(const Context& context, std::span<const float> queries,
                        std::span<const float> keys, const CosineShape& shape, std::int64_t k) {
  HostCall call(kTopK, context);
  detail::require_indexable(kTopK, shape.keys);
  const auto own_queries = upload(kTopK, call, "queries", queries, shape.queries, shape.dim);
  const auto own_keys = upload(kTopK, call, "keys", keys, shape.keys, shape.dim);
  return neighbours(call, context, shape.queries, k, [&](auto indices, auto scores) {
    cosine_top_k(call.stream(), own_queries, own_keys, shape, k, indices, scores);
  });
}

Neighbours cosine_top_k(const Context& context, const CosineIndex& index,
                        std::span<const float> queries, std::size_t query_count, std::int64_t k) {
  HostCall call(kTopK, context);
  const auto own_queries = upload(kTopK, call, "queries", queries, query_count, index.dim());
  return neighbours(call, context, query_count, k, [&](auto indices, auto scores) {
    cosine_top_k(call.stream(), index, own_queries, query_count, k, indices, scores);
  });
}

void cosine_bounds(Stream& stream, const CosineIndex& index, View<const float> queries,
                   std::size_t query_count, View<float> bounds) {
  const StreamCall call(kBounds, stream);
  const CosineShape shape = shape_of(index, query_count);
  if (shape.dim > detail::filter::kLongestDim) {
    detail::refuse(kBounds, ": dim is ", shape.dim, ", but no index has a filter past ",
                   detail::filter::kLongestDim);
  }
  const std::byte* filter = filter_of(kBounds, call, index);
  const Inputs inputs(kBounds, queries, index.keys(), shape);
  const std::size_t pairs = element_count(kBounds, "bounds", shape.queries, shape.keys);
  call.check({inputs.queries, inputs.keys, argument("bounds", bounds, pairs)});
  if (pairs == 0) return;
  call.run(ops::CosineBounds{inputs.in, filter, bounds.data()},
           ops::SearchWorkspace::of(shape, 0).bytes);
}

std::vector<float> cosine_bounds(const Context& context, const CosineIndex& index,
                                 std::span<const float> queries, std::size_t query_count) {
  HostCall call(kBounds, context);
  const auto own_queries = upload(kBounds, call, "queries", queries, query_count, index.dim());
  auto bounds =
      context.allocate<float>(element_count(kBounds, "bounds", query_count, index.count()));
  cosine_bounds(call.stream(), index, own_queries, query_count, bounds);
  return call.result(bounds);
}

std::size_t cosine_workspace_bytes(const CosineShape& shape, std::int64_t k) {
  // The rest lets a lent workspace start anywhere.
  return ops::SearchWorkspace::of(shape, slots_of(k)).bytes + detail::kDeviceAlignment - 1;
}

}  // namespace myelin
