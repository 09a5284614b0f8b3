// Exact scores of all pairs: as a matrix, or as the best of each group of keys.
#include "cu/similarity/entries.cuh"
#include "cu/similarity/sums.cuh"

namespace myelin::cu {
namespace {

constexpr unsigned kQueries = bits::kScoreQueries;
constexpr unsigned kBlockWarps = kBlockThreads / kWarpSize;
using Tile = ScoreTile<kQueries>;

/// Rows past the last repeat it.
template <class Index>
__device__ auto rows_from(const float* rows, std::size_t dim, Index first, Index count) {
  return [=](unsigned row) { return rows + min(first + row, count - 1) * dim; };
}

/// Neighbouring warps take the same keys, so that those come from memory once.
__global__ void __launch_bounds__(kBlockThreads)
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
__global__ void __launch_bounds__(kBlockThreads) score_groups(Round round, Slots slots) {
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

void list_score_kernels(KernelList& kernels) {
  kernels.push_back(kernel("score_pairs", score_pairs));
  kernels.push_back(kernel("score_groups", score_groups));
}

}  // namespace myelin::cu
