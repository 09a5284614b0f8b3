// The spec allows what the oracle gives, and little else.
#include <cmath>

#include <myelin/similarity_filter.hpp>
#include <myelin/spec/similarity.hpp>

#include "props/similarity/neighbours.hpp"
#include "spec/similarity/filter.hpp"
#include "support/catch.hpp"

namespace myelin {
namespace {

using test::kInfinity;
using test::kNan;
using test::mentions;
using Floats = std::vector<float>;

std::string verdict(const std::optional<spec::Violation>& violation) {
  return violation ? violation->message : "allowed";
}

bool allows(const Floats& query, const Floats& key, float score) {
  return !spec::check_cosine_batched(query, key, {1, 1, key.size()}, Floats{score});
}

TEST_CASE("the slack covers the derived error at every dim, and half of it does not") {
  using detail::filter::kLongestDim;
  using detail::filter::slack;
  std::size_t uncovered = 0;
  std::size_t covered_by_half = 0;
  for (std::size_t dim = 1; dim <= kLongestDim; ++dim) {
    if (!spec::filter_is_sound(dim, slack(dim))) uncovered = dim;
    if (spec::filter_is_sound(dim, slack(dim) / 2)) covered_by_half = dim;
  }
  CHECK(uncovered == 0);
  CHECK(covered_by_half == 0);
  CHECK_FALSE(spec::filter_is_sound(kLongestDim + 1, slack(kLongestDim + 1)));
}

TEST_CASE("the oracle is allowed at every scale, from flushing to overflow") {
  oracle::Random random(1);
  for (const std::size_t dim : {1, 2, 5, 33}) {
    Floats vectors;
    for (int exponent = -130; exponent <= 127; exponent += std::abs(exponent) > 70 ? 6 : 1) {
      for (const float x : random.uniforms(dim)) vectors.push_back(std::ldexp(x, exponent));
    }
    for (const float x : random.boundaries(20 * dim)) vectors.push_back(x);
    const CosineShape shape{vectors.size() / dim, vectors.size() / dim, dim};
    const Floats scores = oracle::cosine_batched(vectors, vectors, shape);
    const Neighbours best = oracle::cosine_top_k(vectors, vectors, shape, 100);
    const Floats bounds = oracle::cosine_bounds(vectors, vectors, shape);
    CHECK(verdict(spec::check_cosine_batched(vectors, vectors, shape, scores)) == "allowed");
    CHECK(verdict(spec::check_cosine_top_k(vectors, vectors, shape, 100, best)) == "allowed");
    CHECK(verdict(spec::check_cosine_bounds(vectors, vectors, shape, bounds)) == "allowed");
  }
}

TEST_CASE("a wrong score is rejected") {
  CHECK(allows({1, 2, 3}, {4, 5, 6}, 0.9746318F));
  for (const float wrong : {0.974633F, 0.974631F, -0.9746318F, 0.0F, kInfinity, kNan}) {
    CHECK_FALSE(allows({1, 2, 3}, {4, 5, 6}, wrong));
  }
  // Epsilon as a floor, a branch for zero norms, and subnormals that are kept.
  CHECK_FALSE(allows({1e-4F}, {1e-4F}, 1));
  CHECK_FALSE(allows({0, 0}, {1, 1}, kNan));
  CHECK_FALSE(allows({1e-39F}, {1e18F}, 1e-13F));
  CHECK_FALSE(allows({1, 1e-20F, 0}, {0, 1e-20F, 1}, 1e-40F));
  // A NaN that is dropped, and a square that is kept from overflowing.
  CHECK_FALSE(allows({kNan, 1}, {0, 1}, 1));
  CHECK(allows({1e20F}, {1}, 0));
  CHECK_FALSE(allows({1e20F}, {1}, 1));
}

TEST_CASE("wrong neighbours are rejected") {
  // The scores are 0, 1, 0.6, 0.6, NaN and -1.
  const Floats query{1, 0};
  const Floats keys{0, 1, 2, 0, 3, 4, 3, 4, kNan, 0, -1, 0};
  const auto judge = [&](const Neighbours& neighbours) {
    const auto k = static_cast<std::int64_t>(neighbours.indices.size());
    return verdict(spec::check_cosine_top_k(query, keys, {1, 6, 2}, k, neighbours));
  };
  CHECK(judge({{1, 2, 3, 0, 5, -1}, {1, 0.6F, 0.6F, 0, -1, -kInfinity}}) == "allowed");
  CHECK_THAT(judge({{2}, {0.6F}}), mentions("no worse than key 1"));
  CHECK_THAT(judge({{1, 3}, {1, 0.6F}}), mentions("no worse than key 2"));
  CHECK_THAT(judge({{1, 2, 3, 0, -1}, {1, 0.6F, 0.6F, 0, -kInfinity}}), mentions("than key 5"));
  CHECK_THAT(judge({{1, 3, 2}, {1, 0.6F, 0.6F}}), mentions("above the one before"));
  CHECK_THAT(judge({{2, 1}, {0.6F, 1}}), mentions("no higher than the one before"));
  CHECK_THAT(judge({{-1, 1}, {-kInfinity, 1}}), mentions("no higher than the one before"));
  CHECK_THAT(judge({{1, 1}, {1, 1}}), mentions("no earlier slot"));
  CHECK_THAT(judge({{1, 2}, {1, 0.61F}}), mentions("scores[1] is 0.61"));
  CHECK_THAT(judge({{4}, {kNan}}), mentions("can be chosen"));
  CHECK_THAT(judge({{6}, {1}}), mentions("a key's index"));
  CHECK_THAT(judge({{-2}, {1}}), mentions("a key's index"));
  CHECK_THAT(judge({{1, 2, 3, 0, 5, -1}, {1, 0.6F, 0.6F, 0, -1, 0}}), mentions("is empty"));
}

TEST_CASE("a wrong bound is rejected") {
  const auto judge = [](const Floats& key, float bound) {
    return verdict(spec::check_cosine_bounds(Floats{1, 0}, key, {1, 1, 2}, Floats{bound}));
  };
  CHECK(judge({3, 4}, 0.60001F) == "allowed");
  CHECK(judge({-3, 4}, 0) == "allowed");
  CHECK_THAT(judge({3, 4}, 0.6F), mentions("no less than the score"));
  CHECK_THAT(judge({1e-25F, 0}, 0), mentions("no less than the score"));
  for (const float wrong : {-0.5F, -0.0F, kNan}) {
    CHECK_THAT(judge({-3, 4}, wrong), mentions("+0 or more"));
  }
}

TEST_CASE("the oracle and the spec refuse arrays that do not fit the shape") {
  const Floats four(4);
  for (const CosineShape& shape : {CosineShape{3, 2, 2}, {2, 3, 2}, {2, 2, 0}}) {
    CHECK_THROWS_AS(oracle::cosine_batched(four, four, shape), std::invalid_argument);
    CHECK_THROWS_AS(oracle::cosine_top_k(four, four, shape, 0), std::invalid_argument);
    CHECK_THROWS_AS(oracle::cosine_bounds(four, four, shape), std::invalid_argument);
    CHECK_THROWS_AS(spec::check_cosine_top_k(four, four, shape, 0, {}), std::invalid_argument);
  }
  CHECK_THROWS_AS(spec::check_cosine_batched(four, four, {1, 2, 2}, four), std::invalid_argument);
  CHECK_THROWS_AS(spec::check_cosine_bounds(four, four, {1, 2, 2}, four), std::invalid_argument);
}

}  // namespace
}  // namespace myelin
