#include <bit>

#include <myelin/oracle/primitives.hpp>

#include "oracle/primitives/numbers.hpp"

namespace myelin::oracle {
namespace {

template <Number T>
T plus(T a, T b) {
  if constexpr (kIsFloat<T>) {
    return add(a, b);
  } else {
    return static_cast<T>(static_cast<std::uint32_t>(a) + static_cast<std::uint32_t>(b));
  }
}

/// The sums of neighbours. An odd one out stays as it is.
template <Number T>
std::vector<T> in_pairs(const std::vector<T>& terms) {
  std::vector<T> sums;
  for (std::size_t i = 0; i < terms.size(); i += 2)
    sums.push_back(i + 1 < terms.size() ? plus(terms[i], terms[i + 1]) : terms[i]);
  return sums;
}

/// The sums of the first 0, 1, ... and all terms. That of the first m is that of the first m - b
/// plus the paired sum of the next b, where b is the lowest set bit of m.
template <Number T>
std::vector<T> prefixes(std::span<const T> x) {
  std::vector<std::vector<T>> levels{{x.begin(), x.end()}};
  while (levels.back().size() > 1) levels.push_back(in_pairs(levels.back()));
  std::vector<T> sums(x.size() + 1);
  for (std::size_t m = 1; m <= x.size(); ++m) {
    const int level = std::countr_zero(m);
    const std::size_t before = m - (std::size_t{1} << level);
    sums[m] = plus(plus(sums[before], levels[level][before >> level]), T{0});
  }
  return sums;
}

}  // namespace

template <Number T>
T reduce_sum(std::span<const T> x) {
  std::vector<T> terms(x.begin(), x.end());
  while (terms.size() > 1) terms = in_pairs(terms);
  return terms.empty() ? 0 : plus(terms[0], T{0});
}

template <Number T>
std::vector<T> inclusive_scan(std::span<const T> x) {
  const std::vector<T> sums = prefixes(x);
  return {sums.begin() + 1, sums.end()};
}

template <Number T>
std::vector<T> exclusive_scan(std::span<const T> x) {
  const std::vector<T> sums = prefixes(x);
  return {sums.begin(), sums.end() - 1};
}

template std::uint32_t reduce_sum(std::span<const std::uint32_t>);
template std::int32_t reduce_sum(std::span<const std::int32_t>);
template float reduce_sum(std::span<const float>);
template std::vector<std::uint32_t> inclusive_scan(std::span<const std::uint32_t>);
template std::vector<std::int32_t> inclusive_scan(std::span<const std::int32_t>);
template std::vector<float> inclusive_scan(std::span<const float>);
template std::vector<std::uint32_t> exclusive_scan(std::span<const std::uint32_t>);
template std::vector<std::int32_t> exclusive_scan(std::span<const std::int32_t>);
template std::vector<float> exclusive_scan(std::span<const float>);

}  // namespace myelin::oracle
