// The ops on vectors.
#include <cmath>

#include <myelin/oracle/routing.hpp>

#include "oracle/routing/sums.hpp"
#include "oracle/sizes.hpp"

namespace myelin::oracle {
namespace {

float block_total(std::span<const float> block) {
  return halving_sum(totals_of_runs(block, detail::kSumRun, halving_sum));
}

void require_finite(const std::string& name, float value) {
  if (!is_finite(value)) throw std::invalid_argument(name + " must be finite");
}

}  // namespace

SumAndMax sum_and_max(std::span<const float> terms) {
  const std::vector<float> blocks = totals_of_runs(terms, detail::kSumBlock, block_total);
  SumAndMax result{block_total(slot_sums(blocks, detail::kSumBlock)), 0.0F};
  for (const float term : terms) {
    if (less(result.max, term)) result.max = term;
  }
  return result;
}

Winner adjusted_argmax(std::span<const float> state, std::span<const float> adaptation,
                       float scale) {
  require_size("adaptation", adaptation.size(), 1, state.size());
  require_finite("scale", scale);
  if (state.size() > kNoWinner) throw std::invalid_argument("the limit is 2^32 - 1 states");
  Winner winner;
  for (std::size_t i = 0; i < state.size(); ++i) {
    const float score = fma(-scale, adaptation[i], state[i]);
    if (less(winner.score, score)) winner = {static_cast<std::uint32_t>(i), score};
  }
  return winner;
}

std::vector<float> neuro_bias_logits(std::span<const float> logits, std::span<const float> bias,
                                     float scale) {
  require_size("bias", bias.size(), 1, logits.size());
  std::vector<float> biased(logits.size());
  for (std::size_t i = 0; i < logits.size(); ++i) biased[i] = fma(scale, bias[i], logits[i]);
  return biased;
}

SumAndMax membrane_dvdt(std::span<const float> previous, std::span<const float> now, float dt) {
  require_size("now", now.size(), 1, previous.size());
  require_finite("dt", dt);
  const float step = std::fabs(dt);
  const float rate = div(1.0F, less(step, detail::kLeastTimeStep) ? detail::kLeastTimeStep : step);
  std::vector<float> terms(previous.size());
  for (std::size_t i = 0; i < terms.size(); ++i) {
    terms[i] = mul(std::fabs(add(now[i], -previous[i])), rate);
  }
  return sum_and_max(terms);
}

}  // namespace myelin::oracle
