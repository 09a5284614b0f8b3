// The LIF and GIF neurons, and runs of them.
#include <algorithm>

#include <myelin/oracle/floats.hpp>
#include <myelin/oracle/spiking.hpp>

#include "oracle/sizes.hpp"
#include "oracle/spiking/arrays.hpp"

namespace myelin::oracle {
namespace {

bool reaches(float v, float threshold) {
  return !is_nan(v) && !is_nan(threshold) && !less(v, threshold);
}

std::uint32_t thresholds_in(float v, float threshold) {
  const float ratio = div(v, threshold);
  if (!less(1.0F, ratio)) return 1;
  if (!less(ratio, to_float(kMostSpikesAtOnce))) return kMostSpikesAtOnce;
  return static_cast<std::uint32_t>(ratio);
}

/// One tick of neuron i. Returns its spikes.
std::uint32_t lif_tick(const Lif& lif, std::size_t i, float current, float& v,
                       std::uint32_t& resting) {
  const FiringRule& rule = lif.rule;
  const float threshold = of_neuron(lif.threshold, i);
  const float reset = flush(of_neuron(lif.reset, i));
  const auto is_over = [&] { return rule.strict ? less(threshold, v) : reaches(v, threshold); };
  if (resting > 0) {
    --resting;
    if (rule.reset == ResetRule::ToValue) v = reset;
    return 0;
  }
  const std::int64_t taken = rule.reset == ResetRule::SnnTorch && is_over() ? 1 : 0;
  v = fma(of_neuron(lif.decay, i), v, fma(of_neuron(lif.gain, i), current, of_neuron(lif.bias, i)));
  if (taken == 1) v = add(v, -threshold);

  std::uint32_t spikes = 0;
  if (is_over()) spikes = rule.multi_spike ? thresholds_in(v, threshold) : 1;
  if (rule.reset == ResetRule::ToValue) {
    if (spikes > 0) v = reset;
  } else if (spikes != taken) {
    v = fma(to_float(taken - spikes), threshold, v);
  }
  if (less(v, rule.floor)) v = flush(rule.floor);
  if (spikes > 0) resting = rule.refractory_ticks;
  return spikes;
}

/// `current` is null if the layer has none.
std::uint32_t gif_tick(const Gif& gif, float sum, const float* current, float& v, float& a,
                       std::uint32_t& resting) {
  a = mul(gif.adaptation_decay, a);
  if (resting > 0) {
    v = 0;
    --resting;
    return 0;
  }
  v = add(add(mul(gif.decay, v), mul(gif.gain, sum)), -mul(gif.adaptation_current, a));
  if (current != nullptr) v = add(v, *current);
  const float theta = add(gif.threshold, mul(gif.adaptation_threshold, a));
  if (!reaches(v, theta)) return 0;
  v = add(v, -mul(gif.reset_share, theta));
  a = add(a, 1.0F);
  resting = gif.refractory_ticks;
  return 1;
}

void require_if_given(const char* name, std::size_t size, std::size_t rows, std::size_t columns) {
  if (size != 0) require_size(name, size, rows, columns);
}

void require_run(const RunShape& shape, const NeuronState& state, const Recording& recording) {
  const std::size_t rows = rows_of(shape);
  require_size("membrane", state.membrane.size(), shape.batch, shape.neurons);
  require_size("refractory", state.refractory.size(), shape.batch, shape.neurons);
  require_if_given("recording.spikes", recording.spikes.size(), rows, spike_words(shape.neurons));
  require_if_given("recording.counts", recording.counts.size(), rows, shape.neurons);
  require_if_given("recording.membranes", recording.membranes.size(), rows, shape.neurons);
}

void require_layer(const SynapseMatrix& synapses, const RunShape& shape) {
  require_synapses(synapses);
  require(synapses.neurons == shape.neurons, "the synapses are for another number of neurons");
}

void record(const Recording& recording, std::size_t row, std::span<const std::uint32_t> counts,
            std::span<const float> membrane) {
  const std::size_t neurons = counts.size();
  if (!recording.spikes.empty()) {
    store_spikes(counts, recording.spikes.subspan(row * spike_words(neurons)));
  }
  if (!recording.counts.empty()) std::ranges::copy(counts, &recording.counts[row * neurons]);
  if (!recording.membranes.empty()) {
    std::copy_n(membrane.begin(), neurons, &recording.membranes[row * neurons]);
  }
}

/// Runs LIF neurons on currents_of(row), and hands each row's counts to after(row, counts).
template <class CurrentsOf, class After>
void run_lif(const Lif& lif, const RunShape& shape, const NeuronState& state,
             const Recording& recording, const CurrentsOf& currents_of, const After& after) {
  require_run(shape, state, recording);
  require_per_neuron("decay", lif.decay, shape.neurons);
  require_per_neuron("threshold", lif.threshold, shape.neurons);
  require_per_neuron("reset", lif.reset, shape.neurons);
  require_per_neuron("gain", lif.gain, shape.neurons);
  require_per_neuron("bias", lif.bias, shape.neurons);
  for (std::size_t row = 0; row < rows_of(shape); ++row) {
    const std::size_t first = row % shape.batch * shape.neurons;
    const auto currents = currents_of(row);
    std::vector<std::uint32_t> counts(shape.neurons);
    for (std::size_t i = 0; i < shape.neurons; ++i) {
      counts[i] =
          lif_tick(lif, i, currents[i], state.membrane[first + i], state.refractory[first + i]);
    }
    record(recording, row, counts, state.membrane.subspan(first));
    after(row, counts);
  }
}

void keep_nothing(std::size_t /*row*/, std::span<const std::uint32_t> /*counts*/) {}

}  // namespace

void lif_step(const Lif& lif, std::span<const float> currents, const RunShape& shape,
              const NeuronState& state, const Recording& recording) {
  require_size("currents", currents.size(), rows_of(shape), shape.neurons);
  const auto given = [&](std::size_t row) { return currents.subspan(row * shape.neurons); };
  run_lif(lif, shape, state, recording, given, keep_nothing);
}

void lif_step_weighted(const Lif& lif, const SynapseMatrix& synapses, const Signal& input,
                       const RunShape& shape, const NeuronState& state,
                       const Recording& recording) {
  require_layer(synapses, shape);
  require_signal(input, rows_of(shape), synapses.inputs);
  const auto sums = [&](std::size_t row) { return synaptic_sums(synapses, input, row); };
  run_lif(lif, shape, state, recording, sums, keep_nothing);
}

void lif_step_recurrent(const Lif& lif, const SynapseMatrix& synapses,
                        std::span<const float> currents, const RunShape& shape,
                        const NeuronState& state, const Recording& recording) {
  const std::size_t words = spike_words(shape.neurons);
  require_layer(synapses, shape);
  require(synapses.inputs == synapses.neurons, "a recurrent layer's inputs are its neurons");
  require(!lif.rule.multi_spike, "a recurrent layer cannot have multi_spike");
  require_size("state.spikes", state.spikes.size(), shape.batch, words);
  require_if_given("currents", currents.size(), rows_of(shape), shape.neurons);
  const auto drive = [&](std::size_t row) {
    std::vector<float> sums = synaptic_sums(synapses, {.spikes = state.spikes}, row % shape.batch);
    for (std::size_t i = 0; i < sums.size() && !currents.empty(); ++i) {
      sums[i] = add(sums[i], currents[row * shape.neurons + i]);
    }
    return sums;
  };
  const auto keep_spikes = [&](std::size_t row, std::span<const std::uint32_t> counts) {
    store_spikes(counts, state.spikes.subspan(row % shape.batch * words));
  };
  run_lif(lif, shape, state, recording, drive, keep_spikes);
}

void gif_step(const Gif& gif, const SynapseMatrix& synapses, const Signal& input,
              std::span<const float> currents, const RunShape& shape, const NeuronState& state,
              const Recording& recording) {
  require_layer(synapses, shape);
  require_signal(input, rows_of(shape), synapses.inputs);
  require_run(shape, state, recording);
  require_size("adaptation", state.adaptation.size(), shape.batch, shape.neurons);
  require_if_given("currents", currents.size(), rows_of(shape), shape.neurons);
  for (std::size_t row = 0; row < rows_of(shape); ++row) {
    const std::size_t first = row % shape.batch * shape.neurons;
    const std::vector<float> sums = synaptic_sums(synapses, input, row);
    std::vector<std::uint32_t> counts(shape.neurons);
    for (std::size_t i = 0; i < shape.neurons; ++i) {
      const float* current = currents.empty() ? nullptr : &currents[row * shape.neurons + i];
      counts[i] = gif_tick(gif, sums[i], current, state.membrane[first + i],
                           state.adaptation[first + i], state.refractory[first + i]);
    }
    record(recording, row, counts, state.membrane.subspan(first));
  }
}

void reset_membrane(std::span<float> membrane, float value) {
  std::ranges::fill(membrane, flush(value));
}

}  // namespace myelin::oracle
