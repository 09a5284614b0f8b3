// Softmax, top-k, entropy and the selections around them. <myelin/oracle/routing.hpp> says which
// bits come out.
//
// With a Context an op takes host spans and returns when it is done. With a Stream it takes device
// views and queues the work. Matrices are row-major. A buffer may be longer than needed, and its
// tail is left alone. A short buffer, or an output that overlaps another argument, throws an Error
// of kind InvalidInput before any work begins.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <myelin/context.hpp>
#include <myelin/routing_types.hpp>

namespace myelin {

/// y = exp(x - max) / sum along each row of logits. Entries of +inf share all of it, and a row of
/// only -inf is uniform. Probabilities are only cleaned.
std::vector<float> softmax(const Context& context, std::span<const float> x,
                           const ScoreShape& shape);
void softmax(Stream& stream, View<const float> x, const ScoreShape& shape, View<float> y);

/// The first k of a stable sort of each row's cleaned scores, falling, and what softmax gives for
/// them. -inf can be chosen. `probabilities` may be empty. A row has fewer than 2^31 columns.
Routes routing_top_k(const Context& context, std::span<const float> scores, const ScoreShape& shape,
                     std::size_t k);
void routing_top_k(Stream& stream, View<const float> scores, const ScoreShape& shape, std::size_t k,
                   View<std::int32_t> indices, View<float> probabilities = {});

/// Each row's entropy in bits, and the sum and the largest of those. `sum` and `max` get one
/// element each. `entropies` may be empty.
Entropy routing_entropy(const Context& context, std::span<const float> scores,
                        const ScoreShape& shape);
void routing_entropy(Stream& stream, View<const float> scores, const ScoreShape& shape,
                     View<float> sum, View<float> max, View<float> entropies = {});

/// The first of the largest of fma(-scale, adaptation, state), over all of `state`. NaN and -inf
/// cannot win. The scale is finite, and there are fewer than 2^32 states.
Winner adjusted_argmax(const Context& context, std::span<const float> state,
                       std::span<const float> adaptation, float scale);
void adjusted_argmax(Stream& stream, View<const float> state, View<const float> adaptation,
                     float scale, View<std::uint32_t> index, View<float> score);

/// Where fused_routing writes. `probabilities` and `entropies` may be empty.
struct RoutingOutputs {
  View<std::int32_t> indices;
  View<float> probabilities;
  View<float> entropies;
  View<float> entropy_sum;
  View<float> entropy_max;
  View<std::uint32_t> winner_index;
  View<float> winner_score;
};

/// The last three in one call, with their bits. `state` and `adaptation` have an element a row.
FusedRouting fused_routing(const Context& context, std::span<const float> scores,
                           const ScoreShape& shape, std::size_t k, std::span<const float> state,
                           std::span<const float> adaptation, float scale);
void fused_routing(Stream& stream, View<const float> scores, const ScoreShape& shape, std::size_t k,
                   View<const float> state, View<const float> adaptation, float scale,
                   const RoutingOutputs& outputs);

/// The same for neuro_bias_logits(scores, bias, bias_scale), which is never stored. `bias` has an
/// element for each score, or is empty for none.
FusedRouting fused_routing(const Context& context, std::span<const float> scores,
                           std::span<const float> bias, float bias_scale, const ScoreShape& shape,
                           std::size_t k, std::span<const float> state,
                           std::span<const float> adaptation, float scale);
void fused_routing(Stream& stream, View<const float> scores, View<const float> bias,
                   float bias_scale, const ScoreShape& shape, std::size_t k,
                   View<const float> state, View<const float> adaptation, float scale,
                   const RoutingOutputs& outputs);

/// biased = fma(scale, bias, logits), over all of `logits`. To work in place, pass the logits as
/// `biased` too.
std::vector<float> neuro_bias_logits(const Context& context, std::span<const float> logits,
                                     std::span<const float> bias, float scale);
void neuro_bias_logits(Stream& stream, View<const float> logits, View<const float> bias,
                       float scale, View<float> biased);

/// The sum and the largest of |now - previous| / max(|dt|, 1e-8), over all of `previous`. dt is
/// finite.
SumAndMax membrane_dvdt(const Context& context, std::span<const float> previous,
                        std::span<const float> now, float dt);
void membrane_dvdt(Stream& stream, View<const float> previous, View<const float> now, float dt,
                   View<float> sum, View<float> max);

/// Enough workspace for any call of this family with up to these rows and columns, any k and
/// vectors of any length, on any backend.
std::size_t routing_workspace_bytes(const ScoreShape& shape);

}  // namespace myelin
