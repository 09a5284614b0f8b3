// Scalar references for the primitives: the bits that every backend gives. <myelin/primitives.hpp>
// describes the ops. Name the type in a call, as in sort<float>(keys). For records, take their keys
// and values apart. Arguments that do not fit together throw std::invalid_argument.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <myelin/primitives_types.hpp>

namespace myelin::oracle {

template <Number Key>
std::vector<Key> sort(std::span<const Key> keys, unsigned key_bits = kAllKeyBits);
template <Number Key>
Pairs<Key> sort_pairs(std::span<const Key> keys, std::span<const std::uint32_t> values,
                      unsigned key_bits = kAllKeyBits);

template <Number T>
T reduce_sum(std::span<const T> x);
template <Number T>
T reduce_min(std::span<const T> x);
template <Number T>
T reduce_max(std::span<const T> x);
template <Number Key>
Record<Key> argmin_by_key(std::span<const Key> keys, std::span<const std::uint32_t> values);

template <Number T>
std::vector<T> inclusive_scan(std::span<const T> x);
template <Number T>
std::vector<T> exclusive_scan(std::span<const T> x);

template <Number T>
std::vector<std::uint32_t> predicate_mask(std::span<const T> x, const Predicate<T>& predicate);
template <Number T>
std::vector<T> compact(std::span<const T> x, std::span<const std::uint32_t> mask);
template <Number T>
Runs<T> run_length_encode(std::span<const T> x);

/// For integers.
template <Number T>
std::vector<std::uint32_t> histogram(std::span<const T> x, std::size_t bins);
template <Number T>
std::vector<std::uint32_t> histogram_even(std::span<const T> x, const EvenBins<T>& bins);

}  // namespace myelin::oracle
