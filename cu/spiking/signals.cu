// The ops that make, scale or sum up a signal, neuron by neuron.
#include "bits/philox.hpp"
#include "cu/common/memory.cuh"
#include "cu/spiking/signal.cuh"

namespace myelin::cu {
namespace {

/// One call of Philox serves this many neurons.
constexpr unsigned kQuad = 4;
/// A lane takes half a word of neurons.
constexpr unsigned kLaneNeurons = bits::kEncodedRun / kWarpSize;
constexpr unsigned kLaneQuads = kLaneNeurons / kQuad;
static_assert(2 * kLaneNeurons == kWarpSize);

/// This lane's of a run's `count` rates. A neuron past those gets 0.
__device__ inline void load_rates(const float* run, unsigned count, float4 (&rates)[kLaneQuads]) {
  const unsigned own = lane_index() * kLaneNeurons;
  if (count == bits::kEncodedRun && is_vector_aligned(run)) {
#pragma unroll
    for (unsigned quad = 0; quad < kLaneQuads; ++quad) {
      rates[quad] = __ldg(reinterpret_cast<const float4*>(run + own) + quad);
    }
    return;
  }
  const auto rate = [&](unsigned i) { return own + i < count ? __ldg(run + own + i) : 0; };
#pragma unroll
  for (unsigned i = 0; i < kLaneNeurons; i += kQuad) {
    rates[i / kQuad] = {rate(i), rate(i + 1), rate(i + 2), rate(i + 3)};
  }
}

/// Rounding the draw down cannot take it past a float, so the comparison is exact.
__device__ inline unsigned fires(float rate, std::uint32_t draw) {
  return __uint2float_rz(draw) < rate * 0x1p32F ? 1 : 0;
}

__global__ void __launch_bounds__(kBlockThreads, 6)
    poisson_kernel(ops::PoissonEncode op, std::size_t words, std::size_t runs) {
  const auto [neurons, batch, ticks] = op.shape;
  for (std::size_t task = warp_index(); task < ticks * batch * runs; task += warp_count()) {
    const std::size_t row = task / runs;
    const std::size_t first = task % runs * bits::kEncodedRun;
    const auto count = static_cast<unsigned>(min(neurons - first, std::size_t{bits::kEncodedRun}));
    const std::size_t sample = row % batch;
    const unsigned own = lane_index() * kLaneNeurons;
    const auto tick = static_cast<std::uint32_t>(row / batch);
    const auto first_quad = static_cast<std::uint32_t>((first + own) / kQuad);
    float4 rates[kLaneQuads];
    load_rates(op.rates + sample * neurons + first, count, rates);
    // With no branch between them, the quads' draws are made together, while the rates arrive.
    std::uint32_t fired = 0;
#pragma unroll
    for (unsigned quad = 0; quad < kLaneQuads; ++quad) {
      const bits::PhiloxWords draws =
          bits::philox(op.random.seed, {first_quad + quad, op.random.first_tick + tick,
                                        op.random.first_sample + static_cast<std::uint32_t>(sample),
                                        detail::kPoissonDraws});
      const float4 rate = rates[quad];
      fired |= (fires(rate.x, draws.x) | fires(rate.y, draws.y) << 1 | fires(rate.z, draws.z) << 2 |
                fires(rate.w, draws.w) << 3)
               << quad * kQuad;
    }
    const std::uint32_t upper = __shfl_down_sync(kAllLanes, fired, 1);
    if (own % kWarpSize == 0 && own < count) {
      op.spikes[row * words + (first + own) / kWarpSize] = fired | upper << kLaneNeurons;
    }
  }
}

__global__ void scale_signal_kernel(const __grid_constant__ ops::ScaleSignal op, SignalRows input) {
  for (std::size_t at = thread_index(); at < op.rows * op.neurons; at += thread_count()) {
    const std::size_t neuron = at % op.neurons;
    op.scaled[at] =
        fmaf(parameter(op.scale, neuron), input.value(input.row(at / op.neurons), neuron),
             op.addend != nullptr ? op.addend[at] : -0.0F);
  }
}

/// Folds each neuron's ticks, in order, into its element of `states`.
template <class State, class Fold>
__device__ inline void fold_ticks(const RunShape& shape, const SignalRows& input, State* states,
                                  const Fold& fold) {
  for (std::size_t at = thread_index(); at < shape.batch * shape.neurons; at += thread_count()) {
    State state = states[at];
    const std::size_t sample = at / shape.neurons;
#pragma unroll 4
    for (std::size_t tick = 0; tick < shape.ticks; ++tick) {
      state = fold(state, input.row(tick * shape.batch + sample), at % shape.neurons);
    }
    states[at] = state;
  }
}

__global__ void spike_rate_kernel(const __grid_constant__ ops::SpikeRate op, SignalRows input) {
  const float alpha = op.alpha;
  fold_ticks(op.shape, input, op.rates, [&](float rate, const auto* row, std::size_t neuron) {
    return fmaf(alpha, rate, (1 - alpha) * input.value(row, neuron));
  });
}

__global__ void count_spikes_kernel(ops::CountSpikes op, SignalRows input) {
  fold_ticks(op.shape, input, op.totals, [&](auto total, const auto* row, std::size_t neuron) {
    return total + input.element(row, neuron);
  });
}

__global__ void reset_membrane_kernel(const __grid_constant__ ops::ResetMembrane op) {
  for (std::size_t at = thread_index(); at < op.count; at += thread_count()) {
    op.membrane[at] = op.value;
  }
}

}  // namespace

void launch(const Launch& on, const ops::PoissonEncode& op) {
  const std::size_t runs = ceil_div(op.shape.neurons, bits::kEncodedRun);
  const unsigned grid = grid_for(on, op.shape.ticks * op.shape.batch * runs * kWarpSize);
  poisson_kernel<<<grid, kBlockThreads, 0, on.stream>>>(op, spike_words(op.shape.neurons), runs);
}

void launch(const Launch& on, const ops::ScaleSignal& op) {
  scale_signal_kernel<<<grid_for(on, op.rows * op.neurons), kBlockThreads, 0, on.stream>>>(
      op, {op.input, op.neurons});
}

void launch(const Launch& on, const ops::SpikeRate& op) {
  const unsigned grid = grid_for(on, op.shape.batch * op.shape.neurons);
  spike_rate_kernel<<<grid, kBlockThreads, 0, on.stream>>>(op, {op.input, op.shape.neurons});
}

void launch(const Launch& on, const ops::CountSpikes& op) {
  const unsigned grid = grid_for(on, op.shape.batch * op.shape.neurons);
  count_spikes_kernel<<<grid, kBlockThreads, 0, on.stream>>>(op, {op.input, op.shape.neurons});
}

void launch(const Launch& on, const ops::ResetMembrane& op) {
  reset_membrane_kernel<<<grid_for(on, op.count), kBlockThreads, 0, on.stream>>>(op);
}

void list_signal_kernels(KernelList& kernels) {
  kernels.push_back(kernel("poisson", poisson_kernel));
  kernels.push_back(kernel("scale_signal", scale_signal_kernel));
  kernels.push_back(kernel("spike_rate", spike_rate_kernel));
  kernels.push_back(kernel("count_spikes", count_spikes_kernel));
  kernels.push_back(kernel("reset_membrane", reset_membrane_kernel));
}

}  // namespace myelin::cu
