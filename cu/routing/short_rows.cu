// Rows of one tile. A team of lanes reads a row once, and keeps it in registers.
#include <bit>

#include "cu/routing/launchers.hpp"
#include "cu/routing/results.cuh"
#include "cu/routing/tile.cuh"

namespace myelin::cu {
namespace {

using bits::kFewestLaneQuads;
using bits::kTileLaneQuads;
constexpr unsigned kHalfLaneQuads = kTileLaneQuads / 2;
/// Leaves each thread 64 registers, and has 32 rows in flight on each multiprocessor.
constexpr unsigned kResidentBlocks = 4;

/// Calls body(team, row, is_own) for this thread's rows. Past the last row, a team repeats that one
/// for the sake of the others in its warp. Only the narrowest tiles have teams below a warp.
template <unsigned Quads, class Body>
__device__ inline void for_each_row(std::size_t rows, unsigned lanes_log2, const Body& body) {
  if constexpr (Quads == kFewestLaneQuads) {
    const unsigned teams = kWarpSize >> lanes_log2;
    for (std::size_t first = warp_index() * teams; first < rows; first += warp_count() * teams) {
      const std::size_t row = first + (lane_index() >> lanes_log2);
      body(Team{1U << lanes_log2}, min(row, rows - 1), row < rows);
    }
  } else {
    for (std::size_t row = warp_index(); row < rows; row += warp_count()) body(Team{}, row, true);
  }
}

template <unsigned Quads>
__global__ void __launch_bounds__(kBlockThreads, kResidentBlocks)
    softmax_short_kernel(ops::Softmax op, unsigned lanes_log2) {
  const auto columns = static_cast<unsigned>(op.shape.columns);
  for_each_row<Quads>(op.shape.rows, lanes_log2, [&](Team team, std::size_t row, bool is_own) {
    const std::size_t start = row * columns;
    RowTile<Quads> tile(team, op.x + start, columns);
    tile.clean(ScoreKind::Logits);
    const float top = team.largest(tile.largest());
    const float sum = team.sum(tile.exponentiate(top).plain);
    tile.scale(1.0F / bits::denominator(top, sum, columns));
    if (is_own) tile.store(op.y + start);
  });
}

template <unsigned Quads>
__global__ void __launch_bounds__(kBlockThreads, kResidentBlocks)
    route_short_kernel(ops::RouteRows op, unsigned lanes_log2) {
  const auto columns = static_cast<unsigned>(op.shape.columns);
  for_each_row<Quads>(op.shape.rows, lanes_log2, [&](Team team, std::size_t row, bool is_own) {
    const float* const scores = op.scores + row * columns;
    RowTile<Quads> tile(team, scores, columns);
    if (op.bias != nullptr) tile.add(op.bias_scale, op.bias + row * columns);
    tile.clean(op.shape.kind);
    Contender mine = tile.first();
    const Contender first = team.first(mine);
    bits::RowSums sums{1, 0};
    if (op.needs_sums()) sums = team.sum(tile.sums(op.shape.kind, first.value));

    write_results(op, team, row, is_own, first, sums, [&](const Contender& taken) {
      if constexpr (Quads == kFewestLaneQuads) {
        mine = tile.first_after(taken);
      } else {
        // Only the lane that held it needs another contender. All lanes look for that one, each at
        // one of its scores, which are still in the cache.
        const unsigned holder = taken.index / detail::kRowQuad % kWarpSize;
        const unsigned column = WholeTile::column_of(team.lane(), holder, kWarpSize);
        Contender rival;
        if (column < columns) {
          float score = scores[column];
          if (op.bias != nullptr)
            score = fmaf(op.bias_scale, op.bias[row * columns + column], score);
          rival = {bits::cleaned<DeviceMath>(score, op.shape.kind), column};
        }
        rival = first_in_warp(taken.comes_before(rival) ? rival : Contender{});
        if (team.lane() == holder) mine = rival;
      }
      return team.first(mine);
    });
  });
}

template <class Op>
using RowKernel = void (*)(Op, unsigned);

/// The kernels are for tiles of a quarter, a half and all of the full width.
template <class Op>
void launch_narrowest(const Launch& on, const Op& op, const RowKernel<Op> (&kernels)[3]) {
  const std::size_t wanted =
      std::bit_ceil(ceil_div(op.shape.columns, kFewestLaneQuads * detail::kRowQuad));
  const std::size_t lanes = std::min<std::size_t>(wanted, kWarpSize);
  const RowKernel<Op> chosen = kernels[std::countr_zero(wanted / lanes)];
  chosen<<<grid_for(on, op.shape.rows * lanes), kBlockThreads, 0, on.stream>>>(
      op, std::countr_zero(lanes));
}

}  // namespace

void launch_short_rows(const Launch& on, const ops::Softmax& op) {
  launch_narrowest(on, op,
                   {softmax_short_kernel<kFewestLaneQuads>, softmax_short_kernel<kHalfLaneQuads>,
                    softmax_short_kernel<kTileLaneQuads>});
}

void launch_short_rows(const Launch& on, const ops::RouteRows& op) {
  launch_narrowest(on, op,
                   {route_short_kernel<kFewestLaneQuads>, route_short_kernel<kHalfLaneQuads>,
                    route_short_kernel<kTileLaneQuads>});
}

void list_short_row_kernels(KernelList& kernels) {
  kernels.push_back(kernel("softmax_256", softmax_short_kernel<kFewestLaneQuads>));
  kernels.push_back(kernel("softmax_512", softmax_short_kernel<kHalfLaneQuads>));
  kernels.push_back(kernel("softmax_1024", softmax_short_kernel<kTileLaneQuads>));
  kernels.push_back(kernel("route_256", route_short_kernel<kFewestLaneQuads>));
  kernels.push_back(kernel("route_512", route_short_kernel<kHalfLaneQuads>));
  kernels.push_back(kernel("route_1024", route_short_kernel<kTileLaneQuads>));
}

}  // namespace myelin::cu
