// What the documented layouts mean, in Z3's own terms. No twin's fault reaches these.
#pragma once

#include "proofs/words.hpp"

namespace myelin::proofs {

inline z3::expr word_of(const z3::expr& like, int value) {
  return like.ctx().bv_val(value, Word::kBits);
}

/// Byte i of a word, as a word from 0 to 255.
inline z3::expr unsigned_byte(const z3::expr& word, unsigned i) {
  return z3::zext(word.extract(8 * i + 7, 8 * i), 24);
}

/// Byte i of a word, as a word from -128 to 127.
inline z3::expr signed_byte(const z3::expr& word, unsigned i) {
  return z3::sext(word.extract(8 * i + 7, 8 * i), 24);
}

/// The 2-bit field `slot` of a word.
inline z3::expr field_at(const z3::expr& word, const z3::expr& slot) {
  return z3::lshr(word, 2 * slot) & 3;
}

/// 01 is +1, 10 is -1, and the other two are 0.
inline z3::expr trit_of_code(const z3::expr& code) {
  return z3::ite(code == 1, word_of(code, 1),
                 z3::ite(code == 2, word_of(code, -1), word_of(code, 0)));
}

inline z3::expr sign_of(const z3::expr& value) {
  return z3::ite(value > 0, word_of(value, 1),
                 z3::ite(value < 0, word_of(value, -1), word_of(value, 0)));
}

/// -limit <= value <= limit, where value is read as signed.
inline z3::expr within(const z3::expr& value, const z3::expr& limit) {
  return -limit <= value && value <= limit;
}

}  // namespace myelin::proofs
