// The chain modes. Each output is one dependent sequence, so a thread takes one output: a lane is
// a row of a tile, and a warp has one column.
#include "cu/ternary/launchers.hpp"
#include "cu/ternary/steps.cuh"

namespace myelin::cu {
namespace {

constexpr unsigned kChainThreads = 128;

/// A warp takes two words of each row at a time, and each lane fetches one of their activations.
constexpr unsigned kRunWords = kWarpSize / kTritsPerWord;

struct Run {
  std::uint32_t words[kRunWords];
  float x;
};

class Chain {
 public:
  __device__ Chain(const float* scales, const TernaryShape& shape, bool skip_zeros)
      : next_scale_(scales),
        columns_(shape.columns),
        group_size_(shape.group_size),
        skip_zeros_(skip_zeros) {}

  __device__ void add_run(const Run& run, std::size_t first) {
    start_group_at(first);
    if (first + kWarpSize <= group_end_) {
#pragma unroll
      for (unsigned i = 0; i < kWarpSize; ++i) add(run, i);
      return;
    }
#pragma unroll 1
    for (unsigned i = 0; i < kWarpSize && first + i < columns_; ++i) {
      start_group_at(first + i);
      add(run, i);
    }
  }

  __device__ float total() const { return total_; }

 private:
  __device__ void start_group_at(std::size_t column) {
    if (column != group_end_) return;
    scale_ = __ldg(next_scale_);
    next_scale_ += bits::kTileRows;
    group_end_ = min(group_end_ + group_size_, columns_);
  }

  __device__ void add(const Run& run, unsigned i) {
    const std::uint32_t word = i < kTritsPerWord ? run.words[0] : run.words[1];
    const auto trit = bits::trit_float_bits<std::uint32_t>(word, i % kTritsPerWord);
    const float x = __shfl_sync(kAllLanes, run.x, i);
    if (trit != 0 || !skip_zeros_)
      total_ = __fmaf_rn(__fmul_rn(scale_, __uint_as_float(trit)), x, total_);
  }

  const float* next_scale_;
  std::size_t columns_;
  std::size_t group_size_;
  bool skip_zeros_;
  std::size_t group_end_ = 0;
  float scale_ = 0.0F;
  float total_ = 0.0F;
};

template <class T>
__device__ Run load_run(const ops::TernaryProduct<T>& op, std::size_t row, std::size_t column,
                        std::size_t first) {
  Run run{};
  if (first >= op.layout.shape.columns) return run;
#pragma unroll
  for (unsigned i = 0; i < kRunWords; ++i) {
    run.words[i] =
        __ldg(op.words + bits::tiled_index(row, first / kTritsPerWord + i, op.layout.row_words));
  }
  const std::size_t k = first + lane_index();
  if (k < op.layout.shape.columns) run.x = static_cast<float>(__ldg(op.x + k * op.batch + column));
  return run;
}

template <class T>
__global__ void chain_kernel(ops::TernaryProduct<T> op) {
  const ops::FastLayout& layout = op.layout;
  for (std::size_t i = warp_index(); i < layout.tiles * op.batch; i += warp_count()) {
    const std::size_t row = i / op.batch * bits::kTileRows + lane_index();
    const std::size_t column = i % op.batch;
    Chain chain(op.scales + bits::tiled_index<std::size_t>(row, 0, layout.groups), layout.shape,
                op.mode == TernaryMode::ChainSkipZeros);
    Run run = load_run(op, row, column, 0);
    for (std::size_t first = 0; first < layout.shape.columns; first += kWarpSize) {
      const Run next = load_run(op, row, column, first + kWarpSize);
      chain.add_run(run, first);
      run = next;
    }
    store_result(op, row, column, chain.total());
  }
}

}  // namespace

template <class T>
void launch_chain(const Launch& on, const ops::TernaryProduct<T>& op) {
  const unsigned grid = grid_for(on, op.layout.tiles * op.batch, kChainThreads / kWarpSize);
  chain_kernel<<<grid, kChainThreads, 0, on.stream>>>(op);
}

template void launch_chain(const Launch&, const ops::TernaryProduct<float>&);
template void launch_chain(const Launch&, const ops::TernaryProduct<std::int8_t>&);

void list_chain_kernels(KernelList& kernels) {
  kernels.push_back(kernel(kernel_name<float>("chain"), chain_kernel<float>));
  kernels.push_back(kernel(kernel_name<std::int8_t>("chain"), chain_kernel<std::int8_t>));
}

}  // namespace myelin::cu
