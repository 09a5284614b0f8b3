// The ops that slide a window over images.
#include <myelin/oracle/floats.hpp>
#include <myelin/oracle/spiking.hpp>

#include "oracle/sizes.hpp"
#include "oracle/spiking/arrays.hpp"

namespace myelin::oracle {
namespace {

/// Returns the elements of one image.
std::size_t require_windows(const ImageWindows& windows) {
  constexpr std::size_t kLimit = std::size_t{1} << 31;
  for (const WindowAxis& axis : {windows.y, windows.x}) {
    require(axis.taps > 0 && axis.stride > 0 && axis.dilation > 0,
            "taps, strides and dilations must be at least 1");
    require((axis.size | axis.taps | axis.stride | axis.pad_before | axis.pad_after |
             axis.dilation) < kLimit,
            "the sizes of an axis must be below 2^31");
  }
  return checked_product("an image", windows.channels, windows.y.size * windows.x.size);
}

/// Calls visit(tap, pixel) for the taps of one window that lie inside the image, by y and then x.
template <class Visit>
void for_each_tap(const ImageWindows& windows, std::size_t window, const Visit& visit) {
  const WindowAxis& y = windows.y;
  const WindowAxis& x = windows.x;
  const std::size_t top = window / x.outputs() * y.stride;
  const std::size_t left = window % x.outputs() * x.stride;
  for (std::size_t tap_y = 0; tap_y < y.taps; ++tap_y) {
    // A place before the image wraps, and so lies past its end.
    const std::size_t line = top + tap_y * y.dilation - y.pad_before;
    for (std::size_t tap_x = 0; tap_x < x.taps && line < y.size; ++tap_x) {
      const std::size_t column = left + tap_x * x.dilation - x.pad_before;
      if (column < x.size) visit(tap_y * x.taps + tap_x, line * x.size + column);
    }
  }
}

/// The results of value_at(image, plane, window), by row, then plane, then window.
template <class ValueAt>
std::vector<float> over_windows(const ImageWindows& windows, std::size_t planes,
                                const Signal& input, std::size_t rows, const ValueAt& value_at) {
  const std::size_t width = require_windows(windows);
  require_signal(input, rows, width);
  const std::size_t count = checked_product("a plane", windows.y.outputs(), windows.x.outputs());
  const std::size_t per_row = checked_product("a result", planes, count);
  std::vector<float> results(checked_product("the results", rows, per_row));
  for (std::size_t row = 0; row < rows && per_row != 0; ++row) {
    const std::vector<float> image = values_in_row(input, row, width);
    for (std::size_t i = 0; i < per_row; ++i) {
      results[row * per_row + i] = value_at(image, i / count, i % count);
    }
  }
  return results;
}

}  // namespace

std::vector<float> spike_conv2d(const Convolution& convolution, std::span<const float> weights,
                                const Signal& input, std::size_t rows,
                                std::span<const float> bias) {
  const ImageWindows& windows = convolution.windows;
  const std::size_t filters = convolution.filters;
  const std::size_t groups = convolution.groups;
  require_windows(windows);
  require(groups > 0 && windows.channels % groups == 0 && filters % groups == 0,
          "groups must divide the channels and the filters");
  const std::size_t depth = windows.channels / groups;
  const std::size_t taps = windows.y.taps * windows.x.taps;
  const std::size_t pixels = windows.y.size * windows.x.size;
  require_size("weights", weights.size(), filters, checked_product("a filter", depth, taps));
  if (!bias.empty()) require_size("bias", bias.size(), 1, filters);

  const auto current = [&](std::span<const float> image, std::size_t filter, std::size_t window) {
    const std::size_t first_channel = filter / (filters / groups) * depth;
    float sum = 0;
    for (std::size_t c = 0; c < depth; ++c) {
      for_each_tap(windows, window, [&](std::size_t tap, std::size_t pixel) {
        const float x = image[(first_channel + c) * pixels + pixel];
        if (!is_silent(x)) sum = fma(weights[(filter * depth + c) * taps + tap], x, sum);
      });
    }
    return bias.empty() ? sum : add(sum, bias[filter]);
  };
  return over_windows(windows, filters, input, rows, current);
}

std::vector<float> spike_pool2d(const ImageWindows& windows, Pooling pooling, const Signal& input,
                                std::size_t rows) {
  const std::size_t pixels = windows.y.size * windows.x.size;
  const auto taps = static_cast<std::int64_t>(windows.y.taps * windows.x.taps);
  const auto pooled = [&](std::span<const float> image, std::size_t channel, std::size_t window) {
    float sum = 0;
    for_each_tap(windows, window, [&](std::size_t /*tap*/, std::size_t pixel) {
      sum = add(sum, image[channel * pixels + pixel]);
    });
    return pooling == Pooling::Average ? div(sum, to_float(taps)) : sum;
  };
  return over_windows(windows, windows.channels, input, rows, pooled);
}

}  // namespace myelin::oracle
