// A tile of a row in the registers of a team.
#pragma once

#include "bits/routing_tiles.hpp"
#include "cu/common/memory.cuh"
#include "cu/routing/team.cuh"

namespace myelin::cu {

/// Of L lanes, lane l holds the quads l, l + L, l + 2 L and so on. So the first halvings of the
/// tile's sum stay inside a lane, and the order is the same for every L. Columns past the end hold
/// -inf, which adds nothing to a sum and loses every tie.
template <unsigned Quads>
class RowTile {
 public:
  static constexpr unsigned kQuad = detail::kRowQuad;
  static constexpr unsigned kSlots = Quads * kQuad;

  __device__ static unsigned column_of(unsigned slot, unsigned lane, unsigned lanes) {
    return (slot / kQuad * lanes + lane) * kQuad + slot % kQuad;
  }

  __device__ RowTile(Team team, const float* first, unsigned count) : team_(team), count_(count) {
    read(first, [&](unsigned slot, float value) { values_[slot] = value; });
  }

  /// Adds `scale` times the values from `first`. Padding may become NaN, which cleaning undoes.
  __device__ void add(float scale, const float* first) {
    read(first,
         [&](unsigned slot, float term) { values_[slot] = fmaf(scale, term, values_[slot]); });
  }

  __device__ void store(float* first) const {
    float* const mine = first + column(0);
    if (moves_vectors(first)) {
#pragma unroll
      for (unsigned slot = 0; slot < kSlots; slot += kQuad) {
        const float4 quad{values_[slot], values_[slot + 1], values_[slot + 2], values_[slot + 3]};
        if (column(slot) < count_) *reinterpret_cast<float4*>(mine + offset(slot)) = quad;
      }
    } else {
#pragma unroll
      for (unsigned slot = 0; slot < kSlots; ++slot) {
        if (column(slot) < count_) mine[offset(slot)] = values_[slot];
      }
    }
  }

  /// Replaces each value by change(value, slot).
  template <class Change>
  __device__ void apply(const Change& change) {
#pragma unroll
    for (unsigned slot = 0; slot < kSlots; ++slot) values_[slot] = change(values_[slot], slot);
  }
  __device__ float operator[](unsigned slot) const { return values_[slot]; }

  __device__ void clean(ScoreKind kind) {
    if (kind == ScoreKind::Logits) {
      apply([](float x, unsigned) { return bits::cleaned<DeviceMath>(x, ScoreKind::Logits); });
    } else {
      apply(
          [](float x, unsigned) { return bits::cleaned<DeviceMath>(x, ScoreKind::Probabilities); });
    }
  }

  // The rest take cleaned values, and give this lane's part of the answer.

  __device__ float largest() const {
    float top = values_[0];
#pragma unroll
    for (unsigned slot = 1; slot < kSlots; ++slot) top = fmaxf(top, values_[slot]);
    return top;
  }

  /// `origin` is the tile's first column in its row.
  __device__ Contender first(unsigned origin = 0) const {
    const float top = largest();
    unsigned place = offset(kSlots - 1);
#pragma unroll
    for (unsigned slot = kSlots - 1; slot-- > 0;) {
      if (values_[slot] == top) place = offset(slot);
    }
    return {top, origin + column(0) + place};
  }

  __device__ Contender first_after(const Contender& taken, unsigned origin = 0) const {
    Contender best;
#pragma unroll
    for (unsigned slot = kSlots; slot-- > 0;) {
      const Contender rival{values_[slot], origin + column(slot)};
      if (taken.comes_before(rival) && rival.value >= best.value) best = rival;
    }
    return best;
  }

  /// Replaces each logit by its exponential.
  __device__ bits::RowSums exponentiate(float top) {
    float plain[Quads] = {};
    float weighted[Quads] = {};
    apply([&](float logit, unsigned slot) {
      const float distance = bits::distance<DeviceMath>(logit, top);
      const float term = bits::exp_in_range<DeviceMath>(distance);
      const unsigned quad = slot / kQuad;
      plain[quad] = slot % kQuad == 0 ? term : plain[quad] + term;
      weighted[quad] = fmaf(term, distance, weighted[quad]);
      return term;
    });
    return {fold(plain), fold(weighted)};
  }

  __device__ void scale(float factor) {
    apply([=](float term, unsigned) { return term * factor; });
  }

  __device__ bits::RowSums sums(ScoreKind kind, float top) const {
    if (kind == ScoreKind::Logits) return RowTile(*this).exponentiate(top);
    float entropies[Quads] = {};
#pragma unroll
    for (unsigned slot = 0; slot < kSlots; ++slot) {
      float& entropy = entropies[slot / kQuad];
      entropy = bits::add_surprise<DeviceMath>(values_[slot], entropy);
    }
    return {0, fold(entropies)};
  }

 private:
  static constexpr float kPadding = -bits::kInfinity;

  __device__ unsigned offset(unsigned slot) const { return column_of(slot, 0, team_.lanes); }
  __device__ unsigned column(unsigned slot) const { return team_.lane() * kQuad + offset(slot); }
  __device__ bool moves_vectors(const float* first) const {
    return is_vector_aligned(first) && count_ % kQuad == 0;
  }

  template <class Take>
  __device__ void read(const float* first, const Take& take) const {
    const float* const mine = first + column(0);
    if (moves_vectors(first)) {
#pragma unroll
      for (unsigned slot = 0; slot < kSlots; slot += kQuad) {
        float4 quad{kPadding, kPadding, kPadding, kPadding};
        if (column(slot) < count_) quad = *reinterpret_cast<const float4*>(mine + offset(slot));
        take(slot, quad.x);
        take(slot + 1, quad.y);
        take(slot + 2, quad.z);
        take(slot + 3, quad.w);
      }
    } else {
#pragma unroll
      for (unsigned slot = 0; slot < kSlots; ++slot) {
        take(slot, column(slot) < count_ ? mine[offset(slot)] : kPadding);
      }
    }
  }

  Team team_;
  unsigned count_;
  float values_[kSlots];
};

using WholeTile = RowTile<bits::kTileLaneQuads>;
static_assert(WholeTile::kSlots * kWarpSize == detail::kRowTile);
static_assert(detail::kRowSlots == kWarpSize);

/// How many of `total` elements lie in the run of `length` that starts at `first`.
__device__ inline unsigned count_from(std::size_t first, std::size_t total, unsigned length) {
  return static_cast<unsigned>(min(total - first, std::size_t{length}));
}

}  // namespace myelin::cu
