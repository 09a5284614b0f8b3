// A score and its key as one integer, which is larger for the better of two.
#pragma once

#include <cstdint>
#include <limits>

#include "cu/similarity/round.hpp"

namespace myelin::cu {

/// From the top: the score's bits made to order as it does, 31 bits that fall as the key rises, and
/// the sign of a zero, which must come back but may not decide.
using Entry = std::uint64_t;
inline constexpr Entry kNoEntry = 0;

inline constexpr std::uint32_t kSignBit = 0x80000000;
inline constexpr float kNoScore = -std::numeric_limits<float>::infinity();

/// Entries are stored as their halves, the upper first.
__device__ inline Entry joined(uint2 halves) { return Entry{halves.x} << 32 | halves.y; }
__device__ inline uint2 halves_of(Entry entry) {
  return {static_cast<std::uint32_t>(entry >> 32), static_cast<std::uint32_t>(entry)};
}

__device__ inline Entry entry_of(std::uint32_t order, std::uint32_t key) {
  return joined({order, ~key << 1});
}

__device__ inline Entry entry_of(float score, std::uint32_t key) {
  if (!(score > kNoScore)) return kNoEntry;
  const std::uint32_t raw = __float_as_uint(score);
  return entry_of(raw > kSignBit ? ~raw : raw | kSignBit, key) | (raw == kSignBit ? 1 : 0);
}

/// For kNoEntry, a number past every key.
__device__ inline std::uint32_t key_of(Entry entry) { return ~halves_of(entry).y >> 1; }

__device__ inline float score_of(Entry entry) {
  if (entry == kNoEntry) return kNoScore;
  const uint2 halves = halves_of(entry);
  return __uint_as_float(halves.x < kSignBit ? ~halves.x : halves.x ^ (~halves.y << 31));
}

__device__ inline Entry stored_entry(const Slots& slots, std::size_t at) {
  return entry_of(slots.scores[at], static_cast<std::uint32_t>(slots.indices[at]));
}

/// What every entry of a query's slots must lie below.
__device__ inline Entry ceiling_of(const Slots& slots, unsigned query) {
  return slots.follow_others != 0 ? stored_entry(slots, query * slots.k - 1) : ~kNoEntry;
}

}  // namespace myelin::cu
