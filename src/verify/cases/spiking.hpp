// What the spiking family's cases share.
#pragma once

#include <deque>

#include <myelin/spiking.hpp>

#include "verify/cases/families.hpp"
#include "verify/cases/shapes.hpp"

namespace myelin::verify {

// An op's arguments are bound once, to either of these two sides.

/// The oracle's side: arrays on the host.
class HostSide {
 public:
  template <class T>
  using Array = HostArray<T>;
  using Signal = myelin::Signal;
  using Lif = myelin::Lif;
  using NeuronState = myelin::NeuronState;
  using Recording = myelin::Recording;
  using StdpSide = myelin::StdpSide;

  template <class T>
  std::span<const T> input(const std::string& /*name*/, Tensor tensor) {
    return inputs_.emplace_back(std::move(tensor)).values<T>();
  }
  template <class T>
  std::span<T> state(const std::string& name, Tensor tensor) {
    Tensor& kept = results.tensors.emplace(name, std::move(tensor)).first->second;
    return {reinterpret_cast<T*>(kept.bytes().data()), kept.size()};
  }
  template <class T>
  std::span<T> output(const std::string& name, const Shape& shape) {
    return state<T>(name, Tensor::zeros(Tensor({0}, std::vector<T>()).dtype(), shape));
  }

  Values results;

 private:
  std::deque<Tensor> inputs_;
};

/// A backend's side.
struct DeviceSide {
  template <class T>
  using Array = View<T>;
  using Signal = DeviceSignal;
  using Lif = DeviceLif;
  using NeuronState = DeviceNeuronState;
  using Recording = DeviceRecording;
  using StdpSide = DeviceStdpSide;

  template <class T>
  View<const T> input(const std::string& name, const Tensor& tensor) {
    return harness.input<T>(name, tensor);
  }
  template <class T>
  View<T> state(const std::string& name, const Tensor& tensor) {
    return harness.state<T>(name, tensor);
  }
  template <class T>
  View<T> output(const std::string& name, const Shape& shape) {
    return harness.output<T>(name, shape);
  }

  Harness& harness;
};

/// Packs a byte for each neuron into rows of spikes. The bits past the last neuron, which no op may
/// heed, are set.
Tensor packed_spikes(const Tensor& bytes, std::size_t rows, std::size_t width);

/// The argument "input", whose type gives its form: f32 values, u32 counts or u8 spikes.
template <class Side>
typename Side::Signal bind_signal(Side& side, const Tensor& input, std::size_t rows,
                                  std::size_t width) {
  using Word = std::uint32_t;
  if (input.dtype() == Dtype::F32) return {.values = side.template input<float>("input", input)};
  if (input.dtype() == Dtype::U32) return {.counts = side.template input<Word>("input", input)};
  return {.spikes = side.template input<Word>("input", packed_spikes(input, rows, width))};
}

/// An array of this shape, or an empty one.
template <class Side>
auto bind_optional(Side& side, const Values& in, const std::string& name, const Shape& shape) {
  if (in[name].size() != 0) require_shape(in, name, shape, "or be empty");
  return side.template input<float>(name, in[name]);
}

/// A number, or an array with one for each neuron.
template <class Side>
auto bind_per_neuron(Side& side, const Values& in, const std::string& name, std::size_t neurons) {
  using Each = decltype(Side::Lif::decay);
  if (in[name].shape().empty()) return Each(number(in, name));
  require_shape(in, name, {neurons}, "one for each neuron");
  return Each(side.template input<float>(name, in[name]));
}

/// The ticks and samples of an array of [ticks, batch, width], [ticks, width] or [width].
class Ticks {
 public:
  Ticks(const Tensor& array, std::size_t neurons);

  RunShape shape;
  std::size_t rows() const { return shape.ticks * shape.batch; }
  /// The shapes of a result with these columns, of every tick or of the last.
  Shape of_each(std::size_t columns) const;
  Shape of_last(std::size_t columns) const;
  /// The argument, or zeros if it is empty.
  Tensor state(const Values& in, const std::string& name, std::size_t columns) const;

 private:
  Shape leading_;
};

/// The arguments "weights" and "mask" as a matrix, which is sparse if there is a mask.
class GivenSynapses {
 public:
  explicit GivenSynapses(const Values& in);
  GivenSynapses(const GivenSynapses&) = delete;
  GivenSynapses& operator=(const GivenSynapses&) = delete;
  ~GivenSynapses() = default;

  SynapseMatrix matrix;
  /// Dense weights are prepared from the harness's memory, where a stray read shows.
  Synapses prepare(Harness& harness) const;
  /// Of the weights that there are.
  Shape shape() const;

 private:
  const Tensor& given_;
  std::vector<float> weights_;
  std::vector<std::uint64_t> row_starts_;
  std::vector<std::uint32_t> columns_;
};

Parameter signal_parameter(const std::string& shape, std::vector<std::size_t> ranks = {2, 3, 1});
Parameter optional_parameter(std::string name, std::string help, Dtype dtype = Dtype::F32);
Parameter float_parameter(std::string name, std::string help, float fallback);
Parameter count_parameter(std::string name, std::string help, std::uint64_t fallback);
std::vector<Parameter> synapse_parameters();
/// Refuses a value past 32 bits.
std::uint32_t word_argument(const Values& in, const std::string& name);

void add_neuron_cases(OpList& list);
void add_window_cases(OpList& list);

}  // namespace myelin::verify
