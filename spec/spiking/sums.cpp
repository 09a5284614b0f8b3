#include "spec/spiking/sums.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "spec/reals.hpp"
#include "spec/sizes.hpp"
#include "spec/text.hpp"

namespace myelin::spec {
namespace {

float float_of_count(std::uint64_t count) {
  if (count >> kPrecision == 0) return static_cast<float>(count);
  return nearest_float(power_of_two(0) * count);
}

/// A silent input adds nothing. The sum may be multiplied afterwards.
void add_input(Enclosure& sum, float weight, float x) {
  if (rank_of(x) == 0) return;
  add_product(sum, weight, x);
  // Two floats of 2^-52 or more have a product that is a multiple of 2^-150.
  const std::int64_t least = std::min(std::abs(rank_of(weight)), std::abs(rank_of(x)));
  if (least != 0 && least < rank_of(0x1p-52F)) sum.add(room_for_fine_bits());
}

std::optional<Violation> check_biased(Enclosure sum, std::span<const float> bias, std::size_t unit,
                                      std::span<const float> currents, std::size_t i) {
  if (!bias.empty()) add_product(sum, 1, bias[unit]);
  if (sum.allows(currents[i])) return std::nullopt;
  return violation("currents", i, show(currents[i]), sum.describe());
}

std::size_t product_of(const char* name, std::size_t rows, std::size_t columns) {
  require_input({name, std::numeric_limits<std::size_t>::max(), rows, columns});
  return rows * columns;
}

struct Tap {
  std::size_t index;
  std::size_t pixel;
};

/// For each window of a plane, its taps inside the image, in the order of its sum.
std::vector<std::vector<Tap>> taps_of_windows(const ImageWindows& windows) {
  const auto inside = [](const WindowAxis& axis, std::size_t output) {
    std::vector<Tap> taps;
    for (std::size_t tap = 0; tap < axis.taps; ++tap) {
      const std::size_t place = output * axis.stride + tap * axis.dilation;
      if (place >= axis.pad_before && place < axis.pad_before + axis.size) {
        taps.push_back({tap, place - axis.pad_before});
      }
    }
    return taps;
  };
  std::vector<std::vector<Tap>> all;
  for (std::size_t line = 0; line < windows.y.outputs(); ++line) {
    for (std::size_t column = 0; column < windows.x.outputs(); ++column) {
      std::vector<Tap>& taps = all.emplace_back();
      for (const Tap& y : inside(windows.y, line)) {
        for (const Tap& x : inside(windows.x, column)) {
          taps.push_back({y.index * windows.x.taps + x.index, y.pixel * windows.x.size + x.pixel});
        }
      }
    }
  }
  return all;
}

/// Gives the first violation of check(image, plane, taps, index of the result).
template <class Check>
std::optional<Violation> check_windows(const ImageWindows& windows, const Signal& input,
                                       std::size_t rows, std::size_t planes, std::size_t results,
                                       const Check& check) {
  if (std::min({windows.y.taps, windows.y.stride, windows.x.taps, windows.x.stride}) == 0) {
    throw std::invalid_argument("taps and strides must be at least 1");
  }
  const std::size_t width = product_of("an image", windows.channels,
                                       product_of("an image", windows.y.size, windows.x.size));
  const std::size_t per_plane = product_of("a result", windows.y.outputs(), windows.x.outputs());
  require_signal(input, rows, width);
  require_output({"the result", results, rows, product_of("a result", planes, per_plane)});
  if (results == 0) return std::nullopt;

  const std::vector<std::vector<Tap>> taps = taps_of_windows(windows);
  for (std::size_t row = 0, i = 0; row < rows; ++row) {
    const std::vector<float> image = row_of(input, row, width);
    for (std::size_t plane = 0; plane < planes; ++plane) {
      for (const std::vector<Tap>& window : taps) {
        if (auto found = check(image, plane, window, i++)) return found;
      }
    }
  }
  return std::nullopt;
}

/// Whether some value of `sum`, divided and rounded, is `result`. The divisor is at least 1.
bool allows_quotient(Enclosure sum, float divisor, float result) {
  if (kind_of(result) != Kind::Finite || is_subnormal(result)) return sum.allows(result);
  const Exact value = value_of(result);
  const Exact rounding = value.is_zero() ? power_of_two(kMinExponent) : half_ulp(abs(value));
  sum.add(Enclosure(-multiply(value, divisor), multiply(rounding, divisor)));
  return sum.allows(0);
}

}  // namespace

std::size_t rows_of(const RunShape& shape) {
  return shape.neurons == 0 ? 0 : product_of("the run", shape.ticks, shape.batch);
}

bool is_kept(float result, float before) {
  if (kind_of(before) == Kind::Nan) return kind_of(result) == Kind::Nan;
  return std::bit_cast<std::uint32_t>(result) == std::bit_cast<std::uint32_t>(before);
}

void require_signal(const Signal& signal, std::size_t rows, std::size_t width) {
  const std::size_t size =
      std::max({signal.spikes.size(), signal.counts.size(), signal.values.size()});
  if (size != signal.spikes.size() + signal.counts.size() + signal.values.size()) {
    throw std::invalid_argument("a signal has more than one form");
  }
  require_input({"input", size, rows, signal.spikes.empty() ? width : spike_words(width)});
}

std::vector<float> row_of(const Signal& signal, std::size_t row, std::size_t width) {
  std::vector<float> values(width);
  for (std::size_t i = 0; i < width; ++i) {
    if (!signal.values.empty()) {
      values[i] = signal.values[row * width + i];
    } else if (!signal.counts.empty()) {
      values[i] = float_of_count(signal.counts[row * width + i]);
    } else if (bit_of(signal.spikes.subspan(row * spike_words(width)), i)) {
      values[i] = 1;
    }
  }
  return values;
}

std::vector<float> spelled_out(const char* name, const PerNeuron& parameter, std::size_t neurons) {
  if (!parameter.is_array()) return std::vector<float>(neurons, parameter.all);
  require_input({name, parameter.each.size(), 1, neurons});
  return {parameter.each.data(), parameter.each.data() + neurons};
}

Wiring::Wiring(const SynapseMatrix& matrix) : matrix_(matrix) {
  if (matrix.row_starts.empty()) {
    require_input({"weights", matrix.weights.size(), matrix.neurons, matrix.inputs});
    return;
  }
  require_input({"row_starts after the first", matrix.row_starts.size() - 1, 1, matrix.neurons});
  const std::size_t count = start(matrix.neurons);
  require_input({"weights", matrix.weights.size(), 1, count});
  require_input({"columns", matrix.columns.size(), 1, count});
  const auto is_input = [&](std::uint32_t column) { return column < matrix.inputs; };
  if (start(0) != 0 || !std::ranges::is_sorted(matrix.row_starts.first(matrix.neurons + 1)) ||
      !std::ranges::all_of(matrix.columns.first(count), is_input)) {
    throw std::invalid_argument("the synapses are not a CSR matrix of this shape");
  }
}

std::size_t Wiring::start(std::size_t neuron) const {
  return matrix_.row_starts.empty() ? neuron * matrix_.inputs : matrix_.row_starts[neuron];
}

std::size_t Wiring::input_of(std::size_t neuron, std::size_t weight) const {
  return matrix_.row_starts.empty() ? weight - start(neuron) : matrix_.columns[weight];
}

Enclosure Wiring::sum(std::size_t neuron, std::span<const float> inputs) const {
  Enclosure total;
  for (std::size_t k = start(neuron); k < start(neuron + 1); ++k) {
    add_input(total, matrix_.weights[k], inputs[input_of(neuron, k)]);
  }
  return total;
}

Enclosure room_for_fine_bits() { return Enclosure(0, power_of_two(-149)); }

void add_product(Enclosure& total, float a, float b) {
  Enclosure product = Enclosure::of(b);
  if (std::bit_cast<std::uint32_t>(a) != std::bit_cast<std::uint32_t>(1.0F)) product.multiply_by(a);
  total.add(product);
  total.round();
}

std::optional<Violation> check_synaptic_current(const SynapseMatrix& synapses, const Signal& input,
                                                std::size_t rows, std::span<const float> bias,
                                                std::span<const float> currents) {
  const Wiring wiring(synapses);
  const std::size_t neurons = synapses.neurons;
  require_signal(input, rows, synapses.inputs);
  if (!bias.empty()) require_input({"bias", bias.size(), 1, neurons});
  require_output({"currents", currents.size(), rows, neurons});
  for (std::size_t row = 0; row < rows && neurons != 0; ++row) {
    const std::vector<float> x = row_of(input, row, synapses.inputs);
    for (std::size_t i = 0; i < neurons; ++i) {
      if (auto found = check_biased(wiring.sum(i, x), bias, i, currents, row * neurons + i)) {
        return found;
      }
    }
  }
  return std::nullopt;
}

std::optional<Violation> check_spike_conv2d(const Convolution& convolution,
                                            std::span<const float> weights, const Signal& input,
                                            std::size_t rows, std::span<const float> bias,
                                            std::span<const float> currents) {
  const ImageWindows& windows = convolution.windows;
  const std::size_t groups = convolution.groups;
  if (groups == 0 || windows.channels % groups != 0 || convolution.filters % groups != 0) {
    throw std::invalid_argument("groups must divide the channels and the filters");
  }
  const std::size_t depth = windows.channels / groups;
  const std::size_t area = product_of("a filter", windows.y.taps, windows.x.taps);
  const std::size_t pixels = windows.y.size * windows.x.size;
  require_input(
      {"weights", weights.size(), convolution.filters, product_of("a filter", depth, area)});
  if (!bias.empty()) require_input({"bias", bias.size(), 1, convolution.filters});

  const auto check = [&](std::span<const float> image, std::size_t filter,
                         std::span<const Tap> taps, std::size_t i) {
    const std::size_t group = filter / (convolution.filters / groups);
    Enclosure sum;
    for (std::size_t channel = 0; channel < depth; ++channel) {
      for (const Tap& tap : taps) {
        add_input(sum, weights[(filter * depth + channel) * area + tap.index],
                  image[(group * depth + channel) * pixels + tap.pixel]);
      }
    }
    return check_biased(sum, bias, filter, currents, i);
  };
  return check_windows(windows, input, rows, convolution.filters, currents.size(), check);
}

std::optional<Violation> check_spike_pool2d(const ImageWindows& windows, Pooling pooling,
                                            const Signal& input, std::size_t rows,
                                            std::span<const float> pooled) {
  const float divisor = float_of_count(product_of("a window", windows.y.taps, windows.x.taps));
  const auto check = [&](std::span<const float> image, std::size_t channel,
                         std::span<const Tap> taps, std::size_t i) -> std::optional<Violation> {
    Enclosure sum;
    for (const Tap& tap : taps) {
      add_input(sum, 1, image[channel * windows.y.size * windows.x.size + tap.pixel]);
    }
    if (pooling == Pooling::Sum) {
      if (!sum.allows(pooled[i])) return violation("pooled", i, show(pooled[i]), sum.describe());
    } else if (!allows_quotient(sum, divisor, pooled[i])) {
      return violation("pooled", i, show(pooled[i]),
                       "the mean over " + show(divisor) + " of a sum that is " + sum.describe());
    }
    return std::nullopt;
  };
  return check_windows(windows, input, rows, windows.channels, pooled.size(), check);
}

}  // namespace myelin::spec
