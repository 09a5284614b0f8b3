// Scalar references for the spiking family: the bits that every backend gives. <myelin/spiking.hpp>
// describes the ops. Arguments that do not fit together throw std::invalid_argument.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <myelin/spiking_types.hpp>

namespace myelin::oracle {

/// Whether a random word makes a spike: draw < rate * 2^32.
bool poisson_fires(float rate, std::uint32_t draw);
std::vector<std::uint32_t> poisson_encode(std::span<const float> rates, const RunShape& shape,
                                          const PoissonStream& random);

void lif_step(const Lif& lif, std::span<const float> currents, const RunShape& shape,
              const NeuronState& state, const Recording& recording);
void lif_step_weighted(const Lif& lif, const SynapseMatrix& synapses, const Signal& input,
                       const RunShape& shape, const NeuronState& state, const Recording& recording);
void lif_step_recurrent(const Lif& lif, const SynapseMatrix& synapses,
                        std::span<const float> currents, const RunShape& shape,
                        const NeuronState& state, const Recording& recording);
void gif_step(const Gif& gif, const SynapseMatrix& synapses, const Signal& input,
              std::span<const float> currents, const RunShape& shape, const NeuronState& state,
              const Recording& recording);

std::vector<float> synaptic_current(const SynapseMatrix& synapses, const Signal& input,
                                    std::size_t rows, std::span<const float> bias = {});
std::vector<float> spike_conv2d(const Convolution& convolution, std::span<const float> weights,
                                const Signal& input, std::size_t rows,
                                std::span<const float> bias = {});
std::vector<float> spike_pool2d(const ImageWindows& windows, Pooling pooling, const Signal& input,
                                std::size_t rows);
std::vector<float> scale_signal(const PerNeuron& scale, const Signal& input, const RunShape& shape,
                                std::span<const float> addend = {});

void spike_rate(float alpha, const Signal& input, const RunShape& shape, std::span<float> rates);
void count_spikes(const Signal& input, const RunShape& shape, std::span<std::uint64_t> totals);
void reset_membrane(std::span<float> membrane, float value = 0);

/// Returns the new weights, and advances the traces in place.
std::vector<float> stdp(const StdpRule& rule, float dt, const SynapseMatrix& synapses,
                        const StdpSide& pre, const StdpSide& post);

}  // namespace myelin::oracle
