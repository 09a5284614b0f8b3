// Runs a graph over one chunk of ticks: a node at a time, and only a cycle's nodes tick by tick.
#pragma once

#include <vector>

#include "apps/spiking/layers.hpp"

namespace myelin::apps {

class Engine {
 public:
  /// `options` has its defaults filled in. The graph must outlive this. Call rest() first.
  Engine(const Context& context, const formats::Graph& graph, const NetworkOptions& options);

  /// The arrays hold at most a chunk.
  void run(Stream& stream, const std::vector<DeviceSignal>& inputs, std::size_t ticks,
           const std::vector<DeviceProbe>& probes);
  void rest(Stream& stream);

 private:
  struct Unit {
    const formats::Node* node = nullptr;
    std::size_t size = 0;
    std::size_t input_size = 0;
    /// Null for a node that computes nothing.
    std::unique_ptr<Layer> layer;
    /// The node's delayed sources, unless its layer handles them itself.
    std::vector<std::size_t> delayed;
    /// Whether it is a loop inside its source's layer, that no other node reads.
    bool is_needed_only_by_probes = false;
    /// Where edges add up, and where spikes become the floats that neurons take.
    Buffer<float> sum;
    /// For a delayed source: the output of the tick before the chunk.
    Buffer<float> last;

    DeviceSignal output;
    const DeviceProbe* probe = nullptr;
  };

  const formats::Node* loop_of(std::size_t index, const NetworkOptions& options) const;
  void add_unit(const Context& context, std::size_t index, const NetworkOptions& options);
  void bind_outputs(const std::vector<DeviceSignal>& inputs);
  DeviceSignal output_of(const Unit& unit, Ticks ticks) const;
  DeviceSignal gather_input(Stream& stream, Unit& unit, Ticks ticks);
  void step(Stream& stream, Unit& unit, Ticks ticks);
  void keep_last(Stream& stream, std::size_t tick);

  const std::vector<formats::Node>& nodes_;
  std::size_t batch_;
  std::vector<Unit> units_;
  /// One tick of zeros, for the largest Input.
  Buffer<float> silence_;
};

}  // namespace myelin::apps
