// The spiking family's ops as backends receive them: checked, on the device, and never empty. An
// array that a call leaves out is null.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <myelin/spiking_types.hpp>

namespace myelin::ops {

template <class T>
using Pointer = T*;

/// At most one is not null. All are if a row has no elements.
using Signal = BasicSignal<Pointer>;
using NeuronState = BasicNeuronState<Pointer>;
using Recording = BasicRecording<Pointer>;
using StdpSide = BasicStdpSide<Pointer>;

struct PerNeuron {
  const float* each = nullptr;
  float all = 0;
};

struct Lif {
  PerNeuron decay;
  PerNeuron threshold;
  PerNeuron reset;
  PerNeuron gain;
  PerNeuron bias;
  FiringRule rule;
};

/// Dense weights lie input-major, each input's row padded with zeros to whole words of neurons.
/// Sparse ones lie as they were given.
struct Synapses {
  std::uint32_t neurons = 0;
  std::uint32_t inputs = 0;
  float* weights = nullptr;
  /// Null if dense.
  const std::uint64_t* row_starts = nullptr;
  const std::uint32_t* columns = nullptr;

  constexpr std::size_t pitch() const { return spike_words(neurons) * 32; }
};

/// to[c * to_pitch + r] = from[r * from_pitch + c], and 0 for each r from `rows` up to `to_pitch`.
struct TransposeWeights {
  static constexpr std::string_view kName = "transpose_weights";
  const float* from;
  std::size_t from_pitch;
  std::size_t rows;
  std::size_t columns;
  float* to;
  std::size_t to_pitch;
};

struct PoissonEncode {
  static constexpr std::string_view kName = "poisson_encode";
  const float* rates;
  RunShape shape;
  PoissonStream random;
  std::uint32_t* spikes;
};

struct LifStep {
  static constexpr std::string_view kName = "lif_step";
  Lif lif;
  const float* currents;
  RunShape shape;
  NeuronState state;
  Recording recording;
};

/// Synapses, and the neurons behind them.
struct LayerStep {
  static constexpr std::string_view kName = "layer_step";
  enum class Model : std::uint32_t {
    /// There is one tick. The synaptic current plus lif.bias goes to recording.membranes.
    None,
    Lif,
    Gif,
  };

  Model model = Model::None;
  Synapses synapses;
  /// Left out where state.spikes is given: that layer is recurrent, and its model is Lif.
  Signal input = {};
  const float* currents = nullptr;
  RunShape shape;
  Lif lif = {};
  Gif gif = {};
  NeuronState state = {};
  Recording recording = {};

  constexpr bool is_recurrent() const { return state.spikes != nullptr; }
};

/// A recurrent layer's workspace holds two ticks' spikes, with room for as many bits beside them.
constexpr std::size_t recurrent_workspace_bytes(const RunShape& shape) {
  return 4 * shape.batch * spike_words(shape.neurons) * sizeof(std::uint32_t);
}

/// Every size of an axis, the padded image's too, is below 2^31, as are the weights of a filter.
struct Conv2d {
  static constexpr std::string_view kName = "spike_conv2d";
  Convolution convolution;
  const float* weights;
  const float* bias;
  Signal input;
  std::size_t rows;
  float* currents;
};

struct Pool2d {
  static constexpr std::string_view kName = "spike_pool2d";
  ImageWindows windows;
  Pooling pooling;
  Signal input;
  std::size_t rows;
  float* pooled;
};

/// `addend` may be `scaled`.
struct ScaleSignal {
  static constexpr std::string_view kName = "scale_signal";
  PerNeuron scale;
  Signal input;
  std::size_t neurons;
  std::size_t rows;
  const float* addend;
  float* scaled;
};

struct SpikeRate {
  static constexpr std::string_view kName = "spike_rate";
  float alpha;
  Signal input;
  RunShape shape;
  float* rates;
};

/// The input is spikes or counts.
struct CountSpikes {
  static constexpr std::string_view kName = "count_spikes";
  Signal input;
  RunShape shape;
  std::uint64_t* totals;
};

/// The value is flushed already.
struct ResetMembrane {
  static constexpr std::string_view kName = "reset_membrane";
  float* membrane;
  std::size_t count;
  float value;
};

/// One side may have no neurons. The limits are flushed already.
struct Stdp {
  static constexpr std::string_view kName = "stdp";
  StdpRule rule;
  /// What is left of a trace after this tick.
  float pre_decay;
  float post_decay;
  Synapses synapses;
  StdpSide pre;
  StdpSide post;
};

}  // namespace myelin::ops
