// Symbolic word types, with which the shipped templates are instantiated.
//
// Where Z3's meaning of an operator could differ from C++'s, the operator adds the claim that this
// does not happen. So a proof also shows that its code has no undefined shift or division.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "proofs/statement.hpp"

namespace myelin::proofs {

/// std::uint32_t, as a bit-vector.
class Word {
 public:
  static constexpr unsigned kBits = 32;

  explicit Word(z3::expr value) : value_(std::move(value)) {}
  explicit Word(std::uint32_t constant);
  const z3::expr& value() const { return value_; }

  Word operator~() const { return Word(~value_); }
  Word operator&(const Word& other) const { return Word(value_ & other.value_); }
  Word operator|(const Word& other) const { return Word(value_ | other.value_); }
  Word operator^(const Word& other) const { return Word(value_ ^ other.value_); }
  Word operator+(const Word& other) const { return Word(value_ + other.value_); }
  Word operator-(const Word& other) const { return Word(value_ - other.value_); }
  Word operator*(const Word& other) const { return Word(value_ * other.value_); }
  Word operator/(const Word& other) const;
  Word operator%(const Word& other) const;
  Word operator<<(const Word& places) const;
  Word operator>>(const Word& places) const;
  friend Word shift_signed(const Word& word, const Word& places);

 private:
  z3::expr value_;
};

/// std::uint64_t, as an unbounded integer, on which Z3 can multiply two unknowns quickly.
/// The two agree as long as nothing wraps, so each operator claims that its result fits.
class Index {
 public:
  explicit Index(z3::expr value);
  explicit Index(std::uint64_t constant);
  const z3::expr& value() const { return value_; }

  Index operator+(const Index& other) const { return Index(value_ + other.value_); }
  Index operator-(const Index& other) const { return Index(value_ - other.value_); }
  Index operator*(const Index& other) const { return Index(value_ * other.value_); }
  Index operator/(const Index& other) const;
  Index operator%(const Index& other) const;

  /// Whether an integer is a value of std::uint64_t.
  static z3::expr fits(const z3::expr& value);

 private:
  z3::expr value_;
};

/// Tells Z3 that multiplying by `factor` keeps the order of the values. Left to find that out, it
/// takes from a moment to minutes, by luck.
void use_order_lemmas(const std::vector<z3::expr>& values, const z3::expr& factor);

}  // namespace myelin::proofs
