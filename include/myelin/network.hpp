// Whole spiking networks, read from files and run by the ops of <myelin/spiking.hpp>. Link
// myelin::network. docs/snn.md has the equations.
//
// Arrays run over ticks, then samples, then a node's elements. A result depends neither on the
// backend, nor on the batch, nor on how a run is split into calls.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <myelin/spiking.hpp>

namespace myelin {

struct ModelNode {
  /// That of a nested graph's node is "outer.inner".
  std::string name;
  /// NIR's name for it, such as "LIF".
  std::string type;
  /// Of its output, for one sample and one tick, and the product of that.
  std::vector<std::size_t> shape;
  std::size_t size = 0;
  /// The nodes whose outputs of this tick, and of the last, add up to its input.
  std::vector<std::size_t> sources;
  std::vector<std::size_t> delayed_sources;
  /// Whether its output is spikes: it fires, or hands on the output of one node that does.
  bool gives_spikes = false;
  bool has_membrane = false;
};

/// What Spikenaut's files leave open.
struct MemOptions {
  /// Use the weights alone, with the default Lif in place of the stored decays and thresholds.
  bool default_neurons = false;
  /// A constant current for each neuron, or nothing.
  std::span<const float> bias = {};
};

/// A checked graph with its weights, in host memory. Copies share it.
class SpikingModel {
 public:
  /// A NIR file, a folder of Spikenaut's .mem files, or one of those. A bad file throws an Error of
  /// kind InvalidInput. NIR is read by a helper program, and without it the kind is Unavailable.
  explicit SpikingModel(const std::filesystem::path& path, const MemOptions& options = {});
  // Moving copies, so that no model is ever empty.
  SpikingModel(const SpikingModel&) = default;
  SpikingModel& operator=(const SpikingModel&) = default;
  ~SpikingModel() = default;

  /// In the order in which they run.
  const std::vector<ModelNode>& nodes() const;
  /// Indices of the graph's own Input and Output nodes, in the order of their names.
  const std::vector<std::size_t>& inputs() const;
  const std::vector<std::size_t>& outputs() const;
  /// The index of the node with this name. Throws if there is none.
  std::size_t index_of(std::string_view name) const;

  /// In seconds. A time step should be well below it.
  std::optional<double> shortest_time_constant() const;

 private:
  friend struct SpikingModelAccess;
  struct Parts;
  explicit SpikingModel(std::shared_ptr<const Parts> parts) : parts_(std::move(parts)) {}

  std::shared_ptr<const Parts> parts_;
};

/// What a model does not store. The firing rule is for all its neurons.
struct NetworkOptions {
  std::size_t batch = 1;
  /// In seconds. By default 1e-4 if the model has a time constant, and else 1.
  std::optional<double> dt = std::nullopt;
  /// A tick keeps exp(-dt / tau) of a state, as in Sinabs, and not Euler's 1 - dt / tau.
  bool exponential_decay = false;
  ResetRule reset = ResetRule::ToValue;
  bool multi_spike = false;
  float floor = -std::numeric_limits<float>::infinity();
  /// By default a NIR graph fires above the threshold, unless `multi_spike`, and a .mem model at
  /// it.
  std::optional<bool> strict = std::nullopt;
  /// By default 0, or that of MemOptions::default_neurons.
  std::optional<std::uint32_t> refractory_ticks = std::nullopt;
  /// The ticks that a layer does in one go, which sets the memory in use. 0 picks a number.
  std::size_t chunk_ticks = 0;
};

/// What to keep of one node. Any array may be empty, and none may overlap another or an input.
template <template <class> class Array>
struct BasicProbe {
  /// Its index in SpikingModel::nodes. A run has at most one probe of a node.
  std::size_t node = 0;
  /// ticks x batch x size. Spikes come as their number.
  Array<float> output = {};
  /// The same, at the end of each tick, for a node that has a membrane.
  Array<float> membranes = {};
  /// batch x size, for a node that gives spikes. They are added to it.
  Array<std::uint64_t> totals = {};
};

using Probe = BasicProbe<HostArray>;
using DeviceProbe = BasicProbe<View>;

/// A model on a device, with the state of a batch. Each run goes on where the last one ended. One
/// thread at a time may use it, and work that it has queued must end before it does.
class Network {
 public:
  /// At rest, and ready on return.
  Network(const Context& context, const SpikingModel& model, const NetworkOptions& options = {});
  Network(Network&& other) noexcept;
  Network& operator=(Network&& other) noexcept;
  ~Network();

  /// The options, with their defaults filled in.
  const NetworkOptions& options() const;

  /// `inputs` has a signal of ticks x batch x size for each of SpikingModel::inputs. This returns
  /// when the run is done.
  void run(const std::vector<Signal>& inputs, std::size_t ticks, const std::vector<Probe>& probes);
  /// Queues the run. With workspace_bytes() reserved it takes no device memory and never waits, so
  /// a CUDA graph may capture it.
  void run(Stream& stream, const std::vector<DeviceSignal>& inputs, std::size_t ticks,
           const std::vector<DeviceProbe>& probes);
  std::size_t workspace_bytes() const;

  /// Back to rest.
  void reset();
  void reset(Stream& stream);

 private:
  struct Parts;
  Parts& parts() const;

  std::unique_ptr<Parts> parts_;
};

}  // namespace myelin
