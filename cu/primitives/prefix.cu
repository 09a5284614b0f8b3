// The ops that need a prefix sum across tiles: scan, compaction and run-length encoding.
#include "cu/primitives/tile_prefix.cuh"

namespace myelin::cu {
namespace {

constexpr unsigned kTileThreads = bits::kTileParts * kWarpSize;

/// A tile waits for the slowest of all before it, so speed needs many of them resident. Shared
/// memory holds more of them than registers do.
template <class T>
__global__ void __launch_bounds__(kTileThreads, 6) scan_kernel(ops::ScanItems op, TileLinks links) {
  __shared__ uint4 rooms[bits::kTileParts][kPartRows][kWarpSize];
  const std::size_t words = op.length.get();
  if (TilePrefix<T>::is_idle(words)) return;
  TilePrefix<T> prefix(links);
  const Part part(prefix.part_index(), words);
  part.stage(op.x, rooms[warp_in_block()]);
  const auto quad_of = [&](unsigned row) { return rooms[warp_in_block()][row][lane_index()]; };
  T sums[kPartRows];
  const T total = sum_rows(sums, quad_of);
  // Lane r keeps the sum of row r, which spares registers during the wait.
  T row_sum = sums[0];
#pragma unroll
  for (unsigned row = 1; row < kPartRows; ++row)
    row_sum = lane_index() == row ? sums[row] : row_sum;
  prefix.announce(total);

  const Ends<T> rows = descend_lanes(prefix.await(), row_sum, std::countr_zero(kPartRows));
#pragma unroll
  for (unsigned row = 0; row < kPartRows; ++row) {
    T terms[kQuadWords];
    T prefixes[kQuadWords + 1];
    read_quad(quad_of(row), terms);
    const Ends<T> ends = descend_lanes(ends_of_lane(rows, row), tree_sum<kQuadWords>(terms));
    descend_leaves<kQuadWords>(ends, terms, prefixes);
    Word quad[kQuadWords];
#pragma unroll
    for (unsigned k = 0; k < kQuadWords; ++k)
      quad[k] = sum_bits(op.inclusive != 0 ? prefixes[k + 1] : prefixes[k]);
    part.store(op.y, row, quad);
  }
}

/// The chosen words of a part, and a warp's room to line them up in.
class Selection {
 public:
  __device__ static Word flag(unsigned row, unsigned k) { return 1U << (row * kQuadWords + k); }

  __device__ explicit Selection(Word flags) : flags_(flags) {
    __shared__ Word rooms[bits::kTileParts][kPartWords];
    room_ = rooms[warp_in_block()];
    // A row has at most 128 words, so four rows are counted at once, in the bytes of a word.
#pragma unroll
    for (unsigned first = 0; first < kPartRows; first += 4) {
      Word counts = 0;
#pragma unroll
      for (unsigned i = 0; i < 4; ++i) counts |= __popc(flags & 0xF * flag(first + i, 0)) << 8 * i;
      const Word through = sum_to_lane(counts);
      const Word totals = __shfl_sync(kAllLanes, through, kWarpSize - 1);
#pragma unroll
      for (unsigned i = 0; i < 4; ++i) {
        starts_[first + i] = total_ + ((through - counts) >> 8 * i & 0xFF);
        total_ += totals >> 8 * i & 0xFF;
      }
    }
  }

  __device__ unsigned total() const { return total_; }
  __device__ Word operator[](unsigned i) const { return room_[i]; }

  /// Puts value(row, k) of each chosen word in the room, in order.
  template <class Value>
  __device__ void line_up(const Value& value) const {
#pragma unroll
    for (unsigned row = 0; row < kPartRows; ++row) {
      Word* next = room_ + starts_[row];
#pragma unroll
      for (unsigned k = 0; k < kQuadWords; ++k) {
        if ((flags_ & flag(row, k)) != 0) *next++ = value(row, k);
      }
    }
    __syncwarp();
  }

  /// to[i] = value(i) for each i below the total. A warp's stores start on a line of the cache.
  template <class Value>
  __device__ void write(Word* to, const Value& value) const {
    const auto lead = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(to) / sizeof(Word));
    const unsigned first = lane_index() - lead % kWarpSize;
    if (first < total_) to[first] = value(first);
#pragma unroll 4
    for (unsigned i = first + kWarpSize; i < total_; i += kWarpSize) to[i] = value(i);
  }

