// The ops in which a token needs no other. They are bound by memory, and each thread starts all of
// its loads before its first store, so a result may take its input's place.
#include "bits/transformer.hpp"
#include "cu/transformer/launchers.hpp"
#include "cu/transformer/quads.cuh"

namespace myelin::cu {
namespace {

using ops::Function;

/// A thread's quads of a run of `count` elements, which lie `Stride` apart.
template <unsigned Count, int Stride>
struct Quads {
  Quads() = default;
  __device__ Quads(const float* first, int count, bool aligned) {
#pragma unroll
    for (int q = 0; q < int{Count}; ++q) {
      at[q] = load_quad(first + q * Stride, count - q * Stride, aligned);
    }
  }

  /// Element c of quad q becomes rule(element, q, c).
  template <class Rule>
  __device__ void apply(const Rule& rule) {
#pragma unroll
    for (int i = 0; i < int{Count} * kQuad; ++i) {
      float& element = at[i / kQuad].at[i % kQuad];
      element = rule(element, i / kQuad, i % kQuad);
    }
  }

  __device__ void store(float* first, int count, bool aligned) const {
#pragma unroll
    for (int q = 0; q < int{Count}; ++q) {
      store_quad(first + q * Stride, at[q], count - q * Stride, aligned);
    }
  }

  FloatQuad at[Count];
};

using ElementQuads = Quads<2, kBlockThreads * kQuad>;
constexpr unsigned kBlockElements = kBlockThreads * sizeof(ElementQuads) / sizeof(float);

template <Function F>
__global__ void elementwise_kernel(ops::Elementwise<F> op, unsigned aligned) {
  for (std::size_t first = std::size_t{blockIdx.x} * kBlockElements + threadIdx.x * kQuad;
       first < op.count; first += std::size_t{gridDim.x} * kBlockElements) {
    const int count = remaining(first, op.count, kBlockElements);
    ElementQuads values(op.a + first, count, aligned);
    if constexpr (F == Function::Silu) {
      values.apply([](float x, int, int) { return bits::silu<DeviceMath>(x); });
    } else {
      const ElementQuads others(op.b + first, count, aligned);
      values.apply([&](float a, int q, int c) {
        return F == Function::Add ? a + others.at[q].at[c] : a * others.at[q].at[c];
      });
    }
    values.store(op.y + first, count, aligned);
  }
}

template <Function F>
void launch_elementwise(const Launch& on, const ops::Elementwise<F>& op) {
  elementwise_kernel<F><<<grid_for(on, op.count, kBlockElements), kBlockThreads, 0, on.stream>>>(
      op, quads_align(0, op.a, op.b, op.y));
}

static_assert(detail::kNormSlots == kBlockThreads && detail::kNormRun == kQuad);

__device__ inline float sum_of_squares(const FloatQuad& quad) {
  float sum = 0;
#pragma unroll
  for (const float value : quad.at) sum = fmaf(value, value, sum);
  return sum;
}

struct Norm {
  ops::RmsNorm op;
  std::uint32_t count_bits;
  std::uint32_t epsilon_bits;
  bool aligned;

  template <unsigned Count>
  __device__ float factor(const float (&slots)[Count]) const {
    const float mean = halving_sum(slots) / float_parameter(count_bits);
    return 1.0F / sqrtf(mean + float_parameter(epsilon_bits));
  }

