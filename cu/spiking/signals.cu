// The ops that make, scale or sum up a signal, neuron by neuron.
#include "bits/philox.hpp"
#include "cu/common/memory.cuh"
#include "cu/spiking/signal.cuh"

namespace myelin::cu {
namespace {

/// One call of Philox serves this many neurons.
constexpr unsigned kQuad = 4;
constexpr unsigned kWordLanes = kWarpSize / kQuad;
constexpr unsigned kStep = kWarpSize * kQuad;
constexpr unsigned kSteps = bits::kEncodedRun / kStep;

/// A neuron past `count` gets the rate 0.
__device__ inline float4 load_rates(const float* rates, unsigned first, unsigned count) {
  if (first + kQuad <= count && is_vector_aligned(rates)) {
    return __ldg(reinterpret_cast<const float4*>(rates + first));
  }
  const auto rate = [&](unsigned i) { return first + i < count ? __ldg(rates + first + i) : 0; };
  return {rate(0), rate(1), rate(2), rate(3)};
}

/// Rounding the draw down cannot take it past a float, so the comparison is exact.
__device__ inline unsigned fires(float rate, std::uint32_t draw) {
  return __uint2float_rz(draw) < rate * 0x1p32F ? 1 : 0;
}

__global__ void poisson_kernel(ops::PoissonEncode op, std::size_t words, std::size_t runs) {
  const auto [neurons, batch, ticks] = op.shape;
  for (std::size_t task = warp_index(); task < ticks * batch * runs; task += warp_count()) {
    const std::size_t row = task / runs;
    const std::size_t first = task % runs * bits::kEncodedRun;
    const auto count = static_cast<unsigned>(min(neurons - first, std::size_t{bits::kEncodedRun}));
    const std::size_t sample = row % batch;
    const unsigned own = lane_index() * kQuad;
    float4 rates[kSteps];
#pragma unroll
    for (unsigned step = 0; step < kSteps; ++step) {
      rates[step] = load_rates(op.rates + sample * neurons + first, step * kStep + own, count);
    }
    std::uint32_t* const spikes = op.spikes + row * words + first / kWarpSize;
#pragma unroll
    for (unsigned step = 0; step < kSteps; ++step) {
      if (step * kStep >= count) break;
      const unsigned neuron = step * kStep + own;
      const bits::PhiloxWords draws = bits::philox(
          op.random.seed,
          {static_cast<std::uint32_t>((first + neuron) / kQuad),
           op.random.first_tick + static_cast<std::uint32_t>(row / batch),
           op.random.first_sample + static_cast<std::uint32_t>(sample), detail::kPoissonDraws});
      const float4 rate = rates[step];
      std::uint32_t word = (fires(rate.x, draws.x) | fires(rate.y, draws.y) << 1 |
                            fires(rate.z, draws.z) << 2 | fires(rate.w, draws.w) << 3)
                           << own % kWarpSize;
#pragma unroll
      for (int lanes = 1; lanes < kWordLanes; lanes *= 2) {
        word |= __shfl_xor_sync(kAllLanes, word, lanes);
      }
      if (own % kWarpSize == 0 && neuron < count) spikes[neuron / kWarpSize] = word;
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
  const float alpha = parameter(op.alpha);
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
    op.membrane[at] = parameter(op.value);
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
