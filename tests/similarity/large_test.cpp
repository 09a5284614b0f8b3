// Sizes that only a GPU gets through, beside the CPU backend.
#include <myelin/similarity.hpp>

#include "props/similarity/neighbours.hpp"
#include "support/backend.hpp"
#include "support/catch.hpp"

namespace myelin {
namespace {

using test::context;
using test::difference;
using Floats = std::vector<float>;

/// More than a round's.
constexpr std::size_t kKeys = (1 << 20) + 4099;
constexpr std::size_t kQueries = 300;

void check_beside_cpu(const Floats& queries, const Floats& keys, const CosineShape& shape,
                      std::int64_t k) {
  CAPTURE(shape.queries, shape.keys, shape.dim, k);
  const Neighbours expected = cosine_top_k(Context(Backend::Cpu), queries, keys, shape, k);
  const CosineIndex index(context(), keys, shape.keys, shape.dim);
  CHECK(difference(expected, cosine_top_k(context(), index, queries, shape.queries, k)).empty());
  CHECK(difference(expected, cosine_top_k(context(), queries, keys, shape, k)).empty());
}

TEST_CASE("several rounds of queries, keys and slots give the CPU's neighbours") {
  const std::size_t dim = GENERATE(24, 130);
  const Floats queries = oracle::Random(1).uniforms(kQueries * dim);
  const Floats keys = oracle::Random(2).uniforms(kKeys * dim);
  check_beside_cpu(queries, keys, {1, kKeys, dim}, 10);
  check_beside_cpu(queries, keys, {kQueries, kKeys, dim}, 100);
  check_beside_cpu(queries, keys, {5, kKeys, dim}, 5000);
}

TEST_CASE("floods of candidates give the CPU's neighbours") {
  constexpr std::size_t kDim = 40;
  // Keys repeat with this period: all are equal, or each has thousands of copies.
  const std::size_t period = GENERATE(1, 7, 301);
  Floats keys = oracle::Random(2).uniforms(kKeys * kDim);
  for (std::size_t i = period * kDim; i < keys.size(); ++i) keys[i] = keys[i - period * kDim];
  Floats queries = oracle::Random(1).uniforms(kQueries * kDim);
  // The filter has no bound for these two.
  std::fill_n(&queries[3 * kDim], kDim, 0.0F);
  queries[270 * kDim] = 1e12F;
  // The best key of the first query comes last.
  std::copy_n(queries.begin(), kDim, keys.end() - kDim);
  check_beside_cpu(queries, keys, {1, kKeys, kDim}, 2048);
  check_beside_cpu(queries, keys, {kQueries, kKeys, kDim}, 10);
}

TEST_CASE("the last rows of 2^31 scores, and the last of 2^31 key elements, are right") {
  if (context().capabilities().memory_bytes < std::size_t{16} << 30)
    test::skip("the device has less than 16 GiB");
  constexpr CosineShape kShape{2049, 1 << 20, 3};
  const Floats queries = oracle::Random(1).uniforms(kShape.queries * kShape.dim);
  const Floats keys = oracle::Random(2).uniforms(kShape.keys * kShape.dim);
  const auto own_queries = context().upload(queries);
  const auto own_keys = context().upload(keys);
  auto scores = context().allocate<float>(kShape.queries * kShape.keys);
  Stream stream = context().create_stream();
  cosine_batched(stream, own_queries, own_keys, kShape, scores);
  stream.synchronize();
  const Floats last_row = oracle::cosine_batched(std::span(queries).last(kShape.dim), keys,
                                                 {1, kShape.keys, kShape.dim});
  CHECK(difference(last_row, context().download(
                                 scores.view().subview(scores.size() - kShape.keys, kShape.keys)))
            .empty());

  // The same memory as keys, of which the last is its own nearest.
  constexpr std::size_t kDim = 1024;
  const std::size_t count = scores.size() / kDim;
  const CosineIndex index(stream, scores, count, kDim);
  stream.synchronize();
  const auto last_key = std::span(last_row).last(kDim);
  const Neighbours expected{{static_cast<std::int32_t>(count - 1)},
                            oracle::cosine_batched(last_key, last_key, {1, 1, kDim})};
  CHECK(difference(expected, cosine_top_k(context(), index, last_key, 1, 1)).empty());
}

}  // namespace
}  // namespace myelin
