#pragma once

#include <span>
#include <string>
#include <vector>

#include <myelin/network.hpp>

namespace myelin::cli {

/// A raster plot of one sample, with a panel for each Input and each layer that fires. Ticks and
/// neurons are binned, so its size has a bound.
class Raster {
 public:
  Raster(const SpikingModel& model, std::size_t ticks);

  /// The nodes that have a panel.
  std::vector<std::size_t> nodes() const;
  /// One tick of a node's output. A node with no panel is passed over.
  void add(std::size_t node, std::size_t tick, std::span<const float> output);

  std::string svg(const std::string& title, const std::string& subtitle) const;

 private:
  struct Panel {
    std::size_t node;
    ModelNode facts;
    std::size_t neurons_in_row = 1;
    std::size_t rows = 0;
    /// rows x columns: spikes, or for an Input the values that are not 0.
    std::vector<double> cells = {};

    double height() const;
  };

  std::string marks(const Panel& panel, double top) const;
  std::string frame(const Panel& panel, double top) const;

  std::size_t ticks_;
  std::size_t ticks_in_column_;
  std::size_t columns_;
  std::vector<Panel> panels_;
  std::size_t left_out_ = 0;
};

}  // namespace myelin::cli
