// The ops on vectors. Each element's step has one right answer: the exact one, rounded.
#include <cmath>
#include <vector>

#include <myelin/spec/routing.hpp>

#include "spec/reals.hpp"
#include "spec/sizes.hpp"
#include "spec/text.hpp"

namespace myelin::spec {

std::optional<Violation> check_neuro_bias_logits(std::span<const float> logits,
                                                 std::span<const float> bias, float scale,
                                                 std::span<const float> biased) {
  require_input({"bias", bias.size(), 1, logits.size()});
  require_output({"biased", biased.size(), 1, logits.size()});
  for (std::size_t i = 0; i < logits.size(); ++i) {
    const float due = nearest_fma(scale, bias[i], logits[i]);
    if (!is_value(biased[i], due)) return violation("biased", i, show(biased[i]), show(due));
  }
  return std::nullopt;
}

std::optional<Violation> check_adjusted_argmax(std::span<const float> state,
                                               std::span<const float> adaptation, float scale,
                                               const Winner& winner) {
  require_input({"adaptation", adaptation.size(), 1, state.size()});
  Winner due;
  for (std::size_t i = 0; i < state.size(); ++i) {
    const float score = nearest_fma(-scale, adaptation[i], state[i]);
    if (kind_of(score) != Kind::Nan && rank_of(score) > rank_of(due.score)) {
      due = {static_cast<std::uint32_t>(i), score};
    }
  }
  if (winner.index != due.index) {
    return violation("index", 0, std::to_string(winner.index), std::to_string(due.index));
  }
  if (is_value(winner.score, due.score)) return std::nullopt;
  return violation("score", 0, show(winner.score), show(due.score));
}

std::optional<Violation> check_membrane_dvdt(std::span<const float> previous,
                                             std::span<const float> now, float dt,
                                             const SumAndMax& result) {
  require_input({"now", now.size(), 1, previous.size()});
  // The reciprocal of a float is never within 2^-50 of halfway between two others.
  const float rate =
      nearest_float(reciprocal(std::max(abs(value_of(dt)), value_of(detail::kLeastTimeStep))));
  std::vector<float> terms(previous.size());
  for (std::size_t i = 0; i < terms.size(); ++i) {
    terms[i] = nearest_fma(std::fabs(nearest_fma(-1, previous[i], now[i])), rate, 0);
  }
  return check_sum_and_max(terms, result);
}

}  // namespace myelin::spec
