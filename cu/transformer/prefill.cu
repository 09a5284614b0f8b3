// Attention of many tokens. The heads that share a head of the cache are the rows of one matrix,
// token after token. A block takes some of those rows, and for each tile of keys makes two
// products: the scores, and then the weighted values.
#include "cu/transformer/launchers.hpp"
#include "cu/transformer/panels.cuh"
#include "cu/transformer/weights.cuh"

namespace myelin::cu {
namespace {

template <unsigned ValueQuads>
struct PrefillTiles {
  using Scores = SumTile<4, 2, kTileKeys / bits::kPanelColumns>;
  using Values = SumTile<4, 2, ValueQuads>;
};
using NarrowHeads = PrefillTiles<1>;
using WideHeads = PrefillTiles<2>;

template <class Tiles>
struct PrefillMemory {
  Panel<Tiles::Scores::kRows> queries[2];
  /// Of keys, and then of values.
  Panel<kTileKeys> cache[2];
  /// A warp reads only its own rows. The spare quads keep its writes off each other's banks.
  FloatQuad weights[kTileKeys][Tiles::Scores::kRows / kQuad + 2];
};

struct Prefill {
  ops::Attention op;
  /// A head that is wider than a block's values has several slabs, which each find the weights.
  unsigned slabs;
  /// The slabs of all heads of the cache, in all sequences.
  std::size_t matrices;
  std::size_t items;
  bool q_aligned;
  bool cache_aligned;
  bool y_aligned;
};

/// A block's rows. Those past the last repeat it, and are never stored.
class QueryRows {
 public:
  __device__ QueryRows(const ops::Attention& op, std::size_t sequence, unsigned kv_head,
                       std::size_t top, int most)
      : op_(op),
        count_(remaining(top, op.shape.tokens * op.group, most)),
        length_(op.lengths[sequence]),
        token_(static_cast<unsigned>(top / op.group)),
        member_(static_cast<unsigned>(top % op.group)),
        first_head_((sequence * op.shape.tokens + token_) * op.shape.heads + kv_head * op.group) {}

  __device__ int count() const { return count_; }
  __device__ int keys(unsigned row) const {
    return bits::visible_keys(length_, op_.shape, token_ + place(row) / op_.group);
  }
  /// In the queries and in the results.
  __device__ std::size_t offset(unsigned row) const {
    const std::size_t head = place(row) / op_.group * op_.shape.heads + place(row) % op_.group;
    return (first_head_ + head) * op_.shape.cache.head_size;
  }

 private:
  __device__ unsigned place(unsigned row) const { return member_ + min(row, count_ - 1U); }

  const ops::Attention& op_;
  int count_;
  std::uint32_t length_;
  unsigned token_;
  unsigned member_;
  std::size_t first_head_;
};

template <class Tiles>
class PrefillBlock {
  using Scores = typename Tiles::Scores;
  using Values = typename Tiles::Values;
  static constexpr unsigned kThreads = Scores::kThreads;
  static constexpr unsigned kThreadRows = Scores::kThreadRows;

 public:
  __device__ PrefillBlock(const Prefill& job, const QueryRows& rows, PanelTurns& turns)
      : job_(job),
        rows_(rows),
        turns_(turns),
        head_size_(static_cast<int>(job.op.shape.cache.head_size)),
        stride_(job.op.shape.cache.kv_heads * job.op.shape.cache.head_size),
        warp_fewest_(rows.keys(Scores::warp_row())),
        warp_most_(static_cast<int>(Scores::warp_row()) < rows.count()
                       ? rows.keys(Scores::warp_row() + Scores::kWarpRows - 1)
                       : 0) {
#pragma unroll
    for (unsigned i = 0; i < kThreadRows; ++i) keys_[i] = rows.keys(Scores::row(i));
  }

  /// `head` is the offset of the first key in the cache, and `left` the slab's first column.
  __device__ void run(std::size_t head, int left) {
    for (int keys = rows_.keys(Scores::kRows - 1); keys > 0; keys -= kTileKeys) {
      const int tile_keys = min(keys, kTileKeys);
      bits::Blend blends[kThreadRows];
      find_weights(job_.op.cache.k + head, tile_keys, blends);
      const Values tile = weigh_values(job_.op.cache.v + head + left, tile_keys, head_size_ - left);
#pragma unroll
      for (unsigned i = 0; i < kThreadRows; ++i) {
#pragma unroll
        for (unsigned j = 0; j < Values::kThreadColumns; ++j) {
          float& total = totals_.sums[i][j];
          total = blends[i].template of<DeviceMath>(total, tile.sums[i][j]);
        }
        keys_[i] -= kTileKeys;
      }
      warp_fewest_ -= kTileKeys;
      warp_most_ -= kTileKeys;
      head += kTileKeys * stride_;
    }
    store(left);
  }

