// What the routing family promises beyond the oracle's bits. Each law is put to the backend.
#include <algorithm>
#include <cmath>
#include <limits>

#include <myelin/routing.hpp>
#include <myelin/verify.hpp>

#include "props/property.hpp"
#include "support/backend.hpp"
#include "support/catch.hpp"
#include "support/difference.hpp"

namespace myelin::props {
namespace {

using test::context;
using test::difference;
using verify::Choices;
using Floats = std::vector<float>;

/// The arguments of a fused call.
struct Input {
  explicit Input(Choices& choices) {
    static const auto list = verify::OpList::built_in();
    const verify::Values drawn = list.at("fused_routing").draw(choices);
    scores = drawn["scores"].values<float>();
    shape = {drawn["scores"].shape()[0], drawn["scores"].shape()[1],
             drawn.word("kind") == "logits" ? ScoreKind::Logits : ScoreKind::Probabilities};
    k = drawn.scalar("k");
    state = drawn["state"].values<float>();
    adaptation = drawn["adaptation"].values<float>();
    scale = drawn["scale"].values<float>()[0];
  }

  Floats scores;
  ScoreShape shape;
  std::size_t k;
  Floats state;
  Floats adaptation;
  float scale;
};

template <class T>
std::vector<T> part_of(const std::vector<T>& values, std::size_t first, std::size_t count) {
  return {values.data() + first, values.data() + first + count};
}

std::string difference(const Routes& expected, const Routes& actual) {
  return difference(expected.indices, actual.indices) +
         difference(expected.probabilities, actual.probabilities);
}

TEST_CASE("fused routing has the bits of the separate ops", "[routing]") {
  holds("fused", [](Choices& choices) {
    const Input in(choices);
    const FusedRouting fused =
        fused_routing(context(), in.scores, in.shape, in.k, in.state, in.adaptation, in.scale);
    const Entropy entropy = routing_entropy(context(), in.scores, in.shape);
    const Winner winner = adjusted_argmax(context(), in.state, in.adaptation, in.scale);
    return difference(routing_top_k(context(), in.scores, in.shape, in.k), fused.routes) +
           difference(entropy.rows, fused.entropy.rows) +
           difference(Floats{entropy.total.sum, entropy.total.max, winner.score},
                      {fused.entropy.total.sum, fused.entropy.total.max, fused.winner.score}) +
           difference(std::vector{winner.index}, {fused.winner.index});
  });
}

TEST_CASE("a fused bias has the bits of biasing first", "[routing]") {
  holds("fused bias", [](Choices& choices) {
    const Input in(choices);
    const Floats bias = choices.array(verify::Dtype::F32, {in.scores.size()}).values<float>();
    const FusedRouting fused = fused_routing(context(), in.scores, bias, in.scale, in.shape, in.k,
                                             in.state, in.adaptation, in.scale);
    const Floats biased = neuro_bias_logits(context(), in.scores, bias, in.scale);
    return difference(routing_top_k(context(), biased, in.shape, in.k), fused.routes) +
           difference(routing_entropy(context(), biased, in.shape).rows, fused.entropy.rows);
  });
}

TEST_CASE("a chosen route has the softmax's probability, and a smaller k a prefix", "[routing]") {
  holds("chosen", [](Choices& choices) {
    const Input in(choices);
    const Floats y = softmax(context(), in.scores, in.shape);
    const Routes more = routing_top_k(context(), in.scores, in.shape, in.k + 3);
    Routes expected;
    for (std::size_t row = 0; row < in.shape.rows; ++row) {
      for (const std::int32_t index : part_of(more.indices, row * (in.k + 3), in.k)) {
        expected.indices.push_back(index);
        expected.probabilities.push_back(index < 0 ? 0 : y[row * in.shape.columns + index]);
      }
    }
    return difference(expected, routing_top_k(context(), in.scores, in.shape, in.k));
  });
}

TEST_CASE("a row has the same bits alone as in any batch", "[routing]") {
  holds("batch", [](Choices& choices) -> std::string {
    const Input in(choices);
    const auto [rows, columns, kind] = in.shape;
    if (rows == 0) return "";
    const std::size_t row = choices.below(rows);
    const Floats alone = part_of(in.scores, row * columns, columns);
    return difference(part_of(softmax(context(), in.scores, in.shape), row * columns, columns),
                      softmax(context(), alone, {1, columns, kind})) +
           difference(part_of(routing_entropy(context(), in.scores, in.shape).rows, row, 1),
                      routing_entropy(context(), alone, {1, columns, kind}).rows);
  });
}

TEST_CASE("masked columns at a row's end change no bit of the rest", "[routing]") {
  holds("mask", [](Choices& choices) -> std::string {
    const Input in(choices);
    if (in.scores.empty()) return "";
    Floats row = part_of(in.scores, 0, in.shape.columns);
    // A row of only -inf is uniform, mask and all.
    row[choices.below(row.size())] = 0.5;
    const ScoreShape shape{1, row.size(), in.shape.kind};
    const ScoreShape longer{1, row.size() + choices.size({4, 256, 1024}, 2100), shape.kind};
    Floats masked = row;
    masked.resize(longer.columns, -std::numeric_limits<float>::infinity());
    Floats y = softmax(context(), row, shape);
    y.resize(longer.columns);
    return difference(y, softmax(context(), masked, longer)) +
           difference(routing_entropy(context(), row, shape).rows,
                      routing_entropy(context(), masked, longer).rows);
  });
}

TEST_CASE("any logits give a distribution, and an entropy that it can have", "[routing]") {
  holds("distribution", [](Choices& choices) -> std::string {
    const Input in(choices);
    const ScoreShape shape{in.shape.rows, in.shape.columns};
    const Floats y = softmax(context(), in.scores, shape);
    const Floats entropies = routing_entropy(context(), in.scores, shape).rows;
    const double most = std::log2(static_cast<double>(shape.columns)) + 1e-5;
    for (std::size_t row = 0; row < shape.rows && shape.columns > 0; ++row) {
      double sum = 0;
      for (const float p : part_of(y, row * shape.columns, shape.columns)) {
        if (std::signbit(p) || !(p <= 1)) return "a probability is " + std::to_string(p);
        sum += p;
      }
      if (!(std::abs(sum - 1) < 2e-6)) return "a row sums to " + std::to_string(sum);
      if (std::signbit(entropies[row]) || !(entropies[row] <= most))
        return "an entropy is " + std::to_string(entropies[row]);
    }
    return "";
  });
}

TEST_CASE("the winner is the first of the largest logits biased in place", "[routing]") {
  holds("winner", [](Choices& choices) {
    const Input in(choices);
    const Floats scores = neuro_bias_logits(context(), in.state, in.adaptation, -in.scale);
    Winner expected;
    for (std::uint32_t i = 0; i < scores.size(); ++i) {
      if (scores[i] > expected.score) expected = {i, scores[i]};
    }
    const Winner winner = adjusted_argmax(context(), in.state, in.adaptation, in.scale);
    return difference(std::vector{expected.index}, {winner.index}) +
           difference(Floats{expected.score}, {winner.score});
  });
}

TEST_CASE("dv/dt is the same backwards in time", "[routing]") {
  holds("backwards", [](Choices& choices) {
    const Input in(choices);
    const SumAndMax forwards = membrane_dvdt(context(), in.state, in.adaptation, in.scale);
    const SumAndMax backwards = membrane_dvdt(context(), in.adaptation, in.state, -in.scale);
    return difference(Floats{forwards.sum, forwards.max}, {backwards.sum, backwards.max});
  });
}

}  // namespace
}  // namespace myelin::props
