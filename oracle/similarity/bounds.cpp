#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <limits>

#include <myelin/oracle/floats.hpp>
#include <myelin/oracle/similarity.hpp>
#include <myelin/similarity_filter.hpp>

#include "oracle/similarity/filter.hpp"

namespace myelin::oracle {
namespace {

using detail::filter::kBias;
using detail::filter::kGroupKeys;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
/// The low bits of a rank, which hold the key's position in its group.
constexpr std::uint32_t kPositionMask = kGroupKeys - 1;

std::uint32_t bits_of(float x) { return std::bit_cast<std::uint32_t>(x); }

float bound_of(std::uint32_t rank, float margin) {
  const std::uint32_t upper =
      bits_of(add(std::bit_cast<float>(rank | kPositionMask), margin)) | kPositionMask;
  if (upper >= bits_of(kInfinity)) return kInfinity;
  const float bound = add(std::bit_cast<float>(upper), -kBias);
  return less(0.0F, bound) ? bound : 0.0F;
}

/// A short group is padded with zero keys, whose estimate is the bias.
std::array<float, kGroupKeys> bounds_of(std::span<const Estimate> group) {
  std::array<std::uint32_t, kGroupKeys> ranks{};
  for (std::uint32_t i = 0; i < kGroupKeys; ++i) {
    ranks[i] = (bits_of(i < group.size() ? group[i].biased : kBias) & ~kPositionMask) | i;
  }
  std::ranges::sort(ranks, std::greater());

  const float margin = group.front().margin;
  std::array<float, kGroupKeys> bounds{};
  bounds.fill(bound_of(ranks[2], margin));
  for (const std::uint32_t rank : {ranks[0], ranks[1]}) {
    bounds[rank & kPositionMask] = bound_of(rank, margin);
  }
  return bounds;
}

}  // namespace

std::vector<float> filter_bounds(std::span<const Estimate> estimates, const CosineShape& shape) {
  std::vector<float> bounds(estimates.size());
  for (std::size_t first = 0; first < bounds.size();) {
    const std::size_t count = std::min(kGroupKeys, shape.keys - first % shape.keys);
    std::copy_n(bounds_of(estimates.subspan(first, count)).begin(), count, &bounds[first]);
    first += count;
  }
  return bounds;
}

std::vector<float> cosine_bounds(std::span<const float> queries, std::span<const float> keys,
                                 const CosineShape& shape) {
  return filter_bounds(filter_estimates(queries, keys, shape), shape);
}

}  // namespace myelin::oracle
