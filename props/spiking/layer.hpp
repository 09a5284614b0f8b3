// A run of neurons that owns its arguments, for the laws and the tests.
#pragma once

#include <string>
#include <vector>

#include <myelin/oracle.hpp>
#include <myelin/spiking.hpp>

#include "support/backend.hpp"
#include "support/difference.hpp"

namespace myelin::test {

using Floats = std::vector<float>;
using Words = std::vector<std::uint32_t>;

/// Some ticks of some samples of a run.
struct Part {
  std::size_t first_tick;
  std::size_t ticks;
  std::size_t first_sample;
  std::size_t batch;

  /// Of an array with rows of `width`, which may be left out. `samples` is the whole run's batch.
  template <class T>
  std::vector<T> of(const std::vector<T>& all, std::size_t samples, std::size_t width) const {
    std::vector<T> part;
    for (std::size_t tick = first_tick; tick < first_tick + ticks && !all.empty(); ++tick) {
      const T* const first = all.data() + (tick * samples + first_sample) * width;
      part.insert(part.end(), first, first + batch * width);
    }
    return part;
  }
};

/// Rows of spikes from rows of counts.
inline Words spikes_of(const Words& counts, std::size_t width) {
  if (counts.empty()) return {};
  Words spikes(counts.size() / width * spike_words(width));
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const std::size_t bit = i / width * spike_words(width) * 32 + i % width;
    if (counts[i] != 0) spikes[bit / 32] |= 1U << bit % 32;
  }
  return spikes;
}

struct OwnedSignal {
  operator Signal() const { return {spikes, counts, values}; }

  OwnedSignal part(const Part& part, std::size_t samples, std::size_t width) const {
    return {part.of(spikes, samples, spike_words(width)), part.of(counts, samples, width),
            part.of(values, samples, width)};
  }

  Words spikes = {};
  Words counts = {};
  Floats values = {};
};

struct OwnedMatrix {
  operator SynapseMatrix() const { return {neurons, inputs, weights, row_starts, columns}; }

  std::size_t neurons = 0;
  std::size_t inputs = 0;
  Floats weights = {};
  std::vector<std::uint64_t> row_starts = {};
  Words columns = {};
};

/// A state, and all that was recorded on the way to it.
struct Activity {
  NeuronState state() { return {membrane, refractory, adaptation, last_spikes}; }

  /// Lengthens the recording by a run, and returns the new part.
  Recording record(const RunShape& shape) {
    const auto grow = [&](auto& array, std::size_t width) {
      const std::size_t more = shape.ticks * shape.batch * width;
      array.resize(array.size() + more);
      return std::span(array).last(more);
    };
    return {grow(spikes, spike_words(shape.neurons)), grow(counts, shape.neurons),
            grow(membranes, shape.neurons)};
  }

  Activity of_sample(std::size_t sample, const RunShape& shape) const {
    const auto [neurons, batch, ticks] = shape;
    const Part now{0, 1, sample, 1};
    const Part ever{0, ticks, sample, 1};
    return {now.of(membrane, batch, neurons),
            now.of(refractory, batch, neurons),
            now.of(adaptation, batch, neurons),
            now.of(last_spikes, batch, spike_words(neurons)),
            ever.of(spikes, batch, spike_words(neurons)),
            ever.of(counts, batch, neurons),
            ever.of(membranes, batch, neurons)};
  }

  Floats membrane = {};
  Words refractory = {};
  Floats adaptation = {};
  Words last_spikes = {};
  Words spikes = {};
  Words counts = {};
  Floats membranes = {};
};

inline std::string difference(const Activity& a, const Activity& b) {
  return difference(a.membranes, b.membranes) + difference(a.counts, b.counts) +
         difference(a.spikes, b.spikes) + difference(a.membrane, b.membrane) +
         difference(a.refractory, b.refractory) + difference(a.adaptation, b.adaptation) +
         difference(a.last_spikes, b.last_spikes);
}

enum class Model { Population, Weighted, Recurrent, Gif };

struct Layer {
  Activity at_rest() const {
    const std::size_t size = shape.batch * shape.neurons;
    return {Floats(size), Words(size), Floats(model == Model::Gif ? size : 0),
            Words(model == Model::Recurrent ? shape.batch * spike_words(shape.neurons) : 0)};
  }

  Lif lif() const {
    Lif all = uniform;
    all.decay.each = decays;
    all.threshold.each = thresholds;
    return all;
  }

  Layer part(const Part& part) const {
    Layer smaller = *this;
    smaller.shape = {shape.neurons, part.batch, part.ticks};
    smaller.input = input.part(part, shape.batch, matrix.inputs);
    smaller.currents = part.of(currents, shape.batch, shape.neurons);
    return smaller;
  }

  /// On the backend under test.
  Activity run(const Activity& before) const { return run(before, Synapses(context(), matrix)); }

  Activity run(Activity now, const Synapses& synapses) const {
    const Recording kept = now.record(shape);
    if (model == Model::Population) {
      lif_step(context(), lif(), currents, shape, now.state(), kept);
    } else if (model == Model::Weighted) {
      lif_step_weighted(context(), lif(), synapses, input, shape, now.state(), kept);
    } else if (model == Model::Recurrent) {
      lif_step_recurrent(context(), lif(), synapses, currents, shape, now.state(), kept);
    } else {
      gif_step(context(), gif, synapses, input, currents, shape, now.state(), kept);
    }
    return now;
  }

  Activity run_oracle(Activity now) const {
    const Recording kept = now.record(shape);
    if (model == Model::Population) {
      oracle::lif_step(lif(), currents, shape, now.state(), kept);
    } else if (model == Model::Weighted) {
      oracle::lif_step_weighted(lif(), matrix, input, shape, now.state(), kept);
    } else if (model == Model::Recurrent) {
      oracle::lif_step_recurrent(lif(), matrix, currents, shape, now.state(), kept);
    } else {
      oracle::gif_step(gif, matrix, input, currents, shape, now.state(), kept);
    }
    return now;
  }

  Model model = Model::Population;
  RunShape shape = {};
  OwnedMatrix matrix = {};
  OwnedSignal input = {};
  Floats currents = {};
  /// These two take the place of the uniform ones, unless they are empty.
  Floats decays = {};
  Floats thresholds = {};
  Lif uniform = {};
  Gif gif = {};
};

/// The ticks on which a run of one neuron fired.
inline std::vector<std::size_t> spike_ticks(const Activity& activity) {
  std::vector<std::size_t> ticks;
  for (std::size_t tick = 0; tick < activity.spikes.size(); ++tick) {
    if (activity.spikes[tick] != 0) ticks.push_back(tick);
  }
  return ticks;
}

}  // namespace myelin::test
