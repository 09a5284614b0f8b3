#include <algorithm>
#include <vector>

#include <myelin/spec/ternary.hpp>

#include "spec/exact.hpp"
#include "spec/sizes.hpp"
#include "spec/text.hpp"

namespace myelin::spec {
namespace {

Exact scale_of(std::span<const float> group) {
  Exact largest;
  for (const float weight : group) largest = std::max(largest, abs(value_of(weight)));
  return largest.is_zero() ? power_of_two(0) : largest;
}

int trit_of(float weight, const Exact& scale) {
  if (kind_of(weight) == Kind::PlusInfinity) return 1;
  if (kind_of(weight) == Kind::MinusInfinity) return -1;
  const Exact value = value_of(weight);
  return 2 * abs(value) >= scale ? value.sign() : 0;
}

}  // namespace

std::optional<Violation> check_ternary_quantize(std::span<const float> weights,
                                                const TernaryMatrix& result) {
  const TernaryShape& shape = result.shape;
  require_groups(shape);
  const std::size_t groups = shape.groups_per_row();
  require_input({"weights", weights.size(), shape.rows, shape.columns});
  require_output({"scales", result.scales.size(), shape.rows, groups});
  require_output({"words", result.words.size(), shape.rows, shape.words_per_row()});

  std::vector<std::int8_t> trits;
  for (std::size_t i = 0; i < result.scales.size(); ++i) {
    const std::size_t left_in_row = shape.columns - i % groups * shape.group_size;
    const auto group = weights.subspan(trits.size(), std::min(shape.group_size, left_in_row));
    const Exact scale = scale_of(group);
    if (value_of(result.scales[i]) != scale) {
      return violation("scales", i, show(result.scales[i]), show(scale));
    }
    for (const float weight : group)
      trits.push_back(static_cast<std::int8_t>(trit_of(weight, scale)));
  }
  return check_pack_ternary(trits, shape.rows, shape.columns, result.words);
}

}  // namespace myelin::spec
