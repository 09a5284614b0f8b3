// The library's own way into a SpikingModel.
#pragma once

#include <myelin/network.hpp>

#include "formats/spiking/graph.hpp"

namespace myelin {

struct SpikingModelAccess {
  static SpikingModel model_of(formats::Graph graph);
  /// Its nodes have the indices of the model's.
  static const formats::Graph& graph(const SpikingModel& model);
};

}  // namespace myelin
