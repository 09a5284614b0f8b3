// The ops in which a token needs no other. They are bound by memory, and each thread starts all of
// its loads before its first store, so a result may take its input's place.
#include "bits/transformer.hpp"
#include "cu/transformer/launchers.hpp"
#include "cu/transformer/quads.cuh"

namespace myelin::cu {
namespace {

using bits::kNormNarrowColumns;
using bits::kNormWarpColumns;
using ops::Function;

/// An aligned quad that the kernel will not touch again, so it may leave the caches first.
// NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes through it.
__device__ inline void store_once(float* to, const FloatQuad& quad) {
  asm volatile("st.global.cs.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(to), "f"(quad.at[0]),
               "f"(quad.at[1]), "f"(quad.at[2]), "f"(quad.at[3])
               : "memory");
}

/// A thread's quads of a run of `count` elements, which lie `Stride` apart. If they are `Whole`,
/// each is aligned, and wholly in the run or out of it.
template <int Count, int Stride, bool Whole>
struct Quads {
  /// What is read `Once` leaves the room in L1 to what is not.
  template <bool Once = true>
  __device__ void load(const float* first, int count) {
#pragma unroll
    for (int q = 0; q < Count; ++q) {
      if constexpr (Whole) {
        at[q] = {};
        if (count <= q * Stride) continue;
        at[q] = Once ? std::bit_cast<FloatQuad>(load_once(first + q * Stride))
                     : load_quad(first + q * Stride, kQuad, true);
      } else {
        at[q] = load_quad(first + q * Stride, count - q * Stride, false);
      }
    }
  }

  /// Element c of quad q becomes rule(element, q, c).
  template <class Rule>
  __device__ void apply(const Rule& rule) {
#pragma unroll
    for (int i = 0; i < Count * kQuad; ++i) {
      float& element = at[i / kQuad].at[i % kQuad];
      element = rule(element, i / kQuad, i % kQuad);
    }
  }

  __device__ void store(float* first, int count) const {
#pragma unroll
    for (int q = 0; q < Count; ++q) {
      if constexpr (Whole) {
        if (count > q * Stride) store_once(first + q * Stride, at[q]);
      } else {
        store_quad(first + q * Stride, at[q], count - q * Stride, false);
      }
    }
  }

