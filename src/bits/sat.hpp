// Literals, assignments, and what a walker keeps of each clause.
#pragma once

#include "bits/portable.hpp"

namespace myelin::bits {

/// A DIMACS literal, in two's complement, as 2 x variable + negated, with variables from 0.
template <class W>
MYELIN_PORTABLE W literal_of_dimacs(W dimacs) {
  const W negated = dimacs >> W{31};
  const W magnitude = (dimacs ^ (W{0U} - negated)) + negated;
  return (magnitude - W{1}) * W{2} + negated;
}

/// A literal's variable, or an occurrence's clause. An occurrence is 2 x clause + negated.
template <class W>
MYELIN_PORTABLE W without_sign(W literal) {
  return literal >> W{1};
}

template <class W>
MYELIN_PORTABLE W value_word(W variable) {
  return variable >> W{5};
}

template <class W>
MYELIN_PORTABLE W value_mask(W variable) {
  return W{1} << (variable & W{31});
}

/// 1 or 0, from the word that holds the variable.
template <class W>
MYELIN_PORTABLE W value_in(W word, W variable) {
  return (word >> (variable & W{31})) & W{1};
}

/// 1 if a literal or occurrence is true when its variable has this value.
template <class W>
MYELIN_PORTABLE W holds(W literal, W value) {
  return (literal ^ value) & W{1};
}

/// What a flip does to a clause. The changes are 1, 0 or -1.
template <class W>
struct TallyChange {
  W false_clauses;
  W breaks;
  /// Whose break count changes. 0 if none does.
  W variable;
};

/// A clause's tally is the sum of the terms of its true literals. Its low half thus counts them,
/// and when that count is 1, its high half is the variable whose flip would break the clause.
/// W has 2 x Half bits, and variables are fewer than 2^Half.
template <class W, unsigned Half>
struct Tally {
  static MYELIN_PORTABLE W term(W variable) { return (variable << W{Half}) + W{1}; }

  /// After a flip of the variable, whose literal in the clause held (1) or did not (0).
  static MYELIN_PORTABLE W flipped(W tally, W variable, W held) {
    return tally + term(variable) * (W{1} - held - held);
  }

  /// What a clause adds to the score and to the break counts.
  static MYELIN_PORTABLE TallyChange<W> share(W tally) {
    const W count = (tally << W{Half}) >> W{Half};
    const W is_critical = is_zero(count ^ W{1});
    return {is_zero(count), is_critical, (tally >> W{Half}) * is_critical};
  }

  /// The counts differ by 1, so at most one of the tallies has a critical variable.
  static MYELIN_PORTABLE TallyChange<W> change(W before, W after) {
    const TallyChange<W> lost = share(before);
    const TallyChange<W> won = share(after);
    return {won.false_clauses - lost.false_clauses, won.breaks - lost.breaks,
            won.variable + lost.variable};
  }

 private:
  static MYELIN_PORTABLE W is_zero(W half) { return (half - W{1}) >> W{2 * Half - 1}; }
};

}  // namespace myelin::bits
