#include <myelin/oracle/floats.hpp>
#include <myelin/oracle/routing.hpp>
#include <myelin/routing.hpp>

#include "call.hpp"
#include "steps.hpp"

namespace myelin::fuzz {
namespace {

using Floats = std::vector<float>;

ScoreShape draw_shape(Session& session) {
  return {session.size(4, 9), session.size(session.choices.pick({8, 256, 1024}), 1100),
          static_cast<ScoreKind>(session.choices.pick({1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 2, -1}))};
}

/// Notes what any call on such scores may need or must refuse.
Input<float> scores_of(Session& session, Call& call, const ScoreShape& shape) {
  if (shape.kind != ScoreKind::Logits && shape.kind != ScoreKind::Probabilities)
    call.must_refuse("no kind of score");
  is_refused(session, [&] { call.uses_workspace(routing_workspace_bytes(shape)); });
  return call.input<float>(times(shape.rows, shape.columns));
}

float draw_finite(Session& session, Call& call) {
  const float value =
      session.choices.pick({1.0F, 0.22F, -3.0F, 0.0F, 1e-40F, 3e38F, INFINITY, NAN});
  if (!oracle::is_finite(value)) call.must_refuse("a scale or a step that is not finite");
  return value;
}

// Each part of a result, for the ops that give it alone and for the fused one.

struct RoutesPart {
  RoutesPart(Call& call, std::size_t count)
      : slots(count),
        indices(call.output<std::int32_t>(count)),
        probabilities(call.optional_output<float>(count)) {}
  void take(Routes routes) {
    indices.values = std::move(routes.indices);
    probabilities.values = std::move(routes.probabilities);
  }
  void expect(Call& call, const Input<float>& scores, const ScoreShape& shape, std::size_t k) {
    const auto exact = [&] { return oracle::routing_top_k(scores.values, shape, k); };
    call.expect(indices, slots, [&] { return exact().indices; });
    if (call.gives(probabilities))
      call.expect(probabilities, slots, [&] { return exact().probabilities; });
  }

  std::size_t slots;
  Output<std::int32_t> indices;
  Output<float> probabilities;
};

struct TotalPart {
  explicit TotalPart(Call& call) : sum(call.output<float>(1)), max(call.output<float>(1)) {}
  void take(const SumAndMax& total) {
    sum.values = {total.sum};
    max.values = {total.max};
  }
  void expect(Call& call, const SumAndMax& exact) {
    call.expect(sum, 1, [&] { return Floats{exact.sum}; });
    call.expect(max, 1, [&] { return Floats{exact.max}; });
  }

  Output<float> sum;
  Output<float> max;
};

struct EntropyPart {
  EntropyPart(Call& call, std::size_t count)
      : rows(call.optional_output<float>(count)), total(call) {}
  void take(Entropy entropy) {
    rows.values = std::move(entropy.rows);
    total.take(entropy.total);
  }
  void expect(Call& call, const Input<float>& scores, const ScoreShape& shape) {
    // So many rows were accepted only if they are empty, and the oracle would list them all.
    if (shape.rows > kMostElements) return total.expect(call, {});
    const Entropy exact = oracle::routing_entropy(scores.values, shape);
    if (call.gives(rows)) call.expect(rows, shape.rows, [&] { return exact.rows; });
    total.expect(call, exact.total);
  }

  Output<float> rows;
  TotalPart total;
};

struct WinnerPart {
  explicit WinnerPart(Call& call)
      : index(call.output<std::uint32_t>(1)), score(call.output<float>(1)) {}
  void take(const Winner& winner) {
    index.values = {winner.index};
    score.values = {winner.score};
  }
  void expect(Call& call, const Winner& exact) {
    call.expect(index, 1, [&] { return std::vector{exact.index}; });
    call.expect(score, 1, [&] { return Floats{exact.score}; });
  }

