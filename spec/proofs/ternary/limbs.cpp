#include "bits/limbs.hpp"

#include <myelin/ternary_types.hpp>

#include "bits/ternary_layout.hpp"
#include "proofs/ternary/meanings.hpp"
#include "proofs/ternary/topics.hpp"

namespace myelin::proofs {
namespace {

z3::expr join(const z3::expr& low, const z3::expr& middle, const z3::expr& high) {
  return bits::join_limbs(Word(low), Word(middle), Word(high)).value();
}

void recombine(Statement& s) {
  const z3::expr q = s.bits("q", Word::kBits);
  s.assume(within(q, word_of(q, 1 << s.constant(kTernaryActivationBits))));
  const z3::expr limbs = bits::split_limbs(Word(q)).value();
  s.claim(join(signed_byte(limbs, 0), signed_byte(limbs, 1), signed_byte(limbs, 2)) == q);
}

/// So joining the sums of trits times limbs gives the sum of trits times activations, modulo 2^32.
void join_is_linear(Statement& s) {
  std::vector<z3::expr> sums;
  std::vector<z3::expr> limbs;
  for (unsigned i = 0; i < bits::kLimbs; ++i) {
    sums.push_back(s.bits("sum" + std::to_string(i), Word::kBits));
    limbs.push_back(s.bits("limb" + std::to_string(i), Word::kBits));
  }
  const z3::expr q = limbs[0] + 256 * limbs[1] + 65536 * limbs[2];
  for (const int trit : {-1, 0, 1}) {
    s.claim(join(sums[0] + trit * limbs[0], sums[1] + trit * limbs[1], sums[2] + trit * limbs[2]) ==
            join(sums[0], sums[1], sums[2]) + trit * q);
  }
}

void unscale(Statement& s) {
  const z3::expr sum = s.bits("sum", Word::kBits);
  constexpr int kScale = bits::kTritScale;
  s.assume(z3::srem(sum, kScale) == 0);
  s.claim(z3::sext(bits::unscale_sum(Word(sum)).value(), Word::kBits) * kScale ==
          z3::sext(sum, Word::kBits));
}

/// The sum of trits times one limb, or times int8 activations, over a float block.
z3::expr any_block_sum(Statement& s, const std::string& name) {
  constexpr int kLargest = 128 * kTernaryFloatBlock;
  z3::expr sum = s.bits(name, Word::kBits);
  s.assume(within(sum, word_of(sum, kLargest)));
  return sum;
}

Word scaled(const z3::expr& sum) { return Word(sum * int{bits::kTritScale}); }

void join_scaled(Statement& s) {
  const z3::expr low = any_block_sum(s, "low");
  const z3::expr middle = any_block_sum(s, "middle");
  const z3::expr high = any_block_sum(s, "high");
  s.claim(bits::join_scaled_limbs(scaled(low), scaled(middle), scaled(high)).value() ==
          join(low, middle, high));
}

void sum_origin(Statement& s) {
  const z3::expr sum = any_block_sum(s, "sum");
  z3::context& context = s.context();
  const z3::sort binary32 = context.fpa_sort<32>();
  const z3::expr nearest(context, Z3_mk_fpa_rne(context));
  const auto as_float = [&](const Word& word) {
    return z3::to_expr(context, Z3_mk_fpa_to_fp_bv(context, word.value(), binary32));
  };
  const Word origin(bits::kSumOriginBits);
  s.claim(z3::to_expr(context, Z3_mk_fpa_sub(context, nearest, as_float(origin + scaled(sum)),
                                             as_float(origin))) ==
          z3::to_expr(context, Z3_mk_fpa_to_fp_signed(context, nearest, sum, binary32)));
}

}  // namespace

Proofs limb_proofs() {
  return {
      {"limbs.recombine",
       "three int8 limbs give back every quantised activation",
       recombine,
       {kTernaryActivationBits, kTernaryActivationBits + 1}},
      {"limbs.join_is_linear",
       "joining commutes with adding a trit times an activation",
       join_is_linear,
       {65536, 65535}},
      {"limbs.unscale",
       "unscale_sum divides every int32 multiple of kTritScale exactly",
       unscale,
       {6, 5}},
      {"limbs.join_scaled",
       "joining a float block's scaled sums gives the join of the unscaled ones",
       join_scaled,
       {1024, 1023}},
      {"limbs.sum_origin",
       "a block's scaled sum from kSumOriginBits, less that float, is the unscaled sum",
       sum_origin,
       {bits::kSumOriginBits, 0x48000000}},
  };
}

}  // namespace myelin::proofs
