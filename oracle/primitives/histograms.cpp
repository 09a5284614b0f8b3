#include <algorithm>
#include <array>
#include <stdexcept>

#include <myelin/oracle/primitives.hpp>

#include "oracle/primitives/numbers.hpp"

namespace myelin::oracle {
namespace {

using Counts = std::vector<std::uint32_t>;

Counts empty_bins(std::size_t bins) {
  if (bins == 0 || bins > kMostHistogramBins)
    throw std::invalid_argument("there must be 1 to 256 bins");
  return Counts(bins);
}

/// integer * 2^exponent, where the integer is below 2^33.
struct Term {
  int exponent;
  std::int64_t integer;
};

Term times(float x, std::int64_t factor) {
  const int exponent = exponent_of(x) - 24;
  return {exponent, to_integer(x, -exponent) * factor};
}

/// Adds from the lowest term up, rounding down to each next term's unit. That keeps the sign.
bool sum_is_negative(std::array<Term, 3> terms) {
  std::ranges::sort(terms, {}, &Term::exponent);
  std::int64_t sum = terms[0].integer;
  for (std::size_t i = 1; i < terms.size(); ++i)
    sum = (sum >> std::min(terms[i].exponent - terms[i - 1].exponent, 63)) + terms[i].integer;
  return sum < 0;
}

/// For an x inside the range.
template <Number T>
std::size_t bin_of(T x, const EvenBins<T>& bins) {
  const auto count = static_cast<std::int64_t>(bins.count);
  if constexpr (kIsFloat<T>) {
    // The last j with x * count >= lower * (count - j) + upper * j.
    std::int64_t bin = 0;
    for (std::int64_t step = kMostHistogramBins / 2; step > 0; step /= 2) {
      const std::int64_t j = bin + step;
      if (j < count && !sum_is_negative({times(x, count), times(bins.lower, j - count),
                                         times(bins.upper, -j)})) {
        bin = j;
      }
    }
    return bin;
  } else {
    return (std::int64_t{x} - bins.lower) * count / (std::int64_t{bins.upper} - bins.lower);
  }
}

}  // namespace

template <Number T>
Counts histogram(std::span<const T> x, std::size_t bins) {
  Counts counts = empty_bins(bins);
  for (const std::int64_t value : x) {
    if (value >= 0 && value < static_cast<std::int64_t>(bins)) ++counts[value];
  }
  return counts;
}

template <Number T>
Counts histogram_even(std::span<const T> x, const EvenBins<T>& bins) {
  Counts counts = empty_bins(bins.count);
  bool finite = true;
  if constexpr (kIsFloat<T>) finite = is_finite(bins.lower) && is_finite(bins.upper);
  if (!finite || !is_below(bins.lower, bins.upper))
    throw std::invalid_argument("the range must be finite, with its lower end below its upper");
  for (const T value : x) {
    if (is_at_most(bins.lower, value) && is_below(value, bins.upper)) ++counts[bin_of(value, bins)];
  }
  return counts;
}

template Counts histogram(std::span<const std::uint32_t>, std::size_t);
template Counts histogram(std::span<const std::int32_t>, std::size_t);
template Counts histogram_even(std::span<const std::uint32_t>, const EvenBins<std::uint32_t>&);
template Counts histogram_even(std::span<const std::int32_t>, const EvenBins<std::int32_t>&);
template Counts histogram_even(std::span<const float>, const EvenBins<float>&);

}  // namespace myelin::oracle
