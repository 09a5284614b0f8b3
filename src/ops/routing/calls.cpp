#include <myelin/routing.hpp>

#include <myelin/oracle/floats.hpp>

#include "ops/call.hpp"
#include "runtime/ops/routing.hpp"

namespace myelin {
namespace {

using detail::argument;
using detail::element_count;
using detail::HostCall;
using detail::refuse;
using detail::StreamCall;
using ops::RoutingWorkspace;

constexpr const char* kSoftmax = "softmax";
constexpr const char* kTopK = "routing_top_k";
constexpr const char* kEntropy = "routing_entropy";
constexpr const char* kArgmax = "adjusted_argmax";
constexpr const char* kFused = "fused_routing";
constexpr const char* kBias = "neuro_bias_logits";
constexpr const char* kDvdt = "membrane_dvdt";

std::size_t score_count(const char* op, const char* name, const ScoreShape& shape) {
  if (shape.kind != ScoreKind::Probabilities && shape.kind != ScoreKind::Logits) {
    refuse(op, ": there is no kind of score ", static_cast<int>(shape.kind));
  }
  return element_count(op, name, shape.rows, shape.columns);
}

std::size_t slot_count(const char* op, const ScoreShape& shape, std::size_t k) {
  if (shape.columns > std::numeric_limits<std::int32_t>::max()) {
    refuse(op, ": a row has ", shape.columns, " columns, but the limit is 2^31 - 1");
  }
  return element_count(op, "indices", shape.rows, k);
}

void require_finite(const char* op, const char* name, float value) {
  if (!oracle::is_finite(value)) refuse(op, ": ", name, " must be finite");
}

void check_argmax(const char* op, std::size_t count, float scale) {
  if (count > kNoWinner) refuse(op, ": there are ", count, " states, but the limit is 2^32 - 1");
  require_finite(op, "scale", scale);
}

template <class T>
detail::Argument optional(const char* name, View<T> view, std::size_t needed) {
  return argument(name, view, view.empty() ? 0 : needed);
}

template <class T>
T* data_or_null(View<T> view) {
  return view.empty() ? nullptr : view.data();
}

void reduce(const StreamCall& call, const ops::ReduceVectors& op) {
  call.run(op, RoutingWorkspace::kSlotsBytes);
}

void route(const StreamCall& call, const ops::RouteRows& op) {
  if (op.shape.rows == 0) return reduce(call, op.totals);
  call.run(op, RoutingWorkspace::of(op.shape).bytes());
}

// The results of calls on host spans, while they are on the device.

struct RoutesBuffers {
  RoutesBuffers(const Context& context, std::size_t slots)
      : indices(context.allocate<std::int32_t>(slots)),
        probabilities(context.allocate<float>(slots)) {}
  Routes result(HostCall& call) const { return {call.result(indices), call.result(probabilities)}; }

  Buffer<std::int32_t> indices;
  Buffer<float> probabilities;
};

struct TotalBuffers {
  explicit TotalBuffers(const Context& context)
      : sum(context.allocate<float>(1)), max(context.allocate<float>(1)) {}
  SumAndMax result(HostCall& call) const { return {call.result(sum)[0], call.result(max)[0]}; }

  Buffer<float> sum;
  Buffer<float> max;
};

struct WinnerBuffers {
  explicit WinnerBuffers(const Context& context)
      : index(context.allocate<std::uint32_t>(1)), score(context.allocate<float>(1)) {}
  Winner result(HostCall& call) const { return {call.result(index)[0], call.result(score)[0]}; }

