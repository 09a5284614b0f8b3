// The cases of convolution and pooling.
#include <myelin/oracle/spiking.hpp>
#include <myelin/spec/spiking.hpp>

#include "verify/cases/spiking.hpp"
#include "verify/cases/spiking_inputs.hpp"

namespace myelin::verify {
namespace {

/// The numbers of an argument that has one for all, one for each axis, or `count`.
std::vector<std::size_t> spread(const Values& in, const std::string& name, std::size_t count) {
  const auto& given = in[name].values<std::uint64_t>();
  if (given.size() != 1 && given.size() != 2 && given.size() != count) {
    reject(name, " has ", given.size(), " numbers, but must have 1, 2 or ", count);
  }
  std::vector<std::size_t> numbers(count);
  for (std::size_t i = 0; i < count; ++i) {
    numbers[i] = given[i * given.size() / count];
    if (numbers[i] > 1 << 14) reject(name, " is ", numbers[i], ", but the limit is 2^14");
  }
  return numbers;
}

struct Images {
  /// A convolution's taps and planes come from its weights, and a pooling's do not.
  explicit Images(const Values& in) : rows(in["input"].shape()[0]) {
    const Shape& sides = in["input"].shape();
    const bool pools = in.tensors.contains("taps");
    const Shape taps = pools
                           ? spread(in, "taps", 2)
                           : Shape(in["weights"].shape().begin() + 2, in["weights"].shape().end());
    const auto stride = spread(in, "stride", 2);
    const auto padding = spread(in, "padding", 4);
    const auto dilation = spread(in, "dilation", 2);
    const auto axis = [&](std::size_t i) {
      if (taps[i] == 0 || stride[i] == 0) reject("taps and stride must be at least 1");
      return WindowAxis{sides[2 + i],       taps[i],    stride[i], padding[2 * i],
                        padding[2 * i + 1], dilation[i]};
    };
    windows = {sides[1], axis(0), axis(1)};
    result = {rows, pools ? sides[1] : in["weights"].shape()[0], windows.y.outputs(),
              windows.x.outputs()};
    require_bounded(result);
  }

  template <class Side>
  auto bind(Side& side, const Values& in) const {
    return bind_signal(side, in["input"], rows, windows.channels * windows.y.size * windows.x.size);
  }

  Convolution convolution(const Values& in) const {
    const std::size_t groups = in.scalar("groups");
    if (groups == 0 || in["weights"].shape()[1] != windows.channels / groups) {
      reject("weights must be [filters, channels / groups, height, width]");
    }
    return {windows, result[1], groups};
  }

  std::size_t rows;
  ImageWindows windows;
  Shape result;
};

Op window_op(std::string name, std::string summary, std::vector<Parameter> own, bool pools) {
  const auto per_axis = [](const char* called, const char* help, std::uint64_t fallback) {
    return Parameter{called, help, {Dtype::U64}, {0, 1}, Tensor::scalar(fallback)};
  };
  Op op{std::move(name), "spiking", std::move(summary), std::move(own)};
  op.parameters.insert(op.parameters.begin(),
                       signal_parameter("[rows, channels, height, width]", {4}));
  op.parameters.insert(op.parameters.end(),
                       {per_axis("stride", "for both axes, or [y, x]", 1),
                        per_axis("padding", "for all, [y, x] or [top, bottom, left, right]", 0),
                        per_axis("dilation", "for both axes, or [y, x]", 1)});
  op.draw = [=](Choices& choices) { return draw_images(choices, pools); };
  op.workloads = image_workloads(pools);
  return op;
}

Op conv_op() {
  Op op = window_op("spike_conv2d", "The cross-correlation of images with filters",
                    {{"weights", "[filters, channels / groups, height, width]", {Dtype::F32}, {4}},
                     optional_parameter("bias", "[filters]"),
                     count_parameter("groups", "of channels and filters", 1)},
                    false);
  op.oracle = [](const Values& in) {
    const Images images(in);
    HostSide side;
    auto currents =
        oracle::spike_conv2d(images.convolution(in), floats(in, "weights"), images.bind(side, in),
                             images.rows, bind_optional(side, in, "bias", {images.result[1]}));
    return Values{{{"currents", {images.result, std::move(currents)}}}};
  };
  op.run = [](Harness& harness, const Values& in) {
    const Images images(in);
    const Convolution convolution = images.convolution(in);
    DeviceSide side{harness};
    const auto weights = side.input<float>("weights", in["weights"]);
    const auto input = images.bind(side, in);
    const auto bias = bind_optional(side, in, "bias", {convolution.filters});
    const auto currents = side.output<float>("currents", images.result);
    harness.call([&] {
      spike_conv2d(harness.stream(), convolution, weights, input, images.rows, bias, currents);
    });
  };
  op.spec = [](const Values& in, const Values& out) {
    const Images images(in);
    HostSide side;
    return spec::check_spike_conv2d(images.convolution(in), floats(in, "weights"),
                                    images.bind(side, in), images.rows, floats(in, "bias"),
                                    floats(out, "currents"));
  };
  return op;
}

Pooling pooling_of(const Values& in) {
  return in.word("pooling") == "sum" ? Pooling::Sum : Pooling::Average;
}

Op pool_op() {
  Op op = window_op("spike_pool2d", "The sum or the average of each window of each channel",
                    {{"taps", "the window's side, or [y, x]", {Dtype::U64}, {0, 1}},
                     {.name = "pooling", .help = "what to take", .words = {"sum", "average"}}},
                    true);
  op.oracle = [](const Values& in) {
    const Images images(in);
    HostSide side;
    auto pooled =
        oracle::spike_pool2d(images.windows, pooling_of(in), images.bind(side, in), images.rows);
    return Values{{{"pooled", {images.result, std::move(pooled)}}}};
  };
  op.run = [](Harness& harness, const Values& in) {
    const Images images(in);
    DeviceSide side{harness};
    const auto input = images.bind(side, in);
    const auto pooled = side.output<float>("pooled", images.result);
    harness.call([&] {
      spike_pool2d(harness.stream(), images.windows, pooling_of(in), input, images.rows, pooled);
    });
  };
  op.spec = [](const Values& in, const Values& out) {
    const Images images(in);
    HostSide side;
    return spec::check_spike_pool2d(images.windows, pooling_of(in), images.bind(side, in),
                                    images.rows, floats(out, "pooled"));
  };
  return op;
}

}  // namespace

void add_window_cases(OpList& list) {
  list.add(conv_op());
  list.add(pool_op());
}

}  // namespace myelin::verify
