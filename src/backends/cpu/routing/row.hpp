// One row of scores: the unit of work of the routing family on the CPU.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "bits/scores.hpp"

namespace myelin::cpu {

/// Adds the upper half to the lower until one is left. The array has zeros after `count`.
template <class Math, std::size_t Size>
float fold(std::array<float, Size>& terms, std::size_t count = Size) {
  for (std::size_t half = std::bit_ceil(count) / 2; half > 0; half /= 2) {
    for (std::size_t i = 0; i < half; ++i) terms[i] = Math::add(terms[i], terms[i + half]);
  }
  return terms[0];
}

template <class Math>
class Row {
 public:
  /// `bias` may be null.
  Row(std::span<const float> scores, ScoreKind kind, const float* bias = nullptr,
      float bias_scale = 0)
      : scores_(scores), kind_(kind), bias_(bias), bias_scale_(bias_scale) {}

  /// Finds what probability() and entropy() need. `terms` may be null, or gets each exponential.
  void sum(float* terms = nullptr) {
    if (kind_ == ScoreKind::Logits) find_top();
    std::array<float, detail::kRowSlots> plain{};
    std::array<float, detail::kRowSlots> weighted{};
    std::size_t tile = 0;
    for (std::size_t first = 0; first < scores_.size(); first += detail::kRowTile, ++tile) {
      const bits::RowSums sums = sum_tile(first, terms != nullptr ? terms + first : nullptr);
      const std::size_t slot = tile % detail::kRowSlots;
      plain[slot] = Math::add(plain[slot], sums.plain);
      weighted[slot] = Math::add(weighted[slot], sums.weighted);
    }
    const std::size_t slots = std::min(tile, plain.size());
    denominator_ = bits::denominator(top_, fold<Math>(plain, slots), scores_.size());
    weighted_ = fold<Math>(weighted, slots);
  }

  float at(std::size_t column) const { return bits::cleaned<Math>(biased(column), kind_); }
  float inverse() const { return Math::div(1.0F, denominator_); }

  float probability(std::size_t column) const {
    if (kind_ != ScoreKind::Logits) return at(column);
    return Math::mul(bits::exp_in_range<Math>(bits::distance<Math>(at(column), top_)), inverse());
  }

  float entropy() const {
    if (kind_ != ScoreKind::Logits) return weighted_;
    return bits::entropy_of_logits<Math>(denominator_, weighted_);
  }

  /// Fills `chosen`, which is not empty and no longer than the row, with the best columns in order.
  void choose(std::span<std::int32_t> chosen) const {
    const auto before = [this](std::int32_t a, std::int32_t b) {
      return at(a) > at(b) || (at(a) == at(b) && a < b);
    };
    for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = static_cast<std::int32_t>(i);
    std::ranges::make_heap(chosen, before);
    float worst = at(chosen.front());
    for (std::size_t i = chosen.size(); i < scores_.size(); ++i) {
      if (at(i) <= worst) continue;
      std::ranges::pop_heap(chosen, before);
      chosen.back() = static_cast<std::int32_t>(i);
      std::ranges::push_heap(chosen, before);
      worst = at(chosen.front());
    }
    std::ranges::sort_heap(chosen, before);
  }

 private:
  static constexpr std::size_t kQuad = detail::kRowQuad;

  float biased(std::size_t column) const {
    return bias_ == nullptr ? scores_[column]
                            : Math::fma(bias_scale_, bias_[column], scores_[column]);
  }

  void find_top() {
    // Several maxima at once, which the compiler makes a vector of.
    std::array<float, 8> tops{};
    tops.fill(top_);
    std::size_t i = 0;
    for (; i + tops.size() <= scores_.size(); i += tops.size()) {
      for (std::size_t j = 0; j < tops.size(); ++j) tops[j] = Math::max(biased(i + j), tops[j]);
    }
    for (; i < scores_.size(); ++i) top_ = Math::max(biased(i), top_);
    for (const float top : tops) top_ = Math::max(top, top_);
  }

  bits::RowSums sum_tile(std::size_t first, float* terms) const {
    const std::size_t count = std::min<std::size_t>(detail::kRowTile, scores_.size() - first);
    const std::size_t quads = std::bit_ceil((count + kQuad - 1) / kQuad);
    // Only as much of these is written and read as the tile needs.
    std::array<float, detail::kRowTile> values;
    std::array<float, detail::kRowTile> distances;
    std::array<float, detail::kRowTile / kQuad> plain;
    std::array<float, detail::kRowTile / kQuad> weighted;
    std::fill(values.data() + count, values.data() + quads * kQuad, 0.0F);

    if (kind_ != ScoreKind::Logits) {
      for (std::size_t i = 0; i < count; ++i) values[i] = at(first + i);
      for (std::size_t quad = 0; quad < quads; ++quad) {
        weighted[quad] = 0;
        for (std::size_t i = 0; i < kQuad; ++i) {
          weighted[quad] = bits::add_surprise<Math>(values[quad * kQuad + i], weighted[quad]);
        }
      }
      return {0, fold<Math>(weighted, quads)};
    }

    std::fill(distances.data() + count, distances.data() + quads * kQuad, 0.0F);
    for (std::size_t i = 0; i < count; ++i)
      distances[i] = bits::distance<Math>(at(first + i), top_);
    for (std::size_t i = 0; i < count; ++i) values[i] = bits::exp_in_range<Math>(distances[i]);
    if (terms != nullptr) std::copy_n(values.data(), count, terms);
    for (std::size_t quad = 0; quad < quads; ++quad) {
      bits::RowSums sums{};
      for (std::size_t j = 0; j < kQuad; ++j) {
        const std::size_t i = quad * kQuad + j;
        sums = {Math::add(sums.plain, values[i]),
                Math::fma(values[i], distances[i], sums.weighted)};
      }
      plain[quad] = sums.plain;
      weighted[quad] = sums.weighted;
    }
    return {fold<Math>(plain, quads), fold<Math>(weighted, quads)};
  }

  std::span<const float> scores_;
  ScoreKind kind_;
  const float* bias_;
  float bias_scale_;
  float top_ = -bits::kInfinity;
  float denominator_ = 1;
  float weighted_ = 0;
};

}  // namespace myelin::cpu
