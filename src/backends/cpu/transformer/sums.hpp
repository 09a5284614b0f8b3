// The sums that the family's CPU loops share. Their inner loops are laid out to be vectorised.
#pragma once

#include <array>
#include <cstddef>

namespace myelin::cpu {

inline constexpr std::size_t kStripColumns = 16;
using StripLine = std::array<float, kStripColumns>;

/// Goes on with the chains of `Rows` rows, which lie `stride` apart, down the lines of a strip.
template <class Math, std::size_t Rows>
void add_lines(const float* rows, std::size_t stride, const StripLine* lines, std::size_t count,
               std::array<StripLine, Rows>& chains) {
  std::array<StripLine, Rows> sums = chains;
  for (std::size_t line = 0; line < count; ++line) {
#pragma GCC unroll 4
    for (std::size_t row = 0; row < Rows; ++row) {
      const float factor = rows[row * stride + line];
#pragma GCC unroll 2
      for (std::size_t j = 0; j < kStripColumns; ++j) {
        sums[row][j] = Math::fma(factor, lines[line][j], sums[row][j]);
      }
    }
  }
  chains = sums;
}

/// Adds the upper half to the lower until one is left.
template <class Math, std::size_t Count>
float halve(std::array<float, Count> terms) {
  for (std::size_t half = Count / 2; half > 0; half /= 2) {
    for (std::size_t i = 0; i < half; ++i) terms[i] = Math::add(terms[i], terms[i + half]);
  }
  return terms[0];
}

}  // namespace myelin::cpu