 private:
  Word flags_;
  Word* room_;
  unsigned starts_[kPartRows];
  unsigned total_ = 0;
};

/// Whether this thread is the one that knows the last count.
__device__ inline bool ends_input(const Part& part, std::size_t words) {
  return lane_index() == 0 && part.first + part.count == words && (part.count != 0 || words == 0);
}

/// A record counts as two words with one mask.
__global__ void __launch_bounds__(kTileThreads, 3)
    compact_kernel(ops::CompactItems op, TileLinks links) {
  const std::size_t words = op.length.get() << op.width_bits;
  if (TilePrefix<Word>::is_idle(words)) return;
  TilePrefix<Word> prefix(links);
  const Part part(prefix.part_index(), words);
  Rows rows;
  if (op.width_bits == 0) {
    part.load(op.mask, 0, rows);
  } else {
    const Word* const mask = op.mask + part.first / 2;
    part.gather(0, rows, [&](unsigned place) { return __ldg(mask + place / 2); });
  }
  Word flags = 0;
  for_each_word([&](unsigned row, unsigned k) {
    if (rows[row][k] != 0) flags |= Selection::flag(row, k);
  });
  part.load(op.x, 0, rows);
  const Selection chosen(flags);
  prefix.announce(chosen.total() >> op.width_bits);
  chosen.line_up([&](unsigned row, unsigned k) { return rows[row][k]; });

  const Ends<Word> kept = prefix.await();
  chosen.write(op.kept + (std::size_t{kept.before} << op.width_bits),
               [&](unsigned i) { return chosen[i]; });
  if (ends_input(part, words)) *op.count = kept.after;
}

/// The flags of the words that differ from the one before, which for the first is `previous`.
template <class Rank>
__device__ Word changes_in(const Rows& rows, Word previous, const Rank& rank) {
  Word flags = 0;
  Word carried = rank(previous);
#pragma unroll
  for (unsigned row = 0; row < kPartRows; ++row) {
    const Word turned = __shfl_sync(kAllLanes, rank(rows[row][kQuadWords - 1]), lane_index() - 1);
    Word before = lane_index() == 0 ? carried : turned;
    carried = turned;
#pragma unroll
    for (unsigned k = 0; k < kQuadWords; ++k) {
      if (rank(rows[row][k]) != before) flags |= Selection::flag(row, k);
      before = rank(rows[row][k]);
    }
  }
  return flags;
}

/// The head of each run writes its own value, and the length of the run before.
__global__ void __launch_bounds__(kTileThreads, 4)
    runs_kernel(ops::EncodeRuns op, TileLinks links) {
  const std::size_t words = op.length.get();
  if (TilePrefix<Heads>::is_idle(words)) return;
  TilePrefix<Heads> prefix(links);
  const Part part(prefix.part_index(), words);
  const Word previous = part.first != 0 && part.count != 0 ? __ldg(op.x + part.first - 1) : 0;
  Rows rows;
  part.load(op.x, 0, rows);
  Word flags = op.type == ops::NumberType::F32
                   ? changes_in(rows, previous, [](Word key) { return bits::float_rank(key); })
                   : changes_in(rows, previous, [](Word key) { return key; });
  if (part.first == 0 && lane_index() == 0) flags |= Selection::flag(0, 0);
  if (part.count != kPartWords) {
    for_each_word([&](unsigned row, unsigned k) {
      if (!part.has(row, k)) flags &= ~Selection::flag(row, k);
    });
  }
  const auto position = [&](unsigned row, unsigned k) {
    return static_cast<Word>(part.first) + place_of(row, k);
  };
  const unsigned top = 31 - __clz(flags);
  const Word last = flags != 0 ? position(top / kQuadWords, top % kQuadWords) : 0;
  const Selection heads(flags);
  prefix.announce({heads.total(), __reduce_max_sync(kAllLanes, last)});
  heads.line_up([&](unsigned row, unsigned k) { return rows[row][k]; });

  const Ends<Heads> runs = prefix.await();
  heads.write(op.values + runs.before.count, [&](unsigned i) { return heads[i]; });
  __syncwarp();
  heads.line_up(position);
  Word* const lengths = op.lengths + runs.before.count;
#pragma unroll 4
  for (unsigned i = lane_index() + 1; i < heads.total(); i += kWarpSize)
    lengths[i - 1] = heads[i] - heads[i - 1];
  if (lane_index() == 0 && heads.total() != 0 && part.first != 0)
    lengths[-1] = heads[0] - runs.before.last;
  if (!ends_input(part, words)) return;
  *op.count = runs.after.count;
  if (words != 0) op.lengths[runs.after.count - 1] = static_cast<Word>(words) - runs.after.last;
}

TileGrid grid_of(const ops::CompactItems& op, int variant) {
  return {op.length.capacity << op.width_bits, variant};
}
template <class Op>
TileGrid grid_of(const Op& op, int variant) {
  return {op.length.capacity, variant};
}

template <class Op>
void launch_tiles(const Launch& on, void (*tile_kernel)(Op, TileLinks), const Op& op) {
  const TileGrid grid = grid_of(op, on.variant);
  const TileLinks links = grid.links(on);
  tile_kernel<<<grid.tiles, grid.threads, 0, on.stream>>>(op, links);
}

}  // namespace

bool needs_workspace(const ops::ScanItems& op, int variant) {
  return grid_of(op, variant).needs_links();
}
bool needs_workspace(const ops::CompactItems& op, int variant) {
  return grid_of(op, variant).needs_links();
}
bool needs_workspace(const ops::EncodeRuns& op, int variant) {
  return grid_of(op, variant).needs_links();
}

void launch(const Launch& on, const ops::ScanItems& op) {
  launch_tiles(on, op.type == ops::NumberType::F32 ? scan_kernel<float> : scan_kernel<Word>, op);
}
void launch(const Launch& on, const ops::CompactItems& op) { launch_tiles(on, compact_kernel, op); }
void launch(const Launch& on, const ops::EncodeRuns& op) { launch_tiles(on, runs_kernel, op); }

void list_prefix_kernels(KernelList& kernels) {
  kernels.push_back(kernel("scan_integers", scan_kernel<Word>));
  kernels.push_back(kernel("scan_floats", scan_kernel<float>));
  kernels.push_back(kernel("compact", compact_kernel));
  kernels.push_back(kernel("encode_runs", runs_kernel));
}

}  // namespace myelin::cu
