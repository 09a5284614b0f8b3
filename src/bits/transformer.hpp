// The transformer family's arithmetic, as the kernels and the CPU backend compute it. `Math` is
// that of elementary.hpp. These functions are tested against the oracle, not proved.
#pragma once

#include <cstdint>
#include <limits>

#include <myelin/transformer_types.hpp>
#include <myelin/turn_constants.hpp>

#include "bits/elementary.hpp"

namespace myelin::bits {

/// Of `angle` / 2^32 turns.
template <class Math>
MYELIN_PORTABLE SineAndCosine sin_cos(std::uint32_t angle) {
  const std::uint32_t quarters = (angle + (1U << 29)) >> 30;
  const float x = Math::mul(static_cast<float>(static_cast<std::int32_t>(angle << 2)), 0x1p-32F);
  const float square = Math::mul(x, x);
  const float rest = Math::mul(x, polynomial<Math, detail::kSinePolynomial>(square));
  const float sine = Math::fma(x, detail::kQuarterTurn, rest);
  const float cosine = polynomial<Math, detail::kCosinePolynomial>(square);
  const SineAndCosine near =
      (quarters & 1) == 0 ? SineAndCosine{sine, cosine} : SineAndCosine{cosine, -sine};
  return (quarters & 2) == 0 ? near : SineAndCosine{-near.sin, -near.cos};
}

/// Whole turns fall off the top of the product, so no position loses a digit.
template <class Math>
MYELIN_PORTABLE SineAndCosine turn_at(std::uint32_t position, std::uint64_t frequency) {
  return sin_cos<Math>(static_cast<std::uint32_t>(position * frequency >> 32));
}

template <class Math>
MYELIN_PORTABLE void rotate(float& a, float& b, const SineAndCosine& turn) {
  const float first = Math::fma(a, turn.cos, -Math::mul(b, turn.sin));
  b = Math::fma(a, turn.sin, Math::mul(b, turn.cos));
  a = first;
}

/// x is at most 0, or NaN, which stays.
template <class Math>
MYELIN_PORTABLE float exp_of_negative(float x) {
  return exp_in_range<Math>(x < detail::kExpLowest ? detail::kExpLowest : x);
}

template <class Math>
MYELIN_PORTABLE float silu(float x) {
  const float e = exp_of_negative<Math>(-Math::abs(x));
  return Math::div(Math::mul(x, x < 0 ? e : 1.0F), Math::add(1.0F, e));
}

/// Where a call's token lies in its sequence. That of padding is negative.
MYELIN_PORTABLE std::int64_t position_of(std::uint32_t length, std::size_t tokens,
                                         std::size_t token) {
  return std::int64_t{length} - static_cast<std::int64_t>(tokens - token);
}

/// How many keys a token attends to.
MYELIN_PORTABLE int visible_keys(std::uint32_t length, const AttentionShape& shape,
                                 std::size_t token) {
  const std::int64_t keys = position_of(length, shape.tokens, token) + 1;
  const auto capacity = static_cast<std::int64_t>(shape.cache.capacity);
  return static_cast<int>(keys < 0 ? 0 : keys < capacity ? keys : capacity);
}

/// The largest of some scores, and the sum of their weights relative to it.
struct alignas(8) Weights {
  /// No finite score is lower, and a score of -inf still gets the weight 0.
  float peak = std::numeric_limits<float>::lowest();
  float sum = 0;
};

/// What a running sum and the next tile's are multiplied by, to share one peak.
struct Blend {
  float running;
  float tile;

  template <class Math>
  MYELIN_PORTABLE float of(float running_sum, float tile_sum) const {
    return Math::fma(tile_sum, tile, Math::mul(running_sum, running));
  }
};

template <class Math>
MYELIN_PORTABLE Blend merge(Weights& running, const Weights& tile) {
  const float gap = Math::add(running.peak, -tile.peak);
  const float factor = exp_of_negative<Math>(-Math::abs(gap));
  const Blend blend = gap < 0 ? Blend{factor, 1.0F} : Blend{1.0F, factor};
  running = {Math::max(running.peak, tile.peak), blend.of<Math>(running.sum, tile.sum)};
  return blend;
}

/// Adding +0 hides the sign of a zero, which is all that a tile of no keys can change.
template <class Math>
MYELIN_PORTABLE float weighted_mean(float total, const Weights& weights) {
  return weights.sum == 0 ? 0.0F : Math::add(Math::div(total, weights.sum), 0.0F);
}

}  // namespace myelin::bits
