// The filter: int8 products on the tensor cores, boiled down to three ranks a group of keys.
//
// Queries are the rows of mma and keys its columns. A thread ends up with the sums of one whole
// group for each of its queries, so it needs no shuffle, no atomic and no branch on the data.
#include <iterator>
#include <utility>

#include "cu/common/tile_loop.cuh"
#include "cu/similarity/ranks.cuh"

namespace myelin::cu {
namespace {

constexpr unsigned kTileKeys = bits::kFilterKeys;
constexpr unsigned kTileGroups = kTileKeys / kGroupKeys;
constexpr unsigned kStepPlanes = ops::FilterLayout::kStepPlanes;
/// mma takes vectors eight at a time, and gives a thread two columns of them.
constexpr unsigned kFragment = 8;
constexpr unsigned kFragments = kTileKeys / kFragment;

/// The terms of a tile's keys and the errors of its groups. They come through the ring with its
/// last step, since a load at the tile's end would have the tensor cores wait for memory.
struct TileTerms {
  static constexpr unsigned kPairs = kTileKeys / 2;
  uint4 pairs[kPairs];
  uint2 errors[kTileGroups];

  template <unsigned Threads>
  __device__ void fetch(const Filter& filter, unsigned tile) {
    const auto* const terms = reinterpret_cast<const uint4*>(filter.terms) + tile * kPairs;
#pragma unroll
    for (unsigned first = 0; first < kPairs; first += Threads) {
      const unsigned pair = first + threadIdx.x;
      if (Threads <= kPairs || pair < kPairs) copy_async(pairs + pair, terms + pair);
    }
    if (threadIdx.x >= kTileGroups) return;
    const auto* const all_errors = reinterpret_cast<const uint2*>(filter.errors);
    copy_async(errors + threadIdx.x, all_errors + tile * kTileGroups + threadIdx.x, true);
  }
};

/// A warp's sums for 8 * `Rows` queries and a tile of keys.
template <unsigned Rows>
class WarpSums {
 public:
  template <unsigned Queries>
  __device__ void add(const Int8Tile<kStepPlanes, Queries>& queries, unsigned first_query,
                      const Int8Tile<kStepPlanes, kTileKeys>& keys) {
    uint4 rows[Rows / 2][2];
#pragma unroll
    for (unsigned row = 0; row < Rows; row += 2) {
      rows[row / 2][0] = queries.tall_fragment(0, first_query + row * kFragment);
      rows[row / 2][1] = queries.tall_fragment(2, first_query + row * kFragment);
    }
#pragma unroll
    for (unsigned at = 0; at < kFragments; ++at) {
      const uint4 column = keys.fragment(0, at * kFragment);
#pragma unroll
      for (unsigned row = 0; row < Rows; row += 2) {
        const auto [near, far] = rows[row / 2];
        mma_int8(sums_[row][at], sums_[row + 1][at], {near.x, near.z}, {near.y, near.w},
                 {column.x, column.y});
        mma_int8(sums_[row][at], sums_[row + 1][at], {far.x, far.z}, {far.y, far.w},
                 {column.z, column.w});
      }
    }
  }

  /// Writes the ranks of the tile's groups, and starts again from zero.
  __device__ void finish(const Round& round, const TileTerms& keys, unsigned first_query,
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

    const auto* key_pairs =
        reinterpret_cast<const float4*>(keys.pairs) + lane_index() % kTileGroups;
    Ranks ranks[Rows];
#pragma unroll
    for (unsigned at = 0; at < kFragments; ++at) {
      const float4 pair = key_pairs[at * kTileGroups];
#pragma unroll
      for (unsigned row = 0; row < Rows; ++row) {
        ranks[row].add(with_place(take(sums_[row][at][0], queries[row], {pair.x, pair.y}), 2 * at));
        ranks[row].add(
            with_place(take(sums_[row][at][1], queries[row], {pair.z, pair.w}), 2 * at + 1));
      }
    }

    const float2 error = reinterpret_cast<const float2*>(keys.errors)[lane_index() % kTileGroups];
#pragma unroll
    for (unsigned row = 0; row < Rows; ++row) {
      const unsigned query = own_query + row * kFragment;
      if (query >= round.query_count) continue;
      ranks[row].write(round, query, group, error);
    }
  }

