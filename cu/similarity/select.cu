// From the summaries of groups to a query's sorted slots. A block takes a query.
#include "cu/similarity/ranking.cuh"
#include "cu/similarity/sums.cuh"

namespace myelin::cu {
namespace {

constexpr unsigned kMostThreads = 512;
/// Loads that a thread has in flight as it goes through the groups.
constexpr unsigned kLoadsAhead = 16;
/// A bound is at least -1 before its bias.
constexpr float kBelowAllRanks = detail::filter::kBias - 2;
using Tile = ScoreTile<1>;
static_assert(bits::kSmallRound.slots % Tile::kKeys == 0, "a batch must end with a tile");

struct Shared {
  Ranking ranking;
  unsigned listed;
};

class Selection {
 public:
  __device__ Selection(const Round& round, const Slots& slots, unsigned query, Shared& shared)
      : round_(round),
        slots_(slots),
        ranking_(shared.ranking),
        listed_(shared.listed),
        query_(round.queries + query * round.dim),
        list_(round.list(query)),
        list_scores_(round.list_scores(query)),
        first_slot_(query * slots.k) {
    if (threadIdx.x == 0) listed_ = 0;
  }

  /// Deals the groups into buckets, and ranks the best of each. With twice as many buckets as
  /// slots, the leading ones are nearly the best of all groups. There are fewer buckets than slots
  /// only if each has one group.
  template <class Load, class ToEntry>
  __device__ void fill_buckets(const Load& load, const ToEntry& to_entry) {
    const unsigned buckets = slots_.buckets;
    ranking_.fill(max(buckets, slots_.count), buckets, [&](unsigned bucket) {
      Entry best = kNoEntry;
      for_groups(bucket, buckets, load,
                 [&](unsigned group, auto summary) { best = max(best, to_entry(group, summary)); });
      return best;
    });
  }

  /// Calls `use` with every `stride`th group from `first`, and what `load` gives for it. It may go
  /// on past the last group, with 0: a test here would make each load wait for the one before.
  template <class Load, class Use>
  __device__ void for_groups(unsigned first, unsigned stride, const Load& load, const Use& use) {
    for (; first < round_.group_count; first += kLoadsAhead * stride) {
      decltype(load(0)) summaries[kLoadsAhead];
#pragma unroll
      for (unsigned i = 0; i < kLoadsAhead; ++i) {
        summaries[i] = first + i * stride < round_.group_count ? load(first + i * stride) : 0;
      }
#pragma unroll
      for (unsigned i = 0; i < kLoadsAhead; ++i) use(first + i * stride, summaries[i]);
    }
  }

  /// The entry of a listed key that has been scored.
  __device__ Entry listed_entry(unsigned at) const {
    return entry_of(list_scores_[at], round_.first_key + list_[at]);
  }

  /// What the rounds of earlier keys left in a slot.
  __device__ Entry earlier_entry(unsigned slot) const {
    return round_.first_key == 0 ? kNoEntry : stored_entry(slots_, first_slot_ + slot);
  }

  __device__ void start_from_slots() {
    ranking_.fill(slots_.count, round_.first_key == 0 ? 0 : slots_.count,
                  [&](unsigned slot) { return earlier_entry(slot); });
  }

  /// Room in the list for so many keys, which may lie past its end.
  __device__ unsigned reserve(unsigned keys) { return atomicAdd(&listed_, keys); }
  __device__ std::uint32_t* list() const { return list_; }

  /// The list's length, once all threads have added to it.
  __device__ unsigned listed() const {
    __syncthreads();
    return listed_;
  }

  /// Ranks the first `count` listed keys by their scores.
  __device__ void rank_keys(unsigned count, Entry floor) {
    in_batches(count, floor, [&](unsigned first, unsigned end, Entry least) {
#pragma unroll 1
      for (unsigned at = first + threadIdx.x; at < end; at += blockDim.x) {
        if (const Entry entry = listed_entry(at); entry >= least) ranking_.add(entry);
      }
    });
  }

