// The sizes that the similarity kernels cut their work into. Cases draw their shapes from these.
#pragma once

#include <cstddef>

namespace myelin::bits {

/// The filter's tile of keys, its most queries to a block, and the depth of one step.
inline constexpr unsigned kFilterKeys = 128;
inline constexpr unsigned kFilterMostQueries = 128;
inline constexpr unsigned kFilterStepDepth = 64;
/// The pairs that a warp scores at once.
inline constexpr unsigned kScoreQueries = 4;
inline constexpr unsigned kScoreKeys = 8;

/// How much of a search is done in one round. These bound the scratch memory.
struct Round {
  std::size_t queries;
  std::size_t keys;
  std::size_t slots;
  std::size_t least_buckets;
};
inline constexpr Round kRound{256, std::size_t{1} << 20, 2048, 512};
/// What a forced variant takes instead, so that small cases need several rounds.
inline constexpr Round kSmallRound{3, 640, 16, 1};

}  // namespace myelin::bits
