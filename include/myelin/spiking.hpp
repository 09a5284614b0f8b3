// Spiking neurons, their synapses and STDP. docs/spiking.md has the equations, and
// <myelin/oracle/spiking.hpp> says which bits come out.
//
// With a Context an op takes host spans and returns when it is done. With a Stream it takes device
// views and queues the work. A buffer may be longer than needed, and its tail is left alone. A
// short buffer, or an output that overlaps another argument, throws an Error of kind InvalidInput
// before any work begins. Many ticks in one call give the bits of as many calls, and a sample's
// bits are the same in any batch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <myelin/context.hpp>
#include <myelin/spiking_types.hpp>

namespace myelin {

using DeviceSignal = BasicSignal<View>;
using DevicePerNeuron = BasicPerNeuron<View>;
using DeviceLif = BasicLif<View>;
using DeviceNeuronState = BasicNeuronState<View>;
using DeviceRecording = BasicRecording<View>;
using DeviceStdpSide = BasicStdpSide<View>;

/// Weights on a device, laid out so that a layer reads only those of the inputs that fired. stdp
/// changes them in place. There are fewer than 2^31 neurons, and as many inputs.
class Synapses {
 public:
  /// Keeps a copy. Ready on return.
  Synapses(const Context& context, const SynapseMatrix& matrix);
  /// Copies dense weights, neurons x inputs. Allocates, then queues the work on the stream.
  Synapses(Stream& stream, View<const float> weights, std::size_t neurons, std::size_t inputs);
  Synapses(Synapses&& other) noexcept;
  Synapses& operator=(Synapses&& other) noexcept;
  ~Synapses() = default;

  std::size_t neurons() const { return parts_.neurons; }
  std::size_t inputs() const { return parts_.inputs; }
  std::size_t weight_count() const { return parts_.weight_count; }

  /// The weights as they are now, in the order in which they were given. Synchronize the streams
  /// that change them first.
  std::vector<float> weights(const Context& context) const;
  void copy_weights(Stream& stream, View<float> weights) const;

 private:
  friend struct SynapsesAccess;

