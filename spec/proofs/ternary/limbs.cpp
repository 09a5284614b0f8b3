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
       {0x80000000, 0}},
  };
}

}  // namespace myelin::proofs
