// What the family's checks share.
#pragma once

#include <bit>
#include <optional>
#include <span>

#include "spec/enclosure.hpp"
#include "spec/reals.hpp"
#include "spec/sizes.hpp"
#include "spec/text.hpp"

namespace myelin::spec {

using Finding = std::optional<Violation>;

inline Finding judge(const char* name, std::span<const float> results, std::size_t index,
                     const Enclosure& due) {
  if (due.allows(results[index])) return std::nullopt;
  return violation(name, index, show(results[index]), due.describe());
}

inline bool is_copy(float copy, float original) {
  if (kind_of(original) == Kind::Nan) return kind_of(copy) == Kind::Nan;
  return std::bit_cast<std::uint32_t>(copy) == std::bit_cast<std::uint32_t>(original);
}

/// The elements of two axes together.
inline std::size_t size_of_both(std::size_t outer, std::size_t inner) {
  require_input({"the largest array", ~std::size_t{0}, outer, inner});
  return outer * inner;
}

/// 1 / sqrt(x), to 2^-50 of it, for x of at least 2^-100.
inline Exact inverse_root(const Exact& x) {
  // The leading bits have the root's, if an even number of the others is dropped.
  const unsigned dropped = (msb(x) - 120) / 2;
  return reciprocal(sqrt(Exact(x >> 2 * dropped)) << (dropped - kUnitExponent / 2));
}

}  // namespace myelin::spec
