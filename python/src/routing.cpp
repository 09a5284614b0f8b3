#include "binding.hpp"

namespace myelin::python {
namespace {

using Triple = Tuple<Like, Like, Like>;
using Fused = Tuple<Like, Like, Like, Like, Like, Like, Like>;

constexpr float kAdaptationScale = 0.22F;
constexpr std::array<Choice<ScoreKind>, 2> kKinds{
    {{"logits", ScoreKind::Logits}, {"probabilities", ScoreKind::Probabilities}}};

struct Scores : Operand<const float> {
  Scores(Call& call, const char* name, const Like& array, std::string_view kind)
      : Operand(call.input<float>(name, array, Form::ranks(1))),
        matrix{rows(), columns(), call.choose("kind", kind, kKinds)} {}

  Shape for_each_row(const Shape& tail = {}) const { return with_tail(shape, tail); }

  ScoreShape matrix;
};

Like softmax_of(Call& call, const Like& x, std::string_view kind) {
  const Scores in(call, "x", x, kind);
  const auto y = call.output<float>("out", in.shape);
  return call.run([&](Stream& on) { softmax(on, in, in.matrix, y); });
}

Pair top_k(Call& call, const Like& scores, std::size_t k, std::string_view kind) {
  const Scores in(call, "scores", scores, kind);
  const auto indices = call.output<std::int32_t>("out[0]", in.for_each_row({k}));
  const auto chosen = call.output<float>("out[1]", in.for_each_row({k}));
  return call.run<Pair>([&](Stream& on) { routing_top_k(on, in, in.matrix, k, indices, chosen); });
}

Triple entropy(Call& call, const Like& scores, std::string_view kind) {
  const Scores in(call, "scores", scores, kind);
  const auto rows = call.output<float>("out[0]", in.for_each_row());
  const auto sum = call.output<float>("out[1]", {});
  const auto max = call.output<float>("out[2]", {});
  return call.run<Triple>([&](Stream& on) { routing_entropy(on, in, in.matrix, sum, max, rows); });
}

Pair argmax(Call& call, const Like& state, const Array& adaptation, float scale) {
  const auto in = call.input<float>("state", state, Form::rank(1));
  const auto against = call.input<float>("adaptation", adaptation, Form::of(in.shape));
  const auto index = call.output<Word>("out[0]", {});
  const auto score = call.output<float>("out[1]", {});
  return call.run<Pair>([&](Stream& on) { adjusted_argmax(on, in, against, scale, index, score); });
}

Fused fused(Call& call, const Like& scores, std::size_t k, const Array& state,
            const Array& adaptation, std::string_view kind, float scale, const Optional& bias,
            float bias_scale) {
  const Scores in(call, "scores", scores, kind);
  const auto states = call.input<float>("state", state, Form::of({in.rows()}));
  const auto against = call.input<float>("adaptation", adaptation, Form::of({in.rows()}));
  const auto added = call.optional<float>("bias", bias, Form::of(in.shape));
  const RoutingOutputs out{call.output<std::int32_t>("out[0]", in.for_each_row({k})),
                           call.output<float>("out[1]", in.for_each_row({k})),
                           call.output<float>("out[2]", in.for_each_row()),
                           call.output<float>("out[3]", {}),
                           call.output<float>("out[4]", {}),
                           call.output<Word>("out[5]", {}),
                           call.output<float>("out[6]", {})};
  return call.run<Fused>([&](Stream& on) {
    fused_routing(on, in, added, bias_scale, in.matrix, k, states, against, scale, out);
  });
}

Like biased(Call& call, const Like& logits, const Array& bias, float scale) {
  const auto in = call.input<float>("logits", logits, Form::any());
  const auto added = call.input<float>("bias", bias, Form::of(in.shape));
  const auto y = call.output<float>("out", in.shape);
  return call.run([&](Stream& on) { neuro_bias_logits(on, in, added, scale, y); });
}

Pair rate_of_change(Call& call, const Like& previous, const Array& now, float dt) {
  const auto before = call.input<float>("previous", previous, Form::any());
  const auto after = call.input<float>("now", now, Form::of(before.shape));
  const auto sum = call.output<float>("out[0]", {});
  const auto max = call.output<float>("out[1]", {});
  return call.run<Pair>([&](Stream& on) { membrane_dvdt(on, before, after, dt, sum, max); });
}

}  // namespace

void bind_routing(nb::module_& module) {
  def_op(
      module, "softmax", softmax_of,
      "exp(x - max) / sum along the last axis of float32 logits. A row of only -inf is uniform.\n"
      "With kind='probabilities' the scores are only cleaned.",
      "x"_a, nb::kw_only(), "kind"_a = "logits");
  def_op(module, "routing_top_k", top_k,
         "(indices, probabilities), each [..., k], of the best columns of each row.", "scores"_a,
         "k"_a, nb::kw_only(), "kind"_a = "logits");
  def_op(module, "routing_entropy", entropy,
         "(entropies, sum, max): each row's entropy in bits, their sum and their largest.",
         "scores"_a, nb::kw_only(), "kind"_a = "logits");
  def_op(module, "adjusted_argmax", argmax,
         "(index, score) of the first of the largest of state - scale * adaptation.", "state"_a,
         "adaptation"_a, nb::kw_only(), "scale"_a.sig("0.22") = kAdaptationScale);
  def_op(module, "fused_routing", fused,
         "The results of routing_top_k, routing_entropy and adjusted_argmax, in that order and\n"
         "with their bits, for scores + bias_scale * bias. `state` has an element for each row.",
         "scores"_a, "k"_a, "state"_a, "adaptation"_a, nb::kw_only(), "kind"_a = "logits",
         "scale"_a.sig("0.22") = kAdaptationScale, "bias"_a = nb::none(), "bias_scale"_a = 1.0);
  def_op(module, "neuro_bias_logits", biased, "logits + scale * bias, rounded once.", "logits"_a,
         "bias"_a, "scale"_a, nb::kw_only());
  def_op(module, "membrane_dvdt", rate_of_change, "(sum, max) of |now - previous| / dt.",
         "previous"_a, "now"_a, "dt"_a, nb::kw_only());
}

}  // namespace myelin::python
