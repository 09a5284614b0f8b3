// From the summaries of groups to a query's sorted slots. A block takes a query.
#include "cu/similarity/ranking.cuh"
#include "cu/similarity/sums.cuh"

namespace myelin::cu {
namespace {

constexpr unsigned kMostThreads = 512;
/// Loads that a thread has in flight as it goes through the groups.
constexpr unsigned kLoadsAhead = 8;
using Tile = ScoreTile<1>;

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
        list_(round.lists + query * round.row_candidates),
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

  /// Calls `use` with every `stride`th group from `first`, and what `load` gives for it.
  template <class Load, class Use>
  __device__ void for_groups(unsigned first, unsigned stride, const Load& load, const Use& use) {
    for (; first < round_.group_count; first += kLoadsAhead * stride) {
      decltype(load(0)) summaries[kLoadsAhead];
#pragma unroll
      for (unsigned i = 0; i < kLoadsAhead; ++i) {
        summaries[i] = load(min(first + i * stride, round_.group_count - 1));
      }
#pragma unroll
      for (unsigned i = 0; i < kLoadsAhead; ++i) {
        if (first + i * stride >= round_.group_count) return;
        use(first + i * stride, summaries[i]);
      }
    }
  }

  __device__ void start_empty() {
    ranking_.fill(slots_.count, 0, [](unsigned /*slot*/) { return kNoEntry; });
  }

  /// Starts from what the rounds of earlier keys left in the slots, and gives the last of that.
  __device__ Entry start_from_slots() {
    if (round_.first_key == 0) {
      start_empty();
      return kNoEntry;
    }
    const Entry last = stored_entry(slots_, first_slot_ + slots_.count - 1);
    ranking_.fill(slots_.count, slots_.count,
                  [&](unsigned slot) { return stored_entry(slots_, first_slot_ + slot); });
    return last;
  }

  /// Room in the list for so many keys, which may lie past its end.
  __device__ unsigned reserve(unsigned keys) { return atomicAdd(&listed_, keys); }
  __device__ std::uint32_t* list() const { return list_; }

  /// The list's length, once all threads have added to it.
  __device__ unsigned listed() const {
    __syncthreads();
    return listed_;
  }

  /// Scores key_at(0) to key_at(count - 1), and ranks those from `floor` up to below `ceiling`.
  /// Numbers past the round's keys are passed over. Gives the floor that the ranking then sets.
  template <class KeyAt>
  __device__ Entry rank(unsigned count, const KeyAt& key_at, Entry floor, Entry ceiling) {
    const unsigned stride = blockDim.x / kWarpSize * Tile::kKeys;
    for (unsigned done = 0; done < count; done += slots_.batch) {
      const unsigned end = min(done + slots_.batch, count);
      for (unsigned at = done + threadIdx.x / kWarpSize * Tile::kKeys; at < end; at += stride) {
        const auto row_at = [&](unsigned i) {
          return round_.keys + min(key_at(min(at + i, end - 1)), round_.key_count - 1) * round_.dim;
        };
        const float score = Tile::score(round_.dim, [&](unsigned /*i*/) { return query_; }, row_at);
        if (lane_index() % Tile::kLanesPerPair != 0 || at + Tile::key() >= end) continue;
        const unsigned key = key_at(at + Tile::key());
        const Entry entry = entry_of(score, round_.first_key + key);
        if (key < round_.key_count && entry >= floor && entry < ceiling) ranking_.add(entry);
      }
      __syncthreads();
      floor = max(floor, ranking_.keep(slots_.count));
    }
    return floor;
  }

  __device__ void write_slots() const {
    for (unsigned slot = threadIdx.x; slot < slots_.count; slot += blockDim.x) {
      const Entry entry = ranking_[slot];
      slots_.indices[first_slot_ + slot] = entry == kNoEntry ? -1 : static_cast<int>(key_of(entry));
      slots_.scores[first_slot_ + slot] = score_of(entry);
    }
  }