  FloatQuad at[Count];
};

/// Small blocks fill and drain the device sooner.
constexpr int kSmallBlock = 128;
constexpr int kThreadQuads = 2;
constexpr int kBlockElements = kSmallBlock * kThreadQuads * kQuad;

template <Function F, bool Whole>
__global__ void elementwise_kernel(ops::Elementwise<F> op) {
  for (std::size_t first = std::size_t{blockIdx.x} * kBlockElements + threadIdx.x * kQuad;
       first < op.count; first += std::size_t{gridDim.x} * kBlockElements) {
    const int count = remaining(first, op.count, kBlockElements);
    Quads<kThreadQuads, kSmallBlock * kQuad, Whole> values;
    values.load(op.a + first, count);
    if constexpr (F == Function::Silu) {
      values.apply([](float x, int, int) { return bits::silu<DeviceMath>(x); });
    } else {
      decltype(values) others;
      others.load(op.b + first, count);
      values.apply([&](float a, int q, int c) {
        return F == Function::Add ? a + others.at[q].at[c] : a * others.at[q].at[c];
      });
    }
    values.store(op.y + first, count);
  }
}

/// Aligned arrays are whole quads, and then the last few elements.
template <Function F>
void launch_elementwise(const Launch& on, const ops::Elementwise<F>& op) {
  const auto launch_part = [&](auto* function, std::size_t first, std::size_t count) {
    if (count == 0) return;
    function<<<grid_for(on, count, kBlockElements), kSmallBlock, 0, on.stream>>>(
        {op.a + first, F == Function::Silu ? nullptr : op.b + first, count, op.y + first});
  };
  const std::size_t whole = quads_align(0, op.a, op.b, op.y) ? op.count / kQuad * kQuad : 0;
  launch_part(elementwise_kernel<F, true>, 0, whole);
  launch_part(elementwise_kernel<F, false>, whole, op.count - whole);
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

  template <unsigned Count>
  __device__ float factor(const float (&slots)[Count]) const {
    const float mean = halving_sum(slots) / op.count;
    return 1.0F / sqrtf(mean + op.epsilon);
  }

  /// `first` is the column of the first quad. `AtOnce` of the weights' quads take registers.
  template <int AtOnce, int Count, int Stride, bool Whole>
  __device__ void store(const Quads<Count, Stride, Whole>& held, float factor, std::size_t first,
                        int count, float* y) const {
#pragma unroll
    for (int q = 0; q < Count; q += AtOnce) {
      Quads<AtOnce, Stride, Whole> part;
      part.template load<false>(op.weights + first + q * Stride, count - q * Stride);
      part.apply(
          [&](float weight, int i, int c) { return held.at[q + i].at[c] * factor * weight; });
      part.store(y + q * Stride, count - q * Stride);
    }
  }
};

/// A warp has a row of up to `Columns`, with at most one quad in each slot.
template <unsigned Columns, bool Whole>
__global__ __launch_bounds__(kBlockThreads, Columns == kNormNarrowColumns
                                                ? 8
                                                : 3) void short_norm_kernel(Norm norm) {
  static_assert(Columns <= detail::kNormSlots * kQuad);
  constexpr int kLap = kWarpSize * kQuad;
  constexpr int kHeld = Columns / kLap;
  const ops::RmsNorm& op = norm.op;
  for (std::size_t row = warp_index(); row < op.shape.rows; row += warp_count()) {
    const std::size_t first = lane_index() * kQuad;
    const std::size_t offset = row * op.shape.columns + first;
    const int count = remaining(first, op.shape.columns, Columns);
    Quads<kHeld, kLap, Whole> held;
    held.load(op.x + offset, count);
    float slots[kHeld];
#pragma unroll
    for (int q = 0; q < kHeld; ++q) slots[q] = sum_of_squares(held.at[q]);
    norm.store<(kHeld < 4 ? kHeld : 4)>(held, norm.factor(slots), first, count, op.y + offset);
  }
}

/// A block has a row, with a thread to a slot. What its registers cannot hold is read twice.
template <bool Whole>
__global__ __launch_bounds__(kBlockThreads, Whole ? 6 : 4) void long_norm_kernel(Norm norm) {
  constexpr int kLap = detail::kNormSlots * kQuad;
  constexpr int kPart = bits::kNormBlockColumns;
  constexpr unsigned kLaneSlots = detail::kNormSlots / kWarpSize;
  __shared__ float shared_slots[kLaneSlots][kWarpSize];
  const ops::RmsNorm& op = norm.op;
  for (std::size_t row = blockIdx.x; row < op.shape.rows; row += gridDim.x) {
    const std::size_t offset = row * op.shape.columns;
    Quads<kPart / kLap, kLap, Whole> held;
    std::size_t first = threadIdx.x * kQuad;
    const auto count = [&] { return remaining(first, op.shape.columns, kPart); };
    float sum = 0;
#pragma unroll 1
    for (;; first += kPart) {
      held.load(op.x + offset + first, count());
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
      norm.store<1>(held, factor, first, count(), op.y + offset + first);
      if (first < kPart) break;
      first -= kPart;
      held.load(op.x + offset + first, kPart);
    }
  }
}

/// A thread's unit is `Width` pairs of a head, or `Width` of its elements past the pairs.
struct RopeUnits {
  unsigned turned;
  unsigned per_head;
  std::size_t count;
};

/// The unit's pairs lie in two runs of `Width` elements. The second is half the pairs' elements
/// further on, whatever the pairing, but that a lone interleaved pair is its own two runs.
template <int Width>
__global__ void rope_kernel(ops::Rope op, RopeUnits units) {
  const bool interleaved = op.shape.pairing == RopePairing::Interleaved;
  const bool mixed = interleaved && Width > 1;
  const auto pairs = static_cast<unsigned>(op.pairs);
  for (std::size_t i = thread_index(); i < units.count; i += thread_count()) {
    const std::size_t head = i / units.per_head;
    const auto unit = static_cast<unsigned>(i % units.per_head);
    if (unit >= units.turned) {
      const std::size_t first = head * op.shape.head_size + pairs + unit * Width;
      store_quad(op.y + first, load_quad(op.x + first, Width, true), Width, true);
      continue;
    }
    const bool adjacent = interleaved && Width == 1;
    const std::size_t first = head * op.shape.head_size + (adjacent ? 2 * unit : unit * Width);
    const std::size_t second = first + (adjacent ? 1 : pairs);
    FloatQuad runs[] = {load_quad(op.x + first, Width, true),
                        load_quad(op.x + second, Width, true)};
    const std::uint32_t position = op.positions[head / op.shape.heads];
#pragma unroll
    for (int p = 0; p < Width; ++p) {
      const unsigned pair = mixed ? (unit * Width + p / 2 * pairs) / 2 + p % 2 : unit * Width + p;
      const SineAndCosine turn = bits::turn_at<DeviceMath>(position, op.frequencies[pair]);
      float* neighbours = &runs[p / 2].at[p % 2 * 2];
      mixed ? bits::rotate<DeviceMath>(neighbours[0], neighbours[1], turn)
            : bits::rotate<DeviceMath>(runs[0].at[p], runs[1].at[p], turn);
    }
    store_quad(op.y + first, runs[0], Width, true);
    store_quad(op.y + second, runs[1], Width, true);
  }
}

template <int Width>
void launch_rope(const Launch& on, const ops::Rope& op) {
  const auto per_head = static_cast<unsigned>((op.shape.head_size - op.pairs) / Width);
  const RopeUnits units{static_cast<unsigned>(op.pairs / Width), per_head,
                        op.shape.tokens * op.shape.heads * per_head};
  rope_kernel<Width>
      <<<grid_for(on, units.count, kSmallBlock), kSmallBlock, 0, on.stream>>>(op, units);
}

/// Calls body(fresh, count, cached, kept) for each quad of each token, with its offset and its
/// elements in each of the two arrays. The cache has none of a position that it lacks.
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
  const std::size_t columns = op.shape.columns;
  const bool whole = quads_align(columns, op.x, op.weights, op.y);
  auto* function = whole ? long_norm_kernel<true> : long_norm_kernel<false>;
  std::size_t block_rows = 1;
  if (columns <= kNormWarpColumns) {
    block_rows = kBlockThreads / kWarpSize;
    function = !whole                          ? short_norm_kernel<kNormWarpColumns, false>
               : columns <= kNormNarrowColumns ? short_norm_kernel<kNormNarrowColumns, true>
                                               : short_norm_kernel<kNormWarpColumns, true>;
  }
  function<<<grid_for(on, op.shape.rows, block_rows), kBlockThreads, 0, on.stream>>>({op});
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
  kernels.push_back(kernel("silu", elementwise_kernel<Function::Silu, true>));
  kernels.push_back(kernel("silu_unaligned", elementwise_kernel<Function::Silu, false>));
  kernels.push_back(kernel("add", elementwise_kernel<Function::Add, true>));
  kernels.push_back(kernel("add_unaligned", elementwise_kernel<Function::Add, false>));
  kernels.push_back(kernel("mul", elementwise_kernel<Function::Mul, true>));
  kernels.push_back(kernel("mul_unaligned", elementwise_kernel<Function::Mul, false>));
  kernels.push_back(kernel("rms_norm_short_rows", short_norm_kernel<kNormWarpColumns, true>));
  kernels.push_back(
      kernel("rms_norm_short_rows_unaligned", short_norm_kernel<kNormWarpColumns, false>));
  kernels.push_back(kernel("rms_norm_long_rows", long_norm_kernel<true>));
  kernels.push_back(kernel("rms_norm_long_rows_unaligned", long_norm_kernel<false>));
  kernels.push_back(kernel("rms_norm_narrow_rows", short_norm_kernel<kNormNarrowColumns, true>));
  kernels.push_back(kernel("rope_quads", rope_kernel<kQuad>));
  kernels.push_back(kernel("rope_pairs", rope_kernel<1>));
  kernels.push_back(kernel("kv_cache_write", kv_cache_write_kernel));
  kernels.push_back(kernel("kv_cache_read", kv_cache_read_kernel));
}

}  // namespace myelin::cu
