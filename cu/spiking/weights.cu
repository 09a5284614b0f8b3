// What writes synapses: their preparation, and STDP, which reads only the weights that a spike
// meets.
#include "cu/spiking/signal.cuh"

namespace myelin::cu {
namespace {

__global__ void transpose_weights_kernel(ops::TransposeWeights op, std::size_t across,
                                         std::size_t tiles) {
  __shared__ float tile[kWarpSize][kWarpSize + 1];
  for (std::size_t index = blockIdx.x; index < tiles; index += gridDim.x) {
    const std::size_t first_row = index / across * kWarpSize;
    const std::size_t first_column = index % across * kWarpSize;
    __syncthreads();
#pragma unroll
    for (unsigned step = 0; step < kWarpSize; step += kBlockWarps) {
      const unsigned i = step + threadIdx.x / kWarpSize;
      const std::size_t row = first_row + i;
      const std::size_t column = first_column + lane_index();
      const bool exists = row < op.rows && column < op.columns;
      tile[i][lane_index()] = exists ? op.from[row * op.from_pitch + column] : 0;
    }
    __syncthreads();
#pragma unroll
    for (unsigned step = 0; step < kWarpSize; step += kBlockWarps) {
      const unsigned i = step + threadIdx.x / kWarpSize;
      const std::size_t row = first_row + lane_index();
      const std::size_t column = first_column + i;
      if (row < op.to_pitch && column < op.columns) {
        op.to[column * op.to_pitch + row] = tile[lane_index()][i];
      }
    }
  }
}

/// One end of a synapse on this tick.
struct End {
  End() = default;
  __device__ End(bool has_spike, float decay, float old_trace)
      : fired(has_spike), trace(fmaf(decay, old_trace, has_spike ? 1.0F : 0.0F)) {}