 private:
  __device__ void find_weights(const std::uint16_t* first_key, int keys, bits::Blend* blends) {
    auto& memory = shared_as<PrefillMemory<Tiles>>();
    VectorReader<float, Scores::kRows, kThreads> queries(
        [&](unsigned row) { return job_.op.q + rows_.offset(row); }, job_.q_aligned);
    // The keys are put in the columns where weigh() expects them.
    VectorReader<std::uint16_t, kTileKeys, kThreads> cache(
        [&](unsigned column) {
          constexpr unsigned kLanes = bits::kPanelColumns / kQuad;
          const unsigned index = column / bits::kPanelColumns * kQuad + column % kQuad;
          return first_key + min(column / kQuad % kLanes + index * kLanes, keys - 1U) * stride_;
        },
        job_.cache_aligned);
    Scores scores;
    turns_.walk(
        head_size_,
        [&](int depths) {
          queries.fetch(depths);
          cache.fetch(depths);
        },
        [&](unsigned turn) {
          queries.store(memory.queries[turn]);
          cache.store(memory.cache[turn]);
        },
        [&](unsigned turn, int) {
          if (warp_most_ > 0) scores.add_step(memory.queries[turn], memory.cache[turn]);
        });

#pragma unroll
    for (unsigned i = 0; i < kThreadRows; ++i) blends[i] = {1, 0};
    if (warp_most_ <= 0) return;
    const float scale = job_.op.scale;
#pragma unroll
    for (unsigned i = 0; i < kThreadRows; ++i) {
      blends[i] = bits::merge<DeviceMath>(running_[i], weigh(scores.sums[i], scale, keys_[i]));
    }
#pragma unroll
    for (unsigned i = 0; i < kThreadRows; i += kQuad) {
#pragma unroll
      for (unsigned j = 0; j < Scores::kThreadColumns; ++j) {
        const auto& sums = scores.sums;
        memory.weights[key_of<Scores::kThreadColumns>(j)][Scores::row_quad(i / kQuad)] = {
            {sums[i][j], sums[i + 1][j], sums[i + 2][j], sums[i + 3][j]}};
      }
    }
  }

  __device__ Values weigh_values(const std::uint16_t* first_value, int keys, int columns) {
    auto& memory = shared_as<PrefillMemory<Tiles>>();
    LineReader<std::uint16_t, Values::kColumns, kThreads> cache(first_value, stride_, columns,
                                                                job_.cache_aligned);
    Values tile;
    turns_.walk(
        keys, [&](int depths) { cache.fetch(depths); },
        [&](unsigned turn) { cache.store(memory.cache[turn]); },
        [&](unsigned turn, int first) {
          if (first + kDepth <= warp_fewest_) {
            return tile.add_step(&memory.weights[first], memory.cache[turn]);
          }
      // A weight of 0 would not hide a later token's infinity.
#pragma unroll 1
          for (int key = first; key < min(first + kDepth, warp_most_); ++key) {
            tile.add_line(memory.weights[key], memory.cache[turn][key - first],
                          [&](unsigned i) { return key < keys_[i]; });
          }
        });
    return tile;
  }

  __device__ void store(int left) const {
#pragma unroll
    for (unsigned i = 0; i < kThreadRows; ++i) {
      if (static_cast<int>(Values::row(i)) >= rows_.count()) continue;
      float* row = job_.op.y + rows_.offset(Values::row(i));
#pragma unroll
      for (unsigned j = 0; j < Values::kThreadColumns / kQuad; ++j) {
        const int column = left + static_cast<int>(Values::column_quad(j)) * kQuad;
        FloatQuad quad = totals_.quad(i, j);
#pragma unroll
        for (float& value : quad.at) value = bits::weighted_mean<DeviceMath>(value, running_[i]);
        store_quad(row + column, quad, head_size_ - column, job_.y_aligned);
      }
    }
  }

  const Prefill& job_;
  const QueryRows& rows_;
  PanelTurns& turns_;
  int head_size_;
  std::size_t stride_;
  // The keys that the warp's rows and the thread's have yet to see.
  int warp_fewest_;
  int warp_most_;
  int keys_[kThreadRows];
  bits::Weights running_[kThreadRows];
  Values totals_;
};

template <class Tiles>
__global__ __launch_bounds__(Tiles::Scores::kThreads, 2) void prefill_kernel(Prefill job) {
  const KvShape& cache = job.op.shape.cache;
  PanelTurns turns;
  for (std::size_t turn = blockIdx.x; turn < job.items; turn += gridDim.x) {
    // The last rows see the most keys, so they go first.
    const std::size_t item = job.items - 1 - turn;
    const std::size_t matrix = item % job.matrices;
    const std::size_t sequence = matrix / job.slabs / cache.kv_heads;
    const auto kv_head = static_cast<unsigned>(matrix / job.slabs % cache.kv_heads);
    const QueryRows rows(job.op, sequence, kv_head, item / job.matrices * Tiles::Scores::kRows,
                         Tiles::Scores::kRows);
    PrefillBlock<Tiles>(job, rows, turns)
        .run((sequence * cache.capacity * cache.kv_heads + kv_head) * cache.head_size,
             static_cast<int>(matrix % job.slabs * Tiles::Values::kColumns));
  }
}

template <class Tiles>
void launch_heads(const Launch& on, const ops::Attention& op) {
  const KvShape& cache = op.shape.cache;
  const auto slabs = static_cast<unsigned>(ceil_div(cache.head_size, Tiles::Values::kColumns));
  const std::size_t matrices = cache.sequences * cache.kv_heads * slabs;
  const Prefill job{op,
                    slabs,
                    matrices,
                    matrices * ceil_div(op.shape.tokens * op.group, Tiles::Scores::kRows),
                    quads_align(cache.head_size, op.q),
                    quads_align(cache.head_size, op.cache.k, op.cache.v),
                    quads_align(cache.head_size, op.y)};
  launch_blocks(on, prefill_kernel<Tiles>, job.items, Tiles::Scores::kThreads,
                sizeof(PrefillMemory<Tiles>), job);
}

}  // namespace

void launch_prefill(const Launch& on, const ops::Attention& op) {
  op.shape.cache.head_size <= NarrowHeads::Values::kColumns ? launch_heads<NarrowHeads>(on, op)
                                                            : launch_heads<WideHeads>(on, op);
}

void list_prefill_kernels(KernelList& kernels) {
  kernels.push_back(kernel("prefill_narrow_heads", prefill_kernel<NarrowHeads>));
  kernels.push_back(kernel("prefill_wide_heads", prefill_kernel<WideHeads>));
}

}  // namespace myelin::cu
