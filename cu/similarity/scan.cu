// The filter: int8 products on the tensor cores, boiled down to three ranks a group of keys.
//
// Queries are the rows of mma and keys its columns. A thread ends up with the sums of one whole
// group for each of its queries, so it needs no shuffle, no atomic and no branch on the data.
#include <iterator>

#include "cu/common/tile_loop.cuh"
#include "cu/similarity/round.hpp"

namespace myelin::cu {
namespace {

constexpr unsigned kTileKeys = bits::kFilterKeys;
constexpr unsigned kTileGroups = kTileKeys / kGroupKeys;
constexpr unsigned kStepPlanes = ops::FilterLayout::kStepPlanes;
/// mma takes vectors eight at a time, and gives a thread two columns of them.
constexpr unsigned kFragment = 8;
constexpr unsigned kFragments = kTileKeys / kFragment;

/// The three highest so far.
struct Ranks {
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  std::uint32_t third = 0;

  __device__ void add(std::uint32_t rank) {
    third = max(third, min(second, rank));
    second = max(second, min(first, rank));
    first = max(first, rank);
  }
};

__device__ std::uint32_t with_place(float biased, std::uint32_t place) {
  return (__float_as_uint(biased) & ~kPlaceBits) | place;
}

/// The place took the lowest bits, so those are read as ones.
__device__ std::uint32_t raised(std::uint32_t rank, float margin) {
  return with_place(__uint_as_float(rank | kPlaceBits) + margin, rank & kPlaceBits);
}

/// A warp's sums for 8 * `Rows` queries and a tile of keys.
template <unsigned Rows>
class WarpSums {
 public:
  template <unsigned Queries>
  __device__ void add(const Int8Tile<kStepPlanes, Queries>& queries, unsigned first_query,
                      const Int8Tile<kStepPlanes, kTileKeys>& keys) {
    uint4 rows[Rows];
#pragma unroll
    for (unsigned row = 0; row < Rows; ++row) {
      rows[row] = queries.fragment(0, first_query + row * kFragment);
    }
#pragma unroll
    for (unsigned at = 0; at < kFragments; ++at) {
      const uint4 column = keys.fragment(0, at * kFragment);
#pragma unroll
      for (unsigned row = 0; row < Rows; row += 2) {
        const uint4 upper = rows[row];
        const uint4 lower = rows[row + 1];
        mma_int8(sums_[row][at], sums_[row + 1][at], {upper.x, upper.y}, {lower.x, lower.y},
                 {column.x, column.y});
        mma_int8(sums_[row][at], sums_[row + 1][at], {upper.z, upper.w}, {lower.z, lower.w},
                 {column.z, column.w});
      }
    }
  }

  /// Writes the ranks of the tile's groups, and starts again from zero.
  __device__ void finish(const Round& round, const Filter& filter, unsigned first_query,
                         unsigned tile) {
    const unsigned own_query = first_query + lane_index() / kTileGroups;
    const unsigned group = tile * kTileGroups + lane_index() % kTileGroups;
    const auto terms_of = [&](unsigned row) {
      return round.query_terms + min(own_query + row * kFragment, round.query_count - 1);
    };
    float2 queries[Rows];
#pragma unroll
    for (unsigned row = 0; row < Rows; ++row)
      queries[row] = {terms_of(row)->along, terms_of(row)->step};

    const auto* key_pairs = reinterpret_cast<const float4*>(filter.terms + tile * kTileKeys) +
                            lane_index() % kTileGroups;
    Ranks ranks[Rows];
#pragma unroll
    for (unsigned at = 0; at < kFragments; ++at) {
      const float4 pair = __ldg(key_pairs + at * kTileGroups);
#pragma unroll
      for (unsigned row = 0; row < Rows; ++row) {
        ranks[row].add(with_place(take(sums_[row][at][0], queries[row], {pair.x, pair.y}), 2 * at));
        ranks[row].add(
            with_place(take(sums_[row][at][1], queries[row], {pair.z, pair.w}), 2 * at + 1));
      }
    }

    const float2 error = __ldg(filter.errors + group);
#pragma unroll
    for (unsigned row = 0; row < Rows; ++row) {
      const unsigned query = own_query + row * kFragment;
      if (query >= round.query_count) continue;
      const QueryTerms& terms = round.query_terms[query];
      const float margin = fmaf(terms.reach, error.y, fmaf(terms.loss, error.x, terms.slack));
      const unsigned at = query * round.row_groups + group;
      round.firsts[at] = raised(ranks[row].first, margin);
      round.others[at] = {raised(ranks[row].second, margin), raised(ranks[row].third, margin)};
    }
  }

 private:
  /// The biased estimate of a cosine, from the along and step of its query and its key.
  __device__ static float take(std::uint32_t& sum, float2 query, float2 key) {
    const auto product = static_cast<float>(static_cast<std::int32_t>(sum));
    sum = 0;
    return fmaf(product * key.y, query.y, fmaf(query.x, key.x, detail::filter::kBias));
  }

  std::uint32_t sums_[Rows][kFragments][2] = {};
};

/// A place in a block's walk: down the depth of one tile of keys, then on to its next tile.
struct Walk {
  unsigned tile;
  unsigned step = 0;

