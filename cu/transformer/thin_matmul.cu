// A product of few rows, which is bound by reading b. A block takes 32 columns, one to a lane, and
// its warps take a chunk of the terms each. Nothing needs to be aligned.
#include "cu/transformer/launchers.hpp"
#include "cu/transformer/quads.cuh"

namespace myelin::cu {
namespace {

/// A warp takes a square of b at a time.
constexpr int kSide = kWarpSize;
constexpr int kSideQuads = kSide / kQuad;
constexpr unsigned kMostWarps = bits::kThinBlockWarps;
constexpr unsigned kMostThreads = kMostWarps * kWarpSize;

template <int Rows, MatmulLayout Layout>
struct WarpMemory {
  /// A step of a, and after the last step the sums of the chunk.
  FloatQuad rows[Rows][kSideQuads];
  /// Where a transposed square is turned. The spare quad keeps its reads off each other's banks.
  FloatQuad square[Layout == MatmulLayout::NByK ? kSide : 1][kSideQuads + 1];
};

__device__ inline float& own(FloatQuad* line) {
  return reinterpret_cast<float*>(line)[lane_index()];
}

/// The lane's element of each of the first `lines` lines, if it is among the first `lanes`.
template <int Count>
__device__ void load_lines(float (&values)[Count], const float* first, std::size_t stride,
                           int lines, int lanes, float fill) {
  const int count = static_cast<int>(lane_index()) < lanes ? lines : 0;
  const float* next = first + lane_index();
#pragma unroll
  for (int i = 0; i < Count; ++i, next += stride) values[i] = i < count ? __ldg(next) : fill;
}

/// The part of the result that a block has.
struct Strip {
  std::size_t top;
  std::size_t left;
  int rows;
  int columns;
};

template <int Rows, MatmulLayout Layout>
__device__ void sum_chunk(const ops::Matmul& op, const Strip& strip, std::size_t first,
                          WarpMemory<Rows, Layout>& memory) {
  const std::size_t depth = op.shape.k;
  float sums[Rows] = {};
#pragma unroll 1
  for (int terms = remaining(first, depth, detail::kMatmulChunk); terms > 0;
       terms -= kSide, first += kSide) {
    float a[Rows];
    float b[kSide];
    // Terms past the last are -0 x +0, which changes no sum, not even -0.
    load_lines(a, op.a + strip.top * depth + first, depth, strip.rows, terms, -0.0F);
    if constexpr (Layout == MatmulLayout::NByK) {
      load_lines(b, op.b + strip.left * depth + first, depth, strip.columns, terms, 0.0F);
#pragma unroll
      for (int i = 0; i < kSide; ++i) own(memory.square[i]) = b[i];
    } else {
      load_lines(b, op.b + first * op.shape.n + strip.left, op.shape.n, terms, strip.columns, 0.0F);
    }
#pragma unroll
    for (int row = 0; row < Rows; ++row) own(memory.rows[row]) = a[row];
    __syncwarp();

#pragma unroll
    for (int q = 0; q < kSideQuads; ++q) {
      FloatQuad column{{b[kQuad * q], b[kQuad * q + 1], b[kQuad * q + 2], b[kQuad * q + 3]}};
      if constexpr (Layout == MatmulLayout::NByK) column = memory.square[lane_index()][q];
#pragma unroll
      for (int row = 0; row < Rows; ++row) {
        const FloatQuad quad = memory.rows[row][q];
#pragma unroll
        for (int c = 0; c < kQuad; ++c) sums[row] = fmaf(quad.at[c], column.at[c], sums[row]);
      }
    }
    __syncwarp();
  }
#pragma unroll
  for (int row = 0; row < Rows; ++row) own(memory.rows[row]) = sums[row];
}

/// There are at least `Rows` warps, and warp r keeps the totals of row r.
template <int Rows, MatmulLayout Layout>
__global__ __launch_bounds__(kMostThreads, 1) void thin_matmul_kernel(ops::Matmul op,
                                                                      unsigned row_groups,
                                                                      std::size_t strips) {
  auto* memory = &shared_as<WarpMemory<Rows, Layout>>();
  const int warp = static_cast<int>(threadIdx.x / kWarpSize);
  const int warps = static_cast<int>(blockDim.x / kWarpSize);
  const std::size_t chunks = ceil_div(op.shape.k, detail::kMatmulChunk);
  for (std::size_t item = blockIdx.x; item < strips; item += gridDim.x) {
    const std::size_t top = item % row_groups * Rows;
    const std::size_t left = item / row_groups * kSide;
    const Strip strip{top, left, remaining(top, op.shape.m, Rows),
                      remaining(left, op.shape.n, kSide)};
    float total = 0;
    for (std::size_t chunk = 0; chunk < chunks; chunk += warps) {
      sum_chunk(op, strip, (chunk + warp) * detail::kMatmulChunk, memory[warp]);
      __syncthreads();
      const int fresh = warp < strip.rows ? remaining(chunk, chunks, warps) : 0;
#pragma unroll 4
      for (int from = 0; from < fresh; ++from) total += own(memory[from].rows[warp]);
      __syncthreads();
    }
    if (warp < strip.rows && static_cast<int>(lane_index()) < strip.columns) {
      op.c[(top + warp) * op.shape.n + left + lane_index()] = total;
    }
  }
}

template <int Rows, MatmulLayout Layout>
void launch_strips(const Launch& on, const ops::Matmul& op) {
  using Memory = WarpMemory<Rows, Layout>;
  const auto row_groups = static_cast<unsigned>(ceil_div(op.shape.m, Rows));
  const std::size_t strips = row_groups * ceil_div(op.shape.n, kSide);
  // The chunks are spread evenly over the fewest rounds.
  const std::size_t chunks = std::max<std::size_t>(ceil_div(op.shape.k, detail::kMatmulChunk), 1);
  const auto warps = static_cast<unsigned>(std::max(ceil_div(chunks, ceil_div(chunks, kMostWarps)),
                                                    std::min<std::size_t>(op.shape.m, Rows)));
  // Threads share the limit, so it must not follow the shape.
  cudaFuncSetAttribute(thin_matmul_kernel<Rows, Layout>,
                       cudaFuncAttributeMaxDynamicSharedMemorySize, kMostWarps * sizeof(Memory));
  thin_matmul_kernel<Rows, Layout>
      <<<grid_for(on, strips, 1), warps * kWarpSize, warps * sizeof(Memory), on.stream>>>(
          op, row_groups, strips);
}

template <int Rows>
void launch_rows(const Launch& on, const ops::Matmul& op) {
  op.shape.layout == MatmulLayout::NByK ? launch_strips<Rows, MatmulLayout::NByK>(on, op)
                                        : launch_strips<Rows, MatmulLayout::KByN>(on, op);
}

}  // namespace

void launch_thin_matmul(const Launch& on, const ops::Matmul& op) {
  op.shape.m == 1 ? launch_rows<1>(on, op) : launch_rows<bits::kThinBlockRows>(on, op);
}

void list_thin_matmul_kernels(KernelList& kernels) {
  using enum MatmulLayout;
  constexpr int kRows = bits::kThinBlockRows;
  kernels.push_back(kernel("matmul_one_row", thin_matmul_kernel<1, KByN>));
  kernels.push_back(kernel("matmul_one_row_transposed", thin_matmul_kernel<1, NByK>));
  kernels.push_back(kernel("matmul_few_rows", thin_matmul_kernel<kRows, KByN>));
  kernels.push_back(kernel("matmul_few_rows_transposed", thin_matmul_kernel<kRows, NByK>));
}

}  // namespace myelin::cu
