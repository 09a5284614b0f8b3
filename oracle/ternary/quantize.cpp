#include <algorithm>
#include <cmath>

#include <myelin/oracle/floats.hpp>
#include <myelin/oracle/ternary.hpp>

#include "oracle/sizes.hpp"

namespace myelin::oracle {
namespace {

float scale_of(std::span<const float> group) {
  float largest = 0.0F;
  for (const float weight : group) {
    if (is_finite(weight) && less(largest, std::fabs(weight))) largest = std::fabs(weight);
  }
  return less(0.0F, largest) ? largest : 1.0F;
}

std::int8_t trit_of(float weight, float scale) {
  // Doubling is exact or overflows to infinity, where halving the scale could flush.
  if (is_nan(weight) || less(mul(std::fabs(weight), 2.0F), scale)) return 0;
  return std::signbit(weight) ? -1 : 1;
}

}  // namespace

TernaryMatrix ternary_quantize(std::span<const float> weights, const TernaryShape& shape) {
  require_group_size(shape.group_size);
  require_size("weights", weights.size(), shape.rows, shape.columns);
  TernaryMatrix result{shape, {}, {}};
  std::vector<std::int8_t> trits;
  for (std::size_t m = 0; m < shape.rows && shape.columns > 0; ++m) {
    trits.clear();
    for (auto rest = weights.subspan(m * shape.columns, shape.columns); !rest.empty();) {
      const auto group = rest.first(std::min(shape.group_size, rest.size()));
      const float scale = scale_of(group);
      result.scales.push_back(scale);
      for (const float weight : group) trits.push_back(trit_of(weight, scale));
      rest = rest.subspan(group.size());
    }
    const auto words = pack_ternary(trits);
    result.words.insert(result.words.end(), words.begin(), words.end());
  }
  return result;
}

}  // namespace myelin::oracle
