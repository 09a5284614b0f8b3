// The calls that slide a window over images.
#include "ops/spiking/call.hpp"

namespace myelin {
namespace {

using detail::element_count;
using detail::refuse;
using detail::require_index;
using detail::SpikingCall;

void check_axis(const char* op, const WindowAxis& axis) {
  if (axis.taps == 0 || axis.stride == 0 || axis.dilation == 0) {
    refuse(op, ": taps, stride and dilation must be at least 1");
  }
  require_index(op, "an image's side", axis.size);
  require_index(op, "taps", axis.taps);
  require_index(op, "stride", axis.stride);
  require_index(op, "dilation", axis.dilation);
  require_index(op, "pad_before", axis.pad_before);
  require_index(op, "pad_after", axis.pad_after);
  require_index(op, "a padded side", axis.pad_before + axis.size + axis.pad_after);
  require_index(op, "a window's reach", (axis.taps - 1) * axis.dilation + 1);
}

/// The sides are below 2^31.
std::size_t volume(const char* op, const char* name, std::size_t planes, std::size_t height,
                   std::size_t width) {
  require_index(op, name, height * width);
  require_index(op, "the number of channels or filters", planes);
  require_index(op, name, planes * height * width);
  return planes * height * width;
}

struct Sizes {
  Sizes(const char* op, const ImageWindows& windows, std::size_t planes, std::size_t rows) {
    check_axis(op, windows.y);
    check_axis(op, windows.x);
    image = volume(op, "an image's size", windows.channels, windows.y.size, windows.x.size);
    results = element_count(
        op, "the result", rows,
        volume(op, "a result's size", planes, windows.y.outputs(), windows.x.outputs()));
  }

  std::size_t image;
  std::size_t results;
};

template <class Where, template <class> class Array, class Floats, class Result>
void convolve(Where& where, const Convolution& convolution, Floats weights,
              const BasicSignal<Array>& input, std::size_t rows, Floats bias, Result currents) {
  SpikingCall call("spike_conv2d", where);
  const auto& [windows, filters, groups] = convolution;
  const Sizes sizes(call.op(), windows, filters, rows);
  if (groups == 0 || windows.channels % groups != 0 || filters % groups != 0) {
    refuse(call.op(), ": ", groups, " groups do not divide ", windows.channels, " channels and ",
           filters, " filters");
  }
  const std::size_t taps = volume(call.op(), "a filter's size", windows.channels / groups,
                                  windows.y.taps, windows.x.taps);
  call.finish(
      sizes.results != 0,
      ops::Conv2d{convolution,
                  call.bind("weights", weights, element_count(call.op(), "weights", filters, taps)),
                  call.optional("bias", bias, filters), call.signal(input, rows, sizes.image), rows,
                  call.output("currents", currents, sizes.results)});
}

template <class Where, template <class> class Array, class Result>
void pool(Where& where, const ImageWindows& windows, Pooling pooling,
          const BasicSignal<Array>& input, std::size_t rows, Result pooled) {
  SpikingCall call("spike_pool2d", where);
  if (pooling != Pooling::Sum && pooling != Pooling::Average) {
    refuse(call.op(), ": there is no pooling ", static_cast<int>(pooling));
  }
  const Sizes sizes(call.op(), windows, windows.channels, rows);
  volume(call.op(), "a window's size", 1, windows.y.taps, windows.x.taps);
  call.finish(sizes.results != 0,
              ops::Pool2d{windows, pooling, call.signal(input, rows, sizes.image), rows,
                          call.output("pooled", pooled, sizes.results)});
}

}  // namespace

std::vector<float> spike_conv2d(const Context& context, const Convolution& convolution,
                                std::span<const float> weights, const Signal& input,
                                std::size_t rows, std::span<const float> bias) {
  std::vector<float> currents;
  convolve(context, convolution, weights, input, rows, bias, &currents);
  return currents;
}
void spike_conv2d(Stream& stream, const Convolution& convolution, View<const float> weights,
                  const DeviceSignal& input, std::size_t rows, View<const float> bias,
                  View<float> currents) {
  convolve(stream, convolution, weights, input, rows, bias, currents);
}

std::vector<float> spike_pool2d(const Context& context, const ImageWindows& windows,
                                Pooling pooling, const Signal& input, std::size_t rows) {
  std::vector<float> pooled;
  pool(context, windows, pooling, input, rows, &pooled);
  return pooled;
}
void spike_pool2d(Stream& stream, const ImageWindows& windows, Pooling pooling,
                  const DeviceSignal& input, std::size_t rows, View<float> pooled) {
  pool(stream, windows, pooling, input, rows, pooled);
}

}  // namespace myelin