  /// Whether that was a tile's last step.
  __device__ bool advance(unsigned steps, unsigned tile_stride) {
    if (++step != steps) return false;
    step = 0;
    tile += tile_stride;
    return true;
  }
};

/// One ring runs through all of a block's tiles, so that short vectors too keep copies in flight.
/// Neighbouring blocks take the same keys, so that those come from memory once.
template <unsigned Warps, unsigned Rows>
__global__ void __launch_bounds__(Warps* kWarpSize)
    scan(Round round, Filter filter, unsigned query_blocks, unsigned tile_stride) {
  constexpr unsigned kThreads = Warps * kWarpSize;
  constexpr unsigned kQueries = Warps * Rows * kFragment;
  constexpr unsigned kStepChunks = kStepPlanes * kTileKeys;
  struct Step {
    Int8Tile<kStepPlanes, kTileKeys> keys;
    Int8Tile<kStepPlanes, kQueries> queries;
  };
  __shared__ Ring<Step, 3, 1> ring;
  if (blockIdx.x == 0 && threadIdx.x == 0) round.floods[0] = 0;

  const unsigned block_query = blockIdx.x % query_blocks * kQueries;
  const unsigned warp_query = threadIdx.x / kWarpSize * Rows * kFragment;
  const unsigned first_tile = blockIdx.x / query_blocks;
  const unsigned own_tiles = ((round.key_count - 1) / kTileKeys - first_tile) / tile_stride + 1;

  const Int8TileReader<kStepPlanes, kQueries, kThreads> query_start(round.query_codes,
                                                                    round.query_count, block_query);
  auto query_reader = query_start;
  Walk fetched{first_tile};
  const auto fetch = [&](Step& step) {
    const uint4* from = filter.codes + threadIdx.x +
                        (fetched.tile * filter.planes + fetched.step * kStepPlanes) * kTileKeys;
#pragma unroll
    for (unsigned chunk = 0; chunk < kStepChunks; chunk += kThreads) {
      copy_async(&step.keys.chunks[chunk / kTileKeys][chunk % kTileKeys + threadIdx.x],
                 from + chunk);
    }
    query_reader.fetch(step.queries);
    if (fetched.advance(filter.steps, tile_stride)) query_reader = query_start;
  };

  WarpSums<Rows> sums;
  Walk used{first_tile};
  const auto use = [&](const Step& step) {
    sums.add(step.queries, warp_query, step.keys);
    const unsigned tile = used.tile;
    if (used.advance(filter.steps, tile_stride)) {
      sums.finish(round, filter, block_query + warp_query, tile);
    }
  };
  ring.run(own_tiles * filter.steps, true, block_query + warp_query < round.query_count, fetch,
           use);
}

__global__ void __launch_bounds__(kBlockThreads)
    spread_bounds(Round round, float* bounds, std::size_t row) {
  for (auto pair = static_cast<unsigned>(thread_index());
       pair < round.query_count * round.key_count; pair += thread_count()) {
    const unsigned query = pair / round.key_count;
    const unsigned key = pair % round.key_count;
    const unsigned at = query * round.row_groups + key / kGroupKeys;
    const uint2 others = round.others[at];
    std::uint32_t rank = round.firsts[at];
    if ((rank & kPlaceBits) != key % kGroupKeys) rank = others.x;
    if ((rank & kPlaceBits) != key % kGroupKeys) rank = others.y;
    const float biased = __uint_as_float(min(rank | kPlaceBits, kUnbounded));
    bounds[query * row + key] = fmaxf(biased - detail::filter::kBias, 0);
  }
}

struct Shape {
  const char* name;
  void (*function)(Round, Filter, unsigned, unsigned);
  unsigned threads;
  unsigned queries;
  /// How many blocks the registers and shared memory of an H100's multiprocessor hold.
  unsigned resident;
};

template <unsigned Warps, unsigned Rows>
constexpr Shape shape_of(const char* name, unsigned resident) {
  static_assert(Warps * Rows * kFragment <= bits::kFilterMostQueries);
  return {name, scan<Warps, Rows>, Warps * kWarpSize, Warps * Rows * kFragment, resident};
}

constexpr Shape kShapes[] = {shape_of<1, 2>("scan_16", 8), shape_of<4, 2>("scan_64", 3),
                             shape_of<4, 4>("scan_128", 2)};

}  // namespace

int scan_shapes() { return static_cast<int>(std::size(kShapes)); }

int best_scan_shape(unsigned queries) {
  int shape = 0;
  while (shape + 1 < scan_shapes() && kShapes[shape].queries < queries) ++shape;
  return shape;
}

void launch_scan(const Launch& on, const Round& round, const Filter& filter, int shape) {
  const Shape& chosen = kShapes[shape];
  const std::size_t query_blocks = ceil_div(round.query_count, chosen.queries);
  const std::size_t tile_stride = std::clamp<std::size_t>(
      on.multiprocessors * (on.narrow_grid ? 1 : chosen.resident) / query_blocks, 1,
      ceil_div(round.key_count, kTileKeys));
  chosen.function<<<query_blocks * tile_stride, chosen.threads, 0, on.stream>>>(
      round, filter, query_blocks, tile_stride);
}

void launch_spread_bounds(const Launch& on, const Round& round, float* bounds, std::size_t row) {
  const unsigned blocks = grid_for(on, std::size_t{round.query_count} * round.key_count);
  spread_bounds<<<blocks, kBlockThreads, 0, on.stream>>>(round, bounds, row);
}

void list_scan_kernels(KernelList& kernels) {
  for (const Shape& shape : kShapes) kernels.push_back(kernel(shape.name, shape.function));
  kernels.push_back(kernel("spread_bounds", spread_bounds));
}

}  // namespace myelin::cu
