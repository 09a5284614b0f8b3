// The routing family's ops as backends receive them: checked, and on the device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <myelin/routing_types.hpp>
#include <myelin/sizes.hpp>

namespace myelin::ops {

/// Never empty.
struct Softmax {
  static constexpr std::string_view kName = "softmax";
  const float* x;
  ScoreShape shape;
  float* y;
};

/// Never empty. `biased` may be `logits`.
struct BiasLogits {
  static constexpr std::string_view kName = "neuro_bias_logits";
  const float* logits;
  const float* bias;
  std::size_t count;
  float scale;
  float* biased;
};

/// A sum with its maximum if `sum` is not null, and an adjusted argmax if `index` is not. The count
/// may be 0.
struct ReduceVectors {
  static constexpr std::string_view kName = "reduce_vectors";
  std::size_t count = 0;

  /// The terms are these values, or with `previous` the rates at which they have changed.
  const float* values = nullptr;
  const float* previous = nullptr;
  float* sum = nullptr;
  float* max = nullptr;

  const float* state = nullptr;
  const float* adaptation = nullptr;
  std::uint32_t* index = nullptr;
  float* score = nullptr;

  /// dt for the rates, or the scale of the adaptation. No call needs both.
  float parameter = 0;
};

/// Top-k if k is not 0, and entropies if their total is wanted. There is at least one row, but
/// there may be no columns.
struct RouteRows {
  static constexpr std::string_view kName = "route_rows";
  const float* scores;
  ScoreShape shape;
  std::size_t k = 0;
  std::int32_t* indices = nullptr;
  /// These two may be null.
  float* probabilities = nullptr;
  float* entropies = nullptr;
  /// Follows the rows. The backend points its values at the entropies.
  ReduceVectors totals = {};
  /// Unless it is null, each score is first made fma(bias_scale, bias, score).
  const float* bias = nullptr;
  float bias_scale = 0;

  constexpr bool needs_sums() const {
    return entropies != nullptr || (probabilities != nullptr && shape.kind == ScoreKind::Logits);
  }
};

/// The parts of a workspace, in the order in which they lie.
struct RoutingWorkspace {
  static constexpr std::size_t kSlotBytes = 16;
  static constexpr std::size_t kTileBytes = 16;
  /// What a reduction knows of each of its slots.
  static constexpr std::size_t kSlotsBytes = detail::kSumBlock * kSlotBytes;
  /// What is known of each tile, where a row has several.
  std::size_t tiles_bytes;
  std::size_t entropies_bytes;

  static constexpr RoutingWorkspace of(const ScoreShape& shape) {
    const std::size_t tiles = ceil_div(shape.columns, detail::kRowTile);
    return {tiles > 1 ? shape.rows * tiles * kTileBytes : 0, shape.rows * sizeof(float)};
  }
  constexpr std::size_t bytes() const { return kSlotsBytes + tiles_bytes + entropies_bytes; }
};

/// The op with a place for the entropies that it must total, even if the caller has none.
inline RouteRows with_entropies(RouteRows op, std::byte* workspace) {
  if (op.totals.sum != nullptr && op.entropies == nullptr) {
    op.entropies = reinterpret_cast<float*>(workspace + RoutingWorkspace::kSlotsBytes +
                                            RoutingWorkspace::of(op.shape).tiles_bytes);
  }
  op.totals.values = op.entropies;
  return op;
}

}  // namespace myelin::ops
