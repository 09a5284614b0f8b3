// The ranks that stand for keys, against Z3's own theory of IEEE floats.
#include "bits/order.hpp"

#include "proofs/primitives/topics.hpp"
#include "proofs/words.hpp"

namespace myelin::proofs {
namespace {

/// A float of any bits, as the model reads it, and its rank.
struct Key {
  Key(Statement& s, const char* name)
      : word(s.bits(name, Word::kBits)),
        exact(s.context(), Z3_mk_fpa_to_fp_bv(s.context(), word, s.context().fpa_sort<32>())),
        is_nan(s.context(), Z3_mk_fpa_is_nan(s.context(), exact)),
        value(z3::ite(z3::expr(s.context(), Z3_mk_fpa_is_subnormal(s.context(), exact)),
                      s.context().fpa_val(0.0F), exact)),
        rank(bits::float_rank(Word(word)).value()) {}

  z3::expr word;
  z3::expr exact;
  z3::expr is_nan;
  z3::expr value;
  z3::expr rank;
};

void floats_in_order(Statement& s) {
  const Key a(s, "a");
  const Key b(s, "b");
  s.assume(!a.is_nan && !b.is_nan);
  s.claim(z3::ult(a.rank, b.rank) == (a.value < b.value));
}

void floats_tie(Statement& s) {
  const Key a(s, "a");
  const Key b(s, "b");
  const z3::expr equal(s.context(), Z3_mk_fpa_eq(s.context(), a.value, b.value));
  s.claim((a.rank == b.rank) == (equal || (a.is_nan && b.is_nan)));
}

void nans_last(Statement& s) {
  const Key number(s, "number");
  const Key nan(s, "nan");
  s.assume(!number.is_nan && nan.is_nan);
  s.claim(z3::ult(number.rank, nan.rank));
}

void integers_in_order(Statement& s) {
  const z3::expr a = s.bits("a", Word::kBits);
  const z3::expr b = s.bits("b", Word::kBits);
  s.claim(z3::ult(bits::signed_rank(Word(a)).value(), bits::signed_rank(Word(b)).value()) ==
          (a < b));
}

}  // namespace

Proofs key_order_proofs() {
  return {
      {"keys.float_order",
       "ranks rise just as floats do, once subnormals are flushed",
       floats_in_order,
       {0x007FFFFF, 0x00800000}},
      {"keys.float_ties",
       "two floats share a rank just if they are equal, as the zeros are, or both are NaN",
       floats_tie,
       {0x007FFFFF, 0}},
      {"keys.nans_last",
       "a NaN of either sign ranks above every number",
       nans_last,
       {0x7F800000, 0x7F800001}},
      {"keys.signed_order",
       "ranks rise just as signed integers do",
       integers_in_order,
       {0x80000000, 0x40000000}},
  };
}

}  // namespace myelin::proofs
