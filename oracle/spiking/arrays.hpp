// How the spiking family's arguments are laid out, and whether they fit together.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <myelin/spiking_types.hpp>

namespace myelin::oracle {

void require(bool condition, const char* otherwise);

/// ticks x batch, or 0 if there are no neurons.
std::size_t rows_of(const RunShape& shape);

bool spike_at(std::span<const std::uint32_t> row, std::size_t neuron);
/// Packs one row, with a spike for each count that is not 0.
void store_spikes(std::span<const std::uint32_t> counts, std::span<std::uint32_t> row);

void require_signal(const Signal& signal, std::size_t rows, std::size_t width);
std::vector<float> values_in_row(const Signal& signal, std::size_t row, std::size_t width);
/// Whether an input is zero, and so adds nothing to a sum.
bool is_silent(float x);

void require_per_neuron(const char* name, const PerNeuron& parameter, std::size_t neurons);
float of_neuron(const PerNeuron& parameter, std::size_t neuron);

/// Returns the number of weights.
std::size_t require_synapses(const SynapseMatrix& synapses);

/// Calls visit(input, place in the weights) for each of a neuron's synapses, by rising input.
template <class Visit>
void for_each_synapse(const SynapseMatrix& synapses, std::size_t neuron, const Visit& visit) {
  if (synapses.row_starts.empty()) {
    for (std::size_t j = 0; j < synapses.inputs; ++j) visit(j, neuron * synapses.inputs + j);
    return;
  }
  for (std::size_t k = synapses.row_starts[neuron]; k < synapses.row_starts[neuron + 1]; ++k) {
    visit(synapses.columns[k], k);
  }
}

/// Each neuron's synaptic sum of one row of a signal.
std::vector<float> synaptic_sums(const SynapseMatrix& synapses, const Signal& input,
                                 std::size_t row);

}  // namespace myelin::oracle