  /// Scores the keys of the first `count` listed groups, and ranks those below `ceiling`.
  __device__ void rank_groups(unsigned count, Entry floor, Entry ceiling) {
    const unsigned stride = blockDim.x / kWarpSize * Tile::kKeys;
    in_batches(count * kGroupKeys, floor, [&](unsigned first, unsigned end, Entry least) {
      for (unsigned at = first + threadIdx.x / kWarpSize * Tile::kKeys; at < end; at += stride) {
        const unsigned first_key = list_[at / kGroupKeys] * kGroupKeys + at % kGroupKeys;
        const float score = Tile::score(
            round_.dim, [&](unsigned /*i*/) { return query_; },
            rows_from(round_.keys, round_.dim, first_key, round_.key_count));
        const unsigned key = first_key + Tile::key();
        if (lane_index() % Tile::kLanesPerPair != 0 || key >= round_.key_count) continue;
        const Entry entry = entry_of(score, round_.first_key + key);
        if (entry >= least && entry < ceiling) ranking_.add(entry);
      }
    });
  }

  __device__ void write_slots() const {
    for (unsigned slot = threadIdx.x; slot < slots_.count; slot += blockDim.x) {
      const Entry entry = ranking_[slot];
      slots_.indices[first_slot_ + slot] = entry == kNoEntry ? -1 : static_cast<int>(key_of(entry));
      slots_.scores[first_slot_ + slot] = score_of(entry);
    }
  }

 private:
  /// `add` gets a range of items, and the floor that the ranking has set by then.
  template <class Add>
  __device__ void in_batches(unsigned count, Entry floor, const Add& add) {
    for (unsigned done = 0; done < count; done += slots_.batch) {
      add(done, min(done + slots_.batch, count), floor);
      __syncthreads();
      floor = max(floor, ranking_.keep(slots_.count));
    }
  }

