// A product of many rows. A block takes a tile of the result. The sums of a chunk are in
// registers, and the totals of the chunks before it in shared memory.
#include "cu/transformer/launchers.hpp"
#include "cu/transformer/panels.cuh"

namespace myelin::cu {
namespace {

using SmallTile = SumTile<4, 1, 1>;
using LargeTile = SumTile<8, 2, 2>;

template <class Tile>
struct TiledMemory {
  Panel<Tile::kRows> a[2];
  Panel<Tile::kColumns> b[2];
  FloatQuad totals[Tile::kThreadRows][Tile::kThreadColumns / kQuad][Tile::kThreads];
};

struct TiledProduct {
  ops::Matmul op;
  std::size_t column_tiles;
  std::size_t tiles;
  bool a_aligned;
  bool b_aligned;
  bool c_aligned;
};

/// Vectors past the last repeat it, and their sums are never stored.
template <unsigned Width, unsigned Threads>
__device__ VectorReader<float, Width, Threads> read_rows(const float* first, std::size_t length,
                                                         int rows, bool aligned) {
  return {[&](unsigned row) { return first + min(row, rows - 1U) * length; }, aligned};
}

template <class Tile, MatmulLayout Layout>
__device__ auto read_b(const TiledProduct& product, std::size_t first, int columns) {
  const ops::Matmul& op = product.op;
  if constexpr (Layout == MatmulLayout::NByK) {
    return read_rows<Tile::kColumns, Tile::kThreads>(op.b + first * op.shape.k, op.shape.k, columns,
                                                     product.b_aligned);
  } else {
    return LineReader<float, Tile::kColumns, Tile::kThreads>(op.b + first, op.shape.n, columns,
                                                             product.b_aligned);
  }
}

/// Calls body(total, i, j) for each of the thread's quads.
template <class Tile, class Body>
__device__ void for_each_total(TiledMemory<Tile>& memory, const Body& body) {
#pragma unroll
  for (unsigned i = 0; i < Tile::kThreadRows; ++i) {
#pragma unroll
    for (unsigned j = 0; j < Tile::kThreadColumns / kQuad; ++j) {
      body(memory.totals[i][j][threadIdx.x], i, j);
    }
  }
}

template <class Tile, MatmulLayout Layout>
__global__ __launch_bounds__(Tile::kThreads, 2) void tiled_matmul_kernel(TiledProduct product) {
  auto& memory = shared_as<TiledMemory<Tile>>();
  const MatmulShape& shape = product.op.shape;
  const auto depth = static_cast<long long>(shape.k);
  PanelTurns turns;
  for (std::size_t tile = blockIdx.x; tile < product.tiles; tile += gridDim.x) {
    const std::size_t top = tile / product.column_tiles * Tile::kRows;
    const std::size_t left = tile % product.column_tiles * Tile::kColumns;
    const int rows = remaining(top, shape.m, Tile::kRows);
    const int columns = remaining(left, shape.n, Tile::kColumns);
    const bool has_rows = static_cast<int>(Tile::warp_row()) < rows;
    auto a = read_rows<Tile::kRows, Tile::kThreads>(product.op.a + top * shape.k, shape.k, rows,
                                                    product.a_aligned);
    auto b = read_b<Tile, Layout>(product, left, columns);

    Tile chunk;
    for_each_total(memory, [](FloatQuad& total, unsigned, unsigned) { total = {}; });
    turns.walk(
        depth,
        [&](int depths) {
          // Terms past the last are -0 x +0, which changes no sum, not even -0.
          a.fetch(depths, -0.0F);
          b.fetch(depths);
        },
        [&](unsigned turn) {
          a.store(memory.a[turn]);
          b.store(memory.b[turn]);
        },
        [&](unsigned turn, long long first) {
          if (!has_rows) return;
          chunk.add_step(memory.a[turn], memory.b[turn]);
          const long long end = first + kDepth;
          if (static_cast<unsigned>(end) % detail::kMatmulChunk != 0 && end < depth) return;
          for_each_total(memory, [&](FloatQuad& total, unsigned i, unsigned j) {
            FloatQuad sum = total;
#pragma unroll
            for (int c = 0; c < kQuad; ++c) sum.at[c] += chunk.quad(i, j).at[c];
            total = sum;
          });
          chunk = {};
        });

    for_each_total(memory, [&](const FloatQuad& total, unsigned i, unsigned j) {
      const int column = static_cast<int>(Tile::column_quad(j)) * kQuad;
      if (static_cast<int>(Tile::row(i)) >= rows) return;
      store_quad(product.op.c + (top + Tile::row(i)) * shape.n + left + column, FloatQuad(total),
                 columns - column, product.c_aligned);
    });
  }
}

template <class Tile>
std::size_t tile_count(const MatmulShape& shape) {
  return ceil_div(shape.m, Tile::kRows) * ceil_div(shape.n, Tile::kColumns);
}

template <class Tile>
void launch_tiles(const Launch& on, const ops::Matmul& op) {
  const bool transposed = op.shape.layout == MatmulLayout::NByK;
  const TiledProduct product{op,
                             ceil_div(op.shape.n, Tile::kColumns),
                             tile_count<Tile>(op.shape),
                             quads_align(op.shape.k, op.a),
                             quads_align(transposed ? op.shape.k : op.shape.n, op.b),
                             quads_align(op.shape.n, op.c)};
  launch_blocks(on,
                transposed ? tiled_matmul_kernel<Tile, MatmulLayout::NByK>
                           : tiled_matmul_kernel<Tile, MatmulLayout::KByN>,
                product.tiles, Tile::kThreads, sizeof(TiledMemory<Tile>), product);
}

}  // namespace

void launch_tiled_matmul(const Launch& on, const ops::Matmul& op) {
  const bool large = on.variant == detail::kAutomaticVariant
                         ? 4 * tile_count<LargeTile>(op.shape) >= 3 * on.multiprocessors
                         : on.variant == kLargeTileVariant;
  large ? launch_tiles<LargeTile>(on, op) : launch_tiles<SmallTile>(on, op);
}

void list_tiled_matmul_kernels(KernelList& kernels) {
  using enum MatmulLayout;
  kernels.push_back(kernel("matmul_small_tiles", tiled_matmul_kernel<SmallTile, KByN>));
  kernels.push_back(kernel("matmul_small_tiles_transposed", tiled_matmul_kernel<SmallTile, NByK>));
  kernels.push_back(kernel("matmul_large_tiles", tiled_matmul_kernel<LargeTile, KByN>));
  kernels.push_back(kernel("matmul_large_tiles_transposed", tiled_matmul_kernel<LargeTile, NByK>));
}

}  // namespace myelin::cu
