// What the routing family's answers are, exactly, and how far a float result may lie from them.
//
// Each check takes an op's inputs and a claimed output, and gives the first element that the spec
// forbids, if there is one. Sizes that do not fit together throw std::invalid_argument. Fused
// routing has no spec of its own: each of its parts is held to that of the separate op.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include <myelin/routing_types.hpp>
#include <myelin/spec/violation.hpp>

namespace myelin::spec {

std::optional<Violation> check_softmax(std::span<const float> x, const ScoreShape& shape,
                                       std::span<const float> y);
/// The probabilities may be left out.
std::optional<Violation> check_routing_top_k(std::span<const float> scores, const ScoreShape& shape,
                                             std::size_t k, const Routes& routes);
/// The sum and the maximum are judged as those of the claimed rows.
std::optional<Violation> check_routing_entropy(std::span<const float> scores,
                                               const ScoreShape& shape, const Entropy& entropy);
std::optional<Violation> check_adjusted_argmax(std::span<const float> state,
                                               std::span<const float> adaptation, float scale,
                                               const Winner& winner);

std::optional<Violation> check_neuro_bias_logits(std::span<const float> logits,
                                                 std::span<const float> bias, float scale,
                                                 std::span<const float> biased);
std::optional<Violation> check_membrane_dvdt(std::span<const float> previous,
                                             std::span<const float> now, float dt,
                                             const SumAndMax& result);

}  // namespace myelin::spec
