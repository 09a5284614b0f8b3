// One tile of rows times one column of activations: the unit of work of a product on the CPU.
#pragma once

#include <array>
#include <cstdint>

#include "bits/block_scale.hpp"
#include "runtime/ops/ternary.hpp"

namespace myelin::cpu {

/// What is known of a block of one column's activations.
struct BlockSummary {
  bits::BlockScale scale;
  /// The sum of its integers, which takes the bias off the trits again.
  std::uint32_t sum;
};
static_assert(sizeof(BlockSummary) == ops::ProductWorkspace::kBlockBytes);

struct Tile {
  const TernaryShape& shape;
  const std::uint32_t* words;
  const float* scales;
};

struct QuantizedColumn {
  const ops::Blocks& blocks;
  /// For each word of a row, 16 bytes of each limb in turn.
  const std::int8_t* limbs;
  const BlockSummary* summaries;
};

/// Activation k is first[k * stride].
template <class T>
struct PlainColumn {
  const T* first;
  std::size_t stride;
};

using TileTotals = std::array<float, bits::kTileRows>;

template <class T>
struct TileKernels {
  TileTotals (*by_blocks)(const Tile& tile, const QuantizedColumn& column);
  TileTotals (*by_chain)(const Tile& tile, PlainColumn<T> column, bool skip_zeros);
};

template <class T>
TileKernels<T> portable_kernels();

/// The portable kernels on a processor without AVX2 and FMA.
template <class T>
TileKernels<T> vector_kernels();

}  // namespace myelin::cpu
