// What the SAT family's calls share.
#pragma once

#include <myelin/sat.hpp>

#include "ops/call.hpp"
#include "runtime/ops/sat.hpp"
#include "runtime/ops/sat_pace.hpp"

namespace myelin {

struct SatFormula::Lists {
  Buffer<std::uint32_t> memory;
  ops::SatLists parts;
  detail::SatWork work;
};

struct SatFormulaAccess {
  static const ops::SatLists& lists(const SatFormula& formula) { return formula.lists_->parts; }
  static const detail::SatWork& work(const SatFormula& formula) { return formula.lists_->work; }
  static detail::Argument argument(const SatFormula& formula) {
    const Buffer<std::uint32_t>& memory = formula.lists_->memory;
    return detail::argument("the formula", memory.view(), memory.size());
  }
};

namespace detail {

inline void require_variables(const char* op, std::size_t variables) {
  if (variables > kMostSatVariables)
    refuse(op, ": there are ", variables, " variables, but the limit is 2^24");
}

/// The words of so many assignments. Refuses no walkers, and too many.
inline std::size_t assignment_words(const char* op, std::size_t variables, std::size_t walkers,
                                    std::size_t first = 0) {
  require_variables(op, variables);
  if (walkers == 0) refuse(op, ": there must be at least one walker");
  if (walkers > kMostSatWalkers || first > kMostSatWalkers - walkers)
    refuse(op, ": there are ", walkers, " walkers from ", first, " on, but the limit is 2^31 - 1");
  return walkers * sat_words(variables);
}

}  // namespace detail
}  // namespace myelin
