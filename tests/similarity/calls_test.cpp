// The public calls: their examples and limits, what they refuse, and what they leave alone.
#include <bit>
#include <cfenv>
#include <cmath>
#include <numeric>

#include <myelin/similarity.hpp>

#include "props/similarity/neighbours.hpp"
#include "runtime/access.hpp"
#include "runtime/ops/similarity.hpp"
#include "support/backend.hpp"
#include "support/catch.hpp"

namespace myelin {
namespace {

using test::context;
using test::difference;
using test::kInfinity;
using test::mentions;
using Floats = std::vector<float>;
using Indices = std::vector<std::int32_t>;

Floats uniforms(std::size_t count, std::uint64_t seed) {
  return oracle::Random(seed).uniforms(count);
}

float score(const Floats& query, const Floats& key) {
  return cosine_batched(context(), query, key, {1, 1, key.size()}).at(0);
}

/// With an index and without, which must agree.
Neighbours nearest(const Floats& queries, const Floats& keys, std::size_t dim, std::int64_t k) {
  const CosineShape shape{queries.size() / dim, keys.size() / dim, dim};
  const CosineIndex index(context(), keys, shape.keys, dim);
  const Neighbours found = cosine_top_k(context(), index, queries, shape.queries, k);
  CHECK(difference(cosine_top_k(context(), queries, keys, shape, k), found).empty());
  return found;
}

std::string search_against_oracle(const CosineShape& shape, std::int64_t k) {
  const Floats queries = uniforms(shape.queries * shape.dim, 1);
  const Floats keys = uniforms(shape.keys * shape.dim, 2);
  return difference(oracle::cosine_top_k(queries, keys, shape, k),
                    nearest(queries, keys, shape.dim, k));
}

template <class Call>
std::string refusal(const Call& call) {
  const Error error = test::error_of(call);
  return error.reason() == Reason::InvalidInput ? error.what() : "another kind of error";
}

TEST_CASE("scores are those of the worked examples") {
  CHECK(std::abs(score({1, 2, 3}, {4, 5, 6}) - 0.9746318) < 1e-7);
  CHECK(std::abs(score({1e-4F, 0, 0}, {1e-4F, 0, 0}) - 0.5) <= 0x1p-24);
  CHECK(score({0, 0}, {3, 4}) == 0);
  // The query's square is flushed, which leaves epsilon alone in the divisor.
  CHECK(std::abs(score({1e-20F, 0, 0}, {-1e18F, 0, 0}) + 1e6) < 1);

  const Neighbours found = nearest({1, 0}, {0, 1, 2, 0, 1, 1, 1, 0}, 2, 5);
  CHECK(found.indices == Indices{1, 3, 2, 0, -1});
  CHECK(found.scores == Floats{1, 1, 0.70710677F, 0, -kInfinity});
}

TEST_CASE("33 products are summed in lanes, and 32 in one chain") {
  for (const auto& [dim, dot] : {std::pair{33, 16777246.0F}, {32, 16777216.0F}}) {
    const Floats key(dim, 1);
    Floats query = key;
    query[0] = 0x1p24F;
    CHECK(oracle::cosine_dot(query, key) == dot);
    CHECK(score(query, key) == dot / (0x1p24F * std::sqrt(static_cast<float>(dim))));
  }
}

TEST_CASE("-0 ties with +0, and keeps its sign") {
  for (const std::size_t dim : {1, 32, 33, 70}) {
    // Each product with key 0 or 2 is negative, and is flushed.
    Floats keys(3 * dim, -0x1p-100F);
    std::fill_n(&keys[dim], dim, 0.0F);
    CHECK(difference(Neighbours{{0, 1, 2}, {-0.0F, 0.0F, -0.0F}},
                     nearest(Floats(dim, 0x1p-30F), keys, dim, 3))
              .empty());
  }
}

TEST_CASE("NaN is never chosen, and a score below -1 is") {
  CHECK(nearest({1, 0}, {test::kNan, 0, 0, 1, 3, 4}, 2, 3).indices == Indices{2, 1, -1});
  CHECK(nearest({test::kNan, 0}, {0, 1, 3, 4}, 2, 2).indices == Indices{-1, -1});
  CHECK(nearest({1e-20F, 0}, {-1e18F, 0, -1e17F, 0}, 2, 2).indices == Indices{1, 0});
}

TEST_CASE("ties go to the lower index, whichever lane holds it") {
  Floats keys;
  for (int i = 0; i < 70; ++i) {
    const bool best = i == 5 || i == 32 || i == 64;
    keys.insert(keys.end(), {best ? 3.0F : 0.0F, best ? 4.0F : 1.0F});
  }
  CHECK(nearest({1, 0}, keys, 2, 4).indices == Indices{5, 32, 64, 0});

  Indices first(40);
  std::iota(first.begin(), first.end(), 0);
  CHECK(nearest({1, 2, 3}, Floats(3 * 5000, 0.3F), 3, 40).indices == first);
}

TEST_CASE("there may be more queries than a grid is tall") {
  constexpr std::size_t kQueries = 65537;
  Floats queries(2 * kQueries);
  for (std::size_t i = 0; i + 1 < kQueries; ++i) queries[2 * i] = 1;
  queries.back() = 1;
  CHECK(
      difference(queries, cosine_batched(context(), queries, Floats{1, 0, 0, 1}, {kQueries, 2, 2}))
          .empty());
}

TEST_CASE("every number of queries gives the sorted scores") {
  constexpr CosineShape kShape{260, 70, 5};
  constexpr std::size_t kSlots = 2;
  const Floats queries = uniforms(kShape.queries * kShape.dim, 1);
  const Floats keys = uniforms(kShape.keys * kShape.dim, 2);
  const CosineIndex index(context(), keys, kShape.keys, kShape.dim);
  Neighbours sorted =
      test::best_of(cosine_batched(context(), queries, keys, kShape), kShape, kSlots);
  for (std::size_t count = kShape.queries; count > 0; --count) {
    // The simulator takes the small numbers, and those just past a power of two.
    if (context().backend() == Backend::Sim && count > 9 && !std::has_single_bit(count - 1))
      continue;
    CAPTURE(count);
    sorted.indices.resize(count * kSlots);
    sorted.scores.resize(count * kSlots);
    CHECK(difference(sorted, cosine_top_k(context(), index, queries, count, kSlots)).empty());
    CHECK(difference(sorted, cosine_top_k(context(), queries, keys,
                                          {count, kShape.keys, kShape.dim}, kSlots))
              .empty());
  }
}

TEST_CASE("a lone query has the oracle's scores wherever its last lane ends") {
  for (std::size_t dim = 30; dim <= 73; ++dim) {
    const CosineShape shape{1, 6, dim};
    const Floats query(dim, 1e-20F);
    Floats keys = uniforms(shape.keys * dim, dim);
    // Each product is flushed to -0, which a lane that went on past the end would turn into +0.
    std::fill_n(keys.begin(), dim, -1e-20F);
    for (const Floats& each : {query, uniforms(dim, 1)}) {
      CAPTURE(dim);
      CHECK(difference(oracle::cosine_top_k(each, keys, shape, 6),
                       cosine_top_k(context(), each, keys, shape, 6))
                .empty());
    }
  }
}

TEST_CASE("k may pass what one round holds, and the number of keys") {
  for (const std::int64_t k : {2048, 2049, 4400}) {
    CHECK(search_against_oracle({1, 4300, 3}, k).empty());
  }
}

TEST_CASE("vectors too long for a filter are searched without one") {
  constexpr std::size_t kDim = detail::filter::kLongestDim;
  CHECK(search_against_oracle({1, 3, kDim}, 2).empty());
  CHECK(search_against_oracle({1, 3, kDim + 1}, 2).empty());
  const Floats vector(kDim + 1, 1);
  const CosineIndex index(context(), vector, 1, kDim + 1);
  CHECK(index.device_bytes() == 0);
  CHECK_THAT(refusal([&] { cosine_bounds(context(), index, vector, 1); }), mentions("16384"));
}

TEST_CASE("with no keys every slot is empty, and with no queries there is none") {
  CHECK(difference(Neighbours{Indices(6, -1), Floats(6, -kInfinity)}, nearest({1, 2}, {}, 1, 3))
            .empty());
  CHECK(nearest({}, {1, 2}, 1, 3).indices.empty());
  CHECK(cosine_batched(context(), Floats{1, 2}, {}, {2, 0, 1}).empty());
}

TEST_CASE("outputs get their own elements and no more, and with k <= 0 none") {
  constexpr CosineShape kShape{3, 50, 7};
  const Floats queries = uniforms(3 * 7, 1);
  const Floats keys = uniforms(50 * 7, 2);
  const auto own_queries = context().upload(queries);
  const auto own_keys = context().upload(keys);
  Stream stream = context().create_stream();
  const CosineIndex index(stream, own_keys, kShape.keys, kShape.dim);

  const std::int64_t k = GENERATE(4, 0, -1, INT64_MIN);
  const bool indexed = GENERATE(false, true);
  auto indices = context().upload(Indices(20, -7));
  auto scores = context().upload(Floats(20, -7));
  auto all_scores = context().upload(Floats(160, -7));
  if (indexed) {
    cosine_top_k(stream, index, own_queries, kShape.queries, k, indices, scores, all_scores);
  } else {
    cosine_top_k(stream, own_queries, own_keys, kShape, k, indices, scores, all_scores);
  }
  stream.synchronize();

  Neighbours expected = oracle::cosine_top_k(queries, keys, kShape, k);
  Floats expected_all = k > 0 ? oracle::cosine_batched(queries, keys, kShape) : Floats();
  expected.indices.resize(20, -7);
  expected.scores.resize(20, -7);
  expected_all.resize(160, -7);
  CHECK(difference(expected, {context().download(indices), context().download(scores)}).empty());
  CHECK(difference(expected_all, context().download(all_scores)).empty());
}

TEST_CASE("bad arguments are refused by name, before anything is written") {
  constexpr CosineShape kShape{2, 3, 4};
  Stream stream = context().create_stream();
  auto memory = context().upload(Floats(64, 5));
  auto indices = context().upload(Indices(4, 5));
  const auto part = [&](std::size_t first, std::size_t count) {
    return memory.view().subview(first, count);
  };
  const View<float> queries = part(0, 8);
  const View<float> keys = part(8, 12);
  const View<float> scores = part(20, 6);
  const CosineIndex index(stream, keys, 3, 4);

  CHECK(refusal([&] { cosine_batched(stream, part(0, 7), keys, kShape, scores); }) ==
        "cosine_batched: queries has 7 elements, but needs 8");
  const auto top_k = [&](const CosineShape& shape, std::int64_t k, View<float> best,
                         View<float> all = {}) {
    return refusal([&] { cosine_top_k(stream, queries, keys, shape, k, indices, best, all); });
  };
  CHECK_THAT(top_k({2, 4, 4}, 2, scores), mentions("keys has 12"));
  CHECK_THAT(top_k(kShape, 3, scores), mentions("indices has 4"));
  CHECK_THAT(top_k(kShape, 2, part(20, 3)), mentions("scores has 3"));
  CHECK_THAT(top_k(kShape, 2, scores, part(30, 5)), mentions("all_scores has 5"));
  CHECK_THAT(top_k(kShape, 2, part(19, 4)), mentions("scores overlaps keys"));
  CHECK_THAT(top_k(kShape, 2, scores, part(23, 6)), mentions("overlaps"));
  CHECK_THAT(top_k({2, 3, 0}, 2, scores), mentions("dim must be at least 1"));
  CHECK_THAT(top_k({2, kMostCosineKeys + 1, 4}, 2, scores), mentions("limit"));
  CHECK_THAT(top_k(kShape, INT64_MAX, scores), mentions("limit"));
  CHECK_THAT(refusal([&] { cosine_batched(stream, queries, keys, kShape, part(7, 6)); }),
             mentions("scores overlaps"));
  CHECK_THAT(refusal([&] { cosine_top_k(stream, index, queries, 2, 2, indices, part(9, 4)); }),
             mentions("scores overlaps keys"));
  CHECK_THAT(refusal([&] { cosine_bounds(stream, index, queries, 2, part(20, 5)); }),
             mentions("bounds has 5"));
  CHECK_THAT(refusal([&] { cosine_batched(context(), {}, {}, {0, 0, 0}); }), mentions("dim"));
  CHECK_THAT(refusal([&] { return CosineIndex(context(), Floats(11), 3, 4); }),
             mentions("keys has 11"));
  CHECK_THAT(refusal([&] { return CosineIndex(stream, keys, 3, 0); }), mentions("dim"));
  CHECK_THAT(refusal([&] { cosine_top_k(test::open_backend(), index, Floats(4), 1, 1); }),
             mentions("another context's"));

  // The CPU needs no workspace.
  if (context().backend() != Backend::Cpu) {
    auto scratch = context().allocate<std::byte>(16);
    stream.use_workspace(scratch);
    CHECK_THAT(
        refusal([&] { cosine_top_k(stream, index, queries, 2, 2, indices, scores, part(30, 6)); }),
        mentions("the workspace has 16 bytes"));
  }
  stream.synchronize();
  CHECK(context().download(memory) == Floats(64, 5));
  CHECK(context().download(indices) == Indices(4, 5));
}

TEST_CASE("a reserved workspace serves every smaller call") {
  constexpr CosineShape kShape{9, 300, 40};
  constexpr std::int64_t kSlots = 20;
  const auto queries = context().upload(uniforms(kShape.queries * kShape.dim, 1));
  const auto keys = context().upload(uniforms(kShape.keys * kShape.dim, 2));
  auto indices = context().allocate<std::int32_t>(kShape.queries * kSlots);
  auto scores = context().allocate<float>(kShape.queries * kShape.keys);
  Stream stream = context().create_stream();
  stream.reserve_workspace(cosine_workspace_bytes(kShape, kSlots));
  for (const CosineShape& shape : {kShape, CosineShape{1, 300, 40}, CosineShape{9, 129, 33}}) {
    const CosineIndex index(stream, keys, shape.keys, shape.dim);
    cosine_top_k(stream, queries, keys, shape, kSlots, indices, scores);
    cosine_top_k(stream, index, queries, shape.queries, kSlots, indices, scores);
    cosine_bounds(stream, index, queries, shape.queries, scores);
    stream.synchronize();
  }
  CHECK(detail::Access::state(stream).workspaces.size() == 1);
}

TEST_CASE("the workspace stops growing") {
  constexpr std::size_t kKeys = 1 << 20;
  const std::size_t most = cosine_workspace_bytes({256, kKeys, 768}, 2048);
  CHECK(cosine_workspace_bytes({1'000'000, kMostCosineKeys, 768}, INT64_MAX) == most);
  CHECK(most < 256 * kKeys * sizeof(float) / 6);
}

TEST_CASE("from a dim of 128 and 10,200 keys up, an index adds at most 30%") {
  // The second number leaves the most of a tile empty.
  std::size_t worst_dim = 0;
  for (const std::size_t keys : {10'200, 10'241, 1'000'000}) {
    for (std::size_t dim = 128; dim <= detail::filter::kLongestDim; ++dim) {
      if (ops::FilterLayout::of(keys, dim).bytes * 10 > keys * dim * sizeof(float) * 3)
        worst_dim = dim;
    }
  }
  CHECK(worst_dim == 0);
  const CosineIndex index(context(), Floats(5 * 130, 1), 5, 130);
  CHECK(index.device_bytes() ==
        (context().backend() == Backend::Cpu ? 0 : ops::FilterLayout::of(5, 130).bytes));
}

TEST_CASE("the caller's FPU mode neither changes a result nor is changed") {
  std::fesetround(FE_UPWARD);
  const std::string different = search_against_oracle({2, 300, 40}, 5);
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  CHECK(different.empty());
  CHECK(mode == FE_UPWARD);
}

TEST_CASE("CPU threads that share one query's keys find the oracle's neighbours") {
  const Context threads({.backend = Backend::Cpu, .cpu_threads = 7});
  constexpr CosineShape kShape{4, 30000, 33};
  const Floats queries = uniforms(kShape.queries * kShape.dim, 1);
  // Each key comes ten times, so ties cross from one thread to another.
  const Floats tenth = uniforms(kShape.keys / 10 * kShape.dim, 2);
  Floats keys;
  for (int copy = 0; copy < 10; ++copy) keys.insert(keys.end(), tenth.begin(), tenth.end());
  const Neighbours expected = oracle::cosine_top_k(queries, keys, kShape, 1005);
  for (int run = 0; run < 5; ++run) {
    CHECK(difference(expected, cosine_top_k(threads, queries, keys, kShape, 1005)).empty());
  }
}

TEST_CASE("a CPU thread that comes late still wins its ties") {
  constexpr std::size_t kDim = 100;
  constexpr std::size_t kStretch = 128;
  // Query j is axis j, and all keys from stretch j on tie for it.
  Floats queries(kDim * kDim);
  Floats keys(kDim * kStretch * kDim, -1);
  Indices expected;
  for (std::size_t j = 0; j < kDim; ++j) {
    queries[j * kDim + j] = 1;
    expected.push_back(static_cast<std::int32_t>(j * kStretch));
  }
  for (std::size_t i = 0; i < kDim * kStretch; ++i)
    std::fill_n(&keys[i * kDim], i / kStretch + 1, 1.0F);
  const Context threads({.backend = Backend::Cpu, .cpu_threads = 7});
  for (int run = 0; run < 5; ++run) {
    CHECK(cosine_top_k(threads, queries, keys, {kDim, kDim * kStretch, kDim}, 1).indices ==
          expected);
  }
}

}  // namespace
}  // namespace myelin
