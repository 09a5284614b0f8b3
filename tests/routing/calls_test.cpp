// The public calls: their worked examples, what they refuse, and what they leave alone.
#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>

#include <myelin/routing.hpp>

#include "support/backend.hpp"
#include "support/catch.hpp"
#include "support/difference.hpp"

namespace myelin {
namespace {

using test::context;
using test::difference;
using test::mentions;
using Floats = std::vector<float>;
using Indices = std::vector<std::int32_t>;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

template <class Call>
std::string refusal(const Call& call) {
  const Error error = test::error_of(call);
  return error.reason() == Reason::InvalidInput ? error.what() : "another kind of error";
}

bool is_near(const Floats& actual, const Floats& expected) {
  return std::ranges::equal(actual, expected,
                            [](float a, float b) { return std::abs(a - b) < 2e-7; });
}

Floats logits(std::size_t count, std::uint64_t seed) {
  Floats values = oracle::Random(seed).uniforms(count);
  for (float& value : values) value *= 7;
  return values;
}

/// Empty if every part has the oracle's bits.
std::string fused_difference(const Floats& scores, const ScoreShape& shape, std::size_t k) {
  const Floats state = logits(shape.rows, 2);
  const Floats adaptation = logits(shape.rows, 3);
  const auto all = [](const FusedRouting& result) {
    Floats values = result.entropy.rows;
    for (const std::int32_t index : result.routes.indices)
      values.push_back(static_cast<float>(index));
    values.insert(values.end(), result.routes.probabilities.begin(),
                  result.routes.probabilities.end());
    values.insert(values.end(), {result.entropy.total.sum, result.entropy.total.max,
                                 static_cast<float>(result.winner.index), result.winner.score});
    return values;
  };
  return difference(all(oracle::fused_routing(scores, shape, k, state, adaptation, 0.22F)),
                    all(fused_routing(context(), scores, shape, k, state, adaptation, 0.22F)));
}

TEST_CASE("calls on host spans give the worked examples") {
  const Floats rising{1, 2, 3};
  CHECK(is_near(softmax(context(), rising, {1, 3}), {0.0900306F, 0.2447285F, 0.6652410F}));
  CHECK(is_near(routing_entropy(context(), rising, {1, 3}).rows, {1.2008930F}));
  const Routes best = routing_top_k(context(), rising, {1, 3}, 2);
  CHECK(best.indices == Indices{2, 1});
  CHECK(is_near(best.probabilities, {0.6652410F, 0.2447285F}));

  const FusedRouting fused =
      fused_routing(context(), Floats{kNan, 5, 5}, {1, 3}, 4, Floats{3}, Floats{1}, 0.5);
  CHECK(fused.routes.indices == Indices{1, 2, 0, -1});
  CHECK(fused.routes.probabilities == Floats{0.5, 0.5, 0, 0});
  CHECK(fused.entropy.rows == Floats{1});
  CHECK((fused.entropy.total.sum == 1 && fused.entropy.total.max == 1));
  CHECK((fused.winner.index == 0 && fused.winner.score == 2.5));

  const Winner winner = adjusted_argmax(context(), Floats{1, 1.2F, 1}, Floats{0, 1, 0}, 0.22F);
  CHECK((winner.index == 0 && winner.score == 1));
  CHECK(neuro_bias_logits(context(), Floats{1, 2}, Floats{0.5, -1}, 2) == Floats{2, 0});
  const SumAndMax rates = membrane_dvdt(context(), Floats{0, 0.5, 1}, Floats{0.25, 0, 1}, 0.5);
  CHECK((rates.sum == 1.5 && rates.max == 1));
}

TEST_CASE("infinities, NaN and bad probabilities follow their rules") {
  const Floats scores{kInfinity,  3,          kInfinity, kNan,  //
                      -kInfinity, -kInfinity, kNan,      -kInfinity, 0.25, -1, 0.5, 2};
  const ScoreShape two_rows{2, 4};
  CHECK(softmax(context(), scores, two_rows) == Floats{0.5, 0, 0.5, 0, 0.25, 0.25, 0.25, 0.25});
  CHECK(routing_entropy(context(), scores, two_rows).rows == Floats{1, 2});

  const ScoreShape given{3, 4, ScoreKind::Probabilities};
  CHECK(softmax(context(), scores, given) == Floats{0, 3, 0, 0, 0, 0, 0, 0, 0.25, 0, 0.5, 2});
  CHECK(routing_top_k(context(), scores, given, 2).indices == Indices{1, 0, 0, 1, 3, 2});
  const Entropy entropy =
      routing_entropy(context(), std::span(scores).subspan(4), {2, 4, given.kind});
  CHECK(entropy.rows == Floats{0, -1});
  CHECK((entropy.total.sum == -1 && entropy.total.max == 0));

  const Winner none = adjusted_argmax(context(), Floats{kNan, -kInfinity}, Floats{0, 0}, 1);
  CHECK((none.index == kNoWinner && none.score == -kInfinity));
  const SumAndMax rates = membrane_dvdt(context(), Floats{kNan, 1}, Floats{0, 4}, -2);
  CHECK((std::isnan(rates.sum) && rates.max == 1.5));
  CHECK(membrane_dvdt(context(), Floats{0}, Floats{1}, 0).sum == 1e8F);
}

TEST_CASE("empty inputs still give their totals, and nothing else is written") {
  Stream stream = context().create_stream();
  auto floats = context().upload(Floats(6, 99));
  auto indices = context().upload(Indices(5, 99));
  auto winner = context().upload(std::vector<std::uint32_t>{99, 99});
  const auto at = [&](std::size_t i) { return floats.view().subview(i, 1); };
  const View<const float> none;
  softmax(stream, none, {0, 5}, floats);
  softmax(stream, none, {5, 0}, floats);
  routing_top_k(stream, at(0), {1, 1}, 0, indices);
  neuro_bias_logits(stream, none, none, 1, floats);
  fused_routing(stream, none, {0, 5}, 3, none, none, 1,
                {indices, {}, {}, at(0), at(1), winner, at(2)});
  // So many empty rows must take no time and no memory.
  routing_entropy(stream, none, {std::size_t{1} << 50, 0}, at(3), at(4));
  routing_top_k(stream, none, {2, 0}, 2, indices);
  stream.synchronize();
  CHECK(context().download(floats) == Floats{0, 0, -kInfinity, 0, 0, 99});
  CHECK(context().download(indices) == Indices{-1, -1, -1, -1, 99});
  CHECK(context().download(winner) == std::vector<std::uint32_t>{kNoWinner, 99});
  CHECK(fused_difference({}, {3, 0}, 2).empty());
}

TEST_CASE("bad arguments are refused by name, before anything is written") {
  Stream stream = context().create_stream();
  auto memory = context().upload(Floats(2100, 5));
  auto indices = context().upload(Indices(4, 5));
  auto winner = context().allocate<std::uint32_t>(1);
  const auto part = [&](std::size_t first, std::size_t count) {
    return memory.view().subview(first, count);
  };
  const View<float> x = part(0, 6);
  const View<float> y = part(6, 6);

  CHECK(refusal([&] { softmax(stream, x, {2, 4}, y); }) ==
        "softmax: x has 6 elements, but needs 8");
  CHECK_THAT(refusal([&] { softmax(stream, x, {2, 3}, x); }), mentions("y overlaps x"));
  CHECK_THAT(refusal([&] { softmax(stream, x, {2, 3, ScoreKind{2}}, y); }),
             mentions("no kind of score 2"));
  CHECK_THAT(refusal([&] { softmax(stream, x, {SIZE_MAX / 2, 4}, y); }), mentions("limit"));
  CHECK_THAT(refusal([&] { routing_top_k(stream, x, {2, 3}, 3, indices); }),
             mentions("indices has 4"));
  CHECK_THAT(refusal([&] { routing_top_k(stream, x, {2, 3}, 2, indices, part(6, 3)); }),
             mentions("probabilities has 3"));
  CHECK_THAT(refusal([&] { routing_top_k(stream, x, {0, std::size_t{1} << 31}, 1, indices); }),
             mentions("2^31 - 1"));
  CHECK_THAT(refusal([&] { routing_entropy(stream, x, {2, 3}, y, y); }),
             mentions("sum overlaps max"));
  CHECK_THAT(refusal([&] { adjusted_argmax(stream, x, x, kInfinity, winner, y); }),
             mentions("scale must be finite"));
  CHECK_THAT(refusal([&] {
               adjusted_argmax(stream, View<const float>(x.data(), std::size_t{1} << 32), x, 1,
                               winner, y);
             }),
             mentions("2^32 - 1"));
  CHECK_THAT(refusal([&] { neuro_bias_logits(stream, x, y, 1, part(1, 6)); }),
             mentions("biased overlaps"));
  CHECK_THAT(refusal([&] { neuro_bias_logits(stream, x, y, 1, y); }),
             mentions("biased overlaps bias"));
  CHECK_THAT(refusal([&] { membrane_dvdt(context(), Floats(3), Floats(2), 1); }),
             mentions("now has 2"));
  CHECK_THAT(refusal([&] { membrane_dvdt(context(), Floats(3), Floats(3), kNan); }),
             mentions("dt must be finite"));

  const RoutingOutputs outputs{indices,       {},     {},           part(2090, 1),
                               part(2091, 1), winner, part(2092, 1)};
  CHECK_THAT(refusal([&] { fused_routing(stream, x, {2, 3}, 2, part(0, 1), x, 1, outputs); }),
             mentions("state has 1"));
  CHECK_THAT(refusal([&] { fused_routing(stream, x, part(0, 5), 1, {2, 3}, 2, x, x, 1, outputs); }),
             mentions("bias has 5"));
  auto scratch = context().allocate<std::byte>(16);
  stream.use_workspace(scratch);
  CHECK_THAT(refusal([&] { fused_routing(stream, x, {2, 3}, 2, x, x, 1, outputs); }),
             mentions("the workspace has 16 bytes"));
  stream.synchronize();
  CHECK(context().download(memory) == Floats(2100, 5));
  CHECK(context().download(indices) == Indices(4, 5));
}

TEST_CASE("the input and the output may each start anywhere") {
  for (const std::size_t columns : {12, 1024, 2048}) {
    const ScoreShape shape{3, columns};
    const Floats values = logits(3 * columns, 1);
    const Floats expected = oracle::softmax(values, shape);
    Stream stream = context().create_stream();
    auto x = context().allocate<float>(values.size() + 1);
    auto y = context().allocate<float>(values.size() + 1);
    for (const auto& [in, out] : {std::pair<std::size_t, std::size_t>{1, 0}, {0, 1}}) {
      stream.upload(values, x.view().subview(in, values.size()));
      softmax(stream, x.view().subview(in, values.size()), shape,
              y.view().subview(out, values.size()));
      stream.synchronize();
      CHECK(difference(expected, context().download(y.view().subview(out, values.size()))).empty());
    }
  }
}

TEST_CASE("a row has the same bits alone, and first and last in batches around a block") {
  const Floats row = logits(100, 1);
  const Floats alone = softmax(context(), row, {1, row.size()});
  for (const std::size_t rows : {255, 256, 257}) {
    Floats batch = logits(rows * row.size(), 2);
    std::ranges::copy(row, batch.begin());
    std::ranges::copy_backward(row, batch.end());
    const Floats y = softmax(context(), batch, {rows, row.size()});
    CHECK(difference(alone, {y.begin(), y.begin() + 100}).empty());
    CHECK(difference(alone, {y.end() - 100, y.end()}).empty());
  }
}

TEST_CASE("there may be more rows than a grid is tall") {
  const ScoreShape shape{65537, 2};
  const Floats scores = logits(shape.rows * shape.columns, 1);
  CHECK(difference(oracle::softmax(scores, shape), softmax(context(), scores, shape)).empty());
  CHECK(fused_difference(scores, shape, 1).empty());
}

TEST_CASE("rows and vectors that fill every slot of a sum several times give the oracle's bits") {
  for (const ScoreShape& shape : {ScoreShape{2, 32768}, ScoreShape{2, 100'003}}) {
    const Floats scores = logits(shape.rows * shape.columns, 1);
    CHECK(difference(oracle::softmax(scores, shape), softmax(context(), scores, shape)).empty());
    CHECK(fused_difference(scores, shape, 40).empty());
    CHECK(
        fused_difference(scores, {shape.rows, shape.columns, ScoreKind::Probabilities}, 3).empty());
  }
  const Floats previous = logits(1'200'001, 1);
  const Floats now = logits(previous.size(), 2);
  const SumAndMax expected = oracle::membrane_dvdt(previous, now, 0.3F);
  const SumAndMax actual = membrane_dvdt(context(), previous, now, 0.3F);
  CHECK(difference(Floats{expected.sum, expected.max}, {actual.sum, actual.max}).empty());
}

TEST_CASE("k may pass the length of any row") {
  for (const std::size_t columns : {200, 1000, 1100}) {
    CHECK(fused_difference(logits(columns, 1), {1, columns}, columns + 40).empty());
  }
}

TEST_CASE("the caller's FPU mode neither changes a result nor is changed") {
  const Floats scores = logits(40 * 300, 1);
  const Floats expected = oracle::softmax(scores, {40, 300});
  std::fesetround(FE_UPWARD);
  const Floats y = softmax(context(), scores, {40, 300});
  const std::string fused = fused_difference(scores, {40, 300}, 3);
  CHECK(std::fegetround() == FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  CHECK(difference(expected, y).empty());
  CHECK(fused.empty());
}

}  // namespace
}  // namespace myelin
