// The spiking family's plain data, shared by the library, the oracle and the spec.
//
// Arrays are row-major, and run over ticks, then samples, then neurons. A struct that holds arrays
// is a template: the plain names here hold host spans, and <myelin/spiking.hpp> has the same with
// device views.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>

#include <myelin/sizes.hpp>

namespace myelin {

template <class T>
using HostArray = std::span<T>;

/// The words in one row of spikes. Neuron i is bit i % 32 of word i / 32. The bits past the last
/// neuron are written as 0, and ignored when read.
constexpr std::size_t spike_words(std::size_t neurons) { return ceil_div(neurons, 32); }

struct RunShape {
  std::size_t neurons = 0;
  std::size_t batch = 1;
  std::size_t ticks = 1;
};

/// What flows into a layer, in one of three forms. Leave the other two empty.
template <template <class> class Array>
struct BasicSignal {
  Array<const std::uint32_t> spikes = {};
  /// The spikes of each neuron in a tick. A count is rounded to the nearest float.
  Array<const std::uint32_t> counts = {};
  Array<const float> values = {};
};

/// One number for all the neurons, or an array with one for each. Samples share it.
template <template <class> class Array>
struct BasicPerNeuron {
  BasicPerNeuron(float for_all) : all(for_all) {}
  template <class Values>
    requires std::is_convertible_v<Values, Array<const float>>
  BasicPerNeuron(Values&& for_each) : each(std::forward<Values>(for_each)), from_array_(true) {}

  /// An empty array is one that is too short, and never stands for `all`.
  bool is_array() const { return from_array_ || !each.empty(); }

  float all = 0;
  Array<const float> each = {};

 private:
  bool from_array_ = false;
};

enum class ResetRule {
  /// The membrane becomes `reset`.
  ToValue = 0,
  /// It loses one threshold for each spike.
  Subtract = 1,
  /// As snnTorch subtracts: a membrane that is still over the threshold loses one more before the
  /// next test, which that tick's reset gives back.
  SnnTorch = 2,
};

/// The most spikes of one neuron in one tick.
inline constexpr std::uint32_t kMostSpikesAtOnce = 1 << 24;

struct FiringRule {
  ResetRule reset = ResetRule::ToValue;
  std::uint32_t refractory_ticks = 2;
  /// Fire above the threshold, not at it.
  bool strict = false;
  /// Fire as many spikes as the membrane holds thresholds.
  bool multi_spike = false;
  /// The membrane is raised to this after any reset.
  float floor = -std::numeric_limits<float>::infinity();
};

/// v = decay * v + (gain * current + bias). A threshold of NaN never fires.
template <template <class> class Array>
struct BasicLif {
  BasicPerNeuron<Array> decay = 0.85F;
  BasicPerNeuron<Array> threshold = 1.0F;
  BasicPerNeuron<Array> reset = 0.0F;
  BasicPerNeuron<Array> gain = 1.0F;
  /// Adding -0 changes no number, not even a zero's sign.
  BasicPerNeuron<Array> bias = -0.0F;
  FiringRule rule = {};
};

/// Integrate-and-fire with a threshold that adapts.
struct Gif {
  float decay = 0.92F;
  float gain = 0.75F;
  float threshold = 0.65F;
  /// The share of the threshold that a spike takes from the membrane.
  float reset_share = 0.35F;
  float adaptation_decay = 0.94F;
  /// What a unit of adaptation takes from the membrane, and adds to the threshold.
  float adaptation_current = 0.05F;
  float adaptation_threshold = 0.22F;
  std::uint32_t refractory_ticks = 2;
};

/// What a population keeps from one call to the next: batch x neurons of each, all 0 at rest.
template <template <class> class Array>
struct BasicNeuronState {
  Array<float> membrane = {};
  /// The ticks that each has yet to rest.
  Array<std::uint32_t> refractory = {};
  /// For GIF neurons only.
  Array<float> adaptation = {};
  /// For a recurrent layer only: the last tick's spikes, batch x spike_words(neurons).
  Array<std::uint32_t> spikes = {};
};

/// What to keep of every tick. Any may be empty.
template <template <class> class Array>
struct BasicRecording {
  Array<std::uint32_t> spikes = {};
  Array<std::uint32_t> counts = {};
  /// At the end of the tick, after any reset.
  Array<float> membranes = {};
};

/// Weights from inputs to neurons, with a row for each neuron.
struct SynapseMatrix {
  std::size_t neurons = 0;
  std::size_t inputs = 0;
  /// neurons x inputs if dense, and else one for each element of `columns`.
  std::span<const float> weights = {};
  /// Empty if dense. Else CSR: row i is elements [row_starts[i], row_starts[i + 1]), row_starts[0]
  /// is 0, and the columns of a row rise strictly.
  std::span<const std::uint64_t> row_starts = {};
  std::span<const std::uint32_t> columns = {};
};

/// Where an encoder's call lies in a longer run or a larger batch, which fixes its random numbers.
struct PoissonStream {
  std::uint64_t seed = 0;
  std::uint32_t first_tick = 0;
  std::uint32_t first_sample = 0;
};

/// Times share one unit, by default milliseconds.
struct StdpRule {
  float potentiation = 0.01F;
  float depression = 0.012F;
  float pre_tau = 20;
  float post_tau = 20;
  float min_weight = 0;
  float max_weight = 2;
};

/// The spikes of one tick, and the traces that STDP keeps of the earlier ones.
template <template <class> class Array>
struct BasicStdpSide {
  Array<const std::uint32_t> spikes = {};
  Array<float> traces = {};
};

/// How a window slides along one axis of an image.
struct WindowAxis {
  /// The image's length.
  std::size_t size = 0;
  std::size_t taps = 1;
  std::size_t stride = 1;
  std::size_t pad_before = 0;
  std::size_t pad_after = 0;
  std::size_t dilation = 1;

  /// How many windows fit. The taps and the stride are at least 1.
  constexpr std::size_t outputs() const {
    const std::size_t padded = pad_before + size + pad_after;
    const std::size_t reach = (taps - 1) * dilation + 1;
    return padded < reach ? 0 : (padded - reach) / stride + 1;
  }
};

/// Each row of a signal is an image of channels x y.size x x.size.
struct ImageWindows {
  std::size_t channels = 0;
  WindowAxis y = {};
  WindowAxis x = {};
};

/// The weights are filters x (channels / groups) x y.taps x x.taps, as in PyTorch.
struct Convolution {
  ImageWindows windows = {};
  std::size_t filters = 0;
  std::size_t groups = 1;
};

enum class Pooling {
  Sum = 0,
  /// The sum over the number of taps, those in the padding too.
  Average = 1,
};

using Signal = BasicSignal<HostArray>;
using PerNeuron = BasicPerNeuron<HostArray>;
using Lif = BasicLif<HostArray>;
using NeuronState = BasicNeuronState<HostArray>;
using Recording = BasicRecording<HostArray>;
using StdpSide = BasicStdpSide<HostArray>;

}  // namespace myelin
