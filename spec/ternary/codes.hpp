#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <myelin/ternary_types.hpp>

namespace myelin::spec {

/// Trit k of a packed row: its code's low bit counts +1 and its high bit -1, so 11 is 0.
inline int trit_at(std::span<const std::uint32_t> row, std::size_t k) {
  const std::uint32_t code = row[k / kTritsPerWord] >> (2 * (k % kTritsPerWord));
  return static_cast<int>(code % 2) - static_cast<int>(code / 2 % 2);
}

}  // namespace myelin::spec
