// A seeded search for the pairs whose scores come closest to the filter's bound. It climbs on the
// oracle's arithmetic, and then hands what it found to the backend.
#include <cmath>
#include <iostream>

#include <myelin/similarity.hpp>
#include <myelin/similarity_filter.hpp>
#include <myelin/spec/similarity.hpp>

#include "oracle/similarity/filter.hpp"
#include "props/similarity/neighbours.hpp"
#include "support/backend.hpp"
#include "support/catch.hpp"

namespace myelin {
namespace {

using test::context;
using Floats = std::vector<float>;

/// Appends the key, and its mirror image in the first axis. Such keys have that axis as their
/// centre, so their other elements are the residual that is quantised.
void add_mirrored(Floats& keys, const Floats& key) {
  keys.insert(keys.end(), key.begin(), key.end());
  for (std::size_t j = 0; j < key.size(); ++j) keys.push_back(j == 0 ? key[j] : -key[j]);
}

struct Pair {
  Floats query;
  Floats key;
  /// A key that stands alone is its own centre.
  bool alone = false;

  Floats keys() const {
    if (alone) return key;
    Floats both;
    add_mirrored(both, key);
    return both;
  }
  CosineShape shape() const { return {1, alone ? 1U : 2U, key.size()}; }

  float score() const { return oracle::cosine_batched(query, key, {1, 1, key.size()})[0]; }

  /// How much of the margin the estimate's error takes. Past 1 the bound is broken.
  double share() const {
    const oracle::Estimate estimate = oracle::filter_estimates(query, keys(), shape())[0];
    const double actual = score();
    if (!(actual > 0)) return -1;
    return (actual + detail::filter::kBias - estimate.biased) / estimate.margin;
  }
};

Pair climb(Pair pair, oracle::Random& random) {
  const std::size_t steps = std::min<std::size_t>(2000, 100'000 / pair.key.size());
  double best = pair.share();
  for (std::size_t step = 0; step < steps; ++step) {
    Pair next = pair;
    Floats& vector = random.below(2) == 0 ? next.query : next.key;
    float& element = vector[random.below(vector.size())];
    element += std::ldexp(random.uniform() * element, -static_cast<int>(random.below(22)));
    if (const double share = next.share(); share > best) {
      best = share;
      pair = std::move(next);
    }
  }
  return pair;
}

/// The key's elements lie almost half a step from their codes, each on the side that the query
/// points to. The query is quantised with no loss.
Pair aligned_pair(std::size_t dim, oracle::Random& random) {
  const float root = std::sqrt(static_cast<float>(dim));
  Pair pair{{root, 0}, {40 * root, 127}};
  while (pair.key.size() < dim) {
    const float sign = random.below(2) == 0 ? 1 : -1;
    pair.query.push_back(sign);
    pair.key.push_back(sign * (static_cast<float>(random.below(20)) + 0.499F));
  }
  return pair;
}

/// The key, and in another group a decoy that scores a little less but has an everyday error. A
/// search that trusts too low a bound scores the decoy first, and then skips the key.
Floats trap_for(const Pair& pair, oracle::Random& random) {
  const std::size_t dim = pair.key.size();
  const auto norm = [](const Floats& vector) {
    return std::sqrt(oracle::cosine_dot(vector, vector));
  };
  const float query_norm = norm(pair.query);
  const float noise = norm(pair.key) / 20 / std::sqrt(static_cast<float>(dim));
  Floats across = pair.key;
  for (float& x : across) x += noise * random.uniform();
  const float shadow = oracle::cosine_dot(across, pair.query) / query_norm / query_norm;
  for (std::size_t j = 0; j < dim; ++j) across[j] -= shadow * pair.query[j];

  const float cosine = pair.score() - 2e-6F;
  const float across_factor = std::sqrt(1 - cosine * cosine) / norm(across);
  Floats decoy(dim);
  for (std::size_t j = 0; j < dim; ++j) {
    decoy[j] = cosine * pair.query[j] / query_norm + across_factor * across[j];
  }
  Floats keys;
  add_mirrored(keys, pair.key);
  keys.resize(detail::filter::kGroupKeys * dim);
  add_mirrored(keys, decoy);
  return keys;
}

void check_backend(const Floats& query, const Floats& keys, const CosineShape& shape) {
  const CosineIndex index(context(), keys, shape.keys, shape.dim);
  const Floats bounds = cosine_bounds(context(), index, query, 1);
  CHECK(test::difference(oracle::cosine_bounds(query, keys, shape), bounds).empty());
  CHECK_FALSE(spec::check_cosine_bounds(query, keys, shape, bounds));
  CHECK(test::difference(oracle::cosine_top_k(query, keys, shape, 1),
                         cosine_top_k(context(), index, query, 1, 1))
            .empty());
}

double report(const char* kind, const Pair& pair) {
  const double share = pair.share();
  std::cout << kind << ", dim " << pair.key.size() << ": " << share << " of the margin\n";
  return share;
}

TEST_CASE("aligned errors fill the margin, and break a filter that has 3% less") {
  const std::size_t dim = GENERATE(8, 33, 128, 768);
  const bool in_query = GENERATE(false, true);
  oracle::Random random(dim);
  Pair start = aligned_pair(dim, random);
  if (in_query) std::swap(start.query, start.key);
  const Pair pair = climb(start, random);
  CHECK(report(in_query ? "the query's loss" : "the key's loss", pair) <= 1);

  const Floats keys = trap_for(pair, random);
  const CosineShape shape{1, keys.size() / dim, dim};
  check_backend(pair.query, keys, shape);

  auto estimates = oracle::filter_estimates(pair.query, keys, shape);
  for (oracle::Estimate& estimate : estimates) estimate.margin *= 0.97F;
  const Floats cut = oracle::filter_bounds(estimates, shape);
  const Neighbours best = oracle::cosine_top_k(pair.query, keys, shape, 2);
  CHECK(best.indices == std::vector<std::int32_t>{0, detail::filter::kGroupKeys});
  CHECK(cut[0] < best.scores[1]);
  CHECK(spec::check_cosine_bounds(pair.query, keys, shape, cut));
}

TEST_CASE("no climb from a random pair passes the margin") {
  const std::size_t dim = GENERATE(5, 32, 70);
  oracle::Random random(dim);
  Pair start{random.uniforms(dim), random.uniforms(dim)};
  start.query[0] = start.key[0] = 3;
  const Pair pair = climb(start, random);
  const double share = report("both losses", pair);
  CHECK(share > 0.5);
  CHECK(share <= 1);
  check_backend(pair.query, pair.keys(), pair.shape());
}

TEST_CASE("at the centre, where the margin is all slack, rounding stays inside it") {
  const std::size_t dim = GENERATE(5, 32, 70);
  oracle::Random random(dim);
  const Floats centre = random.uniforms(dim);
  const Pair pair = climb({centre, centre, true}, random);
  const double share = report("rounding", pair);
  CHECK(share > 0);
  CHECK(share <= 1);
  check_backend(pair.query, pair.keys(), pair.shape());
}

}  // namespace
}  // namespace myelin