  bool fired;
  float trace;
};

__device__ inline End pre_end(const ops::Stdp& op, std::uint32_t input) {
  return {has_fired(op.pre.spikes, input), op.pre_decay, op.pre.traces[input]};
}
__device__ inline End post_end(const ops::Stdp& op, std::uint32_t neuron) {
  return {has_fired(op.post.spikes, neuron), op.post_decay, op.post.traces[neuron]};
}

__device__ inline void learn(const StdpRule& rule, const End& pre, const End& post, float weight,
                             float* place) {
  float learnt = weight;
  if (post.fired) learnt = fmaf(rule.potentiation, pre.trace, learnt);
  if (pre.fired) learnt = fmaf(-rule.depression, post.trace, learnt);
  if (learnt == weight) return;
  if (learnt < rule.min_weight) learnt = rule.min_weight;
  if (learnt > rule.max_weight) learnt = rule.max_weight;
  *place = learnt;
}

/// An input that fired changes its whole row, and any other only the neurons that fired.
__global__ void __launch_bounds__(kBlockThreads, 4)
    stdp_dense_kernel(const __grid_constant__ ops::Stdp op, std::size_t pitch, std::uint32_t runs) {
  constexpr unsigned kAtOnce = 8;
  constexpr unsigned kFiredAtOnce = 4;
  const std::uint32_t neurons = op.synapses.neurons;
  for (std::size_t task = warp_index(); task < std::size_t{op.synapses.inputs} * runs;
       task += warp_count()) {
    const auto input = static_cast<std::uint32_t>(task / runs);
    const auto first = static_cast<std::uint32_t>(task % runs) * bits::kLearningRun;
    float* const row = op.synapses.weights + input * pitch;
    const std::uint32_t word = first / kWarpSize + lane_index();
    std::uint32_t fired =
        word * kWarpSize < neurons ? op.post.spikes[word] & real_spikes(word, neurons) : 0;
    const End pre = pre_end(op, input);
    if (pre.fired) {
      const std::uint32_t end = min(first + bits::kLearningRun, neurons);
      for (std::uint32_t own = first + lane_index(); own < end; own += kAtOnce * kWarpSize) {
        // The compiler may not move a load past a store, so all the loads come first.
        float weights[kAtOnce];
        End posts[kAtOnce];
#pragma unroll
        for (unsigned i = 0; i < kAtOnce; ++i) {
          const std::uint32_t neuron = min(own + i * kWarpSize, end - 1);
          weights[i] = own + i * kWarpSize < end ? row[neuron] : 0;
          posts[i] = post_end(op, neuron);
        }
#pragma unroll
        for (unsigned i = 0; i < kAtOnce; ++i) {
          const std::uint32_t neuron = own + i * kWarpSize;
          if (neuron < end) learn(op.rule, pre, posts[i], weights[i], row + neuron);
        }
      }
      continue;
    }
    for (float* const own_weights = row + first + lane_index() * kWarpSize; fired != 0;) {
      float* places[kFiredAtOnce];
      float weights[kFiredAtOnce];
#pragma unroll
      for (unsigned i = 0; i < kFiredAtOnce; ++i) {
        places[i] = fired != 0 ? own_weights + take_first(fired) : nullptr;
        weights[i] = places[i] != nullptr ? *places[i] : 0;
      }
#pragma unroll
      for (unsigned i = 0; i < kFiredAtOnce; ++i) {
        // The neuron's trace counts only where the input fired.
        if (places[i] != nullptr) learn(op.rule, pre, {true, 0, 0}, weights[i], places[i]);
      }
    }
  }
}

__global__ void stdp_sparse_kernel(const __grid_constant__ ops::Stdp op) {
  const ops::Synapses& synapses = op.synapses;
  for (std::size_t neuron = warp_index(); neuron < synapses.neurons; neuron += warp_count()) {
    const End post = post_end(op, static_cast<std::uint32_t>(neuron));
    const std::uint64_t end = synapses.row_starts[neuron + 1];
    for (std::uint64_t at = synapses.row_starts[neuron] + lane_index(); at < end; at += kWarpSize) {
      const std::uint32_t input = synapses.columns[at];
      if (post.fired || has_fired(op.pre.spikes, input)) {
        learn(op.rule, pre_end(op, input), post, synapses.weights[at], synapses.weights + at);
      }
    }
  }
}

__global__ void stdp_traces_kernel(const __grid_constant__ ops::Stdp op, std::size_t count) {
  for (std::size_t at = thread_index(); at < count; at += thread_count()) {
    const auto i = static_cast<std::uint32_t>(at);
    if (i < op.synapses.inputs) op.pre.traces[i] = pre_end(op, i).trace;
    if (i < op.synapses.neurons) op.post.traces[i] = post_end(op, i).trace;
  }
}

}  // namespace

void launch(const Launch& on, const ops::TransposeWeights& op) {
  const std::size_t across = ceil_div(op.columns, kWarpSize);
  const std::size_t tiles = ceil_div(op.to_pitch, kWarpSize) * across;
  transpose_weights_kernel<<<grid_for(on, tiles, 1), kBlockThreads, 0, on.stream>>>(op, across,
                                                                                    tiles);
}

void launch(const Launch& on, const ops::Stdp& op) {
  const std::size_t neurons = op.synapses.neurons;
  const std::size_t inputs = op.synapses.inputs;
  if (op.synapses.weights != nullptr && op.synapses.row_starts != nullptr) {
    stdp_sparse_kernel<<<grid_for(on, neurons * kWarpSize), kBlockThreads, 0, on.stream>>>(op);
  } else if (op.synapses.weights != nullptr) {
    const auto runs = static_cast<std::uint32_t>(ceil_div(neurons, bits::kLearningRun));
    stdp_dense_kernel<<<grid_for(on, inputs * runs * kWarpSize), kBlockThreads, 0, on.stream>>>(
        op, op.synapses.pitch(), runs);
  }
  const std::size_t count = std::max(inputs, neurons);
  stdp_traces_kernel<<<grid_for(on, count), kBlockThreads, 0, on.stream>>>(op, count);
}

void list_weight_kernels(KernelList& kernels) {
  kernels.push_back(kernel("transpose_weights", transpose_weights_kernel));
  kernels.push_back(kernel("stdp_dense", stdp_dense_kernel));
  kernels.push_back(kernel("stdp_sparse", stdp_sparse_kernel));
  kernels.push_back(kernel("stdp_traces", stdp_traces_kernel));
}

}  // namespace myelin::cu
