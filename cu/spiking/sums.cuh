// Three ways to the synaptic sums of one word of neurons. Each adds in rising order of input, and
// gives lane i the sum of neuron i: in the warp that calls, or in the first warp of the block.
#pragma once

#include "cu/common/async_copy.cuh"
#include "cu/spiking/signal.cuh"

namespace myelin::cu {

/// Dense weights and any signal, by one warp.
__device__ inline float sum_by_warp(const ops::Synapses& synapses, std::size_t pitch,
                                    std::uint32_t word, const SignalRows& input, std::size_t row) {
  constexpr unsigned kAtOnce = 4;
  const float* const weights = synapses.weights + word * kWarpSize + lane_index();
  float sum = 0;
  for (std::uint32_t first = 0; first < synapses.inputs; first += kWarpSize) {
    const std::uint32_t own = first + lane_index();
    const float value = own < synapses.inputs ? input.value(input.row(row), own) : 0;
    for (std::uint32_t active = __ballot_sync(kAllLanes, value != 0); active != 0;) {
      float values[kAtOnce];
      float fetched[kAtOnce];
#pragma unroll
      for (unsigned i = 0; i < kAtOnce; ++i) {
        // With none left, the term is -0, which changes no sum.
        const bool exists = active != 0;
        const unsigned place = take_first(active);
        const float theirs = __shfl_sync(kAllLanes, value, static_cast<int>(place));
        values[i] = exists ? theirs : 0.0F;
        fetched[i] = exists ? __ldg(weights + (first + place) * pitch) : -0.0F;
      }
#pragma unroll
      for (unsigned i = 0; i < kAtOnce; ++i) sum = fmaf(fetched[i], values[i], sum);
    }
  }
  return sum;
}

struct Ranks {
  /// The sum over the threads before this one.
  unsigned before;
  unsigned total;
};

/// The block passes a barrier before it calls this again.
__device__ inline Ranks rank_in_block(unsigned count) {
  __shared__ unsigned warp_totals[kBlockWarps];
  const unsigned warp = threadIdx.x / kWarpSize;
  unsigned through = count;
#pragma unroll
  for (unsigned distance = 1; distance < kWarpSize; distance *= 2) {
    const unsigned theirs = __shfl_up_sync(kAllLanes, through, distance);
    if (lane_index() >= distance) through += theirs;
  }
  if (lane_index() == kWarpSize - 1) warp_totals[warp] = through;
  __syncthreads();
  const unsigned of_warp = lane_index() < kBlockWarps ? warp_totals[lane_index()] : 0;
  return {__reduce_add_sync(kAllLanes, lane_index() < warp ? of_warp : 0) + through - count,
          __reduce_add_sync(kAllLanes, of_warp)};
}

/// Dense weights and spikes, by a block. The sum is a chain, but its terms need not arrive as one:
/// the block lists the inputs that fired, and has all their weights on the way at once.
template <class ReadSpikes>
__device__ inline float sum_staged(const ops::Synapses& synapses, std::size_t pitch,
                                   std::uint32_t word, const ReadSpikes& read_spikes) {
  using bits::kStagedRows;
  constexpr unsigned kRowChunks = kWarpSize * sizeof(float) / sizeof(uint4);
  __shared__ uint4 stage[kStagedRows * kRowChunks];
  __shared__ std::uint32_t listed[kStagedRows];
  const float* const weights = synapses.weights + word * kWarpSize;
  float sum = 0;
  for (std::uint32_t first = 0; first < synapses.inputs; first += bits::kListedInputs) {
    const std::uint32_t own = first + threadIdx.x * kWarpSize;
    std::uint32_t fired = 0;
    if (own < synapses.inputs) {
      fired = read_spikes(own / kWarpSize) & real_spikes(own / kWarpSize, synapses.inputs);
    }
    auto [rank, total] = rank_in_block(__popc(fired));
    unsigned done = 0;
    do {
      const unsigned rows = min(total - done, kStagedRows);
      while (fired != 0 && rank < done + rows) listed[rank++ - done] = own + take_first(fired);
      __syncthreads();
#pragma unroll 1
      for (unsigned i = threadIdx.x; i < rows * kRowChunks; i += kBlockThreads) {
        const auto* const row =
            reinterpret_cast<const uint4*>(weights + listed[i / kRowChunks] * pitch);
        copy_async(stage + i, row + i % kRowChunks);
      }
      commit_copies();
      wait_for_copies<0>();
      __syncthreads();
      if (threadIdx.x < kWarpSize) {
        const float* const column = reinterpret_cast<const float*>(stage) + threadIdx.x;
#pragma unroll 8
        for (unsigned i = 0; i < rows; ++i) sum += column[i * kWarpSize];
      }
      done += rows;
    } while (done < total);
  }
  return sum;
}

/// Sparse weights and any signal, by a block. A warp reads the columns of a few rows as one run,
/// and the weights only where the input is active.
__device__ inline float sum_sparse(const ops::Synapses& synapses, std::uint32_t word,
                                   const SignalRows& input, std::size_t row) {
  constexpr unsigned kRows = kWarpSize / kBlockWarps;
  constexpr unsigned kAtOnce = bits::kSparseRun / kWarpSize;
  __shared__ float sums[kWarpSize];
  const unsigned first_row = threadIdx.x / kWarpSize * kRows;
  const auto start_of = [&](unsigned i) {
    return synapses.row_starts[min(word * kWarpSize + first_row + i, synapses.neurons)];
  };
  const std::uint64_t own_begin = start_of(lane_index());
  const std::uint64_t own_end = start_of(lane_index() + 1);
  const std::uint64_t end = start_of(kRows);
  float sum = 0;
  for (std::uint64_t first = start_of(0); first < end; first += bits::kSparseRun) {
    float values[kAtOnce];
    float weights[kAtOnce];
#pragma unroll
    for (unsigned i = 0; i < kAtOnce; ++i) {
      const std::uint64_t at = first + i * kWarpSize + lane_index();
      values[i] = at < end ? input.value(input.row(row), __ldg(synapses.columns + at)) : 0;
      weights[i] = values[i] != 0 ? __ldg(synapses.weights + at) : 0;
    }
#pragma unroll
    for (unsigned i = 0; i < kAtOnce; ++i) {
      for (std::uint32_t active = __ballot_sync(kAllLanes, values[i] != 0); active != 0;) {
        const unsigned place = take_first(active);
        const float value = __shfl_sync(kAllLanes, values[i], static_cast<int>(place));
        const float weight = __shfl_sync(kAllLanes, weights[i], static_cast<int>(place));
        const std::uint64_t at = first + i * kWarpSize + place;
        if (at >= own_begin && at < own_end) sum = fmaf(weight, value, sum);
      }
    }
  }
  __syncthreads();
  if (lane_index() < kRows) sums[first_row + lane_index()] = sum;
  __syncthreads();
  return sums[lane_index()];
}

}  // namespace myelin::cu
