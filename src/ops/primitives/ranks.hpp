// Predicates and bins as intervals of ranks, so that backends need only compare integers.
#pragma once

#include "runtime/ops/primitives.hpp"

namespace myelin::detail {

/// Holds where a rank lies in [first, first + span] or, if not `inside`, where it does not.
struct RankTest {
  std::uint32_t first;
  std::uint32_t span;
  bool inside = true;
};

/// The operands are the bits of numbers of this type.
RankTest rank_test(const char* op, ops::NumberType type, const Predicate<std::uint32_t>& predicate);

/// Fills in the edges and the scales, and refuses a range that is empty or not finite.
void set_edges(ops::CountRanges& op);

}  // namespace myelin::detail
