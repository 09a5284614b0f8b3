// Comparisons that read alike for integers and for floats.
#pragma once

#include <myelin/oracle/floats.hpp>
#include <myelin/primitives_types.hpp>

namespace myelin::oracle {

template <Number T>
inline constexpr bool kIsFloat = std::same_as<T, float>;

template <Number T>
bool is_number(T x) {
  if constexpr (kIsFloat<T>) return !is_nan(x);
  return true;
}

template <Number T>
bool is_below(T a, T b) {
  if constexpr (kIsFloat<T>) return less(a, b);
  return a < b;
}

template <Number T>
bool is_at_most(T a, T b) {
  return is_number(a) && is_number(b) && !is_below(b, a);
}

/// The order of a sort, in which NaNs come last.
template <Number T>
bool sorts_before(T a, T b) {
  return is_below(a, b) || (is_number(a) && !is_number(b));
}

}  // namespace myelin::oracle