  Buffer<std::uint32_t> index;
  Buffer<float> score;
};

}  // namespace

void softmax(Stream& stream, View<const float> x, const ScoreShape& shape, View<float> y) {
  const StreamCall call(kSoftmax, stream);
  const std::size_t count = score_count(kSoftmax, "x", shape);
  call.check({argument("x", x, count), argument("y", y, count)});
  if (count == 0) return;
  call.run(ops::Softmax{x.data(), shape, y.data()}, RoutingWorkspace::of(shape).bytes());
}

void routing_top_k(Stream& stream, View<const float> scores, const ScoreShape& shape, std::size_t k,
                   View<std::int32_t> indices, View<float> probabilities) {
  const StreamCall call(kTopK, stream);
  const std::size_t slots = slot_count(kTopK, shape, k);
  call.check({argument("scores", scores, score_count(kTopK, "scores", shape)),
              argument("indices", indices, slots),
              optional("probabilities", probabilities, slots)});
  if (slots == 0) return;
  route(call, {scores.data(), shape, k, indices.data(), data_or_null(probabilities)});
}

void routing_entropy(Stream& stream, View<const float> scores, const ScoreShape& shape,
                     View<float> sum, View<float> max, View<float> entropies) {
  const StreamCall call(kEntropy, stream);
  call.check({argument("scores", scores, score_count(kEntropy, "scores", shape)),
              argument("sum", sum, 1), argument("max", max, 1),
              optional("entropies", entropies, shape.rows)});
  // Empty rows add nothing, and no argument's size limits their number.
  const std::size_t rows = shape.columns == 0 && entropies.empty() ? 0 : shape.rows;
  route(call, {.scores = scores.data(),
               .shape = {rows, shape.columns, shape.kind},
               .entropies = data_or_null(entropies),
               .totals = {.count = rows, .sum = sum.data(), .max = max.data()}});
}

void adjusted_argmax(Stream& stream, View<const float> state, View<const float> adaptation,
                     float scale, View<std::uint32_t> index, View<float> score) {
  const StreamCall call(kArgmax, stream);
  check_argmax(kArgmax, state.size(), scale);
  call.check({argument("state", state, state.size()),
              argument("adaptation", adaptation, state.size()), argument("index", index, 1),
              argument("score", score, 1)});
  reduce(call, {.count = state.size(),
                .state = state.data(),
                .adaptation = adaptation.data(),
                .index = index.data(),
                .score = score.data(),
                .parameter = scale});
}

void fused_routing(Stream& stream, View<const float> scores, const ScoreShape& shape, std::size_t k,
                   View<const float> state, View<const float> adaptation, float scale,
                   const RoutingOutputs& outputs) {
  fused_routing(stream, scores, {}, 0, shape, k, state, adaptation, scale, outputs);
}

void fused_routing(Stream& stream, View<const float> scores, View<const float> bias,
                   float bias_scale, const ScoreShape& shape, std::size_t k,
                   View<const float> state, View<const float> adaptation, float scale,
                   const RoutingOutputs& outputs) {
  const StreamCall call(kFused, stream);
  const std::size_t slots = slot_count(kFused, shape, k);
  check_argmax(kFused, shape.rows, scale);
  const std::size_t count = score_count(kFused, "scores", shape);
  call.check({argument("scores", scores, count), optional("bias", bias, count),
              argument("state", state, shape.rows), argument("adaptation", adaptation, shape.rows),
              argument("indices", outputs.indices, slots),
              optional("probabilities", outputs.probabilities, slots),
              optional("entropies", outputs.entropies, shape.rows),
              argument("entropy_sum", outputs.entropy_sum, 1),
              argument("entropy_max", outputs.entropy_max, 1),
              argument("winner_index", outputs.winner_index, 1),
              argument("winner_score", outputs.winner_score, 1)});
  const ops::ReduceVectors totals{.count = shape.rows,
                                  .sum = outputs.entropy_sum.data(),
                                  .max = outputs.entropy_max.data(),
                                  .state = state.data(),
                                  .adaptation = adaptation.data(),
                                  .index = outputs.winner_index.data(),
                                  .score = outputs.winner_score.data(),
                                  .parameter = scale};
  route(call, {scores.data(), shape, k, outputs.indices.data(), data_or_null(outputs.probabilities),
               data_or_null(outputs.entropies), totals, data_or_null(bias), bias_scale});
}

void neuro_bias_logits(Stream& stream, View<const float> logits, View<const float> bias,
                       float scale, View<float> biased) {
  const StreamCall call(kBias, stream);
  const std::size_t count = element_count(kBias, "logits", 1, logits.size());
  call.check({argument("logits", logits, logits.data() == biased.data() ? 0 : count),
              argument("bias", bias, count), argument("biased", biased, count)});
  if (count == 0) return;
  call.run(ops::BiasLogits{logits.data(), bias.data(), count, scale, biased.data()});
}

void membrane_dvdt(Stream& stream, View<const float> previous, View<const float> now, float dt,
                   View<float> sum, View<float> max) {
  const StreamCall call(kDvdt, stream);
  const std::size_t count = element_count(kDvdt, "previous", 1, previous.size());
  require_finite(kDvdt, "dt", dt);
  call.check({argument("previous", previous, count), argument("now", now, count),
              argument("sum", sum, 1), argument("max", max, 1)});
  reduce(call, {.count = count,
                .values = now.data(),
                .previous = previous.data(),
                .sum = sum.data(),
                .max = max.data(),
                .parameter = dt});
}

std::size_t routing_workspace_bytes(const ScoreShape& shape) {
  score_count("routing_workspace_bytes", "scores", shape);
  // The rest lets a lent workspace start anywhere.
  return RoutingWorkspace::of(shape).bytes() + detail::kDeviceAlignment - 1;
}

std::vector<float> softmax(const Context& context, std::span<const float> x,
                           const ScoreShape& shape) {
  HostCall call(kSoftmax, context);
  const auto input = call.input("x", x, score_count(kSoftmax, "x", shape));
  auto y = context.allocate<float>(input.size());
  softmax(call.stream(), input, shape, y);
  return call.result(y);
}

Routes routing_top_k(const Context& context, std::span<const float> scores, const ScoreShape& shape,
                     std::size_t k) {
  HostCall call(kTopK, context);
  const auto input = call.input("scores", scores, score_count(kTopK, "scores", shape));
  RoutesBuffers routes(context, slot_count(kTopK, shape, k));
  routing_top_k(call.stream(), input, shape, k, routes.indices, routes.probabilities);
  return routes.result(call);
}

Entropy routing_entropy(const Context& context, std::span<const float> scores,
                        const ScoreShape& shape) {
  HostCall call(kEntropy, context);
  const auto input = call.input("scores", scores, score_count(kEntropy, "scores", shape));
  auto entropies = context.allocate<float>(shape.rows);
  TotalBuffers total(context);
  routing_entropy(call.stream(), input, shape, total.sum, total.max, entropies);
  return {call.result(entropies), total.result(call)};
}

Winner adjusted_argmax(const Context& context, std::span<const float> state,
                       std::span<const float> adaptation, float scale) {
  HostCall call(kArgmax, context);
  check_argmax(kArgmax, state.size(), scale);
  const auto states = call.input("state", state, state.size());
  const auto adaptations = call.input("adaptation", adaptation, state.size());
  WinnerBuffers winner(context);
  adjusted_argmax(call.stream(), states, adaptations, scale, winner.index, winner.score);
  return winner.result(call);
}

FusedRouting fused_routing(const Context& context, std::span<const float> scores,
                           const ScoreShape& shape, std::size_t k, std::span<const float> state,
                           std::span<const float> adaptation, float scale) {
  return fused_routing(context, scores, {}, 0, shape, k, state, adaptation, scale);
}

FusedRouting fused_routing(const Context& context, std::span<const float> scores,
                           std::span<const float> bias, float bias_scale, const ScoreShape& shape,
                           std::size_t k, std::span<const float> state,
                           std::span<const float> adaptation, float scale) {
  HostCall call(kFused, context);
  const auto input = call.input("scores", scores, score_count(kFused, "scores", shape));
  const auto biases = call.input("bias", bias, bias.empty() ? 0 : input.size());
  const auto states = call.input("state", state, shape.rows);
  const auto adaptations = call.input("adaptation", adaptation, shape.rows);
  RoutesBuffers routes(context, slot_count(kFused, shape, k));
  auto entropies = context.allocate<float>(shape.rows);
  TotalBuffers total(context);
  WinnerBuffers winner(context);
  fused_routing(call.stream(), input, biases, bias_scale, shape, k, states, adaptations, scale,
                {routes.indices, routes.probabilities, entropies, total.sum, total.max,
                 winner.index, winner.score});
  return {routes.result(call), {call.result(entropies), total.result(call)}, winner.result(call)};
}

std::vector<float> neuro_bias_logits(const Context& context, std::span<const float> logits,
                                     std::span<const float> bias, float scale) {
  HostCall call(kBias, context);
  auto values = call.input("logits", logits, logits.size());
  const auto biases = call.input("bias", bias, logits.size());
  neuro_bias_logits(call.stream(), values, biases, scale, values);
  return call.result(values);
}

SumAndMax membrane_dvdt(const Context& context, std::span<const float> previous,
                        std::span<const float> now, float dt) {
  HostCall call(kDvdt, context);
  const auto before = call.input("previous", previous, previous.size());
  const auto after = call.input("now", now, previous.size());
  TotalBuffers total(context);
  membrane_dvdt(call.stream(), before, after, dt, total.sum, total.max);
  return total.result(call);
}

}  // namespace myelin
