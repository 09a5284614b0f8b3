// Scalar references for the routing family: the bits that every backend gives. <myelin/routing.hpp>
// describes the ops. Sizes that do not fit together throw std::invalid_argument.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <myelin/oracle/elementary.hpp>
#include <myelin/routing_types.hpp>

namespace myelin::oracle {

std::vector<float> softmax(std::span<const float> x, const ScoreShape& shape);
Routes routing_top_k(std::span<const float> scores, const ScoreShape& shape, std::size_t k);
Entropy routing_entropy(std::span<const float> scores, const ScoreShape& shape);
Winner adjusted_argmax(std::span<const float> state, std::span<const float> adaptation,
                       float scale);
FusedRouting fused_routing(std::span<const float> scores, const ScoreShape& shape, std::size_t k,
                           std::span<const float> state, std::span<const float> adaptation,
                           float scale);

std::vector<float> neuro_bias_logits(std::span<const float> logits, std::span<const float> bias,
                                     float scale);
SumAndMax membrane_dvdt(std::span<const float> previous, std::span<const float> now, float dt);

}  // namespace myelin::oracle
