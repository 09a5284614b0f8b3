#include <bit>

#include <myelin/oracle/floats.hpp>

#include "backends/cpu/ternary/tile.hpp"

namespace myelin::cpu {
namespace {

using bits::kTileRows;
using TileSums = std::array<std::uint32_t, kTileRows>;

template <unsigned Limbs>
std::uint32_t integer_at(const std::int8_t* word_limbs, unsigned slot) {
  const auto limb = [&](unsigned index) {
    return static_cast<std::uint32_t>(index < Limbs ? word_limbs[index * kTritsPerWord + slot] : 0);
  };
  return bits::join_limbs(limb(0), limb(1), limb(2));
}

template <unsigned Limbs>
TileSums biased_sums(const Tile& tile, const QuantizedColumn& column, const ops::Block& block) {
  TileSums sums{};
  for (std::size_t k = block.begin; k < block.end; ++k) {
    const std::size_t word = k / kTritsPerWord;
    const unsigned slot = k % kTritsPerWord;
    const std::uint32_t integer =
        integer_at<Limbs>(column.limbs + word * Limbs * kTritsPerWord, slot);
    for (unsigned row = 0; row < kTileRows; ++row) {
      const std::uint32_t quad = bits::biased_trits(tile.words[word * kTileRows + row], slot / 4);
      sums[row] += ((quad >> (8 * (slot % 4))) & 0xFF) * integer;
    }
  }
  return sums;
}

template <class T>
TileTotals by_blocks(const Tile& tile, const QuantizedColumn& column) {
  TileTotals totals{};
  ops::Block block = column.blocks.first();
  for (std::size_t i = 0; i < column.blocks.count(); ++i, block = column.blocks.after(block)) {
    const TileSums sums = biased_sums<ops::TernaryProduct<T>::kLimbs>(tile, column, block);
    const BlockSummary& summary = column.summaries[i];
    for (unsigned row = 0; row < kTileRows; ++row) {
      const auto sum = static_cast<std::int32_t>(sums[row] - bits::kTritBias * summary.sum);
      const float term = static_cast<float>(sum) * std::bit_cast<float>(summary.scale.factor);
      const auto scale = std::bit_cast<std::uint32_t>(tile.scales[block.group * kTileRows + row]);
      const auto shifted = std::bit_cast<float>(bits::shift_scale(scale, summary.scale.excess));
      totals[row] = oracle::fma(shifted, term, totals[row]);
    }
  }
  return totals;
}

template <class T>
TileTotals by_chain(const Tile& tile, PlainColumn<T> column, bool skip_zeros) {
  TileTotals totals{};
  for (std::size_t k = 0; k < tile.shape.columns; ++k) {
    const auto x = static_cast<float>(column.first[k * column.stride]);
    const std::uint32_t* words = tile.words + k / kTritsPerWord * kTileRows;
    const float* scales = tile.scales + k / tile.shape.group_size * kTileRows;
    for (unsigned row = 0; row < kTileRows; ++row) {
      const auto trit = bits::trit_float_bits<std::uint32_t>(words[row], k % kTritsPerWord);
      if (skip_zeros && trit == 0) continue;
      totals[row] = oracle::fma(scales[row] * std::bit_cast<float>(trit), x, totals[row]);
    }
  }
  return totals;
}

}  // namespace

template <class T>
TileKernels<T> portable_kernels() {
  return {by_blocks<T>, by_chain<T>};
}

template TileKernels<float> portable_kernels();
template TileKernels<std::int8_t> portable_kernels();

}  // namespace myelin::cpu
