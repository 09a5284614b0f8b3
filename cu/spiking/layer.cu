// Synapses with the neurons behind them. A task is one word of neurons of one sample, through all
// the ticks of a launch.
#include <utility>

#include "cu/spiking/neuron.cuh"
#include "cu/spiking/sums.cuh"

namespace myelin::cu {
namespace {

using Model = ops::LayerStep::Model;

struct Layer {
  explicit Layer(const ops::LayerStep& step)
      : op(step),
        input(op.input, op.synapses.inputs),
        pitch(op.synapses.pitch()),
        words(spike_words(op.shape.neurons)),
        tasks(op.shape.batch * words) {}

  ops::LayerStep op;
  SignalRows input;
  std::size_t pitch;
  std::size_t words;
  std::size_t tasks;
};

struct Tick {
  std::size_t index;
  std::size_t sample;
  /// Of the inputs and the recordings.
  std::size_t row;
  std::uint32_t word;
};

/// `sum_of(tick)` gives the synaptic sums, which count in the warp that `owns` the neurons.
/// `publish(tick, spikes)` is told what they did.
template <class SumOf, class Publish>
__device__ inline void run_task(const Layer& layer, Model model, std::size_t task, bool owns,
                                const SumOf& sum_of, const Publish& publish) {
  const ops::LayerStep& op = layer.op;
  const std::size_t sample = task / layer.words;
  const auto word = static_cast<std::uint32_t>(task % layer.words);
  const std::uint32_t neuron = word * kWarpSize + lane_index();
  const bool exists = owns && neuron < op.synapses.neurons;
  const std::size_t state_at = sample * op.shape.neurons + neuron;

  Membrane membrane;
  LifConstants lif;
  float adaptation = 0;
  if (exists) {
    lif.load(op.lif, neuron);
    if (model != Model::None) membrane.load(op.state, state_at);
    if (model == Model::Gif) adaptation = op.state.adaptation[state_at];
  }

  std::uint32_t spikes = 0;
  for (Tick tick{0, sample, sample, word}; tick.index != op.shape.ticks;
       ++tick.index, tick.row += op.shape.batch) {
    const std::size_t at = tick.row * op.shape.neurons + neuron;
    const float current = exists && op.currents != nullptr ? __ldg(op.currents + at) : -0.0F;
    const float sum = sum_of(tick);
    if (!owns) continue;
    std::uint32_t count = 0;
    if (model == Model::Lif) {
      count = step_lif(membrane, lif, op.lif.rule, sum + current);
    } else if (model == Model::Gif) {
      count = step_gif(membrane, adaptation, op.gif, sum, current);
    } else {
      membrane.v = sum + lif.bias;
    }
    spikes = __ballot_sync(kAllLanes, exists && count != 0);
    publish(tick, spikes);
    if (exists) record(op.recording, at, count, membrane.v);
    if (lane_index() == 0 && op.recording.spikes != nullptr) {
      op.recording.spikes[tick.row * layer.words + word] = spikes;
    }
  }

  if (!exists || model == Model::None) return;
  membrane.save(op.state, state_at);
  if (model == Model::Gif) op.state.adaptation[state_at] = adaptation;
  if (lane_index() == 0 && op.state.spikes != nullptr) op.state.spikes[task] = spikes;
}

template <class SumOf>
__device__ inline void run_block_tasks(const Layer& layer, const SumOf& sum_of) {
  for (std::size_t task = blockIdx.x; task < layer.tasks; task += gridDim.x) {
    run_task(layer, layer.op.model, task, threadIdx.x < kWarpSize, sum_of,
             [](const Tick&, std::uint32_t) {});
  }
}

__global__ void layer_by_warps_kernel(const __grid_constant__ Layer layer) {
  const auto sum_of = [&](const Tick& tick) {
    return sum_by_warp(layer.op.synapses, layer.pitch, tick.word, layer.input, tick.row);
  };
  for (std::size_t task = warp_index(); task < layer.tasks; task += warp_count()) {
    run_task(layer, layer.op.model, task, true, sum_of, [](const Tick&, std::uint32_t) {});
  }
}

__global__ void layer_staged_kernel(const __grid_constant__ Layer layer) {
  run_block_tasks(layer, [&](const Tick& tick) {
    return sum_staged(layer.op.synapses, layer.pitch, tick.word,
                      [&](std::uint32_t word) { return __ldg(layer.input.row(tick.row) + word); });
  });
}

__global__ void layer_sparse_kernel(const __grid_constant__ Layer layer) {
  run_block_tasks(layer, [&](const Tick& tick) {
    return sum_sparse(layer.op.synapses, tick.word, layer.input, tick.row);
  });
}

/// The spikes that a resident layer's tasks pass to each other, as stamped halves. Two ticks are
/// enough: no task can write tick t + 2 before all have written t + 1, and so have read t.
struct Exchange {
  std::uint32_t* halves;
  std::size_t tasks;

  __device__ std::uint32_t* of(std::size_t tick, std::size_t task) const {
    return halves + (tick % 2 * tasks + task) * 2;
  }

  __device__ void put(std::size_t tick, std::size_t task, unsigned half,
                      std::uint32_t spikes) const {
    volatile std::uint32_t* const place = of(tick, task) + half;
    *place = bits::stamped_half(spikes, half, static_cast<std::uint32_t>(tick));
  }

