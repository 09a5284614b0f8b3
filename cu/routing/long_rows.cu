// Rows of several tiles, with a warp to a tile. A softmax whose row fits one block's registers
// reads it once. Otherwise the tiles spread over the device, and each step is a launch.
#include "cu/routing/launchers.hpp"
#include "cu/routing/results.cuh"
#include "cu/routing/tile.cuh"

namespace myelin::cu {
namespace {

using detail::kRowTile;

__global__ void __launch_bounds__(bits::kMostResidentTiles* kWarpSize)
    softmax_resident_kernel(ops::Softmax op) {
  __shared__ float tops[bits::kMostResidentTiles];
  __shared__ float sums[bits::kMostResidentTiles];
  const Team team;
  const auto columns = static_cast<unsigned>(op.shape.columns);
  const unsigned warp = threadIdx.x / kWarpSize;
  const bool reads_a_tile = team.lane() < blockDim.x / kWarpSize;
  for (std::size_t row = blockIdx.x; row < op.shape.rows; row += gridDim.x) {
    const std::size_t start = row * columns + warp * kRowTile;
    WholeTile tile(team, op.x + start, min(columns - warp * kRowTile, kRowTile));
    tile.clean(ScoreKind::Logits);
    const float own_top = team.largest(tile.largest());
    if (team.lane() == 0) tops[warp] = own_top;
    __syncthreads();
    const float top = team.largest(reads_a_tile ? tops[team.lane()] : own_top);

    const float own_sum = team.sum(tile.exponentiate(top).plain);
    if (team.lane() == 0) sums[warp] = own_sum;
    __syncthreads();
    const float sum = team.sum(reads_a_tile ? sums[team.lane()] : 0.0F);
    tile.scale(1.0F / bits::denominator(top, sum, columns));
    tile.store(op.y + start);
  }
}

/// The scores, and what the launches tell each other of their tiles.
struct TiledRows {
  const float* scores;
  ScoreShape shape;
  std::size_t tiles;
  /// How many warps share a row. Each of them reads what is known of all its tiles.
  std::size_t warps;
  Contender* firsts;
  bits::RowSums* sums;
  const float* bias = nullptr;
  float bias_scale = 0;

  TiledRows(const Launch& on, const float* given_scores, const ScoreShape& given_shape)
      : scores(given_scores),
        shape(given_shape),
        tiles(ceil_div(shape.columns, kRowTile)),
        warps(std::min<std::size_t>(tiles, on.narrow_grid ? 2 : 1024)),
        firsts(reinterpret_cast<Contender*>(on.workspace + ops::RoutingWorkspace::kSlotsBytes)),
        sums(reinterpret_cast<bits::RowSums*>(firsts + shape.rows * tiles)) {}

  unsigned grid(const Launch& on) const { return grid_for(on, shape.rows * warps * kWarpSize); }

  __device__ std::size_t start(std::size_t row, std::size_t tile) const {
    return row * shape.columns + tile * kRowTile;
  }

  /// A bias takes half as many registers again, so its kernels are others.
  template <bool Biased>
  __device__ WholeTile load(std::size_t row, std::size_t tile) const {
    WholeTile values({}, scores + start(row, tile),
                     count_from(tile * kRowTile, shape.columns, kRowTile));
    if constexpr (Biased) values.add(bias_scale, bias + start(row, tile));
    values.clean(shape.kind);
    return values;
  }

  __device__ Contender first_of(std::size_t row) const {
    Contender mine;
    for (std::size_t tile = lane_index(); tile < tiles; tile += kWarpSize) {
      mine.challenge(firsts[row * tiles + tile]);
    }
    return first_in_warp(mine);
  }

  __device__ bits::RowSums sums_of(std::size_t row) const {
    bits::RowSums slot{};
    for (std::size_t tile = lane_index(); tile < tiles; tile += detail::kRowSlots) {
      const bits::RowSums part = sums[row * tiles + tile];
      slot = {slot.plain + part.plain, slot.weighted + part.weighted};
    }
    return Team{}.sum(slot);
  }

