#pragma once

#include <bit>

#include "sim/isa/forms.hpp"

namespace myelin::sim::checks {

constexpr LaneMask kWholeWarp = ~LaneMask{0};

/// Calls `visit` with the index of each set bit, from the lowest.
template <class Visit>
void for_each_bit(std::uint32_t mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<unsigned>(std::countr_zero(mask)));
}

}  // namespace myelin::sim::checks
