// The ops that compare and move items, and compute none.
#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

#include <myelin/oracle/primitives.hpp>

#include "oracle/primitives/numbers.hpp"
#include "oracle/sizes.hpp"

namespace myelin::oracle {
namespace {

using Words = std::vector<std::uint32_t>;

template <Number Key>
std::vector<std::size_t> sorted_places(std::span<const Key> keys, unsigned key_bits) {
  if (key_bits > kAllKeyBits || (key_bits < kAllKeyBits && !std::same_as<Key, std::uint32_t>))
    throw std::invalid_argument("key_bits must be 32, or for u32 keys at most 32");
  const auto key_at = [&](std::size_t i) {
    if constexpr (std::same_as<Key, std::uint32_t>)
      return static_cast<Key>(keys[i] % (std::uint64_t{1} << key_bits));
    return keys[i];
  };
  std::vector<std::size_t> places(keys.size());
  std::iota(places.begin(), places.end(), 0);
  std::sort(places.begin(), places.end(), [&](std::size_t a, std::size_t b) {
    return a < b ? !sorts_before(key_at(b), key_at(a)) : sorts_before(key_at(a), key_at(b));
  });
  return places;
}

template <Number T>
std::vector<T> gather(std::span<const T> items, const std::vector<std::size_t>& places) {
  std::vector<T> gathered(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) gathered[i] = items[places[i]];
  return gathered;
}

template <Number T>
constexpr T kGreatest =
    kIsFloat<T> ? std::numeric_limits<T>::infinity() : std::numeric_limits<T>::max();
template <Number T>
constexpr T kLeast = kIsFloat<T> ? -kGreatest<T> : std::numeric_limits<T>::min();

/// With -0 below +0.
template <Number T>
bool is_lower(T a, T b) {
  const auto sign = [](T x) { return std::bit_cast<std::uint32_t>(x) >> 31; };
  return is_below(a, b) || (is_at_most(a, b) && sign(a) > sign(b));
}

template <Number T>
T flushed(T x) {
  if constexpr (kIsFloat<T>) return flush(x);
  return x;
}

template <Number T>
bool meets(T x, const Predicate<T>& predicate) {
  const T operand = predicate.operand;
  switch (predicate.comparison) {
    case Comparison::Equal:
      return is_at_most(x, operand) && is_at_most(operand, x);
    case Comparison::NotEqual:
      return !is_at_most(x, operand) || !is_at_most(operand, x);
    case Comparison::Less:
      return is_below(x, operand);
    case Comparison::LessEqual:
      return is_at_most(x, operand);
    case Comparison::Greater:
      return is_below(operand, x);
    case Comparison::GreaterEqual:
      return is_at_most(operand, x);
    case Comparison::Within:
      return is_at_most(operand, x) && is_at_most(x, predicate.upper);
  }
  throw std::invalid_argument("there is no such comparison");
}

}  // namespace

template <Number Key>
std::vector<Key> sort(std::span<const Key> keys, unsigned key_bits) {
  return gather(keys, sorted_places(keys, key_bits));
}

template <Number Key>
Pairs<Key> sort_pairs(std::span<const Key> keys, std::span<const std::uint32_t> values,
                      unsigned key_bits) {
  require_size("values", values.size(), 1, keys.size());
  const std::vector<std::size_t> places = sorted_places(keys, key_bits);
  return {gather(keys, places), gather(values, places)};
}

template <Number T>
T reduce_min(std::span<const T> x) {
  T least = kGreatest<T>;
  for (const T item : x) {
    if (is_lower(item, least)) least = item;
  }
  return flushed(least);
}

template <Number T>
T reduce_max(std::span<const T> x) {
  T greatest = kLeast<T>;
  for (const T item : x) {
    if (is_lower(greatest, item)) greatest = item;
  }
  return flushed(greatest);
}

template <Number Key>
Record<Key> argmin_by_key(std::span<const Key> keys, std::span<const std::uint32_t> values) {
  require_size("values", values.size(), 1, keys.size());
  Record<Key> best{kGreatest<Key>, std::numeric_limits<std::uint32_t>::max()};
  for (std::size_t i = 0; i < keys.size(); ++i) {
    // Two zeros with one value differ only in their bits.
    const bool wins_tie = values[i] != best.value ? values[i] < best.value
                                                  : std::bit_cast<std::uint32_t>(keys[i]) >
                                                        std::bit_cast<std::uint32_t>(best.key);
    if (is_below(keys[i], best.key) || (is_at_most(keys[i], best.key) && wins_tie))
      best = {keys[i], values[i]};
  }
  return best;
}

template <Number T>
Words predicate_mask(std::span<const T> x, const Predicate<T>& predicate) {
  Words mask(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) mask[i] = meets(x[i], predicate) ? 1 : 0;
  return mask;
}

template <Number T>
std::vector<T> compact(std::span<const T> x, std::span<const std::uint32_t> mask) {
  require_size("mask", mask.size(), 1, x.size());
  std::vector<T> kept;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (mask[i] != 0) kept.push_back(x[i]);
  }
  return kept;
}

template <Number T>
Runs<T> run_length_encode(std::span<const T> x) {
  Runs<T> runs;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (i == 0 || sorts_before(x[i], x[i - 1]) || sorts_before(x[i - 1], x[i])) {
      runs.values.push_back(x[i]);
      runs.lengths.push_back(0);
    }
    ++runs.lengths.back();
  }
  return runs;
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define MYELIN_INSTANTIATE(T)                                                                 \
  template std::vector<T> sort(std::span<const T>, unsigned);                                 \
  template Pairs<T> sort_pairs(std::span<const T>, std::span<const std::uint32_t>, unsigned); \
  template T reduce_min(std::span<const T>);                                                  \
  template T reduce_max(std::span<const T>);                                                  \
  template Record<T> argmin_by_key(std::span<const T>, std::span<const std::uint32_t>);       \
  template Words predicate_mask(std::span<const T>, const Predicate<T>&);                     \
  template std::vector<T> compact(std::span<const T>, std::span<const std::uint32_t>);        \
  template Runs<T> run_length_encode(std::span<const T>);
// NOLINTEND(bugprone-macro-parentheses)
MYELIN_INSTANTIATE(std::uint32_t)
MYELIN_INSTANTIATE(std::int32_t)
MYELIN_INSTANTIATE(float)

}  // namespace myelin::oracle
