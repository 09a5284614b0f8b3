// sat_step. A block is one warp, which takes one walker at a time.
#include "cu/sat/launch.hpp"
#include "cu/sat/walker.cuh"

namespace myelin::cu {
namespace {

using ops::WalkerLayout;

/// What every card allows a block. So few words also keep the halves of a 32-bit tally apart.
constexpr std::size_t kMostSharedBytes = std::size_t{99} << 10;
static_assert(kMostSharedBytes / sizeof(std::uint32_t) <= ops::ClauseCards::kMostItems);

struct Plan {
  WalkerLayout layout;
  std::uint32_t value_words;
  std::uint32_t* workspace;
  std::size_t slot_words;
};

template <SatRule Rule, class Word>
// NOLINTNEXTLINE(readability-non-const-parameter): the walker writes to it
__device__ inline void walk(const ops::SatStep& op, const Plan& plan, std::uint32_t* memory) {
  Walker<Word> walker(op.lists, plan.layout, memory);
  for (std::size_t index = blockIdx.x; index < op.walkers.count; index += gridDim.x) {
    walker.load(op.from + index * plan.value_words, plan.value_words);
    std::uint32_t lowest = walker.score();
    std::uint32_t lowest_flips = 0;
    bits::PhiloxWords own{};
#pragma unroll 1
    for (std::uint32_t made = 0; made < op.flips.count && lowest != 0; ++made) {
      // Each lane draws for one of the next 32 flips.
      if (made % kWarpSize == 0) {
        own = bits::flip_draws(op.walkers.seed, op.walkers.first + index,
                               op.flips.first + made + threadIdx.x);
      }
      const auto shared = [&](std::uint32_t word) { return __shfl_sync(kAllLanes, word, made); };
      walker.template step<Rule>(
          {shared(own.x), shared(own.y), Rule == SatRule::WalkSat ? shared(own.z) : 0});
      if (walker.score() < lowest) {
        lowest = walker.score();
        lowest_flips = made + 1;
      }
    }
    walker.store(op.to + index * plan.value_words, plan.value_words);
    if (threadIdx.x == 0) {
      op.scores[index] = static_cast<std::int32_t>(walker.score());
      op.lowest_scores[index] = static_cast<std::int32_t>(lowest);
      op.lowest_flips[index] = lowest_flips;
    }
  }
}

template <SatRule Rule>
__global__ void __launch_bounds__(kWarpSize) walk_in_shared_kernel(ops::SatStep op, Plan plan) {
  extern __shared__ uint4 shared[];
  walk<Rule, std::uint32_t>(op, plan, reinterpret_cast<std::uint32_t*>(shared));
}

template <SatRule Rule>
__global__ void __launch_bounds__(kWarpSize) walk_in_workspace_kernel(ops::SatStep op, Plan plan) {
  walk<Rule, std::uint64_t>(op, plan, plan.workspace + blockIdx.x * plan.slot_words);
}

std::size_t shared_bytes(const ops::SatStep& op) {
  return WalkerLayout::of(op.lists, 1, kWarpSize).words * sizeof(std::uint32_t);
}

template <SatRule Rule>
void launch_rule(const Launch& on, const ops::SatStep& op) {
  const auto words = static_cast<std::uint32_t>(sat_words(op.lists.variables));
  if (needs_workspace(op, on.variant)) {
    const auto room = ops::SatWorkspace::of(op.lists, op.walkers.count);
    walk_in_workspace_kernel<Rule><<<grid_for(on, room.slots, 1), kWarpSize, 0, on.stream>>>(
        op,
        {WalkerLayout::of(op.lists, 2, kWarpSize), words,
         reinterpret_cast<std::uint32_t*>(on.workspace), room.slot_bytes / sizeof(std::uint32_t)});
    return;
  }
  cudaFuncSetAttribute(walk_in_shared_kernel<Rule>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                       kMostSharedBytes);
  walk_in_shared_kernel<Rule>
      <<<grid_for(on, op.walkers.count, 1), kWarpSize, shared_bytes(op), on.stream>>>(
          op, {WalkerLayout::of(op.lists, 1, kWarpSize), words, nullptr, 0});
}

}  // namespace

bool needs_workspace(const ops::SatStep& op, int variant) {
  return variant == kWalkInWorkspaceVariant || shared_bytes(op) > kMostSharedBytes;
}

void launch(const Launch& on, const ops::SatStep& op) {
  op.flips.rule == SatRule::ProbSat ? launch_rule<SatRule::ProbSat>(on, op)
                                    : launch_rule<SatRule::WalkSat>(on, op);
}

KernelList sat_walk_kernels() {
  using enum SatRule;
  return {kernel("probsat_in_shared", walk_in_shared_kernel<ProbSat>),
          kernel("walksat_in_shared", walk_in_shared_kernel<WalkSat>),
          kernel("probsat_in_workspace", walk_in_workspace_kernel<ProbSat>),
          kernel("walksat_in_workspace", walk_in_workspace_kernel<WalkSat>)};
}

}  // namespace myelin::cu
