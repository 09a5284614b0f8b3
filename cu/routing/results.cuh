// What a team writes of a row, once it knows the row's largest score and its sums.
#pragma once

#include "cu/routing/team.cuh"
#include "runtime/ops/routing.hpp"

namespace myelin::cu {

/// `first` is the row's best score. next(taken) gives the one that follows `taken`. A team without
/// a row of its own takes every step too, but `writes` nothing.
template <class Next>
__device__ inline void write_results(const ops::RouteRows& op, Team team, std::size_t row,
                                     bool writes, Contender first, bits::RowSums sums,
                                     const Next& next) {
  const bool logits = op.shape.kind == ScoreKind::Logits;
  const float denominator = bits::denominator(first.value, sums.plain, op.shape.columns);
  if (op.entropies != nullptr && writes && team.lane() == 0) {
    op.entropies[row] =
        logits ? bits::entropy_of_logits<DeviceMath>(denominator, sums.weighted) : sums.weighted;
  }

  auto left = static_cast<unsigned>(min(op.k, op.shape.columns));
  Contender current = first;
  // Each lane keeps one choice, so that a round of them is finished and stored at once.
  for (std::size_t round = 0; round < op.k; round += team.lanes) {
    Contender kept;
#pragma unroll 1
    for (unsigned lane = 0; lane < team.lanes && left > 0; ++lane) {
      if (lane == team.lane()) kept = current;
      if (--left > 0) current = next(current);
    }
    const std::size_t slot = round + team.lane();
    if (!writes || slot >= op.k) continue;
    op.indices[row * op.k + slot] = static_cast<std::int32_t>(kept.index);
    if (op.probabilities == nullptr) continue;
    float probability = kept.value;
    if (logits) {
      const float distance = bits::distance<DeviceMath>(kept.value, first.value);
      probability = bits::exp_in_range<DeviceMath>(distance) * (1.0F / denominator);
    }
    op.probabilities[row * op.k + slot] = kept.index != kNoWinner ? probability : 0.0F;
  }
}

}  // namespace myelin::cu
