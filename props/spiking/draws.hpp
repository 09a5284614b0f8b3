// Drawn layers. Most are tame, so that their neurons keep firing; the rest have any floats at all.
#pragma once

#include <myelin/verify/choices.hpp>

#include "props/spiking/layer.hpp"

namespace myelin::test {

class Draws {
 public:
  explicit Draws(verify::Choices& source)
      : choices(source), random_(source.below(1 << 20)), is_wild_(source.one_in(3)) {}

  Floats floats(std::size_t count) {
    Floats values = random_.uniforms(count);
    for (float& value : values) {
      value = is_wild_ && random_.below(8) == 0 ? random_.boundary() : value + 0.25F;
    }
    return values;
  }

  /// Half are 0, and none is above `most`.
  Words counts(std::size_t count, std::uint32_t most) {
    Words values(count);
    for (std::uint32_t& value : values) value = random_.below(2) * (1 + random_.below(most));
    return values;
  }

  Words spikes(std::size_t rows, std::size_t width) {
    return spikes_of(counts(rows * width, 1), width);
  }

  OwnedSignal signal(std::size_t rows, std::size_t width) {
    const std::uint64_t form = choices.below(3);
    if (form == 0) return {.spikes = spikes(rows, width)};
    if (form == 1) return {.counts = counts(rows * width, is_wild_ ? 0xFFFFFFFF : 3)};
    Floats values = floats(rows * width);
    for (float& value : values) value = random_.below(3) == 0 ? 0 : value;
    return {.values = values};
  }

  /// Each weight is there with the odds 1 in `odds`.
  OwnedMatrix sparse(std::size_t neurons, std::size_t inputs, std::uint64_t odds) {
    OwnedMatrix matrix{.neurons = neurons, .inputs = inputs, .row_starts = {0}};
    for (std::size_t i = 0; i < neurons; ++i) {
      for (std::uint32_t j = 0; j < inputs; ++j) {
        if (random_.below(odds) == 0) matrix.columns.push_back(j);
      }
      matrix.row_starts.push_back(matrix.columns.size());
    }
    matrix.weights = floats(matrix.columns.size());
    return matrix;
  }

  OwnedMatrix matrix(std::size_t neurons, std::size_t inputs) {
    if (choices.one_in(2)) return sparse(neurons, inputs, 3);
    return {neurons, inputs, floats(neurons * inputs)};
  }

  RunShape shape() { return {choices.size({32}, 70), 1 + choices.below(3), 1 + choices.below(5)}; }

  Layer layer(Model model) {
    Layer drawn{.model = model, .shape = shape()};
    const auto [neurons, batch, ticks] = drawn.shape;
    if (model == Model::Recurrent) {
      drawn.matrix = matrix(neurons, neurons);
    } else if (model != Model::Population) {
      drawn.matrix = matrix(neurons, choices.size({32}, 70));
      drawn.input = signal(ticks * batch, drawn.matrix.inputs);
    }
    if (model == Model::Population || (model != Model::Weighted && !choices.one_in(3))) {
      drawn.currents = floats(ticks * batch * neurons);
    }
    if (choices.one_in(2)) drawn.decays = floats(neurons);
    if (choices.one_in(2)) drawn.thresholds = floats(neurons);
    const Floats numbers = floats(9);
    if (choices.one_in(2)) {
      drawn.uniform = {.reset = numbers[0], .gain = numbers[1], .bias = numbers[2]};
      drawn.gif = {numbers[0], numbers[1], numbers[2], numbers[3],
                   numbers[4], numbers[5], numbers[6]};
    }
    FiringRule& rule = drawn.uniform.rule;
    rule = {choices.pick({ResetRule::ToValue, ResetRule::Subtract, ResetRule::SnnTorch}),
            choices.pick({0U, 1U, 2U}), choices.one_in(2),
            choices.one_in(2) && model != Model::Recurrent};
    if (choices.one_in(2)) rule.floor = numbers[7];
    drawn.gif.refractory_ticks = rule.refractory_ticks;
    return drawn;
  }

  Layer layer() {
    return layer(choices.pick({Model::Population, Model::Weighted, Model::Recurrent, Model::Gif}));
  }

  Activity state(const Layer& layer) {
    Activity drawn = layer.at_rest();
    drawn.membrane = floats(drawn.membrane.size());
    drawn.refractory = counts(drawn.refractory.size(), 2);
    drawn.adaptation = floats(drawn.adaptation.size());
    if (!drawn.last_spikes.empty()) {
      drawn.last_spikes = spikes(layer.shape.batch, layer.shape.neurons);
    }
    return drawn;
  }

  Convolution convolution() {
    const auto axis = [&] {
      return WindowAxis{1 + choices.below(7), 1 + choices.below(3), 1 + choices.below(3),
                        choices.below(3),     choices.below(3),     1 + choices.below(2)};
    };
    const std::size_t groups = 1 + choices.below(2);
    return {{groups * (1 + choices.below(2)), axis(), axis()},
            groups * choices.pick({1, 2, 3, 17}),
            groups};
  }

  verify::Choices& choices;

 private:
  oracle::Random random_;
  bool is_wild_;
};

inline std::size_t image_size(const ImageWindows& windows) {
  return windows.channels * windows.y.size * windows.x.size;
}

inline std::size_t weight_count(const Convolution& convolution) {
  const auto& [windows, filters, groups] = convolution;
  return filters * (windows.channels / groups) * windows.y.taps * windows.x.taps;
}

}  // namespace myelin::test
