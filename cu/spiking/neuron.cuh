// A neuron in a lane's registers, and one tick of each model. docs/spiking.md has the equations.
#pragma once

#include <limits>

#include "cu/spiking/signal.cuh"

namespace myelin::cu {

struct Membrane {
  float v = 0;
  std::uint32_t resting = 0;

  __device__ void load(const ops::NeuronState& state, std::size_t at) {
    v = state.membrane[at];
    resting = state.refractory[at];
  }
  __device__ void save(const ops::NeuronState& state, std::size_t at) const {
    state.membrane[at] = v;
    state.refractory[at] = resting;
  }
};

/// nvcc would drop an addition of -0.
__device__ inline float flushed(float x) {
  asm("cvt.ftz.f32.f32 %0, %0;" : "+f"(x));
  return x;
}

/// The least float above x, as comparisons see them. Nothing is above +inf or NaN: that gives NaN.
__device__ inline float next_above(float x) {
  if (x > 0) return __uint_as_float(__float_as_uint(x) + 1);
  if (x < 0) return __uint_as_float(__float_as_uint(x) - 1);
  return x + std::numeric_limits<float>::min();
}

/// As they start, they are those of a neuron that never fires.
struct LifConstants {
  float decay = 0;
  float threshold = 0;
  /// The least membrane that fires.
  float firing = std::numeric_limits<float>::quiet_NaN();
  float reset = 0;
  float gain = 0;
  float bias = 0;

  __device__ void load(const ops::Lif& lif, std::size_t neuron) {
    decay = parameter(lif.decay, neuron);
    threshold = parameter(lif.threshold, neuron);
    firing = lif.rule.strict ? next_above(threshold) : threshold;
    reset = flushed(parameter(lif.reset, neuron));
    gain = parameter(lif.gain, neuron);
    bias = parameter(lif.bias, neuron);
  }

  __device__ float integrate(float v, float current) const {
    return fmaf(decay, v, fmaf(gain, current, bias));
  }
};

/// For a rule that resets to a value, fires singly and has no floor. It needs no branch.
__device__ inline bool step_plain_lif(Membrane& neuron, const LifConstants& lif,
                                      const FiringRule& rule, float current) {
  const bool rests = neuron.resting != 0;
  const float v = lif.integrate(neuron.v, current);
  const bool fires = !rests & (v >= lif.firing);
  neuron.v = (rests | fires) ? lif.reset : v;
  const std::uint32_t rest_begun = fires ? rule.refractory_ticks : 0;
  neuron.resting = rests ? neuron.resting - 1 : rest_begun;
  return fires;
}

/// Gives the number of spikes.
__device__ inline std::uint32_t step_lif(Membrane& neuron, const LifConstants& lif,
                                         const FiringRule& rule, float current) {
  const bool to_value = rule.reset == ResetRule::ToValue;
  if (neuron.resting != 0) {
    --neuron.resting;
    if (to_value) neuron.v = lif.reset;
    return 0;
  }
  const bool owes = rule.reset == ResetRule::SnnTorch && neuron.v >= lif.firing;
  float v = lif.integrate(neuron.v, current);
  if (owes) v -= lif.threshold;

  float spikes = 0;
  if (v >= lif.firing) {
    spikes = rule.multi_spike ? fminf(fmaxf(floorf(v / lif.threshold), 1), kMostSpikesAtOnce) : 1;
    neuron.resting = rule.refractory_ticks;
    if (to_value) v = lif.reset;
  }
  const float taken = spikes - (owes ? 1.0F : 0.0F);
  if (!to_value && taken != 0) v = fmaf(-taken, lif.threshold, v);
  neuron.v = v < rule.floor ? rule.floor : v;
  return static_cast<std::uint32_t>(__float2int_rz(spikes));
}

__device__ inline std::uint32_t step_gif(Membrane& neuron, float& adaptation, const Gif& gif,
                                         float sum, float current) {
  adaptation *= gif.adaptation_decay;
  if (neuron.resting != 0) {
    --neuron.resting;
    neuron.v = 0;
    return 0;
  }
  const float driven = gif.decay * neuron.v + gif.gain * sum;
  neuron.v = (driven - gif.adaptation_current * adaptation) + current;
  const float theta = gif.threshold + gif.adaptation_threshold * adaptation;
  const bool fires = neuron.v >= theta;
  if (fires) {
    neuron.v -= gif.reset_share * theta;
    adaptation += 1;
    neuron.resting = gif.refractory_ticks;
  }
  return fires ? 1 : 0;
}

__device__ inline void record(const ops::Recording& recording, std::size_t at, std::uint32_t count,
                              float v) {
  if (recording.counts != nullptr) recording.counts[at] = count;
  if (recording.membranes != nullptr) recording.membranes[at] = v;
}

}  // namespace myelin::cu