  const Round& round_;
  const Slots& slots_;
  Ranking& ranking_;
  unsigned& listed_;
  const float* query_;
  std::uint32_t* list_;
  const float* list_scores_;
  std::size_t first_slot_;
};

/// Loads the highest rank of a group, for the block's query.
__device__ auto firsts_of(const Round& round) {
  return [row = round.firsts + blockIdx.x * round.row_groups](unsigned group) {
    return __ldg(row + group);
  };
}

/// Lists the keys whose rank reaches `least`, and gives their number, which may pass the list's
/// length. Only each group's best two are told apart: if its third passes, all of it does.
__device__ unsigned list_keys(Selection& selection, const Round& round, std::uint32_t least) {
  // The sum makes up for the bits that the place took.
  const auto passes = [=](std::uint32_t rank) { return rank + kGroupKeys >= least; };
  std::uint32_t* list = selection.list();
  selection.for_groups(threadIdx.x, blockDim.x, firsts_of(round),
                       [&](unsigned group, std::uint32_t rank) {
                         if (passes(rank))
                           list[selection.reserve(1)] = group * kGroupKeys + (rank & kPlaceBits);
                       });
  const unsigned groups = selection.listed();
  __syncthreads();

  for (unsigned at = threadIdx.x; at < groups; at += blockDim.x) {
    const unsigned best = list[at];
    const uint2 others = round.others[blockIdx.x * round.row_groups + best / kGroupKeys];
    if (!passes(others.x)) continue;
    const unsigned more = passes(others.y) ? kGroupKeys - 1 : 1;
    const unsigned to = selection.reserve(more);
    if (to + more > round.row_candidates) continue;
    if (more == 1) {
      list[to] = (best & ~kPlaceBits) | (others.x & kPlaceBits);
    } else {
      for (unsigned i = 0; i < more; ++i) list[to + i] = best ^ (i + 1);
    }
  }
  return selection.listed();
}

/// Lists the likeliest keys.
__global__ void __launch_bounds__(kMostThreads)
    list_seeds(Round round, Slots slots, unsigned seeds) {
  __shared__ Shared shared;
  Selection selection(round, slots, blockIdx.x, shared);
  selection.fill_buckets(firsts_of(round), [](unsigned group, std::uint32_t rank) {
    return rank < kUnbounded ? entry_of(rank, group * kGroupKeys + (rank & kPlaceBits)) : kNoEntry;
  });
  shared.ranking.keep(seeds);
#pragma unroll 1
  for (unsigned at = threadIdx.x; at < seeds; at += blockDim.x) {
    selection.list()[at] = key_of(shared.ranking[at]);
  }
  if (threadIdx.x == 0) round.list_lengths[blockIdx.x] = seeds;
}

/// The seeds' exact scores set a floor. This lists the keys that may reach it.
__global__ void __launch_bounds__(kMostThreads)
    list_candidates(Round round, Slots slots, unsigned seeds) {
  __shared__ Shared shared;
  Selection selection(round, slots, blockIdx.x, shared);
  shared.ranking.fill(max(seeds, slots.count), seeds, [&](unsigned at) {
    return at < seeds ? selection.listed_entry(at) : kNoEntry;
  });
  const Entry floor =
      max(shared.ranking.keep(slots.count), selection.earlier_entry(slots.count - 1));

  // Epsilon pulls a negative score up towards 0, so the bounds say nothing below that.
  const float least = score_of(floor);
  const unsigned candidates =
      list_keys(selection, round,
                __float_as_uint(least > 0 ? least + detail::filter::kBias : kBelowAllRanks));
  if (threadIdx.x != 0) return;
  round.floors[blockIdx.x] = halves_of(floor);
  round.list_lengths[blockIdx.x] = candidates;
  if (candidates > round.row_candidates) round.floods[1 + atomicAdd(round.floods, 1U)] = blockIdx.x;
}

/// The best k keys lie in the k groups with the best entries, however many ties there are.
__device__ void rank_best_groups(Selection& selection, Ranking& ranking, const Round& round,
                                 const Slots& slots) {
  const auto load_best = [&](unsigned group) {
    return joined(__ldg(round.others + blockIdx.x * round.row_groups + group));
  };
  selection.fill_buckets(load_best, [](unsigned /*group*/, Entry best) { return best; });
  const Entry floor = max(ranking.keep(slots.count), selection.earlier_entry(slots.count - 1));
  selection.start_from_slots();
  selection.for_groups(threadIdx.x, blockDim.x, load_best, [&](unsigned group, Entry best) {
    if (best >= floor && best != kNoEntry) selection.list()[selection.reserve(1)] = group;
  });
  selection.rank_groups(selection.listed(), floor, ceiling_of(slots, blockIdx.x));
}

__global__ void __launch_bounds__(kMostThreads, 1) fill_slots(Round round, Slots slots) {
  __shared__ Shared shared;
  Selection selection(round, slots, blockIdx.x, shared);
  if (round.goes_exact_way(blockIdx.x)) {
    rank_best_groups(selection, shared.ranking, round, slots);
  } else {
    selection.start_from_slots();
    selection.rank_keys(round.list_lengths[blockIdx.x], joined(round.floors[blockIdx.x]));
  }
  selection.write_slots();
}

__global__ void __launch_bounds__(kBlockThreads) empty_slots(ops::CosineTopK op) {
  const std::size_t spare = op.k - op.in.shape.keys;
  for (std::size_t i = thread_index(); i < op.in.shape.queries * spare; i += thread_count()) {
    const std::size_t at = i / spare * op.k + op.in.shape.keys + i % spare;
    op.indices[at] = -1;
    op.scores[at] = kNoScore;
  }
}

unsigned threads_for(const Launch& on, const Round& round) {
  if (on.narrow_grid) return kWarpSize;
  constexpr std::size_t kGroupsPerWarp = 8;
  return std::min<std::size_t>(ceil_div(round.group_count, kGroupsPerWarp) * kWarpSize,
                               kMostThreads);
}

/// A few spare seeds keep the floor from resting on a key whose bound flatters it.
unsigned seed_count(const Slots& slots) {
  return std::min(slots.buckets, slots.count + slots.count / 4 + Tile::kKeys);
}

}  // namespace

void launch_list_seeds(const Launch& on, const Round& round, const Slots& slots) {
  list_seeds<<<round.query_count, threads_for(on, round), 0, on.stream>>>(round, slots,
                                                                          seed_count(slots));
}

void launch_list_candidates(const Launch& on, const Round& round, const Slots& slots) {
  list_candidates<<<round.query_count, threads_for(on, round), 0, on.stream>>>(round, slots,
                                                                               seed_count(slots));
}

void launch_fill_slots(const Launch& on, const Round& round, const Slots& slots) {
  fill_slots<<<round.query_count, threads_for(on, round), 0, on.stream>>>(round, slots);
}

void launch_empty_slots(const Launch& on, const ops::CosineTopK& op) {
  const unsigned blocks = grid_for(on, op.in.shape.queries * (op.k - op.in.shape.keys));
  empty_slots<<<blocks, kBlockThreads, 0, on.stream>>>(op);
}

void list_select_kernels(KernelList& kernels) {
  kernels.push_back(kernel("list_seeds", list_seeds));
  kernels.push_back(kernel("list_candidates", list_candidates));
  kernels.push_back(kernel("fill_slots", fill_slots));
  kernels.push_back(kernel("empty_slots", empty_slots));
}

}  // namespace myelin::cu
