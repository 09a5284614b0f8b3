// Convolution and pooling, with a thread for each window.
#include "cu/spiking/signal.cuh"

namespace myelin::cu {
namespace {

using bits::kFilterTile;
using bits::kStagedTaps;

/// A position in the padding before the image wraps, so one comparison finds either padding.
struct Axis {
  explicit Axis(const WindowAxis& axis)
      : size(static_cast<unsigned>(axis.size)),
        taps(static_cast<unsigned>(axis.taps)),
        stride(static_cast<unsigned>(axis.stride)),
        pad(static_cast<unsigned>(axis.pad_before)),
        dilation(static_cast<unsigned>(axis.dilation)),
        outputs(static_cast<unsigned>(axis.outputs())) {}

  __device__ unsigned start(unsigned output) const { return output * stride - pad; }

  unsigned size;
  unsigned taps;
  unsigned stride;
  unsigned pad;
  unsigned dilation;
  unsigned outputs;
};

struct Images {
  Images(const ImageWindows& windows, const ops::Signal& signal)
      : y(windows.y),
        x(windows.x),
        channels(static_cast<unsigned>(windows.channels)),
        pixels(y.outputs * x.outputs),
        input(signal, windows.channels * windows.y.size * windows.x.size) {}

  __device__ bool holds(unsigned at_y, unsigned at_x) const {
    return at_y < y.size && at_x < x.size;
  }
  __device__ unsigned index(unsigned channel, unsigned at_y, unsigned at_x) const {
    return (channel * y.size + at_y) * x.size + at_x;
  }

