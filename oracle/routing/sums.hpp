// What the family's orders of summation are made of.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <span>
#include <vector>

#include <myelin/oracle/floats.hpp>
#include <myelin/routing_types.hpp>

namespace myelin::oracle {

/// Pads with zeros to a power of two, then adds the upper half to the lower until one is left.
/// More padding would change nothing, since no term of this family is -0.
inline float halving_sum(std::span<const float> terms) {
  std::vector<float> sums(terms.begin(), terms.end());
  sums.resize(std::bit_ceil(sums.size()));
  for (std::size_t half = sums.size() / 2; half > 0; half /= 2) {
    for (std::size_t i = 0; i < half; ++i) sums[i] = add(sums[i], sums[i + half]);
  }
  return sums.front();
}

/// What `total` gives for each run of `length` terms.
template <class Total>
std::vector<float> totals_of_runs(std::span<const float> terms, std::size_t length,
                                  const Total& total) {
  std::vector<float> totals;
  for (std::size_t first = 0; first < terms.size(); first += length) {
    totals.push_back(total(terms.subspan(first, std::min(length, terms.size() - first))));
  }
  return totals;
}

/// Slot s adds the terms s, s + count, s + 2 count and so on, in that order.
inline std::vector<float> slot_sums(std::span<const float> terms, std::size_t count) {
  std::vector<float> slots(std::min(count, terms.size()));
  for (std::size_t i = 0; i < terms.size(); ++i) slots[i % count] = add(slots[i % count], terms[i]);
  return slots;
}

SumAndMax sum_and_max(std::span<const float> terms);

}  // namespace myelin::oracle