  /// `first` is the column of the first quad.
  template <int Mode, unsigned Count, int Stride>
  __device__ void store(Quads<Count, Stride> held, float factor, std::size_t first, int count,
                        float* y) const {
    constexpr unsigned kAtOnce = Mode == 0 ? Count : Mode;
#pragma unroll
    for (int q = 0; q < int{Count}; q += kAtOnce) {
      Quads<kAtOnce, Stride> part(op.weights + first + q * Stride, count - q * Stride, aligned);
      part.apply(
          [&](float weight, int i, int c) { return held.at[q + i].at[c] * factor * weight; });
      part.store(y + q * Stride, count - q * Stride, aligned);
    }
  }
};

/// A warp has a row of up to `Columns`, with at most one quad in each slot.
template <unsigned Columns, int Mode = 0, int Blocks = 1>
__global__ __launch_bounds__(kBlockThreads, Blocks) void short_norm_kernel(Norm norm) {
  static_assert(Columns <= detail::kNormSlots * kQuad);
  constexpr unsigned kLap = kWarpSize * kQuad;
  constexpr unsigned kHeld = Columns / kLap;
  const ops::RmsNorm& op = norm.op;
  for (std::size_t row = warp_index(); row < op.shape.rows; row += warp_count()) {
    const std::size_t first = lane_index() * kQuad;
    const std::size_t offset = row * op.shape.columns + first;
    const int count = remaining(first, op.shape.columns, Columns);
    const Quads<kHeld, kLap> held(op.x + offset, count, norm.aligned);
    float slots[kHeld];
#pragma unroll
    for (unsigned q = 0; q < kHeld; ++q) slots[q] = sum_of_squares(held.at[q]);
    norm.store<Mode>(held, norm.factor(slots), first, count, op.y + offset);
  }
}

/// A block has a row, with a thread to a slot. What its registers cannot hold is read twice.
template <int Mode = 0, int Blocks = 1>
__global__ __launch_bounds__(kBlockThreads, Blocks) void long_norm_kernel(Norm norm) {
  constexpr unsigned kLap = detail::kNormSlots * kQuad;
  constexpr unsigned kPart = bits::kNormBlockColumns;
  constexpr unsigned kLaneSlots = detail::kNormSlots / kWarpSize;
  __shared__ float shared_slots[kLaneSlots][kWarpSize];
  const ops::RmsNorm& op = norm.op;
  for (std::size_t row = blockIdx.x; row < op.shape.rows; row += gridDim.x) {
    const std::size_t offset = row * op.shape.columns;
    Quads<kPart / kLap, kLap> held;
    std::size_t first = threadIdx.x * kQuad;
    const auto count = [&] { return remaining(first, op.shape.columns, kPart); };
    float sum = 0;
#pragma unroll 1
    for (;; first += kPart) {
      held = {op.x + offset + first, count(), norm.aligned};
#pragma unroll
      for (const FloatQuad& quad : held.at) sum += sum_of_squares(quad);
      if (first + kPart >= op.shape.columns) break;
    }

    shared_slots[threadIdx.x / kWarpSize][lane_index()] = sum;
    __syncthreads();
    float slots[kLaneSlots];
#pragma unroll
    for (unsigned i = 0; i < kLaneSlots; ++i) slots[i] = shared_slots[i][lane_index()];
    __syncthreads();
    const float factor = norm.factor(slots);

#pragma unroll 1
    for (;;) {
      norm.store<Mode>(held, factor, first, count(), op.y + offset + first);
      if (first < kPart) break;
      first -= kPart;
      held = {op.x + offset + first, kPart, norm.aligned};
    }
  }
}

constexpr int kRopeHeads = bits::kRopeHeads;

/// A thread's unit is `Width` pairs of a few heads, or `Width` elements past the pairs.
struct RopeUnits {
  unsigned turned;
  unsigned per_head;
  unsigned teams;
  std::size_t count;
};

/// The unit's pairs lie in two runs of `Width` elements. The second is half the pairs' elements
/// further on, whatever the pairing, but that a lone interleaved pair is its own two runs.
template <int Width>
__global__ void rope_kernel(ops::Rope op, RopeUnits units) {
  const bool interleaved = op.shape.pairing == RopePairing::Interleaved;
  const bool mixed = interleaved && Width > 1;
  const auto pairs = static_cast<unsigned>(op.pairs);
  const std::size_t head_size = op.shape.head_size;
  for (std::size_t i = thread_index(); i < units.count; i += thread_count()) {
    const auto unit = static_cast<unsigned>(i % units.per_head);
    const std::size_t token = i / units.per_head / units.teams;
    const std::size_t head = i / units.per_head % units.teams * kRopeHeads;
    const int heads = remaining(head, op.shape.heads, kRopeHeads);
    const bool turns = unit < units.turned;
    const bool adjacent = turns && interleaved && Width == 1;
    const std::size_t first = (token * op.shape.heads + head) * head_size +
                              (adjacent ? 2 * unit : unit * Width + (turns ? 0 : pairs));
    const unsigned gap = adjacent ? 1 : pairs;

    FloatQuad runs[kRopeHeads][2];
#pragma unroll
    for (int h = 0; h < kRopeHeads; ++h) {
      const float* x = op.x + first + h * head_size;
      runs[h][0] = load_quad(x, h < heads ? Width : 0, true);
      runs[h][1] = load_quad(x + gap, h < heads && turns ? Width : 0, true);
    }
    if (turns) {
      const std::uint32_t position = op.positions[token];
#pragma unroll
      for (int p = 0; p < Width; ++p) {
        const unsigned pair = mixed ? (unit * Width + p / 2 * pairs) / 2 + p % 2 : unit * Width + p;
        const SineAndCosine turn = bits::turn_at<DeviceMath>(position, op.frequencies[pair]);
#pragma unroll
        for (auto& run : runs) {
          float* neighbours = &run[p / 2].at[p % 2 * 2];
          mixed ? bits::rotate<DeviceMath>(neighbours[0], neighbours[1], turn)
                : bits::rotate<DeviceMath>(run[0].at[p], run[1].at[p], turn);
        }
      }
    }
#pragma unroll
    for (int h = 0; h < kRopeHeads; ++h) {
      float* y = op.y + first + h * head_size;
      store_quad(y, runs[h][0], h < heads ? Width : 0, true);
      store_quad(y + gap, runs[h][1], h < heads && turns ? Width : 0, true);
    }
  }
}

template <int Width>
void launch_rope(const Launch& on, const ops::Rope& op) {
  const auto per_head = static_cast<unsigned>((op.shape.head_size - op.pairs) / Width);
  const auto teams = static_cast<unsigned>(ceil_div(op.shape.heads, kRopeHeads));
  const RopeUnits units{static_cast<unsigned>(op.pairs / Width), per_head, teams,
                        op.shape.tokens * teams * per_head};
  rope_kernel<Width><<<grid_for(on, units.count), kBlockThreads, 0, on.stream>>>(op, units);
}

/// Calls body(fresh, cached, count) for each quad of each token, with its offsets in the two
/// arrays. `cached` is negative if the cache has no such position.
template <class Op, class Body>
__device__ void for_each_quad(const Op& op, const Body& body) {
  const std::size_t width = op.shape.kv_heads * op.shape.head_size;
  const std::size_t quads = ceil_div(width, kQuad);
  const auto capacity = static_cast<std::int64_t>(op.shape.capacity);
  for (std::size_t i = thread_index(); i < op.shape.sequences * op.tokens * quads;
       i += thread_count()) {
    const std::size_t token = i / quads;
    const std::size_t column = i % quads * kQuad;
    const std::size_t sequence = token / op.tokens;
    const std::int64_t position =
        bits::position_of(op.lengths[sequence], op.tokens, token % op.tokens);
    const int count = remaining(column, width, kQuad);
    body(token * width + column, count, (sequence * capacity + position) * width + column,
         position >= 0 && position < capacity ? count : 0);
  }
}

__device__ inline void store_halves(std::uint16_t* to, const FloatQuad& quad, int count) {
#pragma unroll
  for (int i = 0; i < kQuad; ++i) {
    std::uint16_t half = 0;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(quad.at[i]));
    if (i < count) to[i] = half;
  }
}

__global__ void kv_cache_write_kernel(ops::KvCacheWrite op, unsigned aligned) {
  for_each_quad(op, [&](std::size_t fresh, int /*count*/, std::size_t cached, int kept) {
    const FloatQuad k = load_quad(op.fresh.k + fresh, kept, aligned);
    const FloatQuad v = load_quad(op.fresh.v + fresh, kept, aligned);
    store_halves(op.cache.k + cached, k, kept);
    store_halves(op.cache.v + cached, v, kept);
  });
}

__global__ void kv_cache_read_kernel(ops::KvCacheRead op, unsigned aligned) {
  for_each_quad(op, [&](std::size_t fresh, int count, std::size_t cached, int kept) {
    const HalfQuad k = load_quad(op.cache.k + cached, kept, aligned);
    const HalfQuad v = load_quad(op.cache.v + cached, kept, aligned);
    store_quad(op.fresh.k + fresh, widen(k), count, aligned);
    store_quad(op.fresh.v + fresh, widen(v), count, aligned);
  });
}

template <class Op>
void launch_transfer(const Launch& on, void (*function)(Op, unsigned), const Op& op) {
  const std::size_t width = op.shape.kv_heads * op.shape.head_size;
  const unsigned grid = grid_for(on, op.shape.sequences * op.tokens * ceil_div(width, kQuad));
  function<<<grid, kBlockThreads, 0, on.stream>>>(
      op, quads_align(width, op.fresh.k, op.fresh.v, op.cache.k, op.cache.v));
}

}  // namespace

