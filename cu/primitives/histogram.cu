#include "cu/common/math.cuh"
#include "cu/primitives/tally.cuh"

namespace myelin::cu {
namespace {

static_assert(kTallyThreads >= kMostHistogramBins);

/// Items that bin_of(word) puts in no bin are ignored, as `padding` must be.
template <class BinOf>
__device__ void count_bins(const ops::CountValues& op, Word padding, const BinOf& bin_of) {
  const Tally tally(op.bins);
  for_each_part(op.x, op.length.get(), padding, [&](const Rows& rows) {
    for_each_word([&](unsigned row, unsigned k) {
      const Word bin = bin_of(rows[row][k]);
      if (bin < op.bins) tally.add(bin, lane_index());
    });
  });
  __syncthreads();
  if (threadIdx.x < op.bins)
    atomicAdd(op.counts + threadIdx.x, tally.total<kWarpSize>(threadIdx.x, 0));
}

__global__ void __launch_bounds__(kTallyThreads, kResidentTallies)
    count_values_kernel(ops::CountValues op) {
  count_bins(op, op.bins, [](Word value) { return value; });
}

/// Float arithmetic guesses the bin, and the exact edges have the last word.
template <bool Floats>
__global__ void __launch_bounds__(kTallyThreads, kResidentTallies)
    count_ranges_kernel(ops::CountRanges op) {
  __shared__ Word edges[kMostHistogramBins + 1];
  const unsigned bins = op.into.bins;
  for (unsigned i = threadIdx.x; i <= bins; i += kTallyThreads) edges[i] = op.edges[i];
  const Word first = op.edges[0];
  const Word span = op.edges[bins] - first;
  const Word sign = ops::rank_of(op.type, 0);
  const float scale = float_parameter(op.scale);
  const float lower = float_parameter(op.lower);

  count_bins(op.into, op.upper, [&](Word key) {
    const Word rank = Floats ? bits::float_rank(key) : key ^ sign;
    if (rank - first >= span) return bins;
    const float distance = Floats ? __uint_as_float(key) - lower : __uint2float_rn(rank - first);
    unsigned bin = min(__float2uint_rz(distance * scale), bins - 1);
    while (rank < edges[bin] || rank >= edges[bin + 1]) bin += rank < edges[bin] ? -1 : 1;
    return bin;
  });
}

template <class Op>
void launch_tally(const Launch& on, void (*tally_kernel)(Op), const Op& op,
                  const ops::CountValues& into) {
  fill_words(on, into.counts, into.bins, 0);
  tally_kernel<<<tally_grid(on, into.length.capacity), kTallyThreads, 0, on.stream>>>(op);
}

}  // namespace

void launch(const Launch& on, const ops::CountValues& op) {
  launch_tally(on, count_values_kernel, op, op);
}

void launch(const Launch& on, const ops::CountRanges& op) {
  const bool floats = op.type == ops::NumberType::F32;
  launch_tally(on, floats ? count_ranges_kernel<true> : count_ranges_kernel<false>, op, op.into);
}

void list_histogram_kernels(KernelList& kernels) {
  kernels.push_back(kernel("histogram", count_values_kernel));
  kernels.push_back(kernel("histogram_even_integers", count_ranges_kernel<false>));
  kernels.push_back(kernel("histogram_even_floats", count_ranges_kernel<true>));
}

}  // namespace myelin::cu
