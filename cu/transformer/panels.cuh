// The inner loop of a product in floats, which matmul and prefill share.
//
// A block walks down the depth a step at a time. Each operand's part of a step is a panel in shared
// memory, with a line for each depth. The next step waits in registers meanwhile. A thread keeps a
// small tile of sums, each of them a chain of fma.
#pragma once

#include <type_traits>

#include "bits/transformer_tiles.hpp"
#include "cu/transformer/quads.cuh"

namespace myelin::cu {

inline constexpr int kDepth = bits::kPanelDepth;

/// The spare quad lets a warp write down the lines and meet no bank twice.
template <unsigned Width>
using Panel = FloatQuad[kDepth][Width / kQuad + 1];

/// A warp is 2 x 16 threads. Neighbouring lanes read the same quads, which halves a read's cost.
template <unsigned Warps, unsigned RowQuads, unsigned ColumnQuads>
struct SumTile {
  static constexpr unsigned kThreads = Warps * kWarpSize;
  static constexpr unsigned kThreadRows = RowQuads * kQuad;
  static constexpr unsigned kThreadColumns = ColumnQuads * kQuad;
  static constexpr unsigned kWarpRows = 2 * kThreadRows;
  static constexpr unsigned kRows = Warps * kWarpRows;
  static constexpr unsigned kColumns = ColumnQuads * bits::kPanelColumns;

  __device__ static unsigned warp_row() { return threadIdx.x / kWarpSize * kWarpRows; }
  __device__ static unsigned row_quad(unsigned i) {
    return warp_row() / kQuad + threadIdx.x % 2 + 2 * i;
  }
  __device__ static unsigned row(unsigned i) { return row_quad(i / kQuad) * kQuad + i % kQuad; }
  __device__ static unsigned column_quad(unsigned j) { return lane_index() / 2 + j * 16; }

  /// Adds a line of each panel to the rows that `wanted` accepts.
  template <class Wanted>
  __device__ void add_line(const FloatQuad* rows, const FloatQuad* columns, const Wanted& wanted) {
    FloatQuad a[RowQuads];
    FloatQuad b[ColumnQuads];
#pragma unroll
    for (unsigned i = 0; i < RowQuads; ++i) a[i] = rows[row_quad(i)];
#pragma unroll
    for (unsigned j = 0; j < ColumnQuads; ++j) b[j] = columns[column_quad(j)];
#pragma unroll
    for (unsigned i = 0; i < kThreadRows; ++i) {
      if (!wanted(i)) continue;
#pragma unroll
      for (unsigned turn = 0; turn < kThreadColumns; ++turn) {
        // Going to and fro keeps an operand of each fma in the reuse cache.
        const unsigned j = i % 2 == 0 ? turn : kThreadColumns - 1 - turn;
        sums[i][j] = fmaf(a[i / kQuad].at[i % kQuad], b[j / kQuad].at[j % kQuad], sums[i][j]);
      }
    }
  }

  template <class RowLine, class ColumnLine>
  __device__ void add_step(const RowLine* rows, const ColumnLine* columns) {
#pragma unroll
    for (int line = 0; line < kDepth; ++line) {
      add_line(rows[line], columns[line], [](unsigned) { return true; });
    }
  }

  __device__ FloatQuad quad(unsigned i, unsigned j) const {
    const float* first = &sums[i][j * kQuad];
    return {{first[0], first[1], first[2], first[3]}};
  }

  float sums[kThreadRows][kThreadColumns] = {};
};

template <class T>
using QuadOf = std::conditional_t<std::is_same_v<T, float>, FloatQuad, HalfQuad>;

/// A thread's share of filling panels from `Width` vectors that each lie along the depth.
template <class T, unsigned Width, unsigned Threads>
class VectorReader {
 public:
  /// start(v) is where vector v begins.
  template <class Start>
  __device__ VectorReader(const Start& start, bool aligned) : aligned_(aligned) {
#pragma unroll
    for (unsigned v = 0; v < kVectors; ++v) next_[v] = start(vector(v)) + depth(0);
  }