  Output<std::uint32_t> index;
  Output<float> score;
};

void normalize(Session& session) {
  const ScoreShape shape = draw_shape(session);
  const std::size_t count = times(shape.rows, shape.columns);
  Call call(session, "softmax", {shape.rows, shape.columns});
  const auto x = scores_of(session, call, shape);
  auto y = call.output<float>(count);
  if (call.run([&] { softmax(call.stream(), x.view, shape, y.view); },
               [&] { y.values = softmax(call.context(), x.values, shape); })) {
    call.expect(y, count, [&] { return oracle::softmax(x.values, shape); });
  }
}

void choose(Session& session) {
  const ScoreShape shape = draw_shape(session);
  const std::size_t k = session.size(8, 33);
  Call call(session, "routing_top_k", {shape.rows, shape.columns, k});
  const auto scores = scores_of(session, call, shape);
  RoutesPart out(call, times(shape.rows, k));
  const auto on_stream = [&] {
    routing_top_k(call.stream(), scores.view, shape, k, out.indices.view, out.probabilities.view);
  };
  if (call.run(on_stream,
               [&] { out.take(routing_top_k(call.context(), scores.values, shape, k)); }))
    out.expect(call, scores, shape, k);
}

void measure_entropy(Session& session) {
  const ScoreShape shape = draw_shape(session);
  Call call(session, "routing_entropy", {shape.rows, shape.columns});
  const auto scores = scores_of(session, call, shape);
  EntropyPart out(call, shape.rows);
  const auto on_stream = [&] {
    routing_entropy(call.stream(), scores.view, shape, out.total.sum.view, out.total.max.view,
                    out.rows.view);
  };
  if (call.run(on_stream, [&] { out.take(routing_entropy(call.context(), scores.values, shape)); }))
    out.expect(call, scores, shape);
}

void route(Session& session) {
  const ScoreShape shape = draw_shape(session);
  const std::size_t k = session.size(8, 33);
  Call call(session, "fused_routing", {shape.rows, shape.columns, k});
  const auto scores = scores_of(session, call, shape);
  const auto bias = call.optional_input<float>(times(shape.rows, shape.columns));
  const auto state = call.input<float>(shape.rows);
  const auto adaptation = call.input<float>(shape.rows);
  const float scale = draw_finite(session, call);
  RoutesPart routes(call, times(shape.rows, k));
  EntropyPart entropy(call, shape.rows);
  WinnerPart winner(call);
  const auto on_stream = [&] {
    fused_routing(
        call.stream(), scores.view, bias.view, scale, shape, k, state.view, adaptation.view, scale,
        {routes.indices.view, routes.probabilities.view, entropy.rows.view, entropy.total.sum.view,
         entropy.total.max.view, winner.index.view, winner.score.view});
  };
  const auto on_host = [&] {
    FusedRouting result = fused_routing(call.context(), scores.values, bias.values, scale, shape, k,
                                        state.values, adaptation.values, scale);
    routes.take(std::move(result.routes));
    entropy.take(std::move(result.entropy));
    winner.take(result.winner);
  };
  if (!call.run(on_stream, on_host)) return;
  Input<float> biased = scores;
  if (!bias.values.empty()) {
    biased.values =
        oracle::neuro_bias_logits(scores.first(shape.rows * shape.columns), bias.values, scale);
  }
  routes.expect(call, biased, shape, k);
  entropy.expect(call, biased, shape);
  winner.expect(call, oracle::adjusted_argmax(state.first(shape.rows), adaptation.values, scale));
}

std::size_t draw_length(Session& session) {
  return session.size(session.choices.pick({32, 256, 8192}), 8300);
}

void find_winner(Session& session) {
  Call call(session, "adjusted_argmax", {});
  call.uses_workspace(routing_workspace_bytes({}));
  const auto state = call.whole_input<float>(draw_length(session));
  const auto adaptation = call.input<float>(state.values.size());
  const float scale = draw_finite(session, call);
  WinnerPart out(call);
  const auto on_stream = [&] {
    adjusted_argmax(call.stream(), state.view, adaptation.view, scale, out.index.view,
                    out.score.view);
  };
  const auto on_host = [&] {
    out.take(adjusted_argmax(call.context(), state.values, adaptation.values, scale));
  };
  if (call.run(on_stream, on_host))
    out.expect(call, oracle::adjusted_argmax(state.values, adaptation.values, scale));
}

void measure_rates(Session& session) {
  Call call(session, "membrane_dvdt", {});
  call.uses_workspace(routing_workspace_bytes({}));
  const auto previous = call.whole_input<float>(draw_length(session));
  const auto now = call.input<float>(previous.values.size());
  const float dt = draw_finite(session, call);
  TotalPart out(call);
  if (call.run(
          [&] {
            membrane_dvdt(call.stream(), previous.view, now.view, dt, out.sum.view, out.max.view);
          },
          [&] { out.take(membrane_dvdt(call.context(), previous.values, now.values, dt)); })) {
    out.expect(call, oracle::membrane_dvdt(previous.values, now.values, dt));
  }
}

void add_bias(Session& session) {
  Call call(session, "neuro_bias_logits", {});
  auto both = call.update<float>(session.size(256, 600));
  const Input<float>& logits = both.first;
  Output<float>& biased = both.second;
  const auto bias = call.input<float>(logits.values.size());
  const float scale = session.choices.pick({1.0F, -0.3F, 0.0F, INFINITY});
  if (call.run(
          [&] { neuro_bias_logits(call.stream(), logits.view, bias.view, scale, biased.view); },
          [&] {
            biased.values = neuro_bias_logits(call.context(), logits.values, bias.values, scale);
          })) {
    call.expect(biased, logits.values.size(),
                [&] { return oracle::neuro_bias_logits(logits.values, bias.values, scale); });
  }
}

}  // namespace

std::vector<Step> routing_steps() {
  return {{"softmax", normalize},   {"choose routes", choose}, {"entropy", measure_entropy},
          {"fused routing", route}, {"argmax", find_winner},   {"dv/dt", measure_rates},
          {"bias logits", add_bias}};
}

}  // namespace myelin::fuzz
