// Convolution and pooling, with a thread for each window.
#include "cu/spiking/signal.cuh"

namespace myelin::cu {
namespace {

using bits::kFilterTile;
using bits::kStagedTaps;

constexpr unsigned kPastAnyImage = 1U << 31;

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

constexpr unsigned kQuads = kFilterTile / 4;
constexpr unsigned kThreadWindows = 2;

/// Some taps of a tile of filters.
struct StagedTaps {
  float4 weights[kQuads][kStagedTaps];
  /// How far a tap lies from its window's start: along y, along x and in the image.
  uint4 reaches[kStagedTaps];
};

struct FilterTile {
  __device__ FilterTile(const Filters& filters, unsigned tile)
      : group(tile / filters.group_tiles),
        first(group * filters.group_filters + tile % filters.group_tiles * kFilterTile),
        count((group + 1) * filters.group_filters - first) {}

  /// Each thread brings one tap, from `first_tap` on.
  __device__ void stage(const Images& images, const Filters& filters, unsigned first_tap,
                        StagedTaps& staged) const {
    const unsigned tap = first_tap + threadIdx.x;
    if (tap >= filters.taps) {
      staged.reaches[threadIdx.x] = {kPastAnyImage, 0, 0, 0};
      return;
    }
    const unsigned line = tap / images.x.taps;
    const unsigned down = line % images.y.taps * images.y.dilation;
    const unsigned along = tap % images.x.taps * images.x.dilation;
    staged.reaches[threadIdx.x] = {down, along, images.index(line / images.y.taps, down, along), 0};
    const auto weight = [&](unsigned i) {
      return i < count ? __ldg(filters.weights + std::size_t{first + i} * filters.taps + tap) : 0;
    };
#pragma unroll
    for (unsigned quad = 0; quad < kQuads; ++quad) {
      const unsigned i = 4 * quad;
      staged.weights[quad][threadIdx.x] = {weight(i), weight(i + 1), weight(i + 2), weight(i + 3)};
    }
  }

  unsigned group;
  unsigned first;
  /// It may pass the size of a tile.
  unsigned count;
};

/// One window's sums for a tile of filters.
class Window {
 public:
  /// A window past the last repeats that one.
  __device__ void start(const Images& images, std::size_t index, std::size_t windows,
                        unsigned channel) {
    const std::size_t own = min(index, windows - 1);
    row_ = own / images.pixels;
    pixel_ = static_cast<unsigned>(own % images.pixels);
    y_ = images.y.start(pixel_ / images.x.outputs);
    x_ = images.x.start(pixel_ % images.x.outputs);
    start_ = images.index(channel, y_, x_);
    image_ = images.input.kept_row(row_);
  }

  __device__ std::uint32_t word(const Images& images, const uint4& reach) const {
    return images.holds(y_ + reach.x, x_ + reach.y) ? images.input.word(image_, start_ + reach.z)
                                                    : 0;
  }
  __device__ float value(const Images& images, unsigned reach, std::uint32_t word) const {
    return images.input.value_of(images.input.element_in(word, start_ + reach));
  }

  __device__ void add(const float (&weights)[kFilterTile], float value) {
    if (value == 0) return;
#pragma unroll
    for (unsigned i = 0; i < kFilterTile; ++i) sums_[i] = fmaf(weights[i], value, sums_[i]);
  }

  __device__ void write(const Images& images, const Filters& filters, const FilterTile& tile,
                        float* currents) const {
    float* const results = currents + (row_ * filters.count + tile.first) * images.pixels + pixel_;
#pragma unroll
    for (unsigned i = 0; i < kFilterTile; ++i) {
      const bool has_bias = i < tile.count && filters.bias != nullptr;
      const float result = sums_[i] + (has_bias ? __ldg(filters.bias + tile.first + i) : -0.0F);
      if (i < tile.count) results[i * images.pixels] = result;
    }
  }

 private:
  std::size_t row_ = 0;
  const std::uint32_t* image_ = nullptr;
  unsigned pixel_ = 0;
  unsigned y_ = 0;
  unsigned x_ = 0;
  unsigned start_ = 0;
  float sums_[kFilterTile] = {};
};

/// A warp passes over a tap at which all its windows are silent, which spikes often are.
__device__ inline void add_taps(const Images& images, const StagedTaps& staged, unsigned taps,
                                Window (&windows)[kThreadWindows]) {
  constexpr unsigned kAtOnce = 4;
  for (unsigned first = 0; first < taps; first += kAtOnce) {
    // Nothing looks at a word before all are asked for, or each load would wait for the last.
    std::uint32_t words[kAtOnce][kThreadWindows];
    unsigned reaches[kAtOnce];
#pragma unroll
    for (unsigned i = 0; i < kAtOnce; ++i) {
      const uint4 reach = staged.reaches[first + i];
      reaches[i] = reach.z;
#pragma unroll
      for (unsigned w = 0; w < kThreadWindows; ++w) words[i][w] = windows[w].word(images, reach);
    }
#pragma unroll
    for (unsigned i = 0; i < kAtOnce; ++i) {
      float values[kThreadWindows];
      bool silent = true;
#pragma unroll
      for (unsigned w = 0; w < kThreadWindows; ++w) {
        values[w] = windows[w].value(images, reaches[i], words[i][w]);
        silent &= values[w] == 0;
      }
      if (silent) continue;
      float weights[kFilterTile];
#pragma unroll
      for (unsigned quad = 0; quad < kQuads; ++quad) {
        reinterpret_cast<float4*>(weights)[quad] = staged.weights[quad][first + i];
      }
#pragma unroll
      for (unsigned w = 0; w < kThreadWindows; ++w) windows[w].add(weights, values[w]);
    }
  }
}

/// A block takes a tile of filters. A thread has several windows, which share its reads of the
/// taps.
__global__ void __launch_bounds__(kBlockThreads, 3)
    conv2d_kernel(Images images, Filters filters, std::size_t count, std::size_t tasks,
                  float* currents) {
  __shared__ StagedTaps staged;
  for (std::size_t task = blockIdx.x; task < tasks; task += gridDim.x) {
    const FilterTile tile(filters, static_cast<unsigned>(task % filters.tiles));
    const std::size_t first_window = task / filters.tiles * kBlockThreads * kThreadWindows +
                                     (threadIdx.x - lane_index()) * kThreadWindows + lane_index();
    Window windows[kThreadWindows];
#pragma unroll
    for (unsigned w = 0; w < kThreadWindows; ++w) {
      windows[w].start(images, first_window + w * kWarpSize, count,
                       tile.group * filters.group_channels);
    }
    for (unsigned first = 0; first < filters.taps; first += kStagedTaps) {
      __syncthreads();
      tile.stage(images, filters, first, staged);
      __syncthreads();
      if (first_window < count)
        add_taps(images, staged, min(filters.taps - first, kStagedTaps), windows);
    }
#pragma unroll
    for (unsigned w = 0; w < kThreadWindows; ++w) {
      if (first_window + w * kWarpSize < count) windows[w].write(images, filters, tile, currents);
    }
  }
}

__global__ void pool2d_kernel(Images images, std::size_t count, unsigned divisor, float* pooled) {
  const unsigned per_row = images.channels * images.pixels;
  for (std::size_t at = thread_index(); at < count; at += thread_count()) {
    const std::uint32_t* const image = images.input.kept_row(at / per_row);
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
  const std::size_t tasks = ceil_div(windows, kBlockThreads * kThreadWindows) * filters.tiles;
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
