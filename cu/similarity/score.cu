// Exact scores: of all pairs, as a matrix or as the best of each group of keys, or of listed keys.
#include "cu/similarity/entries.cuh"
#include "cu/similarity/sums.cuh"

namespace myelin::cu {
namespace {

constexpr unsigned kQueries = bits::kScoreQueries;
constexpr unsigned kBlockWarps = kBlockThreads / kWarpSize;
using Tile = ScoreTile<kQueries>;

/// Neighbouring warps take the same keys, so that those come from memory once.
__global__ void __launch_bounds__(kBlockThreads, 2)
    score_pairs(ops::CosineBatched op, std::size_t query_tiles, std::size_t tiles) {
  const CosineShape shape = op.in.shape;
  for (std::size_t tile = warp_index(); tile < tiles; tile += warp_count()) {
    const std::size_t first_query = tile % query_tiles * kQueries;
    const std::size_t first_key = tile / query_tiles * Tile::kKeys;
    const float score =
        Tile::score(shape.dim, rows_from(op.in.queries, shape.dim, first_query, shape.queries),
                    rows_from(op.in.keys, shape.dim, first_key, shape.keys));
    const std::size_t query = first_query + Tile::query();
    const std::size_t key = first_key + Tile::key();
    if (query < shape.queries && key < shape.keys) op.scores[query * shape.keys + key] = score;
  }
}

/// The whole grid shares the queries that go the exact way, however few they are.
__global__ void __launch_bounds__(kBlockThreads, 2) score_groups(Round round, Slots slots) {
  const unsigned count = round.exact_count();
  if (count == 0) return;
  const unsigned query_tiles = (count - 1) / kQueries + 1;
  const auto warp = static_cast<unsigned>(warp_index());
  const unsigned group_stride = gridDim.x * kBlockWarps / query_tiles;
  if (warp / query_tiles >= group_stride) return;

  const unsigned first = warp % query_tiles * kQueries;
  const auto query_at = [&](unsigned i) { return round.exact_query(min(first + i, count - 1)); };
  const auto row_at = [&](unsigned i) { return round.queries + query_at(i) * round.dim; };
  const unsigned query = query_at(Tile::query());
  const bool writes = first + Tile::query() < count && Tile::key() == 0;
  const Entry ceiling = ceiling_of(slots, query);
  for (unsigned group = warp / query_tiles; group < round.group_count; group += group_stride) {
    const unsigned end = min((group + 1) * kGroupKeys, round.key_count);
    Entry best = kNoEntry;
#pragma unroll 1
    for (unsigned first_key = group * kGroupKeys; first_key < end; first_key += Tile::kKeys) {
      const float score =
          Tile::score(round.dim, row_at, rows_from(round.keys, round.dim, first_key, end));
      const Entry entry = entry_of(score, round.first_key + min(first_key + Tile::key(), end - 1));
      if (entry < ceiling) best = max(best, entry);
    }
#pragma unroll
    for (unsigned distance = 1; distance < Tile::kKeys; distance *= 2) {
      best = max(best, __shfl_xor_sync(kAllLanes, best, distance));
    }
    if (writes) round.others[query * round.row_groups + group] = halves_of(best);
  }
}

/// Few warps to a block, so that one query's list spreads over many multiprocessors.
constexpr unsigned kListWarps = 2;

/// A row of the grid takes a query. A number past the round's keys gets no score.
__global__ void __launch_bounds__(kListWarps* kWarpSize, 12) score_lists(Round round) {
  using ListTile = ScoreTile<1>;
  const unsigned query = blockIdx.y;
  const unsigned length = round.list_lengths[query];
  if (length > round.row_candidates) return;
  const std::uint32_t* list = round.list(query);
  const auto query_row = [&](unsigned /*i*/) { return round.queries + query * round.dim; };
  for (unsigned first = (blockIdx.x * kListWarps + threadIdx.x / kWarpSize) * ListTile::kKeys;
       first < length; first += gridDim.x * kListWarps * ListTile::kKeys) {
    const float score = ListTile::score(round.dim, query_row, [&](unsigned i) {
      return round.keys + min(list[min(first + i, length - 1)], round.key_count - 1) * round.dim;
    });
    const unsigned at = first + ListTile::key();
    if (lane_index() % ListTile::kLanesPerPair != 0 || at >= length) continue;
    round.list_scores(query)[at] = list[at] < round.key_count ? score : kNoScore;
  }
}

}  // namespace

void launch(const Launch& on, const ops::CosineBatched& op) {
  const std::size_t query_tiles = ceil_div(op.in.shape.queries, kQueries);
  const std::size_t tiles = query_tiles * ceil_div(op.in.shape.keys, Tile::kKeys);
  score_pairs<<<grid_for(on, tiles, kBlockWarps), kBlockThreads, 0, on.stream>>>(op, query_tiles,
                                                                                 tiles);
}

void launch_score_groups(const Launch& on, const Round& round, const Slots& slots) {
  // Few blocks, since after the filter they mostly have nothing to do.
  constexpr std::size_t kWarpsPerProcessor = 2 * kBlockWarps;
  const std::size_t query_tiles = ceil_div(round.query_count, kQueries);
  const std::size_t warps =
      std::clamp(on.multiprocessors * (on.narrow_grid ? 1 : kWarpsPerProcessor), query_tiles,
                 query_tiles * round.group_count);
  const auto blocks = static_cast<unsigned>(ceil_div(warps, kBlockWarps));
  score_groups<<<blocks, kBlockThreads, 0, on.stream>>>(round, slots);
}

void launch_score_lists(const Launch& on, const Round& round) {
  constexpr std::size_t kFewestBlocks = 16;
  const std::size_t blocks =
      std::min(std::max(2 * on.multiprocessors / round.query_count, kFewestBlocks),
               ceil_div(round.key_count, kListWarps * Tile::kKeys));
  const dim3 grid(on.narrow_grid ? 1 : blocks, round.query_count);
  score_lists<<<grid, kListWarps * kWarpSize, 0, on.stream>>>(round);
}

void list_score_kernels(KernelList& kernels) {
  kernels.push_back(kernel("score_lists", score_lists));
  kernels.push_back(kernel("score_pairs", score_pairs));
  kernels.push_back(kernel("score_groups", score_groups));
}

}  // namespace myelin::cu
