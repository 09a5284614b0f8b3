// What the similarity family promises beyond the oracle's bits. Each law is put to the backend, on
// vectors that are meant to break the filter.
#include <bit>
#include <cmath>

#include <myelin/similarity.hpp>
#include <myelin/spec/similarity.hpp>

#include "props/property.hpp"
#include "props/similarity/neighbours.hpp"
#include "support/backend.hpp"
#include "support/catch.hpp"

namespace myelin::props {
namespace {

using test::context;
using test::difference;
using verify::Choices;
using Floats = std::vector<float>;
using Row = std::span<float>;

/// Each of these changes one vector. `common` is the same for all vectors of a problem.
using Twist = void (*)(Row row, const Floats& common, oracle::Random& random);

void leave(Row /*row*/, const Floats& /*common*/, oracle::Random& /*random*/) {}

void make_equal(Row row, const Floats& common, oracle::Random& /*random*/) {
  std::ranges::copy(common, row.begin());
}

void make_near_tie(Row row, const Floats& common, oracle::Random& random) {
  for (std::size_t j = 0; j < row.size(); ++j) {
    const auto ulps = static_cast<std::uint32_t>(random.below(4));
    row[j] = std::bit_cast<float>(std::bit_cast<std::uint32_t>(common[j]) + ulps);
  }
}

void share_mean(Row row, const Floats& common, oracle::Random& random) {
  const int exponent = -static_cast<int>(random.below(12));
  for (std::size_t j = 0; j < row.size(); ++j) row[j] = common[j] + std::ldexp(row[j], exponent);
}

void add_huge_component(Row row, const Floats& /*common*/, oracle::Random& random) {
  row[random.below(row.size())] *= std::ldexp(1.0F, static_cast<int>(random.below(70)));
}

/// Across the limits of the filter, of flushing and of overflow. A tiny vector and a huge one score
/// far outside [-1, 1].
void rescale(Row row, const Floats& /*common*/, oracle::Random& random) {
  const int exponents[] = {-200, -126, -66, -63, -31, -14, 29, 59, 62, 64, 126};
  const int exponent = exponents[random.below(std::size(exponents))];
  for (float& x : row) x = std::ldexp(x, exponent - static_cast<int>(random.below(2)));
}

void make_tiny_or_huge(Row row, const Floats& common, oracle::Random& random) {
  const float factor = random.below(2) == 0 ? 1e-20F : -1e18F;
  for (std::size_t j = 0; j < row.size(); ++j) row[j] = (common[j] + row[j] / 8) * factor;
}

void spoil(Row row, const Floats& /*common*/, oracle::Random& random) {
  row[random.below(row.size())] = random.below(2) == 0 ? test::kNan : -test::kInfinity;
}

void fill_with_boundaries(Row row, const Floats& /*common*/, oracle::Random& random) {
  for (float& x : row) x = random.finite_boundary();
}

Twist draw_twist(Choices& choices) {
  return choices.pick<Twist>({leave, make_equal, make_near_tie, share_mean, add_huge_component,
                              rescale, make_tiny_or_huge, spoil, fill_with_boundaries});
}

struct Problem {
  explicit Problem(Choices& choices)
      : shape{1 + choices.size({4, 8}, 9), 1 + choices.size({32, 128}, 270),
              1 + choices.size({16, 32, 64}, 70)} {
    oracle::Random random(choices.below(1000));
    const Floats common = random.uniforms(shape.dim);
    // One twist for most vectors, and another for a few among them.
    const Twist usual = draw_twist(choices);
    const Twist rare = draw_twist(choices);
    const auto odds = choices.pick<std::uint64_t>({40, 3});
    const auto draw = [&](std::size_t count, Twist twist) {
      Floats vectors = random.uniforms(count * shape.dim);
      for (std::size_t i = 0; i < count; ++i) {
        const Row row = Row(vectors).subspan(i * shape.dim, shape.dim);
        (random.below(odds) == 0 ? rare : twist)(row, common, random);
      }
      return vectors;
    };
    keys = draw(shape.keys, usual);
    queries = draw(shape.queries, choices.one_in(2) ? usual : leave);
  }

  Floats scores() const { return cosine_batched(context(), queries, keys, shape); }
  CosineIndex index() const { return {context(), keys, shape.keys, shape.dim}; }

  CosineShape shape;
  Floats queries;
  Floats keys;
};

std::int64_t draw_k(Choices& choices) {
  return static_cast<std::int64_t>(1 + choices.below(choices.pick({3, 12, 300})));
}

std::string message(const std::optional<spec::Violation>& violation) {
  return violation ? violation->message : "";
}

TEST_CASE("top-k is a stable sort of the batched scores, with an index and without",
          "[similarity][portable]") {
  holds("sort", [](Choices& choices) {
    const Problem problem(choices);
    const auto& [shape, queries, keys] = problem;
    const std::int64_t k = draw_k(choices);
    const Floats scores = problem.scores();
    const Neighbours sorted = test::best_of(scores, shape, static_cast<std::size_t>(k));
    return difference(sorted, cosine_top_k(context(), queries, keys, shape, k)) +
           difference(sorted, cosine_top_k(context(), problem.index(), queries, shape.queries, k)) +
           message(spec::check_cosine_batched(queries, keys, shape, scores)) +
           message(spec::check_cosine_top_k(queries, keys, shape, k, sorted));
  });
}

TEST_CASE("a pair has the same bits alone as in any batch, and either way round",
          "[similarity][portable]") {
  holds("batch", [](Choices& choices) {
    const Problem problem(choices);
    const CosineShape& shape = problem.shape;
    const std::size_t q = choices.below(shape.queries);
    const std::size_t i = choices.below(shape.keys);
    const auto one = std::span(problem.queries).subspan(q * shape.dim, shape.dim);
    const auto other = std::span(problem.keys).subspan(i * shape.dim, shape.dim);
    const Floats together{problem.scores()[q * shape.keys + i]};
    return difference(together, cosine_batched(context(), one, other, {1, 1, shape.dim})) +
           difference(together, cosine_batched(context(), other, one, {1, 1, shape.dim}));
  });
}

TEST_CASE("a smaller k gives the first slots of a larger one", "[similarity][portable]") {
  holds("prefix", [](Choices& choices) {
    const Problem problem(choices);
    const CosineIndex index = problem.index();
    const std::int64_t k = draw_k(choices);
    Neighbours longer = cosine_top_k(context(), index, problem.queries, 1, k + draw_k(choices));
    longer.indices.resize(static_cast<std::size_t>(k));
    longer.scores.resize(static_cast<std::size_t>(k));
    return difference(longer, cosine_top_k(context(), index, problem.queries, 1, k));
  });
}

TEST_CASE("no score is above its bound", "[similarity]") {
  holds("bounds", [](Choices& choices) -> std::string {
    const Problem problem(choices);
    const auto& [shape, queries, keys] = problem;
    const Floats bounds = cosine_bounds(context(), problem.index(), queries, shape.queries);
    const Floats scores = oracle::cosine_batched(queries, keys, shape);
    for (std::size_t i = 0; i < scores.size(); ++i) {
      if (scores[i] > bounds[i]) return "score " + std::to_string(i) + " is above its bound";
    }
    return message(spec::check_cosine_bounds(queries, keys, shape, bounds));
  });
}

}  // namespace
}  // namespace myelin::props