  struct Parts {
    std::size_t neurons = 0;
    std::size_t inputs = 0;
    std::size_t weight_count = 0;
    detail::Allocation weights;
    Buffer<std::uint64_t> row_starts;
    Buffer<std::uint32_t> columns;
  };
  Parts parts_;
};

/// IEEE half-precision numbers, given as their bits, as floats. This is exact.
std::vector<float> widen_halves(std::span<const std::uint16_t> halves);

/// On each tick a neuron fires with the probability in rates[batch x neurons]: never at 0 or NaN,
/// and always at 1. A run ends before tick 2^32 and sample 2^32, and has at most 2^34 neurons.
std::vector<std::uint32_t> poisson_encode(const Context& context, std::span<const float> rates,
                                          const RunShape& shape, const PoissonStream& random);
void poisson_encode(Stream& stream, View<const float> rates, const RunShape& shape,
                    const PoissonStream& random, View<std::uint32_t> spikes);

/// Leaky integrate-and-fire neurons, driven by currents[ticks x batch x neurons].
void lif_step(const Context& context, const Lif& lif, std::span<const float> currents,
              const RunShape& shape, const NeuronState& state, const Recording& recording);
void lif_step(Stream& stream, const DeviceLif& lif, View<const float> currents,
              const RunShape& shape, const DeviceNeuronState& state,
              const DeviceRecording& recording);

/// The same, driven by the synaptic current of input[ticks x batch x inputs].
void lif_step_weighted(const Context& context, const Lif& lif, const Synapses& synapses,
                       const Signal& input, const RunShape& shape, const NeuronState& state,
                       const Recording& recording);
void lif_step_weighted(Stream& stream, const DeviceLif& lif, const Synapses& synapses,
                       const DeviceSignal& input, const RunShape& shape,
                       const DeviceNeuronState& state, const DeviceRecording& recording);

/// The same, driven by the layer's own spikes of the tick before, plus `currents` unless that is
/// empty. A bit carries one spike, so `multi_spike` is refused.
void lif_step_recurrent(const Context& context, const Lif& lif, const Synapses& synapses,
                        std::span<const float> currents, const RunShape& shape,
                        const NeuronState& state, const Recording& recording);
void lif_step_recurrent(Stream& stream, const DeviceLif& lif, const Synapses& synapses,
                        View<const float> currents, const RunShape& shape,
                        const DeviceNeuronState& state, const DeviceRecording& recording);

/// GIF neurons, driven by the synaptic current of `input`, plus `currents` unless that is empty.
void gif_step(const Context& context, const Gif& gif, const Synapses& synapses, const Signal& input,
              std::span<const float> currents, const RunShape& shape, const NeuronState& state,
              const Recording& recording);
void gif_step(Stream& stream, const Gif& gif, const Synapses& synapses, const DeviceSignal& input,
              View<const float> currents, const RunShape& shape, const DeviceNeuronState& state,
              const DeviceRecording& recording);

/// currents[rows x neurons] = weights * input + bias, summed over the inputs that are not zero, in
/// rising order. `bias` has one for each neuron, or is empty.
std::vector<float> synaptic_current(const Context& context, const Synapses& synapses,
                                    const Signal& input, std::size_t rows,
                                    std::span<const float> bias = {});
void synaptic_current(Stream& stream, const Synapses& synapses, const DeviceSignal& input,
                      std::size_t rows, View<const float> bias, View<float> currents);

/// The same for a cross-correlation with zero padding: currents[rows x filters x y x x]. `bias` has
/// one for each filter, or is empty. An image and its result each have fewer than 2^31 elements.
std::vector<float> spike_conv2d(const Context& context, const Convolution& convolution,
                                std::span<const float> weights, const Signal& input,
                                std::size_t rows, std::span<const float> bias = {});
void spike_conv2d(Stream& stream, const Convolution& convolution, View<const float> weights,
                  const DeviceSignal& input, std::size_t rows, View<const float> bias,
                  View<float> currents);

/// pooled[rows x channels x y x x], with the same limits.
std::vector<float> spike_pool2d(const Context& context, const ImageWindows& windows,
                                Pooling pooling, const Signal& input, std::size_t rows);
void spike_pool2d(Stream& stream, const ImageWindows& windows, Pooling pooling,
                  const DeviceSignal& input, std::size_t rows, View<float> pooled);

/// scaled = scale * input + addend, which also adds signals and turns spikes into floats. `addend`
/// may be empty, or be `scaled` itself.
std::vector<float> scale_signal(const Context& context, const PerNeuron& scale, const Signal& input,
                                const RunShape& shape, std::span<const float> addend = {});
void scale_signal(Stream& stream, const DevicePerNeuron& scale, const DeviceSignal& input,
                  const RunShape& shape, View<const float> addend, View<float> scaled);

/// On each tick, rates[batch x neurons] = alpha * rates + (1 - alpha) * input.
void spike_rate(const Context& context, float alpha, const Signal& input, const RunShape& shape,
                std::span<float> rates);
void spike_rate(Stream& stream, float alpha, const DeviceSignal& input, const RunShape& shape,
                View<float> rates);

/// Adds the spikes or counts of all the ticks to totals[batch x neurons].
void count_spikes(const Context& context, const Signal& input, const RunShape& shape,
                  std::span<std::uint64_t> totals);
void count_spikes(Stream& stream, const DeviceSignal& input, const RunShape& shape,
                  View<std::uint64_t> totals);

/// Gives all of `membrane` this value. The rest of a state stays as it is.
void reset_membrane(const Context& context, std::span<float> membrane, float value = 0);
void reset_membrane(Stream& stream, View<float> membrane, float value = 0);

/// One tick of pair-based STDP, `dt` after the last: the weights, then the traces. Only a weight
/// that the tick changes is clamped. `pre` has the synapses' inputs and `post` their neurons.
void stdp(const Context& context, const StdpRule& rule, float dt, Synapses& synapses,
          const StdpSide& pre, const StdpSide& post);
void stdp(Stream& stream, const StdpRule& rule, float dt, Synapses& synapses,
          const DeviceStdpSide& pre, const DeviceStdpSide& post);

/// Enough workspace for any call of this family with up to these neurons and samples, on any
/// backend. The ticks do not matter.
std::size_t spiking_workspace_bytes(const RunShape& shape);

}  // namespace myelin