  /// Calls body(row, tile, prepare(row)) for this warp's tiles.
  template <class Prepare, class Body>
  __device__ void for_each_tile(const Prepare& prepare, const Body& body) const {
    for (std::size_t i = warp_index(); i < shape.rows * warps; i += warp_count()) {
      const std::size_t row = i / warps;
      const auto prepared = prepare(row);
      for (std::size_t tile = i % warps; tile < tiles; tile += warps) body(row, tile, prepared);
    }
  }
};
static_assert(sizeof(Contender) + sizeof(bits::RowSums) == ops::RoutingWorkspace::kTileBytes);

template <bool Biased>
__global__ void tile_firsts_kernel(TiledRows rows) {
  const auto firsts_of = [&](std::size_t row) { return rows.firsts + row * rows.tiles; };
  rows.for_each_tile(firsts_of, [&](std::size_t row, std::size_t tile, Contender* firsts) {
    // The index wraps in a row too long for a top-k, and then only the value is used.
    const auto origin = static_cast<unsigned>(tile * kRowTile);
    const Contender first = first_in_warp(rows.load<Biased>(row, tile).first(origin));
    if (lane_index() == 0) firsts[tile] = first;
  });
}

template <bool Biased>
__global__ void tile_sums_kernel(TiledRows rows) {
  const auto top_of = [&](std::size_t row) { return rows.first_of(row).value; };
  rows.for_each_tile(top_of, [&](std::size_t row, std::size_t tile, float top) {
    const bits::RowSums sums = Team{}.sum(rows.load<Biased>(row, tile).sums(rows.shape.kind, top));
    if (lane_index() == 0) rows.sums[row * rows.tiles + tile] = sums;
  });
}

__global__ void softmax_tiles_kernel(TiledRows rows, float* y) {
  struct Scaling {
    float top;
    float inverse;
  };
  const auto scaling_of = [&](std::size_t row) {
    const float top = rows.first_of(row).value;
    return Scaling{top, 1.0F / bits::denominator(top, rows.sums_of(row).plain, rows.shape.columns)};
  };
  rows.for_each_tile(scaling_of, [&](std::size_t row, std::size_t tile, Scaling scaling) {
    WholeTile values = rows.load<false>(row, tile);
    values.exponentiate(scaling.top);
    values.scale(scaling.inverse);
    values.store(y + rows.start(row, tile));
  });
}

/// A warp takes a row. After each choice it reads that tile again, for the tile's next contender.
template <bool Biased>
__global__ void route_tiles_kernel(TiledRows rows, ops::RouteRows op) {
  for (std::size_t row = warp_index(); row < rows.shape.rows; row += warp_count()) {
    const bits::RowSums sums = op.needs_sums() ? rows.sums_of(row) : bits::RowSums{1, 0};
    write_results(op, Team{}, row, true, rows.first_of(row), sums, [&](const Contender& taken) {
      const unsigned tile = taken.index / kRowTile;
      const Contender next =
          first_in_warp(rows.load<Biased>(row, tile).first_after(taken, tile * kRowTile));
      // No other lane reads this place, so no barrier is needed.
      if (lane_index() == tile % kWarpSize) rows.firsts[row * rows.tiles + tile] = next;
      return rows.first_of(row);
    });
  }
}

template <bool Biased>
void launch_routes(const Launch& on, const ops::RouteRows& op) {
  TiledRows rows(on, op.scores, op.shape);
  rows.bias = op.bias;
  rows.bias_scale = op.bias_scale;
  tile_firsts_kernel<Biased><<<rows.grid(on), kBlockThreads, 0, on.stream>>>(rows);
  if (op.needs_sums()) {
    tile_sums_kernel<Biased><<<rows.grid(on), kBlockThreads, 0, on.stream>>>(rows);
  }
  const unsigned grid = grid_for(on, op.shape.rows * kWarpSize);
  route_tiles_kernel<Biased><<<grid, kBlockThreads, 0, on.stream>>>(rows, op);
}

}  // namespace

void launch_resident_rows(const Launch& on, const ops::Softmax& op) {
  const auto threads = static_cast<unsigned>(ceil_div(op.shape.columns, kRowTile) * kWarpSize);
  softmax_resident_kernel<<<grid_for(on, op.shape.rows, 1), threads, 0, on.stream>>>(op);
}

void launch_long_rows(const Launch& on, const ops::Softmax& op) {
  const TiledRows rows(on, op.x, op.shape);
  tile_firsts_kernel<false><<<rows.grid(on), kBlockThreads, 0, on.stream>>>(rows);
  tile_sums_kernel<false><<<rows.grid(on), kBlockThreads, 0, on.stream>>>(rows);
  softmax_tiles_kernel<<<rows.grid(on), kBlockThreads, 0, on.stream>>>(rows, op.y);
}

void launch_long_rows(const Launch& on, const ops::RouteRows& op) {
  op.bias != nullptr ? launch_routes<true>(on, op) : launch_routes<false>(on, op);
}

void list_long_row_kernels(KernelList& kernels) {
  kernels.push_back(kernel("softmax_resident", softmax_resident_kernel));
  kernels.push_back(kernel("row_tile_firsts", tile_firsts_kernel<false>));
  kernels.push_back(kernel("row_tile_sums", tile_sums_kernel<false>));
  kernels.push_back(kernel("softmax_tiles", softmax_tiles_kernel));
  kernels.push_back(kernel("route_tiles", route_tiles_kernel<false>));
  kernels.push_back(kernel("biased_tile_firsts", tile_firsts_kernel<true>));
  kernels.push_back(kernel("biased_tile_sums", tile_sums_kernel<true>));
  kernels.push_back(kernel("route_biased_tiles", route_tiles_kernel<true>));
}

}  // namespace myelin::cu
