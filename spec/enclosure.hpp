// Running error analysis. docs/numerics.md has the derivation.
#pragma once

#include <bitset>
#include <cstddef>
#include <string>

#include "spec/exact.hpp"

namespace myelin::spec {

/// All that a computed value can be: within a bound of the exact value, or an infinity, or NaN.
/// Sums and products add no error of their own; round() does.
class Enclosure {
 public:
  /// A finite value within `bound` of `exact`.
  explicit Enclosure(Exact exact = 0, Exact bound = 0);
  /// Exactly x, as an input.
  static Enclosure of(float x);

  void add(const Enclosure& term);
  void multiply_by(float factor);
  /// One rounding of the float model, with its flush and its overflow.
  void round();

  bool is_exact_zero() const;
  bool allows(float result) const;
  /// Such as "within 0.25 of 3, or +inf".
  std::string describe() const;

 private:
  using Kinds = std::bitset<4>;

  static Kinds only(Kind kind) { return 1U << static_cast<unsigned>(kind); }
  bool can_be(Kind kind) const { return kinds_[static_cast<std::size_t>(kind)]; }
  Kinds kinds_of_product(float factor) const;
  void allow_overflow();

  Exact exact_;
  Exact bound_;
  Kinds kinds_ = only(Kind::Finite);
};

/// The most that rounding to kPrecision bits can move a value whose magnitude is at most `reach`.
Exact half_ulp(const Exact& reach);

}  // namespace myelin::spec
