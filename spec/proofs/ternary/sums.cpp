// No integer sum overflows. Each proof is the step of an induction on the number of terms, whose
// start is the empty sum. A sum of any of the terms is such a sum too, so their order is free.
#include <myelin/ternary_types.hpp>

#include "bits/ternary_layout.hpp"
#include "proofs/ternary/meanings.hpp"
#include "proofs/ternary/topics.hpp"

namespace myelin::proofs {
namespace {

/// The largest magnitude of a limb or an int8 activation.
constexpr int kLargestByte = 128;

/// Wide enough that the statement's own arithmetic cannot wrap.
constexpr unsigned kWideBits = 64;

z3::expr widen(const z3::expr& value) {
  return z3::sext(value, kWideBits - value.get_sort().bv_size());
}

/// Takes a sum of fewer than `terms` terms, each at most `largest`, in a register of `width` bits.
/// Adding `term` does not wrap, and gives such a sum of one term more.
void claim_step(Statement& s, const z3::expr& term, int largest, std::uint64_t terms,
                unsigned width) {
  const z3::expr sum = s.bits("sum", width);
  const z3::expr limit = widen(s.below("count", terms)) * largest;
  s.assume(within(widen(sum), limit));
  const z3::expr next = widen(sum + term.extract(width - 1, 0));
  s.claim(next == widen(sum) + widen(term));
  s.claim(within(next, limit + largest));
}

/// Any of the four bytes that `expand` makes of any fast word.
z3::expr any_weight(Statement& s, Word (*expand)(Word, Word),
                    z3::expr (*read)(const z3::expr&, unsigned)) {
  const Word packed(s.bits("packed", Word::kBits));
  const Word count(s.below("trits", kTritsPerWord + 1));
  const Word quad(s.below("quad", 4));
  const z3::expr bytes = expand(bits::to_fast_word(packed, count), quad).value();
  return read(z3::lshr(bytes, 8 * s.below("byte", 4)), 0);
}

z3::expr any_int8(Statement& s) { return signed_byte(s.bits("int8", 8), 0); }

template <std::size_t block>
void scaled_sum(Statement& s) {
  const z3::expr weight = any_weight(s, bits::scaled_trits<Word>, signed_byte);
  const z3::expr term = weight * any_int8(s);
  claim_step(s, term, bits::kTritScale * kLargestByte, s.constant(block), 32);
  // So the sum is one that unscale_sum takes.
  s.claim(z3::srem(term, int{bits::kTritScale}) == 0);
}

void int16_lane(Statement& s) {
  const z3::expr weight = any_weight(s, bits::biased_trits<Word>, unsigned_byte);
  claim_step(s, weight * any_int8(s), (bits::kTritBias + 1) * kLargestByte,
             s.constant(kTernaryFloatBlock) / 2, 16);
}

void joined_sum(Statement& s) {
  constexpr int kLargest = 1 << kTernaryActivationBits;
  const z3::expr trit = trit_of_code(s.below("code", 4));
  const z3::expr q = s.bits("q", Word::kBits);
  s.assume(within(q, word_of(q, kLargest)));
  const z3::expr term = z3::ite(trit == 0, trit, z3::ite(trit > 0, q, -q));
  claim_step(s, term, kLargest, s.constant(kTernaryFloatBlock), 32);
}

void int8_sum_is_a_float(Statement& s) {
  const z3::expr sum = s.bits("sum", Word::kBits);
  s.assume(within(widen(sum),
                  s.context().bv_val(s.constant(kTernaryInt8Block) * kLargestByte, kWideBits)));
  const z3::sort binary32 = s.context().fpa_sort<32>();
  const auto rounded = [&](Z3_ast (*direction)(Z3_context)) {
    const z3::expr mode(s.context(), direction(s.context()));
    return z3::to_expr(s.context(), Z3_mk_fpa_to_fp_signed(s.context(), mode, sum, binary32));
  };
  s.claim(rounded(Z3_mk_fpa_round_toward_negative) == rounded(Z3_mk_fpa_round_toward_positive));
}

}  // namespace

// Each twin has the shortest block, among the powers of two, that is too long.
Proofs sum_proofs() {
  return {
      {"sums.limb_block",
       "scaled trits times limbs over a float block fit an int32",
       scaled_sum<kTernaryFloatBlock>,
       {kTernaryFloatBlock, 1 << 18}},
      {"sums.int8_block",
       "scaled trits times activations over an int8 block fit an int32",
       scaled_sum<kTernaryInt8Block>,
       {kTernaryInt8Block, 1 << 18}},
      {"sums.joined",
       "trits times quantised activations over a float block fit an int32",
       joined_sum,
       {kTernaryFloatBlock, 512}},
      {"sums.int16_lane",
       "biased trits times limbs over half a float block fit an int16",
       int16_lane,
       {kTernaryFloatBlock, 256}},
      {"sums.int8_is_a_float",
       "an int8 block's sum becomes a float without rounding",
       int8_sum_is_a_float,
       {kTernaryInt8Block, 1 << 18}},
  };
}

}  // namespace myelin::proofs
