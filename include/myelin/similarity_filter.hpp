// The constants of the cosine filter, shared by its kernels, oracle and spec. They are no part of
// the library's interface, and may change. spec/similarity/filter.cpp derives the bound.
#pragma once

#include <cstddef>

#include <myelin/similarity_types.hpp>
#include <myelin/sizes.hpp>

namespace myelin::detail::filter {

/// Longer vectors get no filter.
inline constexpr std::size_t kLongestDim = 16384;
/// The centre is the mean direction of at most this many keys, evenly spaced.
inline constexpr std::size_t kCentreSamples = 256;
/// Squared norms from which the bound holds, and for queries also up to which.
inline constexpr float kLeastSquare = 0x1p-60F;
inline constexpr float kMostQuerySquare = 0x1p60F;
/// A residual whose largest magnitude is below this gets codes of 0.
inline constexpr float kLeastPeak = 0x1p-60F;
inline constexpr float kLargestCode = 127;
/// Makes every estimate positive, so that their bits order as integers do.
inline constexpr float kBias = 3;
/// Consecutive keys that share a margin. The filter tells the best two of them from the rest.
inline constexpr std::size_t kGroupKeys = 32;

/// The most roundings that a product meets in a sum of `dim`.
constexpr std::size_t roundings(std::size_t dim) {
  return dim <= kCosineLanes ? dim : ceil_div(dim, kCosineLanes) + 5;
}

/// Covers all rounding, the score's own and the filter's. It is exact in a float.
constexpr float slack(std::size_t dim) {
  return static_cast<float>(8 * roundings(dim) + 64) * 0x1p-24F;
}

}  // namespace myelin::detail::filter