  template <class... Fill>
  __device__ void fetch(int depths, Fill... fill) {
    const auto load = [&](int known_depths, bool aligned) {
#pragma unroll
      for (unsigned i = 0; i < kVectors * kQuads; ++i) {
        const int q = i % kQuads;
        const int count = aligned ? kQuad : known_depths - depth(q);
        held_[i] = load_quad(next_[i / kQuads] + q * kStride, count, aligned, fill...);
      }
    };
    aligned_&& depths >= kDepth ? load(kDepth, true) : load(depths, false);
#pragma unroll
    for (const T*& next : next_) next += kDepth;
  }

  template <class Line>
  __device__ void store(Line* panel) const {
#pragma unroll
    for (unsigned i = 0; i < kVectors * kQuads; ++i) {
      const FloatQuad quad = widen(held_[i]);
#pragma unroll
      for (int c = 0; c < kQuad; ++c) {
        reinterpret_cast<float*>(panel[depth(i % kQuads) + c])[vector(i / kQuads)] = quad.at[c];
      }
    }
  }

 private:
  // Two threads read 8 depths of a vector.
  static constexpr unsigned kVectors = ceil_div(2 * Width, Threads);
  static constexpr int kStride = 2 * kQuad * ceil_div(Threads, 2 * Width);
  static constexpr int kQuads = kDepth / kStride;
  static_assert(kVectors * kQuads * Threads * kQuad == Width * kDepth);

  __device__ static unsigned vector(unsigned v) {
    return threadIdx.x / 2 % Width + v * Threads / 2;
  }
  __device__ static int depth(int q) {
    const unsigned quad =
        threadIdx.x % 2 + (Threads > 2 * Width ? threadIdx.x / (2 * Width) * 2 : 0);
    return static_cast<int>(quad) * kQuad + q * kStride;
  }

  const T* next_[kVectors];
  QuadOf<T> held_[kVectors * kQuads];
  bool aligned_;
};

/// The same from a matrix that has a row for each depth, as a panel has.
template <class T, unsigned Width, unsigned Threads>
class LineReader {
 public:
  /// Of the `Width` columns from `first` on, only `columns` exist.
  __device__ LineReader(const T* first, std::size_t stride, int columns, bool aligned)
      : next_(first + line(0) * stride + quad() * kQuad),
        stride_(kLinesAtOnce * stride),
        count_(columns - quad() * kQuad),
        whole_(aligned && count_ >= kQuad) {}

  __device__ void fetch(int depths) {
    const auto load = [&](bool whole) {
#pragma unroll
      for (int i = 0; i < kQuads; ++i, next_ += stride_) {
        held_[i] = load_quad(next_, whole ? kQuad : line(i) < depths ? count_ : 0, whole);
      }
    };
    whole_&& depths >= kDepth ? load(true) : load(false);
  }

  template <class Line>
  __device__ void store(Line* panel) const {
#pragma unroll
    for (int i = 0; i < kQuads; ++i) panel[line(i)][quad()] = widen(held_[i]);
  }

 private:
  static constexpr unsigned kLineQuads = Width / kQuad;
  static constexpr int kLinesAtOnce = Threads / kLineQuads;
  static constexpr int kQuads = kDepth / kLinesAtOnce;
  static_assert(kQuads * Threads == kLineQuads * kDepth);

  __device__ static int quad() { return static_cast<int>(threadIdx.x % kLineQuads); }
  __device__ static int line(int i) {
    return static_cast<int>(threadIdx.x / kLineQuads) + i * kLinesAtOnce;
  }

  const T* next_;
  std::size_t stride_;
  int count_;
  bool whole_;
  QuadOf<T> held_[kQuads];
};

/// Steps take turns in two sets of panels, so one barrier a step is enough, from walk to walk too.
class PanelTurns {
 public:
  /// fetch(depths) reads a step, store(turn) puts it in its panels, and use(turn, first) adds it.
  template <class Depth, class Fetch, class Store, class Use>
  __device__ void walk(Depth depth, const Fetch& fetch, const Store& store, const Use& use) {
    fetch(static_cast<int>(min(depth, Depth{kDepth})));
#pragma unroll 1
    for (Depth first = 0; first < depth; first += kDepth, turn_ ^= 1) {
      store(turn_);
      __syncthreads();
      const Depth later = depth - first - kDepth;
      if (later > 0) fetch(static_cast<int>(min(later, Depth{kDepth})));
      use(turn_, first);
    }
  }

 private:
  unsigned turn_ = 0;
};

}  // namespace myelin::cu
