#include "oracle/spiking/arrays.hpp"

#include <algorithm>

#include <myelin/oracle/floats.hpp>

#include "oracle/sizes.hpp"

namespace myelin::oracle {

void require(bool condition, const char* otherwise) {
  if (!condition) throw std::invalid_argument(otherwise);
}

std::size_t rows_of(const RunShape& shape) {
  return shape.neurons == 0 ? 0 : checked_product("the run", shape.ticks, shape.batch);
}

bool spike_at(std::span<const std::uint32_t> row, std::size_t neuron) {
  return (row[neuron / 32] >> (neuron % 32)) % 2 == 1;
}

void store_spikes(std::span<const std::uint32_t> counts, std::span<std::uint32_t> row) {
  std::fill_n(row.begin(), spike_words(counts.size()), 0);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] != 0) row[i / 32] |= 1U << (i % 32);
  }
}

void require_signal(const Signal& signal, std::size_t rows, std::size_t width) {
  const int forms = !signal.spikes.empty() + !signal.counts.empty() + !signal.values.empty();
  require(forms <= 1, "a signal is spikes, counts or values, and only one of them");
  if (!signal.spikes.empty()) {
    require_size("input.spikes", signal.spikes.size(), rows, spike_words(width));
  } else {
    require_size("input", signal.counts.size() + signal.values.size(), rows, width);
  }
}

std::vector<float> values_in_row(const Signal& signal, std::size_t row, std::size_t width) {
  std::vector<float> values(width);
  for (std::size_t i = 0; i < width; ++i) {
    if (!signal.spikes.empty()) {
      values[i] = spike_at(signal.spikes.subspan(row * spike_words(width)), i) ? 1.0F : 0.0F;
    } else if (!signal.counts.empty()) {
      values[i] = to_float(signal.counts[row * width + i]);
    } else {
      values[i] = signal.values[row * width + i];
    }
  }
  return values;
}

bool is_silent(float x) { return !is_nan(x) && !less(x, 0) && !less(0, x); }

void require_per_neuron(const char* name, const PerNeuron& parameter, std::size_t neurons) {
  if (parameter.is_array()) require_size(name, parameter.each.size(), 1, neurons);
}

float of_neuron(const PerNeuron& parameter, std::size_t neuron) {
  return parameter.is_array() ? parameter.each[neuron] : parameter.all;
}

std::size_t require_synapses(const SynapseMatrix& synapses) {
  const auto& [neurons, inputs, weights, starts, columns] = synapses;
  if (starts.empty()) {
    require(columns.empty(), "columns need row_starts");
    require_size("weights", weights.size(), neurons, inputs);
    return neurons * inputs;
  }
  require(starts.size() > neurons, "row_starts needs one more element than there are neurons");
  require(starts[0] == 0 && std::ranges::is_sorted(starts.first(neurons + 1)),
          "row_starts must start at 0 and never fall");
  require_size("columns", columns.size(), 1, starts[neurons]);
  require_size("weights", weights.size(), 1, starts[neurons]);
  for (std::size_t i = 0; i < neurons; ++i) {
    for (std::size_t k = starts[i]; k < starts[i + 1]; ++k) {
      require(columns[k] < inputs, "a column is not one of the inputs");
      require(k == starts[i] || columns[k - 1] < columns[k], "a row's columns must rise strictly");
    }
  }
  return starts[neurons];
}

}  // namespace myelin::oracle
