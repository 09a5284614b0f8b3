// The routing family's equations on single scores, for a `Math` as in bits/elementary.hpp.
#pragma once

#include <cstddef>

#include <myelin/routing_types.hpp>

#include "bits/elementary.hpp"

namespace myelin::bits {

template <class Math>
MYELIN_PORTABLE float cleaned(float score, ScoreKind kind) {
  if (kind == ScoreKind::Logits) return Math::max(score, -kInfinity);
  return score < kInfinity ? Math::max(score, 0.0F) : 0.0F;
}

/// logit - top, held to where exp_in_range works. Equal infinities give NaN, which min makes 0.
template <class Math>
MYELIN_PORTABLE float distance(float logit, float top) {
  return Math::max(Math::min(Math::add(logit, -top), 0.0F), detail::kExpLowest);
}

/// A given probability's step of the entropy.
template <class Math>
MYELIN_PORTABLE float add_surprise(float p, float total) {
  return p > detail::kLeastProbability ? Math::fma(-p, log2_of_normal<Math>(p), total) : total;
}

/// Sums over some of a row. For logits they are of e = exp(distance) and of e * distance. For
/// probabilities, the second is the entropy.
struct alignas(8) RowSums {
  float plain;
  float weighted;
};

/// What softmax divides by. Padding is -inf, so it may count in the sum of a row of only -inf.
MYELIN_PORTABLE float denominator(float top, float sum, std::size_t columns) {
  return top > -kInfinity ? sum : static_cast<float>(columns > 0 ? columns : 1);
}

template <class Math>
MYELIN_PORTABLE float entropy_of_logits(float denominator, float weighted) {
  return Math::fma(Math::div(weighted, denominator), -detail::kLog2OfE,
                   log2_of_normal<Math>(denominator));
}

/// What a membrane's change is multiplied by.
template <class Math>
MYELIN_PORTABLE float steps_per_unit(float dt) {
  return Math::div(1.0F, Math::max(Math::abs(dt), detail::kLeastTimeStep));
}

}  // namespace myelin::bits
