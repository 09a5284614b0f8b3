#include "proofs/words.hpp"

#include <limits>

namespace myelin::proofs {
namespace {

z3::expr as_divisor(const z3::expr& value) {
  Statement::current().claim(value != 0);
  return value;
}

z3::expr as_shift(const z3::expr& places) {
  Statement::current().claim(z3::ult(places, static_cast<int>(Word::kBits)));
  return places;
}

}  // namespace

Word::Word(std::uint32_t constant)
    : Word(Statement::current().context().bv_val(Statement::current().constant(constant), kBits)) {}

Word Word::operator/(const Word& other) const {
  return Word(z3::udiv(value_, as_divisor(other.value_)));
}
Word Word::operator%(const Word& other) const {
  return Word(z3::urem(value_, as_divisor(other.value_)));
}
Word Word::operator<<(const Word& places) const {
  return Word(z3::shl(value_, as_shift(places.value_)));
}
Word Word::operator>>(const Word& places) const {
  return Word(z3::lshr(value_, as_shift(places.value_)));
}
Word shift_signed(const Word& word, const Word& places) {
  return Word(z3::ashr(word.value_, as_shift(places.value_)));
}

Index::Index(z3::expr value) : value_(std::move(value)) {
  Statement::current().claim(fits(value_));
}

Index::Index(std::uint64_t constant)
    : value_(Statement::current().context().int_val(Statement::current().constant(constant))) {}

Index Index::operator/(const Index& other) const {
  return Index(value_ / as_divisor(other.value_));
}
Index Index::operator%(const Index& other) const {
  return Index(z3::mod(value_, as_divisor(other.value_)));
}

z3::expr Index::fits(const z3::expr& value) {
  return value >= 0 && value <= value.ctx().int_val(std::numeric_limits<std::uint64_t>::max());
}

void use_order_lemmas(const std::vector<z3::expr>& values, const z3::expr& factor) {
  Statement& s = Statement::current();
  for (const z3::expr& a : values) {
    s.use_lemma(z3::implies(a >= 0 && factor >= 0, a * factor >= 0));
    for (const z3::expr& b : values) {
      if (z3::eq(a, b)) continue;
      s.use_lemma(z3::implies(a == b, a * factor == b * factor));
      s.use_lemma(z3::implies(a < b && factor >= 0, a * factor + factor <= b * factor));
    }
  }
}

}  // namespace myelin::proofs
