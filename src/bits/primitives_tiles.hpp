// The primitives' tiles, which size their workspace and which their cases draw lengths from.
#pragma once

#include <cstddef>

namespace myelin::bits {

/// A lane holds 4 neighbouring words of each row, and a warp's part of an array is some rows.
inline constexpr unsigned kQuadWords = 4;
inline constexpr unsigned kRowWords = 32 * kQuadWords;
inline constexpr unsigned kPartRows = 8;
inline constexpr unsigned kPartWords = kPartRows * kRowWords;
/// A block takes a tile, of at most this many parts.
inline constexpr unsigned kTileParts = 8;
/// One block alone reduces up to this many.
inline constexpr unsigned kMostReducedParts = 32;

inline constexpr unsigned kDigitBits = 8;
inline constexpr unsigned kDigits = 1U << kDigitBits;
inline constexpr unsigned kMostPasses = 32 / kDigitBits;
/// Short sorts take small tiles, to reach more multiprocessors.
inline constexpr std::size_t kLongestShortSort = std::size_t{1} << 18;
inline constexpr unsigned kSmallSortTile = 1024;
inline constexpr unsigned kLargeSortTile = 8192;

}  // namespace myelin::bits