 private:
  const Round& round_;
  const Slots& slots_;
  Ranking& ranking_;
  unsigned& listed_;
  const float* query_;
  std::uint32_t* list_;
  std::size_t first_slot_;
};

/// Lists the keys whose rank reaches `least`, and gives their number, which may pass the list's
/// length. Only each group's best two are told apart: if its third passes, all of it does.
template <class LoadFirst>
__device__ unsigned list_candidates(Selection& selection, const Round& round,
                                    const LoadFirst& load_first, std::uint32_t least) {
  // The sum makes up for the bits that the place took.
  const auto passes = [=](std::uint32_t rank) { return rank + kGroupKeys >= least; };
  std::uint32_t* list = selection.list();
  selection.for_groups(threadIdx.x, blockDim.x, load_first,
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

__global__ void __launch_bounds__(kMostThreads) select_filtered(Round round, Slots slots) {
  __shared__ Shared shared;
  Selection selection(round, slots, blockIdx.x, shared);
  const auto load_first = [&](unsigned group) {
    return __ldg(round.firsts + blockIdx.x * round.row_groups + group);
  };
  const auto listed_key = [&](unsigned at) { return selection.list()[at]; };

  // The exact scores of the likeliest keys set a floor. A few spare ones keep it from resting on a
  // key whose bound flatters it.
  selection.fill_buckets(load_first, [](unsigned group, std::uint32_t rank) {
    return rank < kUnbounded ? entry_of(rank, group * kGroupKeys + (rank & kPlaceBits)) : kNoEntry;
  });
  const unsigned seeds = min(slots.buckets, slots.count + slots.count / 4 + Tile::kKeys);
  shared.ranking.keep(seeds);
  for (unsigned at = threadIdx.x; at < seeds; at += blockDim.x) {
    selection.list()[at] = key_of(shared.ranking[at]);
  }
  selection.start_empty();
  const Entry seeded = selection.rank(seeds, listed_key, kNoEntry, ~kNoEntry);
  const Entry floor = max(seeded, selection.start_from_slots());

  // Epsilon pulls a negative score up towards 0, so the bounds say nothing below that.
  const float least = score_of(floor);
  const unsigned candidates = list_candidates(
      selection, round, load_first, least > 0 ? __float_as_uint(least + detail::filter::kBias) : 0);
  if (candidates > round.row_candidates) {
    if (threadIdx.x == 0) round.floods[1 + atomicAdd(round.floods, 1U)] = blockIdx.x;
    return;
  }
  selection.rank(candidates, listed_key, floor, ~kNoEntry);
  selection.write_slots();
}

/// The best k keys lie in the k groups with the best entries, however many ties there are.
__global__ void __launch_bounds__(kMostThreads) select_exact(Round round, Slots slots) {
  if (blockIdx.x >= round.exact_count()) return;
  const unsigned query = round.exact_query(blockIdx.x);
  __shared__ Shared shared;
  Selection selection(round, slots, query, shared);
  const auto load_best = [&](unsigned group) {
    return joined(__ldg(round.others + query * round.row_groups + group));
  };

  selection.fill_buckets(load_best, [](unsigned /*group*/, Entry best) { return best; });
  const Entry seeded = shared.ranking.keep(slots.count);
  const Entry floor = max(seeded, selection.start_from_slots());
  selection.for_groups(threadIdx.x, blockDim.x, load_best, [&](unsigned group, Entry best) {
    if (best >= floor && best != kNoEntry) selection.list()[selection.reserve(1)] = group;
  });
  const auto listed_key = [&](unsigned at) {
    return selection.list()[at / kGroupKeys] * kGroupKeys + at % kGroupKeys;
  };
  selection.rank(selection.listed() * kGroupKeys, listed_key, floor, ceiling_of(slots, query));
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

}  // namespace

void launch_select_filtered(const Launch& on, const Round& round, const Slots& slots) {
  select_filtered<<<round.query_count, threads_for(on, round), 0, on.stream>>>(round, slots);
}

void launch_select_exact(const Launch& on, const Round& round, const Slots& slots) {
  select_exact<<<round.query_count, threads_for(on, round), 0, on.stream>>>(round, slots);
}

void launch_empty_slots(const Launch& on, const ops::CosineTopK& op) {
  const unsigned blocks = grid_for(on, op.in.shape.queries * (op.k - op.in.shape.keys));
  empty_slots<<<blocks, kBlockThreads, 0, on.stream>>>(op);
}

void list_select_kernels(KernelList& kernels) {
  kernels.push_back(kernel("select_filtered", select_filtered));
  kernels.push_back(kernel("select_exact", select_exact));
  kernels.push_back(kernel("empty_slots", empty_slots));
}

}  // namespace myelin::cu
