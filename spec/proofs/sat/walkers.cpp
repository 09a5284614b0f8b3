// Literals, assignments, and the tallies from which a walker keeps its break counts.
#include "bits/sat.hpp"
#include "proofs/sat/topics.hpp"
#include "proofs/words.hpp"

namespace myelin::proofs {
namespace {

constexpr unsigned kMostVariables = 1U << 24;

/// A tally's unsigned type. It is only ever shifted by constants.
template <unsigned Width>
struct Bits {
  explicit Bits(z3::expr given) : value(std::move(given)) {}
  explicit Bits(unsigned constant)
      : value(Statement::current().context().bv_val(Statement::current().constant(constant),
                                                    Width)) {}

  Bits operator+(const Bits& other) const { return Bits(value + other.value); }
  Bits operator-(const Bits& other) const { return Bits(value - other.value); }
  Bits operator*(const Bits& other) const { return Bits(value * other.value); }
  Bits operator^(const Bits& other) const { return Bits(value ^ other.value); }
  Bits operator<<(const Bits& places) const { return Bits(z3::shl(value, places.value)); }
  Bits operator>>(const Bits& places) const { return Bits(z3::lshr(value, places.value)); }

  z3::expr value;
};

z3::expr one_if(const z3::expr& fact, unsigned width = Word::kBits) {
  return z3::ite(fact, fact.ctx().bv_val(1, width), fact.ctx().bv_val(0, width));
}

void literal_meaning(Statement& s) {
  const z3::expr variable = s.below("variable", kMostVariables);
  const z3::expr negated = s.below("negated", 2);
  const z3::expr value = s.below("value", 2);
  const Word literal =
      bits::literal_of_dimacs(Word(z3::ite(negated == 1, -(variable + 1), variable + 1)));
  s.claim(literal.value() == 2 * variable + negated);
  s.claim(bits::without_sign(literal).value() == variable);
  s.claim(bits::holds(literal, Word(value)).value() == one_if(value != negated));
}

void value_position(Statement& s) {
  const z3::expr variable = s.bits("variable", Word::kBits);
  const z3::expr word = s.bits("word", Word::kBits);
  s.claim(bits::value_word(Word(variable)).value() == z3::udiv(variable, 32));
  s.claim(bits::value_in(Word(word), Word(variable)).value() ==
          (z3::lshr(word, z3::urem(variable, 32)) & 1));
}

void flip_is_local(Statement& s) {
  const Word flipped(s.bits("flipped", Word::kBits));
  const Word other(s.bits("other", Word::kBits));
  const Word word(s.bits("word", Word::kBits));
  s.assume(bits::value_word(flipped).value() == bits::value_word(other).value());
  const Word after = word ^ bits::value_mask(flipped);
  s.claim((bits::value_in(after, other).value() != bits::value_in(word, other).value()) ==
          (flipped.value() == other.value()));
}

/// A clause, in which a variable's literal changes. Its other literals may be any number, so they
/// are given by how many hold and by the sum of those variables.
template <unsigned Half>
struct FlipInClause {
  using W = Bits<2 * Half>;
  using Tally = bits::Tally<W, Half>;

  explicit FlipInClause(Statement& s)
      : variable(s.bits("variable", Half)),
        others(s.bits("others", Half)),
        sum(s.bits("sum", Half)),
        held(s.bits("held", 1) == 1) {
    s.assume(others + 1 != 0);
    s.assume(z3::implies(others == 0, sum == 0));
  }

  static z3::expr wide(const z3::expr& half) { return z3::zext(half, Half); }
  W tally(const z3::expr& holds) const {
    return W(z3::ite(holds, z3::concat(sum + variable, others + 1), z3::concat(sum, others)));
  }
  /// 1 if a flip of `probe` would make the clause false.
  z3::expr breaks(const z3::expr& holds, const z3::expr& probe) const {
    return one_if(z3::ite(holds, others == 0 && probe == variable, others == 1 && probe == sum),
                  2 * Half);
  }
  z3::expr is_false(const z3::expr& holds) const { return one_if(!holds && others == 0, 2 * Half); }

  z3::expr variable;
  z3::expr others;
  z3::expr sum;
  z3::expr held;
};

template <unsigned Half>
void tally_is_kept(Statement& s) {
  using Flip = FlipInClause<Half>;
  using W = Flip::W;
  const Flip flip(s);
  const W variable(Flip::wide(flip.variable));
  const z3::expr yes = s.context().bool_val(true);
  s.claim((flip.tally(!yes) + Flip::Tally::term(variable)).value == flip.tally(yes).value);
  // Each way on its own, so that Z3 multiplies by a constant.
  for (const bool held : {false, true}) {
    const z3::expr holds = s.context().bool_val(held);
    s.claim(Flip::Tally::flipped(flip.tally(holds), variable, W(one_if(holds, 2 * Half))).value ==
            flip.tally(!holds).value);
  }
}

template <unsigned Half>
void breaks_are_kept(Statement& s) {
  using Flip = FlipInClause<Half>;
  const Flip flip(s);
  const z3::expr probe = s.bits("probe", Half);
  const auto for_probe = [&](const auto& change) {
    return z3::ite(change.variable.value == Flip::wide(probe), change.breaks.value,
                   s.context().bv_val(0, 2 * Half));
  };
  const auto share = Flip::Tally::share(flip.tally(flip.held));
  s.claim(for_probe(share) == flip.breaks(flip.held, probe));
  s.claim(share.false_clauses.value == flip.is_false(flip.held));
  const auto change = Flip::Tally::change(flip.tally(flip.held), flip.tally(!flip.held));
  s.claim(for_probe(change) == flip.breaks(!flip.held, probe) - flip.breaks(flip.held, probe));
  s.claim(change.false_clauses.value == flip.is_false(!flip.held) - flip.is_false(flip.held));
  s.claim(z3::implies(change.breaks.value == 0, change.variable.value == 0));
}

}  // namespace

Proofs walker_proofs() {
  const char* const tally = "a flip leaves a clause's tally as a recount would";
  const char* const breaks = "a flip changes the score and each break count as a recount would";
  return {
      {"literals.meaning",
       "a DIMACS literal keeps its variable and sign, and holds when it should",
       literal_meaning,
       {2, 4}},
      {"assignments.position", "variable v is bit v % 32 of word v / 32", value_position, {5, 4}},
      {"assignments.flip", "a flip changes its own variable alone", flip_is_local, {31, 15}},
      {"breaks.tally32", tally, tally_is_kept<16>, {16, 15}},
      {"breaks.tally64", tally, tally_is_kept<32>, {32, 31}},
      {"breaks.update32", breaks, breaks_are_kept<16>, {31, 15}},
      {"breaks.update64", breaks, breaks_are_kept<32>, {63, 31}}};
}

}  // namespace myelin::proofs
