// Convolution and pooling.
#include "backends/cpu/spiking/tiles.hpp"

namespace myelin::cpu {
namespace {

/// Calls visit(tap, output) for each window of an axis that has a tap on `pixel`.
template <class Visit>
void for_each_window_on(const WindowAxis& axis, std::size_t outputs, std::size_t pixel,
                        const Visit& visit) {
  const std::size_t place = pixel + axis.pad_before;
  const auto stride = static_cast<std::uint32_t>(axis.stride);
  for (std::size_t tap = 0; tap < axis.taps && tap * axis.dilation <= place; ++tap) {
    const auto start = static_cast<std::uint32_t>(place - tap * axis.dilation);
    const std::uint32_t output = stride == 1 ? start : start / stride;
    if (output * stride == start && output < outputs) visit(tap, output);
  }
}

/// Some filters of one group, on one image.
struct FilterBlock {
  std::size_t row;
  std::size_t group;
  std::size_t first;
  std::size_t count;
};

/// Each input that is not zero goes to the windows that see it, so silence costs only the scan.
/// Inputs come in rising order, and so every window gets its taps in theirs.
template <class Math>
void convolve(const ops::Conv2d& op, const FilterBlock& block) {
  const std::size_t channels = op.convolution.windows.channels;
  const WindowAxis y = op.convolution.windows.y;
  const WindowAxis x = op.convolution.windows.x;
  const std::size_t lines = y.outputs();
  const std::size_t columns = x.outputs();
  const std::size_t plane = lines * columns;
  const std::size_t pixels = y.size * x.size;
  const std::size_t depth = channels / op.convolution.groups;
  const std::size_t filter_size = depth * y.taps * x.taps;
  float* const currents = op.currents + (block.row * op.convolution.filters + block.first) * plane;
  std::fill_n(currents, block.count * plane, 0.0F);

  const SignalRow image(op.input, block.row, channels * pixels);
  for (std::size_t c = 0; c < depth && pixels != 0; ++c) {
    const std::size_t first = (block.group * depth + c) * pixels;
    const float* const taps = op.weights + block.first * filter_size + c * y.taps * x.taps;
    image.for_each_active(first, first + pixels, [&](std::size_t element) {
      const float value = image.at(element);
      const auto pixel = static_cast<std::uint32_t>(element - first);
      const auto width = static_cast<std::uint32_t>(x.size);
      for_each_window_on(y, lines, pixel / width, [&](std::size_t tap_y, std::size_t line) {
        for_each_window_on(x, columns, pixel % width, [&](std::size_t tap_x, std::size_t column) {
          const float* const weights = taps + tap_y * x.taps + tap_x;
          float* const sums = currents + line * columns + column;
          for (std::size_t f = 0; f < block.count; ++f) {
            sums[f * plane] = Math::fma(weights[f * filter_size], value, sums[f * plane]);
          }
        });
      });
    });
  }

  for (std::size_t f = 0; f < block.count; ++f) {
    const float bias = op.bias != nullptr ? op.bias[block.first + f] : -0.0F;
    float* const sums = currents + f * plane;
    for (std::size_t i = 0; i < plane; ++i) sums[i] = with_gpu_nan(Math::add(sums[i], bias));
  }
}

void conv2d(const Job& job, const ops::Conv2d& op) {
  constexpr std::size_t kBlockFilters = 16;
  const auto& [windows, filters, groups] = op.convolution;
  const std::size_t per_group = filters / groups;
  const std::size_t blocks = ceil_div(per_group, kBlockFilters);
  const std::size_t filter_size = windows.channels / groups * windows.y.taps * windows.x.taps;
  const std::size_t cost = std::min(per_group, kBlockFilters) * windows.y.outputs() *
                           windows.x.outputs() * (2 * sizeof(float) + filter_size / 4);
  for_each(job, op.rows * groups * blocks, cost, [&]<class Math>(Math, std::size_t i) {
    const std::size_t group = i / blocks % op.convolution.groups;
    const std::size_t first = i % blocks * kBlockFilters;
    convolve<Math>(op, {i / blocks / op.convolution.groups, group, group * per_group + first,
                        std::min(kBlockFilters, per_group - first)});
  });
}

/// The pixels that one window sees along an axis: from `first` to before `end`, a dilation apart.
struct Pixels {
  std::size_t first;
  std::size_t end;
};

Pixels pixels_under(const WindowAxis& axis, std::size_t output) {
  std::size_t first = output * axis.stride;
  const std::size_t end = std::clamp(first + (axis.taps - 1) * axis.dilation + 1, axis.pad_before,
                                     axis.pad_before + axis.size);
  if (first < axis.pad_before) {
    first += ceil_div(axis.pad_before - first, axis.dilation) * axis.dilation;
  }
  return {first - axis.pad_before, end - axis.pad_before};
}

template <class Math>
void pool_plane(const ops::Pool2d& op, std::size_t index) {
  const auto [channels, y, x] = op.windows;
  const std::size_t lines = y.outputs();
  const std::size_t columns = x.outputs();
  const SignalRow image(op.input, index / channels, channels * y.size * x.size);
  const std::size_t first = index % channels * y.size * x.size;
  const float divisor = op.pooling == Pooling::Average ? static_cast<float>(y.taps * x.taps) : 1;
  float* const pooled = op.pooled + index * lines * columns;
  for (std::size_t line = 0; line < lines; ++line) {
    const Pixels down = pixels_under(y, line);
    for (std::size_t column = 0; column < columns; ++column) {
      const Pixels across = pixels_under(x, column);
      float sum = 0;
      for (std::size_t i = down.first; i < down.end; i += y.dilation) {
        for (std::size_t j = across.first; j < across.end; j += x.dilation) {
          sum = Math::add(sum, image.at(first + i * x.size + j));
        }
      }
      pooled[line * columns + column] = with_gpu_nan(Math::div(sum, divisor));
    }
  }
}

void pool2d(const Job& job, const ops::Pool2d& op) {
  const auto& [channels, y, x] = op.windows;
  const std::size_t cost = 16 * y.outputs() * x.outputs() * (1 + y.taps * x.taps);
  for_each(job, op.rows * channels, cost,
           [&]<class Math>(Math, std::size_t index) { pool_plane<Math>(op, index); });
}

}  // namespace

void add_spiking_images(detail::OpTable& table) {
  add_op<ops::Conv2d, conv2d>(table).variants = kPortableVariant;
  add_op<ops::Pool2d, pool2d>(table).variants = kPortableVariant;
}

}  // namespace myelin::cpu