  __device__ std::uint32_t wait_for(std::size_t tick, std::size_t task) const {
    const volatile std::uint32_t* const place = of(tick, task);
    const auto stamp = static_cast<std::uint32_t>(tick);
    for (;;) {
      const std::uint32_t low = place[0];
      const std::uint32_t high = place[1];
      if ((bits::stamp_mismatch(low, stamp) | bits::stamp_mismatch(high, stamp)) == 0) {
        return bits::joined_halves(low, high);
      }
    }
  }
};

/// Both places get the stamp of tick 0, so nothing that was in the workspace passes for tick 1.
__global__ void seed_exchange_kernel(Exchange exchange, const std::uint32_t* spikes) {
  const std::size_t task = blockIdx.x;
  const unsigned half = threadIdx.x;
  exchange.of(0, task)[half] = exchange.of(1, task)[half] =
      bits::stamped_half(spikes[task], half, 0U);
}

/// All the ticks of a recurrent layer, with a block for each task. Waiting for the spikes
/// themselves takes one trip through the L2 cache, where a grid barrier and a read take three.
__global__ void __launch_bounds__(kBlockThreads, 4)
    layer_resident_kernel(const __grid_constant__ Layer layer, Exchange exchange) {
  const auto sum_of = [&](const Tick& tick) {
    return sum_staged(layer.op.synapses, layer.pitch, tick.word, [&](std::uint32_t word) {
      return exchange.wait_for(tick.index, tick.sample * layer.words + word);
    });
  };
  const auto publish = [&](const Tick& tick, std::uint32_t spikes) {
    if (threadIdx.x < 2) exchange.put(tick.index + 1, blockIdx.x, threadIdx.x, spikes);
  };
  run_task(layer, Model::Lif, blockIdx.x, threadIdx.x < kWarpSize, sum_of, publish);
}

void launch_forward(const Launch& on, const ops::LayerStep& op) {
  const Layer layer(op);
  const bool stages = on.variant == detail::kAutomaticVariant
                          ? op.synapses.inputs >= bits::kFewestStagedInputs
                          : on.variant == kStagedVariant;
  if (op.synapses.row_starts != nullptr) {
    layer_sparse_kernel<<<grid_for(on, layer.tasks, 1), kBlockThreads, 0, on.stream>>>(layer);
  } else if (stages && op.input.spikes != nullptr) {
    layer_staged_kernel<<<grid_for(on, layer.tasks, 1), kBlockThreads, 0, on.stream>>>(layer);
  } else {
    const unsigned grid = grid_for(on, layer.tasks, kBlockWarps);
    layer_by_warps_kernel<<<grid, kBlockThreads, 0, on.stream>>>(layer);
  }
}

/// False if the device cannot hold a block for each task at once.
bool launch_resident(const Launch& on, const ops::LayerStep& op) {
  Layer layer(op);
  int blocks_each = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, layer_resident_kernel, kBlockThreads,
                                                0);
  if (layer.tasks > on.multiprocessors * static_cast<std::size_t>(blocks_each)) return false;

  Exchange exchange{reinterpret_cast<std::uint32_t*>(on.workspace), layer.tasks};
  const auto grid = static_cast<unsigned>(layer.tasks);
  seed_exchange_kernel<<<grid, 2, 0, on.stream>>>(exchange, op.state.spikes);
  // The blocks wait for each other, and only a cooperative launch starts them all together.
  void* arguments[] = {&layer, &exchange};
  const cudaError_t error = cudaLaunchCooperativeKernel(layer_resident_kernel, grid, kBlockThreads,
                                                        arguments, 0, on.stream);
  // A card that is shared out may have no such launch, or fewer multiprocessors than it names.
  if (error != cudaErrorNotSupported && error != cudaErrorCooperativeLaunchTooLarge) return true;
  cudaGetLastError();
  return false;
}

/// The spikes go back and forth between the state and the workspace, and end in the state.
void launch_each_tick(const Launch& on, ops::LayerStep op) {
  const std::size_t ticks = std::exchange(op.shape.ticks, 1);
  const std::size_t words = op.shape.batch * spike_words(op.shape.neurons);
  const std::size_t neurons = op.shape.batch * op.shape.neurons;
  auto* last = reinterpret_cast<std::uint32_t*>(on.workspace);
  if (ticks % 2 == 1) {
    cudaMemcpyAsync(last, op.state.spikes, words * sizeof *last, cudaMemcpyDeviceToDevice,
                    on.stream);
  } else {
    std::swap(last, op.state.spikes);
  }
  const auto advance = [](auto*& array, std::size_t count) {
    if (array != nullptr) array += count;
  };
  for (std::size_t tick = 0; tick < ticks; ++tick) {
    op.input.spikes = last;
    launch_forward(on, op);
    std::swap(last, op.state.spikes);
    advance(op.currents, neurons);
    advance(op.recording.spikes, words);
    advance(op.recording.counts, neurons);
    advance(op.recording.membranes, neurons);
  }
}

}  // namespace

void launch(const Launch& on, const ops::LayerStep& op) {
  if (!op.is_recurrent()) return launch_forward(on, op);
  const bool may_reside =
      on.variant == detail::kAutomaticVariant && op.synapses.row_starts == nullptr;
  if (!may_reside || !launch_resident(on, op)) launch_each_tick(on, op);
}

void list_layer_kernels(KernelList& kernels) {
  kernels.push_back(kernel("layer_by_warps", layer_by_warps_kernel));
  kernels.push_back(kernel("layer_staged", layer_staged_kernel));
  kernels.push_back(kernel("layer_sparse", layer_sparse_kernel));
  kernels.push_back(kernel("seed_exchange", seed_exchange_kernel));
  kernels.push_back(kernel("layer_resident", layer_resident_kernel));
}

}  // namespace myelin::cu