void launch(const Launch& on, const ops::Silu& op) { launch_elementwise(on, op); }
void launch(const Launch& on, const ops::Add& op) { launch_elementwise(on, op); }
void launch(const Launch& on, const ops::Mul& op) { launch_elementwise(on, op); }

void launch(const Launch& on, const ops::RmsNorm& op) {
  const Norm norm{op, bits::bits_of(op.count), bits::bits_of(op.epsilon),
                  quads_align(op.shape.columns, op.x, op.weights, op.y)};
  if (op.shape.columns <= bits::kNormWarpColumns) {
    const unsigned grid = grid_for(on, op.shape.rows, kBlockThreads / kWarpSize);
    const auto function = op.shape.columns <= bits::kNormNarrowColumns
                              ? short_norm_kernel<bits::kNormNarrowColumns>
                              : short_norm_kernel<bits::kNormWarpColumns>;
    function<<<grid, kBlockThreads, 0, on.stream>>>(norm);
  } else {
    long_norm_kernel<><<<grid_for(on, op.shape.rows, 1), kBlockThreads, 0, on.stream>>>(norm);
  }
}

void launch(const Launch& on, const ops::Rope& op) {
  const bool aligned = op.pairs % kQuad == 0 && quads_align(op.shape.head_size, op.x, op.y);
  aligned ? launch_rope<kQuad>(on, op) : launch_rope<1>(on, op);
}

void launch(const Launch& on, const ops::KvCacheWrite& op) {
  launch_transfer(on, kv_cache_write_kernel, op);
}
void launch(const Launch& on, const ops::KvCacheRead& op) {
  launch_transfer(on, kv_cache_read_kernel, op);
}

void list_token_kernels(KernelList& kernels) {
  kernels.push_back(kernel("silu", elementwise_kernel<Function::Silu>));
  kernels.push_back(kernel("add", elementwise_kernel<Function::Add>));
  kernels.push_back(kernel("mul", elementwise_kernel<Function::Mul>));
  kernels.push_back(kernel("rms_norm_narrow_rows", short_norm_kernel<bits::kNormNarrowColumns>));
  kernels.push_back(kernel("rms_norm_short_rows", short_norm_kernel<bits::kNormWarpColumns>));
  kernels.push_back(kernel("rms_norm_long_rows", long_norm_kernel<>));
  kernels.push_back(kernel("rope_quads", rope_kernel<kQuad>));
  kernels.push_back(kernel("rope_pairs", rope_kernel<1>));
  kernels.push_back(kernel("kv_cache_write", kv_cache_write_kernel));
  kernels.push_back(kernel("kv_cache_read", kv_cache_read_kernel));
}

}  // namespace myelin::cu