  Axis y;
  Axis x;
  unsigned channels;
  /// Of one plane of the result.
  unsigned pixels;
  SignalRows input;
};

struct Filters {
  const float* weights;
  const float* bias;
  unsigned count;
  unsigned group_filters;
  unsigned group_channels;
  unsigned group_tiles;
  unsigned tiles;
  /// Of one filter.
  unsigned taps;
};

/// A block takes a tile of filters over as many windows as it has threads. A warp passes over a tap
/// at which all its windows are silent, which spikes often are.
__global__ void __launch_bounds__(kBlockThreads)
    conv2d_kernel(Images images, Filters filters, std::size_t windows, std::size_t tasks,
                  float* currents) {
  constexpr unsigned kQuads = kFilterTile / 4;
  constexpr unsigned kAtOnce = 4;
  __shared__ float4 weights[kQuads][kStagedTaps];
  // How far a tap lies from its window's start: along y, along x and in the image.
  __shared__ uint4 reaches[kStagedTaps];

  for (std::size_t task = blockIdx.x; task < tasks; task += gridDim.x) {
    const auto tile = static_cast<unsigned>(task % filters.tiles);
    const unsigned group = tile / filters.group_tiles;
    const unsigned in_group = tile % filters.group_tiles * kFilterTile;
    const unsigned first_filter = group * filters.group_filters + in_group;
    const unsigned own_filters = filters.group_filters - in_group;

    const std::size_t window = task / filters.tiles * kBlockThreads + threadIdx.x;
    const bool exists = window < windows;
    const std::size_t row = window / images.pixels;
    const auto pixel = static_cast<unsigned>(window % images.pixels);
    const unsigned y = images.y.start(pixel / images.x.outputs);
    const unsigned x = images.x.start(pixel % images.x.outputs);
    const unsigned start = images.index(group * filters.group_channels, y, x);
    const std::uint32_t* const image = images.input.row(row);

    float4 sums[kQuads] = {};
    for (unsigned first = 0; first < filters.taps; first += kStagedTaps) {
      __syncthreads();
      if (const unsigned tap = first + threadIdx.x; tap < filters.taps) {
        const unsigned line = tap / images.x.taps;
        const unsigned down = line % images.y.taps * images.y.dilation;
        const unsigned along = tap % images.x.taps * images.x.dilation;
        reaches[threadIdx.x] = {down, along, images.index(line / images.y.taps, down, along), 0};
        const auto weight = [&](unsigned i) {
          const std::size_t at = std::size_t{first_filter + i} * filters.taps + tap;
          return i < own_filters ? __ldg(filters.weights + at) : 0;
        };
#pragma unroll
        for (unsigned quad = 0; quad < kQuads; ++quad) {
          const unsigned i = 4 * quad;
          weights[quad][threadIdx.x] = {weight(i), weight(i + 1), weight(i + 2), weight(i + 3)};
        }
      }
      __syncthreads();

      const unsigned taps = exists ? min(filters.taps - first, kStagedTaps) : 0;
      for (unsigned tap = 0; tap < taps; tap += kAtOnce) {
        float values[kAtOnce] = {};
#pragma unroll
        for (unsigned i = 0; i < kAtOnce; ++i) {
          const uint4 reach = reaches[tap + i];
          if (tap + i < taps && images.holds(y + reach.x, x + reach.y)) {
            values[i] = images.input.value(image, start + reach.z);
          }
        }
#pragma unroll
        for (unsigned i = 0; i < kAtOnce; ++i) {
          if (values[i] == 0) continue;
#pragma unroll
          for (unsigned quad = 0; quad < kQuads; ++quad) {
            const float4 w = weights[quad][tap + i];
            const float4 sum = sums[quad];
            sums[quad] = {fmaf(w.x, values[i], sum.x), fmaf(w.y, values[i], sum.y),
                          fmaf(w.z, values[i], sum.z), fmaf(w.w, values[i], sum.w)};
          }
        }
      }
    }

    float* const results = currents + (row * filters.count + first_filter) * images.pixels + pixel;
    const auto put = [&](unsigned i, float sum) {
      if (!exists || i >= own_filters) return;
      const float bias = filters.bias != nullptr ? __ldg(filters.bias + first_filter + i) : -0.0F;
      results[i * images.pixels] = sum + bias;
    };
#pragma unroll
    for (unsigned quad = 0; quad < kQuads; ++quad) {
      put(4 * quad, sums[quad].x);
      put(4 * quad + 1, sums[quad].y);
      put(4 * quad + 2, sums[quad].z);
      put(4 * quad + 3, sums[quad].w);
    }
  }
}

__global__ void pool2d_kernel(Images images, std::size_t count, unsigned divisor, float* pooled) {
  const unsigned per_row = images.channels * images.pixels;
  for (std::size_t at = thread_index(); at < count; at += thread_count()) {
    const std::uint32_t* const image = images.input.row(at / per_row);
    const auto in_row = static_cast<unsigned>(at % per_row);
    const unsigned channel = in_row / images.pixels;
    const unsigned pixel = in_row % images.pixels;
    float sum = 0;
#pragma unroll 1
    for (unsigned down = 0; down < images.y.taps; ++down) {
      const unsigned y = images.y.start(pixel / images.x.outputs) + down * images.y.dilation;
#pragma unroll 2
      for (unsigned along = 0; along < images.x.taps; ++along) {
        const unsigned x = images.x.start(pixel % images.x.outputs) + along * images.x.dilation;
        if (images.holds(y, x)) sum += images.input.value(image, images.index(channel, y, x));
      }
    }
    pooled[at] = sum / __uint2float_rn(divisor);
  }
}

}  // namespace

void launch(const Launch& on, const ops::Conv2d& op) {
  const Images images(op.convolution.windows, op.input);
  const auto count = static_cast<unsigned>(op.convolution.filters);
  const auto groups = static_cast<unsigned>(op.convolution.groups);
  const auto group_tiles = static_cast<unsigned>(ceil_div(count / groups, kFilterTile));
  const Filters filters{.weights = op.weights,
                        .bias = op.bias,
                        .count = count,
                        .group_filters = count / groups,
                        .group_channels = images.channels / groups,
                        .group_tiles = group_tiles,
                        .tiles = groups * group_tiles,
                        .taps = images.channels / groups * images.y.taps * images.x.taps};
  const std::size_t windows = op.rows * images.pixels;
  const std::size_t tasks = ceil_div(windows, kBlockThreads) * filters.tiles;
  conv2d_kernel<<<grid_for(on, tasks, 1), kBlockThreads, 0, on.stream>>>(images, filters, windows,
                                                                         tasks, op.currents);
}

void launch(const Launch& on, const ops::Pool2d& op) {
  const Images images(op.windows, op.input);
  const std::size_t count = op.rows * images.channels * images.pixels;
  const unsigned divisor = op.pooling == Pooling::Average ? images.y.taps * images.x.taps : 1;
  pool2d_kernel<<<grid_for(on, count), kBlockThreads, 0, on.stream>>>(images, count, divisor,
                                                                      op.pooled);
}

void list_window_kernels(KernelList& kernels) {
  kernels.push_back(kernel("conv2d", conv2d_kernel));
  kernels.push_back(kernel("pool2d", pool2d_kernel));
}

}  // namespace myelin::cu
