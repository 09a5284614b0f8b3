#include <bit>

#include <myelin/ternary_types.hpp>

#include "bits/ternary_layout.hpp"
#include "proofs/ternary/meanings.hpp"
#include "proofs/ternary/topics.hpp"

namespace myelin::proofs {
namespace {

constexpr int kSlots = kTritsPerWord;

/// The field of a fast word that holds trit `slot`: trit 4q + i is at bit 2q of byte i.
z3::expr fast_field(const z3::expr& fast, const z3::expr& slot) {
  return field_at(fast, 4 * (slot & 3) + z3::lshr(slot, 2));
}

/// Any packed word, cut off anywhere, and its fast word.
struct Prepared {
  explicit Prepared(Statement& s)
      : packed(s.bits("packed", Word::kBits)),
        count(s.below("count", kSlots + 1)),
        fast(bits::to_fast_word(Word(packed), Word(count))) {}

  /// Padding and the reserved code are 0.
  z3::expr trit(const z3::expr& slot) const {
    return z3::ite(slot < count, trit_of_code(field_at(packed, slot)), word_of(slot, 0));
  }

  z3::expr packed;
  z3::expr count;
  Word fast;
};

void fields(Statement& s) {
  const Prepared word(s);
  const z3::expr slot = s.below("slot", kSlots);
  s.claim(fast_field(word.fast.value(), slot) == (word.trit(slot) & 3));
}

void one_to_one(Statement& s) {
  const z3::expr a = s.bits("a", Word::kBits);
  const z3::expr b = s.bits("b", Word::kBits);
  z3::expr same_trits = s.context().bool_val(true);
  for (int i = 0; i < kSlots; ++i) {
    const z3::expr slot = word_of(a, i);
    same_trits = same_trits && trit_of_code(field_at(a, slot)) == trit_of_code(field_at(b, slot));
  }
  const Word all(word_of(a, kSlots));
  s.claim(same_trits ==
          (bits::to_fast_word(Word(a), all).value() == bits::to_fast_word(Word(b), all).value()));
}

void onto(Statement& s) {
  const z3::expr fast = s.bits("fast", Word::kBits);
  z3::expr packed = word_of(fast, 0);
  for (int i = 0; i < kSlots; ++i) {
    const z3::expr field = fast_field(fast, word_of(fast, i));
    s.assume(field != 2);
    packed = packed | z3::shl(z3::ite(field == 3, word_of(fast, 2), field), 2 * i);
  }
  s.claim(bits::to_fast_word(Word(packed), Word(word_of(fast, kSlots))).value() == fast);
}

void leading_mask(Statement& s) {
  const z3::expr count = s.below("count", kSlots + 1);
  const z3::expr slot = s.below("slot", kSlots);
  s.claim(fast_field(bits::leading_trits_mask(Word(count)).value(), slot) ==
          z3::ite(slot < count, word_of(slot, 3), word_of(slot, 0)));
}

void scaled_trits(Statement& s) {
  const Prepared word(s);
  const z3::expr quad = s.below("quad", kSlots / 4);
  const z3::expr bytes = bits::scaled_trits(word.fast, Word(quad)).value();
  for (int i = 0; i < 4; ++i)
    s.claim(signed_byte(bytes, i) == word.trit(4 * quad + i) * int{bits::kTritScale});
}

void biased_trits(Statement& s) {
  const Prepared word(s);
  const z3::expr quad = s.below("quad", kSlots / 4);
  const z3::expr bytes = bits::biased_trits(word.fast, Word(quad)).value();
  for (int i = 0; i < 4; ++i)
    s.claim(unsigned_byte(bytes, i) == word.trit(4 * quad + i) + int{bits::kTritBias});
}

void float_bits(Statement& s) {
  const Prepared word(s);
  const z3::expr slot = s.below("slot", kSlots);
  const z3::expr found = bits::trit_float_bits(word.fast, Word(slot)).value();
  for (const int trit : {-1, 0, 1}) {
    s.claim(z3::implies(word.trit(slot) == trit,
                        found == std::bit_cast<int>(static_cast<float>(trit))));
  }
}

constexpr int kTileRows = bits::kTileRows;

/// Whole tiles of rows, with `items` in each row and fewer than 2^64 in all.
struct Tiled {
  explicit Tiled(Statement& s) : tiles(s.natural("tiles")), items(s.natural("items")) {
    s.assume(Index::fits(size()));
  }

  z3::expr size() const { return tiles * items * kTileRows; }
  z3::expr holds(const z3::expr& row, const z3::expr& item) const {
    return row < tiles * kTileRows && item < items;
  }
  z3::expr index(const z3::expr& row, const z3::expr& item) const {
    return bits::tiled_index(Index(row), Index(item), Index(items)).value();
  }

  z3::expr tiles;
  z3::expr items;
};

void tiles_one_to_one(Statement& s) {
  const Tiled matrix(s);
  const z3::expr row_a = s.natural("row_a");
  const z3::expr item_a = s.natural("item_a");
  const z3::expr row_b = s.natural("row_b");
  const z3::expr item_b = s.natural("item_b");
  s.assume(matrix.holds(row_a, item_a) && matrix.holds(row_b, item_b));
  use_order_lemmas({row_a / kTileRows, row_b / kTileRows, matrix.tiles}, matrix.items);
  const z3::expr index = matrix.index(row_a, item_a);
  s.claim(index < matrix.size());
  s.claim(index != matrix.index(row_b, item_b) || (row_a == row_b && item_a == item_b));
}

void tiles_onto(Statement& s) {
  const Tiled matrix(s);
  const z3::expr tile = s.natural("tile");
  const z3::expr item = s.natural("item");
  const z3::expr lane = s.natural("lane");
  // By division with remainder, every index has this form.
  const z3::expr index = (tile * matrix.items + item) * kTileRows + lane;
  s.assume(lane < kTileRows && item < matrix.items && index < matrix.size());
  const z3::expr row = tile * kTileRows + lane;
  use_order_lemmas({tile, row / kTileRows, matrix.tiles}, matrix.items);
  s.claim(matrix.holds(row, item) && matrix.index(row, item) == index);
}

}  // namespace

Proofs fast_layout_proofs() {
  return {
      {"fast.fields",
       "each trit has its documented field; padding and the reserved code are 0",
       fields,
       {0x55555555, 0x55555557}},
      {"fast.one_to_one",
       "fast words are equal just when their trits are",
       one_to_one,
       {0x55555555, 0x15555555}},
      {"fast.onto",
       "every word of 16 trits is some packed word's fast word",
       onto,
       {0x0000F0F0, 0x0000F0E0}},
      {"fast.leading_mask",
       "leading_trits_mask covers the first trits and no more",
       leading_mask,
       {0xFFFFFFFF, 0xFFFFFFFC}},
      {"fast.scaled_trits",
       "scaled_trits gives each trit times kTritScale",
       scaled_trits,
       {0xC0C0C0C0, 0x40C0C0C0}},
      {"fast.biased_trits",
       "biased_trits gives each trit plus kTritBias",
       biased_trits,
       {0xAAAAAAAA, 0x2AAAAAAA}},
      {"fast.float_bits", "trit_float_bits gives +0, 1 or -1", float_bits, {30, 29}},
      {"tiles.one_to_one",
       "each item has an index of its own, inside the padded matrix",
       tiles_one_to_one,
       {kTileRows, 2 * kTileRows}},
      {"tiles.onto",
       "every index of the padded matrix is some item's",
       tiles_onto,
       {kTileRows, 2 * kTileRows}},
  };
}

}  // namespace myelin::proofs
