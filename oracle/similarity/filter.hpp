// The filter, bit for bit, in its two stages. spec/similarity/filter.cpp says why its bounds hold.
#pragma once

#include <vector>

#include "oracle/similarity/shape.hpp"

namespace myelin::oracle {

/// What the int8 codes tell of one pair.
struct Estimate {
  /// Of its score, plus the bias.
  float biased = 0.0F;
  /// The same for a whole group of keys.
  float margin = 0.0F;
};

/// Both give queries x keys.
std::vector<Estimate> filter_estimates(Vector queries, Vector keys, const CosineShape& shape);
std::vector<float> filter_bounds(std::span<const Estimate> estimates, const CosineShape& shape);

}  // namespace myelin::oracle
