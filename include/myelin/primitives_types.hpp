// The primitives' plain data, shared by the library, the oracle and the spec.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace myelin {

template <class T>
concept Number =
    std::same_as<T, std::uint32_t> || std::same_as<T, std::int32_t> || std::same_as<T, float>;

template <Number Key>
struct alignas(8) Record {
  Key key;
  std::uint32_t value;

  bool operator==(const Record&) const = default;
};

template <Number Key>
struct Pairs {
  std::vector<Key> keys;
  std::vector<std::uint32_t> values;
};

/// The first item of each run of equal neighbours, and the run's length.
template <Number T>
struct Runs {
  std::vector<T> values;
  std::vector<std::uint32_t> lengths;
};

enum class Comparison { Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, Within };

/// "x COMPARISON operand", or for Within "operand <= x <= upper". A NaN meets only NotEqual.
template <Number T>
struct Predicate {
  Comparison comparison;
  T operand;
  T upper = 0;
};

/// Bins of one width over [lower, upper). The ends are finite, and lower < upper.
template <Number T>
struct EvenBins {
  std::size_t count;
  T lower;
  T upper;
};

inline constexpr std::size_t kMostHistogramBins = 256;
/// A sort looks at the low bits of each key. Only u32 keys may have fewer than this.
inline constexpr unsigned kAllKeyBits = 32;

namespace detail {

enum class NumberType : std::uint32_t { U32, I32, F32 };

template <Number T>
inline constexpr NumberType kNumberType = std::same_as<T, float>          ? NumberType::F32
                                          : std::same_as<T, std::int32_t> ? NumberType::I32
                                                                          : NumberType::U32;

enum class Reduction : std::uint32_t { Sum, Min, Max, Argmin };

}  // namespace detail

}  // namespace myelin
