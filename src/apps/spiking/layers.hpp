// A graph's nodes on a device. Each is a call or two of the spiking ops.
#pragma once

#include <memory>

#include <myelin/network.hpp>

#include "formats/spiking/graph.hpp"

namespace myelin::apps {

/// Some ticks of the chunk that a layer holds.
struct Ticks {
  std::size_t first = 0;
  std::size_t count = 1;
};

/// Those ticks of an array with `each` elements in a tick. An empty array stays empty.
template <class T>
View<T> ticks_of(View<T> array, std::size_t each, Ticks ticks) {
  return array.empty() ? array : array.subview(ticks.first * each, ticks.count * each);
}

DeviceSignal ticks_of(const DeviceSignal& signal, std::size_t size, std::size_t batch, Ticks ticks);

class Layer {
 public:
  Layer() = default;
  Layer(const Layer&) = delete;
  Layer& operator=(const Layer&) = delete;
  virtual ~Layer() = default;

  /// Of a whole chunk.
  virtual DeviceSignal output() const = 0;
  /// `input` and `membranes`, which may be empty, hold these ticks alone. Neurons take floats.
  virtual void step(Stream& stream, const DeviceSignal& input, Ticks ticks,
                    View<float> membranes) = 0;
  /// Neurons clear their state, and the first tick of their output.
  virtual void rest(Stream& /*stream*/) {}
};

/// For a node that computes. `options` has its defaults filled in. `loop` is null, or the Dense
/// node through which these neurons get their own spikes of the tick before.
std::unique_ptr<Layer> make_layer(const Context& context, const formats::Node& node,
                                  const NetworkOptions& options, const formats::Node* loop);

}  // namespace myelin::apps
