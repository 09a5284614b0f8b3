// The public packed forms. A word is the bitwise or of its quads of four elements.
#include "bits/packing.hpp"

#include <myelin/ternary_types.hpp>

#include "proofs/ternary/meanings.hpp"
#include "proofs/ternary/topics.hpp"

namespace myelin::proofs {
namespace {

struct Form {
  unsigned quads;
  Word (*pack)(Word bytes, Word quad);
  Word (*unpack)(Word word, Word quad);
  /// What is kept of an element, and what a field stands for.
  z3::expr (*kept_of)(const z3::expr& element);
  z3::expr (*meaning_of)(const z3::expr& field);

  int field_bits() const { return static_cast<int>(Word::kBits / (4 * quads)); }

  /// Element i of a quad has field 4 quad + i, counted from the lowest bits.
  z3::expr field(const z3::expr& word, const z3::expr& quad, int i) const {
    return z3::lshr(word, field_bits() * (4 * quad + i)) & ((1 << field_bits()) - 1);
  }
};

constexpr Form kBinary{
    kBitsPerWord / 4, bits::pack_four_bits<Word>, bits::unpack_four_bits<Word>,
    [](const z3::expr& element) { return z3::ite(element == 0, element, word_of(element, 1)); },
    [](const z3::expr& field) { return field; }};
constexpr Form kTernary{kTritsPerWord / 4, bits::pack_four_trits<Word>,
                        bits::unpack_four_trits<Word>, sign_of, trit_of_code};

template <const Form& form>
void round_trip(Statement& s) {
  std::vector<z3::expr> quads;
  z3::expr word = s.context().bv_val(0, Word::kBits);
  for (int q = 0; q < static_cast<int>(form.quads); ++q) {
    quads.push_back(s.bits("quad" + std::to_string(q), Word::kBits));
    word = word | form.pack(Word(quads.back()), Word(word_of(word, q))).value();
  }
  for (int q = 0; q < static_cast<int>(form.quads); ++q) {
    const z3::expr bytes = form.unpack(Word(word), Word(word_of(word, q))).value();
    for (int i = 0; i < 4; ++i)
      s.claim(signed_byte(bytes, i) == form.kept_of(signed_byte(quads[q], i)));
  }
}

template <const Form& form>
void pack_positions(Statement& s) {
  const z3::expr bytes = s.bits("bytes", Word::kBits);
  const z3::expr quad = s.below("quad", form.quads);
  const z3::expr word = form.pack(Word(bytes), Word(quad)).value();
  for (int i = 0; i < 4; ++i) {
    s.claim(form.meaning_of(form.field(word, quad, i)) == form.kept_of(signed_byte(bytes, i)));
  }
}

template <const Form& form>
void unpack_positions(Statement& s) {
  const z3::expr word = s.bits("word", Word::kBits);
  const z3::expr quad = s.below("quad", form.quads);
  const z3::expr bytes = form.unpack(Word(word), Word(quad)).value();
  for (int i = 0; i < 4; ++i)
    s.claim(signed_byte(bytes, i) == form.meaning_of(form.field(word, quad, i)));
}

template <const Form& form>
void no_overlap(Statement& s) {
  const z3::expr bytes = s.bits("bytes", Word::kBits);
  const z3::expr quad = s.below("quad", form.quads);
  const z3::expr other = s.below("other", form.quads);
  s.assume(other != quad);
  const z3::expr word = form.pack(Word(bytes), Word(quad)).value();
  for (int i = 0; i < 4; ++i) s.claim(form.field(word, other, i) == 0);
}

void never_reserved(Statement& s) {
  const z3::expr bytes = s.bits("bytes", Word::kBits);
  const z3::expr quad = s.below("quad", kTernary.quads);
  const z3::expr slot = s.below("slot", kTritsPerWord);
  s.claim(field_at(kTernary.pack(Word(bytes), Word(quad)).value(), slot) != 3);
}

}  // namespace

Proofs packing_proofs() {
  return {
      {"bits.round_trip",
       "unpacking a packed word gives 1 for each element that was not 0",
       round_trip<kBinary>,
       {0x7F7F7F7F, 0x7F7F7F7E}},
      {"bits.pack", "element i goes to bit i", pack_positions<kBinary>, {0x01020408, 0x08040201}},
      {"bits.unpack",
       "element i comes from bit i",
       unpack_positions<kBinary>,
       {0x00204081, 0x00204101}},
      {"bits.no_overlap",
       "four elements write no bits but their own",
       no_overlap<kBinary>,
       {24, 16}},
      {"trits.round_trip",
       "unpacking a packed word gives each element's sign",
       round_trip<kTernary>,
       {7, 6}},
      {"trits.pack",
       "the code for the sign of element i goes to bits 2i and 2i + 1",
       pack_positions<kTernary>,
       {0x01041040, 0x40100401}},
      {"trits.unpack",
       "element i comes from bits 2i and 2i + 1, and the reserved code gives 0",
       unpack_positions<kTernary>,
       {0xFF, 0x7F}},
      {"trits.no_overlap",
       "four elements write no bits but their own",
       no_overlap<kTernary>,
       {8, 6}},
      {"trits.never_reserved",
       "packing never writes the reserved code",
       never_reserved,
       {0x01041040, 0x01041060}},
  };
}

}  // namespace myelin::proofs