 private:
  __device__ static float take(std::uint32_t& sum, float2 query, float2 key) {
    return estimate(std::exchange(sum, 0), query, key);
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

template <unsigned Queries>
struct Step {
  Int8Tile<kStepPlanes, kTileKeys> keys;
  Int8Tile<kStepPlanes, Queries> queries;
  TileTerms terms;
};

/// One ring runs through all of a block's tiles, so that short vectors too keep copies in flight.
/// Neighbouring blocks take the same keys, so that those come from memory once.
template <unsigned Warps, unsigned Rows, unsigned Stages, unsigned Resident>
__global__ void __launch_bounds__(Warps* kWarpSize, Resident)
    scan(Round round, Filter filter, unsigned query_blocks, unsigned tile_stride) {
  constexpr unsigned kThreads = Warps * kWarpSize;
  constexpr unsigned kQueries = Warps * Rows * kFragment;
  constexpr unsigned kStepChunks = kStepPlanes * kTileKeys;
  extern __shared__ uint4 shared[];
  auto& ring = reinterpret_cast<Ring<Step<kQueries>, Stages, 1>&>(shared);
  if (blockIdx.x == 0 && threadIdx.x == 0) round.floods[0] = 0;

  const unsigned block_query = blockIdx.x % query_blocks * kQueries;
  const unsigned warp_query = threadIdx.x / kWarpSize * Rows * kFragment;
  const unsigned first_tile = blockIdx.x / query_blocks;
  const unsigned own_tiles = ((round.key_count - 1) / kTileKeys - first_tile) / tile_stride + 1;

  const Int8TileReader<kStepPlanes, kQueries, kThreads> query_start(round.query_codes,
                                                                    round.query_count, block_query);
  auto query_reader = query_start;
  const auto keys_of = [&](unsigned tile) {
    return filter.codes + (tile * filter.planes * kTileKeys + threadIdx.x);
  };
  const uint4* next_keys = keys_of(first_tile);
  Walk fetched{first_tile};
  const auto fetch = [&](Step<kQueries>& step) {
#pragma unroll
    for (unsigned chunk = 0; chunk < kStepChunks; chunk += kThreads) {
      copy_async(&step.keys.chunks[0][0] + chunk + threadIdx.x, next_keys + chunk);
    }
    next_keys += kStepChunks;
    query_reader.fetch(step.queries);
    const unsigned tile = fetched.tile;
    if (!fetched.advance(filter.steps, tile_stride)) return;
    step.terms.template fetch<kThreads>(filter, tile);
    next_keys = keys_of(fetched.tile);
    query_reader = query_start;
  };

  WarpSums<Rows> sums;
  Walk used{first_tile};
  const auto use = [&](const Step<kQueries>& step) {
    sums.add(step.queries, warp_query, step.keys);
    const unsigned tile = used.tile;
    if (used.advance(filter.steps, tile_stride)) {
      sums.finish(round, step.terms, block_query + warp_query, tile);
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
  unsigned shared_bytes;
};

template <unsigned Warps, unsigned Rows, unsigned Stages, unsigned Resident>
constexpr Shape shape_of(const char* name) {
  constexpr unsigned kQueries = Warps * Rows * kFragment;
  static_assert(kQueries <= bits::kFilterMostQueries);
  return {name,     scan<Warps, Rows, Stages, Resident>,    Warps * kWarpSize, kQueries,
          Resident, sizeof(Ring<Step<kQueries>, Stages, 1>)};
}

constexpr Shape kShapes[] = {shape_of<1, 2, 3, 7>("scan_16"), shape_of<4, 2, 4, 4>("scan_64"),
                             shape_of<4, 4, 4, 2>("scan_128")};
/// The shape after those is scan_one.cu's.
constexpr int kTensorShapes = std::size(kShapes);

}  // namespace

int scan_shapes() { return kTensorShapes + 1; }

int best_scan_shape(unsigned queries) {
  if (queries == 1) return kTensorShapes;
  int shape = 0;
  while (shape + 1 < kTensorShapes && kShapes[shape].queries < queries) ++shape;
  return shape;
}

void launch_scan(const Launch& on, const Round& round, const Filter& filter, int shape) {
  if (shape == kTensorShapes) return launch_scan_one(on, round, filter);
  const Shape& chosen = kShapes[shape];
  const std::size_t query_blocks = ceil_div(round.query_count, chosen.queries);
  const std::size_t tile_stride = std::clamp<std::size_t>(
      on.multiprocessors * (on.narrow_grid ? 1 : chosen.resident) / query_blocks, 1,
      ceil_div(round.key_count, kTileKeys));
  cudaFuncSetAttribute(chosen.function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                       static_cast<int>(chosen.shared_bytes));
  chosen.function<<<query_blocks * tile_stride, chosen.threads, chosen.shared_bytes, on.stream>>>(
      round, filter, query_blocks, tile_stride);
}

void launch_spread_bounds(const Launch& on, const Round& round, float* bounds, std::size_t row) {
  const unsigned blocks = grid_for(on, std::size_t{round.query_count} * round.key_count);
  spread_bounds<<<blocks, kBlockThreads, 0, on.stream>>>(round, bounds, row);
}

void list_scan_kernels(KernelList& kernels) {
  kernels.push_back(scan_one_kernel());
  for (const Shape& shape : kShapes) kernels.push_back(kernel(shape.name, shape.function));
  kernels.push_back(kernel("spread_bounds", spread_bounds));
}

}  // namespace myelin::cu
