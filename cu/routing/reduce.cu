// The sum, the maximum and the adjusted argmax of vectors. A warp takes a block of 256 elements.
#include "cu/routing/launchers.hpp"
#include "cu/routing/tile.cuh"

namespace myelin::cu {
namespace {

using detail::kSumBlock;
constexpr unsigned kRuns = kSumBlock / detail::kSumRun;
constexpr unsigned kMostSlotWarps = 16;
static_assert(detail::kSumRun == kWarpSize);

/// What is known of some blocks.
struct alignas(16) Summary {
  float sum = 0;
  float max = 0;
  Contender winner;
};
static_assert(sizeof(Summary) == ops::RoutingWorkspace::kSlotBytes);

/// Summaries in shared memory, where nothing may have a constructor.
template <unsigned Count>
struct SharedSummaries {
  uint4 words[Count];

  __device__ void put(unsigned i, const Summary& summary) {
    words[i] = std::bit_cast<uint4>(summary);
  }
  __device__ Summary operator[](unsigned i) const { return std::bit_cast<Summary>(words[i]); }
};

/// Lane l holds element l of each run.
__device__ inline float block_total(float (&terms)[kRuns]) {
#pragma unroll
  for (float& term : terms) term = Team{}.sum(term);
  return fold(terms);
}

/// Unlike first_in_warp, it keeps the sign of a zero.
__device__ inline Contender winner_of_warp(const Contender& mine) {
  const unsigned index = first_in_warp(mine).index;
  const unsigned value = mine.index == index ? __float_as_uint(mine.value) : 0;
  return {__uint_as_float(__reduce_or_sync(kAllLanes, value)), index};
}

/// This lane's elements of a block, of which `count` exist. A null vector has none.
__device__ inline void load_runs(const float* vector, std::size_t first, unsigned count,
                                 float padding, float (&values)[kRuns]) {
  if (vector == nullptr) count = 0;
#pragma unroll
  for (unsigned run = 0; run < kRuns; ++run) {
    const unsigned place = run * kWarpSize + lane_index();
    values[run] = place < count ? vector[first + place] : padding;
  }
}

__device__ inline Summary summarize(const ops::ReduceVectors& op, std::size_t block) {
  const std::size_t first = block * kSumBlock;
  const unsigned count = count_from(first, op.count, kSumBlock);
  float terms[kRuns];
  float states[kRuns];
  float others[kRuns];
  // All loads start before any is used. No call has both a previous state and an adaptation.
  load_runs(op.values, first, count, 0, terms);
  load_runs(op.state, first, count, -bits::kInfinity, states);
  load_runs(op.previous != nullptr ? op.previous : op.adaptation, first, count, 0, others);

  Summary summary;
  if (op.previous != nullptr) {
    const float rate = bits::steps_per_unit<DeviceMath>(op.parameter);
#pragma unroll
    for (unsigned run = 0; run < kRuns; ++run) terms[run] = fabsf(terms[run] - others[run]) * rate;
  }
  if (op.sum != nullptr) {
#pragma unroll
    for (const float term : terms) summary.max = fmaxf(summary.max, term);
    summary.max = Team{}.largest(summary.max);
    summary.sum = block_total(terms);
  }
  if (op.index != nullptr) {
#pragma unroll
    for (unsigned run = 0; run < kRuns; ++run) {
      const float score = fmaf(-op.parameter, others[run], states[run]);
      const auto index = static_cast<unsigned>(first) + run * kWarpSize + lane_index();
      if (score > summary.winner.value) summary.winner = {score, index};
    }
    summary.winner = winner_of_warp(summary.winner);
  }
  return summary;
}

/// One warp turns the summaries of the slots that are in use into the results.
template <class Slots>
__device__ inline void finish(const ops::ReduceVectors& op, const Slots& slots, unsigned used) {
  float sums[kRuns];
  float max = 0;
  Contender winner;
#pragma unroll
  for (unsigned run = 0; run < kRuns; ++run) {
    const unsigned slot = run * kWarpSize + lane_index();
    Summary summary;
    if (slot < used) summary = slots[slot];
    sums[run] = summary.sum;
    max = fmaxf(max, summary.max);
    winner.challenge(summary.winner);
  }
  const float sum = block_total(sums);
  max = Team{}.largest(max);
  winner = winner_of_warp(winner);
  if (lane_index() != 0) return;
  if (op.sum != nullptr) {
    *op.sum = sum;
    *op.max = max;
  }
  if (op.index != nullptr) {
    *op.index = winner.index;
    *op.score = winner.value;
  }
}

/// For a vector so short that each slot has one block, and each block a warp.
__global__ void __launch_bounds__(bits::kMostBlocksAtOnce* kWarpSize)
    reduce_at_once_kernel(ops::ReduceVectors op) {
  __shared__ SharedSummaries<bits::kMostBlocksAtOnce> blocks;
  const unsigned warp = threadIdx.x / kWarpSize;
  const Summary summary = summarize(op, warp);
  if (lane_index() == 0) blocks.put(warp, summary);
  __syncthreads();
  if (warp == 0) finish(op, blocks, blockDim.x / kWarpSize);
}

/// A thread block takes a slot. Its warps take the slot's next blocks, which one thread then adds
/// in order.
__global__ void __launch_bounds__(kMostSlotWarps* kWarpSize)
    reduce_slots_kernel(ops::ReduceVectors op, std::size_t count, Summary* slots) {
  __shared__ SharedSummaries<kMostSlotWarps> blocks;
  const unsigned warp = threadIdx.x / kWarpSize;
  const unsigned warps = blockDim.x / kWarpSize;
  Summary slot;
  for (std::size_t first = blockIdx.x; first < count; first += warps * kSumBlock) {
    const std::size_t block = first + warp * kSumBlock;
    const Summary summary = block < count ? summarize(op, block) : Summary{};
    if (lane_index() == 0) blocks.put(warp, summary);
    __syncthreads();
    for (unsigned i = 0; i < warps && threadIdx.x == 0; ++i) {
      const Summary next = blocks[i];
      slot.sum += next.sum;
      slot.max = fmaxf(slot.max, next.max);
      slot.winner.challenge(next.winner);
    }
    __syncthreads();
  }
  if (threadIdx.x == 0) slots[blockIdx.x] = slot;
}

__global__ void reduce_finish_kernel(ops::ReduceVectors op, const Summary* slots, unsigned used) {
  finish(op, slots, used);
}

}  // namespace

bool needs_workspace(const ops::ReduceVectors& op, int variant) {
  const std::size_t blocks = ceil_div(op.count, kSumBlock);
  return blocks > (variant == kSplitVariant ? 0 : bits::kMostBlocksAtOnce);
}

void launch(const Launch& on, const ops::ReduceVectors& op) {
  const std::size_t blocks = ceil_div(op.count, kSumBlock);
  if (!needs_workspace(op, on.variant)) {
    const auto threads = static_cast<unsigned>(std::max<std::size_t>(blocks, 1) * kWarpSize);
    reduce_at_once_kernel<<<1, threads, 0, on.stream>>>(op);
    return;
  }
  auto* const slots = reinterpret_cast<Summary*>(on.workspace);
  const auto used = static_cast<unsigned>(std::min<std::size_t>(blocks, kSumBlock));
  const auto warps = static_cast<unsigned>(
      std::min<std::size_t>(ceil_div(blocks, kSumBlock), on.narrow_grid ? 2 : kMostSlotWarps));
  reduce_slots_kernel<<<used, warps * kWarpSize, 0, on.stream>>>(op, blocks, slots);
  reduce_finish_kernel<<<1, kWarpSize, 0, on.stream>>>(op, slots, used);
}

void list_reduction_kernels(KernelList& kernels) {
  kernels.push_back(kernel("reduce_at_once", reduce_at_once_kernel));
  kernels.push_back(kernel("reduce_slots", reduce_slots_kernel));
  kernels.push_back(kernel("reduce_finish", reduce_finish_kernel));
}

}  // namespace myelin::cu
