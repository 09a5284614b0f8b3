// What the spiking family's answers are, exactly, and how far a float result may lie from them.
//
// Each check takes an op's inputs and a claimed output, and gives the first element that the spec
// forbids, if there is one. Sizes that do not fit together throw std::invalid_argument.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include <myelin/spec/violation.hpp>
#include <myelin/spiking_types.hpp>

namespace myelin::spec {

template <class T>
using ReadOnlyArray = std::span<const T>;

/// A run of neurons. A spike turns a rounding into a jump, so each tick is judged from the claimed
/// state of the one before: `recording` needs `counts` and `membranes`.
struct NeuronRun {
  RunShape shape;
  BasicNeuronState<ReadOnlyArray> before;
  BasicNeuronState<ReadOnlyArray> after;
  BasicRecording<ReadOnlyArray> recording;
};

/// What an STDP tick was given of one side, and the traces that it claims.
struct StdpTraces {
  std::span<const std::uint32_t> spikes;
  std::span<const float> before;
  std::span<const float> after;
};

std::optional<Violation> check_poisson_encode(std::span<const float> rates, const RunShape& shape,
                                              const PoissonStream& random,
                                              std::span<const std::uint32_t> spikes);

std::optional<Violation> check_lif_step(const Lif& lif, std::span<const float> currents,
                                        const NeuronRun& run);
std::optional<Violation> check_lif_step_weighted(const Lif& lif, const SynapseMatrix& synapses,
                                                 const Signal& input, const NeuronRun& run);
std::optional<Violation> check_lif_step_recurrent(const Lif& lif, const SynapseMatrix& synapses,
                                                  std::span<const float> currents,
                                                  const NeuronRun& run);
std::optional<Violation> check_gif_step(const Gif& gif, const SynapseMatrix& synapses,
                                        const Signal& input, std::span<const float> currents,
                                        const NeuronRun& run);

std::optional<Violation> check_synaptic_current(const SynapseMatrix& synapses, const Signal& input,
                                                std::size_t rows, std::span<const float> bias,
                                                std::span<const float> currents);
std::optional<Violation> check_spike_conv2d(const Convolution& convolution,
                                            std::span<const float> weights, const Signal& input,
                                            std::size_t rows, std::span<const float> bias,
                                            std::span<const float> currents);
std::optional<Violation> check_spike_pool2d(const ImageWindows& windows, Pooling pooling,
                                            const Signal& input, std::size_t rows,
                                            std::span<const float> pooled);
std::optional<Violation> check_scale_signal(const PerNeuron& scale, const Signal& input,
                                            const RunShape& shape, std::span<const float> addend,
                                            std::span<const float> scaled);

std::optional<Violation> check_spike_rate(float alpha, const Signal& input, const RunShape& shape,
                                          std::span<const float> before,
                                          std::span<const float> after);
std::optional<Violation> check_count_spikes(const Signal& input, const RunShape& shape,
                                            std::span<const std::uint64_t> before,
                                            std::span<const std::uint64_t> after);
std::optional<Violation> check_reset_membrane(float value, std::span<const float> membrane);

std::optional<Violation> check_stdp(const StdpRule& rule, float dt, const SynapseMatrix& synapses,
                                    const StdpTraces& pre, const StdpTraces& post,
                                    std::span<const float> weights);

}  // namespace myelin::spec
