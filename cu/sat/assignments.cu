// The ops around a walk: making assignments, scoring them, and choosing one.
#include "bits/sat.hpp"
#include "bits/sat_draws.hpp"
#include "cu/common/grid.cuh"
#include "cu/sat/launch.hpp"

namespace myelin::cu {
namespace {

__device__ inline std::uint32_t value_of(const std::uint32_t* values, std::uint32_t variable) {
  return bits::value_in(__ldg(values + bits::value_word(variable)), variable);
}

__global__ void initialize_kernel(ops::SatInitialize op, std::size_t words) {
  for (std::size_t i = thread_index(); i < op.walkers.count * words; i += thread_count()) {
    op.assignments[i] = bits::start_word(op.walkers.seed, op.walkers.first + i / words, op.attempt,
                                         i % words, op.variables);
  }
}

__device__ inline bool is_true(const ops::SatLists& lists, const std::uint32_t* values,
                               std::uint32_t clause) {
  const std::uint32_t end = __ldg(lists.clause_starts + clause + 1);
  for (std::uint32_t i = __ldg(lists.clause_starts + clause); i < end; ++i) {
    const std::uint32_t literal = __ldg(lists.literals + i);
    if (bits::holds(literal, value_of(values, bits::without_sign(literal))) != 0) return true;
  }
  return false;
}

/// A block takes a walker.
__global__ void scores_kernel(ops::SatScores op, std::size_t words) {
  for (std::size_t walker = blockIdx.x; walker < op.walkers; walker += gridDim.x) {
    std::int32_t score = 0;
    for (std::uint32_t first = 0; first < op.lists.clauses; first += kBlockThreads) {
      const std::uint32_t clause = first + threadIdx.x;
      bool holds = true;
      if (clause < op.lists.clauses) {
        holds = is_true(op.lists, op.assignments + walker * words, clause);
        if (op.flags != nullptr) op.flags[walker * op.lists.clauses + clause] = holds;
      }
      score += __syncthreads_count(!holds);
    }
    if (threadIdx.x == 0) op.scores[walker] = score;
  }
}

__global__ void check_kernel(ops::SatCheck op) {
  for (std::size_t i = thread_index(); i < op.walkers; i += thread_count())
    op.solved[i] = op.scores[i] == 0;
}

/// One warp. A lane that finds nothing below the greatest score names its first walker.
__global__ void best_kernel(ops::SatFindBest op) {
  std::int32_t score = INT32_MAX;
  std::uint32_t walker = threadIdx.x;
#pragma unroll 1
  for (std::uint32_t i = threadIdx.x; i < op.walkers; i += kWarpSize) {
    if (op.scores[i] >= score) continue;
    score = op.scores[i];
    walker = i;
  }
  const std::int32_t least = __reduce_min_sync(kAllLanes, score);
  const std::uint32_t first = __reduce_min_sync(kAllLanes, score == least ? walker : op.walkers);
  if (walker != first) return;
  *op.score = least;
  *op.walker = static_cast<std::int32_t>(first);
}

__global__ void extract_kernel(ops::SatExtract op, std::size_t words) {
  const auto walker = static_cast<std::uint32_t>(*op.walker);
  for (std::size_t i = thread_index(); i < op.variables; i += thread_count())
    op.values[i] = walker < op.walkers ? value_of(op.assignments + walker * words, i) : kSatNoValue;
}

}  // namespace

void launch(const Launch& on, const ops::SatInitialize& op) {
  const std::size_t words = sat_words(op.variables);
  initialize_kernel<<<grid_for(on, op.walkers.count * words), kBlockThreads, 0, on.stream>>>(op,
                                                                                             words);
}

void launch(const Launch& on, const ops::SatScores& op) {
  scores_kernel<<<grid_for(on, op.walkers, 1), kBlockThreads, 0, on.stream>>>(
      op, sat_words(op.lists.variables));
}

void launch(const Launch& on, const ops::SatCheck& op) {
  check_kernel<<<grid_for(on, op.walkers), kBlockThreads, 0, on.stream>>>(op);
}

void launch(const Launch& on, const ops::SatFindBest& op) {
  best_kernel<<<1, kWarpSize, 0, on.stream>>>(op);
}

void launch(const Launch& on, const ops::SatExtract& op) {
  extract_kernel<<<grid_for(on, op.variables), kBlockThreads, 0, on.stream>>>(
      op, sat_words(op.variables));
}

KernelList sat_kernels() {
  KernelList kernels = sat_walk_kernels();
  kernels.insert(kernels.end(),
                 {kernel("sat_initialize", initialize_kernel), kernel("sat_scores", scores_kernel),
                  kernel("sat_check", check_kernel), kernel("sat_best", best_kernel),
                  kernel("sat_extract", extract_kernel)});
  return kernels;
}

}  // namespace myelin::cu
