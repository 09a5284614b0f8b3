#include <myelin/routing.hpp>

#include "c/boundary.hpp"

using namespace myelin;
using namespace myelin::c;

namespace {

ScoreShape native(myelin_score_shape shape) {
  return {shape.rows, shape.columns, choice(shape.kind, ScoreKind::Logits, "the kind of score")};
}

RoutingOutputs native(const myelin_routing_outputs& out) {
  return {view(out.indices),     view(out.probabilities), view(out.entropies),
          view(out.entropy_sum), view(out.entropy_max),   view(out.winner_index),
          view(out.winner_score)};
}

}  // namespace

myelin_status myelin_softmax(myelin_stream* stream, myelin_f32_in x, myelin_score_shape shape,
                             myelin_f32_out y) {
  return on_stream(__func__, stream,
                   [&](Stream& on) { softmax(on, view(x), native(shape), view(y)); });
}

myelin_status myelin_routing_top_k(myelin_stream* stream, myelin_f32_in scores,
                                   myelin_score_shape shape, size_t k, myelin_i32_out indices,
                                   myelin_f32_out probabilities) {
  return on_stream(__func__, stream, [&](Stream& on) {
    routing_top_k(on, view(scores), native(shape), k, view(indices), view(probabilities));
  });
}

myelin_status myelin_routing_entropy(myelin_stream* stream, myelin_f32_in scores,
                                     myelin_score_shape shape, myelin_f32_out sum,
                                     myelin_f32_out max, myelin_f32_out entropies) {
  return on_stream(__func__, stream, [&](Stream& on) {
    routing_entropy(on, view(scores), native(shape), view(sum), view(max), view(entropies));
  });
}

myelin_status myelin_adjusted_argmax(myelin_stream* stream, myelin_f32_in state,
                                     myelin_f32_in adaptation, float scale, myelin_u32_out index,
                                     myelin_f32_out score) {
  return on_stream(__func__, stream, [&](Stream& on) {
    adjusted_argmax(on, view(state), view(adaptation), scale, view(index), view(score));
  });
}

myelin_status myelin_fused_routing(myelin_stream* stream, myelin_f32_in scores, myelin_f32_in bias,
                                   float bias_scale, myelin_score_shape shape, size_t k,
                                   myelin_f32_in state, myelin_f32_in adaptation, float scale,
                                   myelin_routing_outputs outputs) {
  return on_stream(__func__, stream, [&](Stream& on) {
    fused_routing(on, view(scores), view(bias), bias_scale, native(shape), k, view(state),
                  view(adaptation), scale, native(outputs));
  });
}

myelin_status myelin_neuro_bias_logits(myelin_stream* stream, myelin_f32_in logits,
                                       myelin_f32_in bias, float scale, myelin_f32_out biased) {
  return on_stream(__func__, stream, [&](Stream& on) {
    neuro_bias_logits(on, view(logits), view(bias), scale, view(biased));
  });
}

myelin_status myelin_membrane_dvdt(myelin_stream* stream, myelin_f32_in previous, myelin_f32_in now,
                                   float dt, myelin_f32_out sum, myelin_f32_out max) {
  return on_stream(__func__, stream, [&](Stream& on) {
    membrane_dvdt(on, view(previous), view(now), dt, view(sum), view(max));
  });
}

myelin_status myelin_routing_workspace_bytes(myelin_score_shape shape, size_t* bytes) {
  return give(__func__, bytes, [&] { return routing_workspace_bytes(native(shape)); });
}
