// Attention of few tokens, which is bound by reading the cache. A block takes one tile of keys for
// the heads of a token that share them, and a second launch merges each head's tiles in order.
#include "cu/common/tile_loop.cuh"
#include "cu/transformer/launchers.hpp"
#include "cu/transformer/weights.cuh"

namespace myelin::cu {
namespace {

constexpr int kDecodeWarps = 4;
constexpr int kDecodeThreads = kDecodeWarps * kWarpSize;
constexpr int kLaneKeys = kTileKeys / kWarpSize;
/// The halves in 16 bytes.
constexpr int kPiece = 8;

/// The tile's keys, and then its values, pass through shared memory in slabs of so many columns.
constexpr int kSlabColumns = bits::kPanelColumns;
constexpr int kSlabPieces = kSlabColumns / kPiece;
constexpr int kLaneColumns = kSlabColumns / kWarpSize;
/// A warp's heads share the work of reading and widening those.
constexpr int kWarpHeads = 2;
constexpr int kBlockHeads = kDecodeWarps * kWarpHeads;

struct Slab {
  /// The spare piece lets each lane read a key of its own and meet no bank twice.
  uint4 cache[kTileKeys][kSlabPieces + 1];
  FloatQuad queries[kBlockHeads][kSlabColumns / kQuad];
};

struct DecodeMemory {
  Ring<Slab, 2, 1> slabs;
  FloatQuad weights[kBlockHeads][kTileKeys / kQuad];
};

struct Decode {
  ops::Attention op;
  unsigned tiles;
  /// The blocks that a group of heads takes.
  unsigned teams;
  std::size_t items;
  bits::Weights* weights;
  float* sums;
  /// Whether the queries and the cache are made of whole, aligned pieces.
  bool aligned;
};

/// What a block has: some heads of one token, and a tile.
struct Share {
  std::size_t first_head;
  int heads;
  std::size_t first_key;
  int keys;
  unsigned tile;
};

__device__ inline int visible_keys(const ops::Attention& op, std::size_t token) {
  return bits::visible_keys(op.lengths[token / op.shape.tokens], op.shape, token % op.shape.tokens);
}

__device__ Share share_of(const Decode& job, std::size_t item) {
  const AttentionShape& shape = job.op.shape;
  const unsigned per_tile = static_cast<unsigned>(shape.cache.kv_heads) * job.teams;
  const auto team = static_cast<unsigned>(item % per_tile);
  const auto tile = static_cast<unsigned>(item / per_tile % job.tiles);
  const std::size_t token = item / per_tile / job.tiles;
  const unsigned kv_head = team / job.teams;
  const unsigned member = team % job.teams * kBlockHeads;
  const std::size_t position = token / shape.tokens * shape.cache.capacity + tile * kTileKeys;
  return {token * shape.heads + kv_head * job.op.group + member,
          min(static_cast<int>(job.op.group - member), kBlockHeads),
          (position * shape.cache.kv_heads + kv_head) * shape.cache.head_size,
          min(visible_keys(job.op, token) - static_cast<int>(tile) * kTileKeys, kTileKeys), tile};
}

/// Whatever is past the last key or column becomes zeros.
__device__ void fetch_cache(const Decode& job, const std::uint16_t* first, int keys, int columns,
                            Slab& slab) {
  constexpr int kKeysAtOnce = kDecodeThreads / kSlabPieces;
  const std::size_t stride = job.op.shape.cache.kv_heads * job.op.shape.cache.head_size;
  const int piece = static_cast<int>(threadIdx.x % kSlabPieces);
  const int first_key = static_cast<int>(threadIdx.x / kSlabPieces);
  const int count = columns - piece * kPiece;
  const std::uint16_t* from = first + first_key * stride + piece * kPiece;
  if (job.aligned) {
#pragma unroll
    for (int i = 0; i < kTileKeys; i += kKeysAtOnce, from += kKeysAtOnce * stride) {
      copy_async(&slab.cache[first_key + i][piece], reinterpret_cast<const uint4*>(from),
                 first_key + i < keys && count > 0);
    }
    return;
  }
#pragma unroll 1
  for (int key = first_key; key < kTileKeys; key += kKeysAtOnce, from += kKeysAtOnce * stride) {
    const int present = key < keys ? count : 0;
    auto* to = reinterpret_cast<HalfQuad*>(&slab.cache[key][piece]);
    to[0] = load_quad(from, present, false);
    to[1] = load_quad(from + kQuad, present - kQuad, false);
  }
}

__device__ void fetch_queries(const Decode& job, const Share& share, int left, Slab& slab) {
  constexpr int kQuads = kSlabColumns / kQuad;
  const std::size_t head_size = job.op.shape.cache.head_size;
  static_assert(kBlockHeads * kQuads == kDecodeThreads);
  const unsigned head = threadIdx.x / kQuads;
  const unsigned quad = threadIdx.x % kQuads;
  const int column = left + static_cast<int>(quad) * kQuad;
  const int count = static_cast<int>(head) < share.heads ? static_cast<int>(head_size) - column : 0;
  const float* from = job.op.q + (share.first_head + head) * head_size + column;
  FloatQuad& to = slab.queries[head][quad];
  if (job.aligned) {
    copy_async(reinterpret_cast<uint4*>(&to), reinterpret_cast<const uint4*>(from), count > 0);
  } else {
    to = load_quad(from, count, false);
  }
}

__device__ void add_scores(const Slab& slab, int head, int columns,
                           float (&scores)[kWarpHeads][kLaneKeys]) {
#pragma unroll 2
  for (int piece = 0; piece * kPiece < min(columns, kSlabColumns); ++piece) {
    FloatQuad queries[kWarpHeads][2];
#pragma unroll
    for (int i = 0; i < 2 * kWarpHeads; ++i) {
      queries[i / 2][i % 2] = slab.queries[head + i / 2][2 * piece + i % 2];
    }
#pragma unroll
    for (int i = 0; i < kLaneKeys; ++i) {
      const uint4 halves = slab.cache[key_of<kLaneKeys>(i)][piece];
#pragma unroll
      for (int c = 0; c < kPiece; ++c) {
        const float key = widen(component(halves, c / 2), c % 2);
#pragma unroll
        for (int h = 0; h < kWarpHeads; ++h) {
          scores[h][i] = fmaf(queries[h][c / kQuad].at[c % kQuad], key, scores[h][i]);
        }
      }
    }
  }
}

/// A lane has two neighbouring columns.
__device__ void add_values(const Slab& slab, const DecodeMemory& memory, int head, int keys,
                           float (&sums)[kWarpHeads][kLaneColumns]) {
#pragma unroll 4
  for (int quad = 0; quad * kQuad < keys; ++quad) {
    FloatQuad weights[kWarpHeads];
#pragma unroll
    for (int h = 0; h < kWarpHeads; ++h) weights[h] = memory.weights[head + h][quad];
#pragma unroll
    for (int i = 0; i < kQuad; ++i) {
      const std::uint32_t pair =
          reinterpret_cast<const std::uint32_t*>(slab.cache[quad * kQuad + i])[lane_index()];
#pragma unroll
      for (int c = 0; c < kLaneColumns; ++c) {
        const float value = widen(pair, c);
#pragma unroll
        for (int h = 0; h < kWarpHeads; ++h) {
          sums[h][c] = fmaf(weights[h].at[i], value, sums[h][c]);
        }
      }
    }
  }
}

__device__ void attend_to_tile(const Decode& job, const Share& share) {
  auto& memory = shared_as<DecodeMemory>();
  const int head_size = static_cast<int>(job.op.shape.cache.head_size);
  const int slabs = (head_size + kSlabColumns - 1) / kSlabColumns;
  const int head = static_cast<int>(threadIdx.x / kWarpSize) * kWarpHeads;
  const auto part = [&](int h) { return (share.first_head + head + h) * job.tiles + share.tile; };

  int fetched = 0;
  const auto fetch = [&](Slab& slab) {
    const bool of_keys = fetched < slabs;
    const int left = (of_keys ? fetched : fetched - slabs) * kSlabColumns;
    const std::uint16_t* cache = of_keys ? job.op.cache.k : job.op.cache.v;
    fetch_cache(job, cache + share.first_key + left, share.keys, head_size - left, slab);
    if (of_keys) fetch_queries(job, share, left, slab);
    ++fetched;
  };

  float scores[kWarpHeads][kLaneKeys] = {};
  const auto use_keys = [&](const Slab& slab, int columns) {
    add_scores(slab, head, columns, scores);
    if (columns > kSlabColumns) return;
#pragma unroll
    for (int h = 0; h < kWarpHeads; ++h) {
      const bits::Weights tile = weigh(scores[h], job.op.scale, share.keys);
      if (lane_index() == 0 && head + h < share.heads) job.weights[part(h)] = tile;
#pragma unroll
      for (int i = 0; i < kLaneKeys; ++i) {
        reinterpret_cast<float*>(memory.weights[head + h])[key_of<kLaneKeys>(i)] = scores[h][i];
      }
    }
  };
  const auto use_values = [&](const Slab& slab, int left) {
    float sums[kWarpHeads][kLaneColumns] = {};
    add_values(slab, memory, head, share.keys, sums);
#pragma unroll
    for (int i = 0; i < kWarpHeads * kLaneColumns; ++i) {
      const int h = i / kLaneColumns;
      const int column = left + static_cast<int>(lane_index()) * kLaneColumns + i % kLaneColumns;
      if (head + h < share.heads && column < head_size) {
        job.sums[part(h) * head_size + column] = sums[h][i % kLaneColumns];
      }
    }
  };

  int used = 0;
  memory.slabs.run(2 * slabs, true, head < share.heads, fetch, [&](const Slab& slab) {
    used < slabs ? use_keys(slab, head_size - used * kSlabColumns)
                 : use_values(slab, (used - slabs) * kSlabColumns);
    ++used;
  });
}

__global__ __launch_bounds__(kDecodeThreads) void decode_kernel(Decode job) {
  for (std::size_t item = blockIdx.x; item < job.items; item += gridDim.x) {
    const Share share = share_of(job, item);
    // A tile ends in the ring's second slab, so the next may start to fill the first at once.
    if (share.keys > 0) attend_to_tile(job, share);
  }
}

/// A thread has one result. It reads several tiles ahead, since each merge waits for the last.
__global__ void merge_tiles_kernel(Decode job, std::size_t count) {
  constexpr int kAhead = 8;
  const AttentionShape& shape = job.op.shape;
  const std::size_t head_size = shape.cache.head_size;
  for (std::size_t i = thread_index(); i < count; i += thread_count()) {
    const std::size_t head = i / head_size;
    const bits::Weights* weights = job.weights + head * job.tiles;
    const float* sums = job.sums + head * job.tiles * head_size + i % head_size;
    bits::Weights running;
    float total = 0;
    for (int keys = visible_keys(job.op, head / shape.heads); keys > 0;
         keys -= kAhead * kTileKeys) {
      bits::Weights tiles[kAhead];
      float tile_sums[kAhead] = {};
#pragma unroll
      for (int t = 0; t < kAhead; ++t, ++weights, sums += head_size) {
        if (t * kTileKeys >= keys) continue;
        tiles[t] = *weights;
        tile_sums[t] = *sums;
      }
#pragma unroll
      for (int t = 0; t < kAhead; ++t) {
        total = bits::merge<DeviceMath>(running, tiles[t]).of<DeviceMath>(total, tile_sums[t]);
      }
    }
    job.op.y[i] = bits::weighted_mean<DeviceMath>(total, running);
  }
}

}  // namespace

void launch_decode(const Launch& on, const ops::Attention& op) {
  const KvShape& cache = op.shape.cache;
  const ops::AttentionWorkspace room(op.shape);
  const auto teams = static_cast<unsigned>(ceil_div(op.group, kBlockHeads));
  const std::size_t tokens = cache.sequences * op.shape.tokens;
  auto* weights = reinterpret_cast<bits::Weights*>(on.workspace);
  const Decode job{op,
                   static_cast<unsigned>(room.tiles),
                   teams,
                   tokens * room.tiles * cache.kv_heads * teams,
                   weights,
                   reinterpret_cast<float*>(weights + room.parts),
                   cache.head_size % kPiece == 0 && quads_align(0, op.q, op.cache.k, op.cache.v)};
  launch_blocks(on, decode_kernel, job.items, kDecodeThreads, sizeof(DecodeMemory), job);
  const std::size_t count = tokens * op.shape.heads * cache.head_size;
  merge_tiles_kernel<<<grid_for(on, count), kBlockThreads, 0, on.stream>>>(job, count);
}

void list_decode_kernels(KernelList& kernels) {
  kernels.push_back(kernel("decode", decode_kernel));
  kernels.push_back(kernel("merge_tiles", merge_tiles_kernel));
}

}  // namespace myelin::cu
