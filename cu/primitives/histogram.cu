#include "cu/primitives/tally.cuh"

namespace myelin::cu {
namespace {

static_assert(kTallyThreads >= kMostHistogramBins);

/// bin_of(word) gives op.bins for an item to ignore, as `padding` must be. Counting those in a
/// spare bin costs less than a branch.
template <class BinOf>
__device__ void count_bins(const ops::CountValues& op, Word padding, const BinOf& bin_of) {
  const Tally tally(op.bins + 1);
  for_each_part(op.x, op.length.get(), padding, [&](const Rows& rows) {
    for_each_word([&](unsigned row, unsigned k) { tally.add(bin_of(rows[row][k]), lane_index()); });
  });
  __syncthreads();
  if (threadIdx.x < op.bins)
    atomicAdd(op.counts + threadIdx.x, tally.total<kWarpSize>(threadIdx.x, 0));
}

__global__ void __launch_bounds__(kTallyThreads, kResidentTallies)
    count_values_kernel(ops::CountValues op) {
  count_bins(op, op.bins, [&](Word value) { return min(value, op.bins); });
}

__global__ void __launch_bounds__(kTallyThreads, kResidentTallies)
    count_integer_ranges_kernel(ops::CountRanges op) {
  count_bins(op.into, op.upper, [&](Word key) {
    const Word distance = min(key - op.lower, op.upper - op.lower);
    const std::uint64_t parts =
        (op.fraction >> 32) * distance + __umulhi(distance, static_cast<Word>(op.fraction));
    return static_cast<Word>(parts >> 32) + distance * op.whole;
  });
}

/// floor(a * b), for a product below 2^23. A larger one gives at least that.
__device__ inline Word floor_of_product(float a, float b) {
  constexpr float kUnitUlp = 0x1p23F;
  return __float_as_uint(__fmaf_rd(a, b, kUnitUlp)) - __float_as_uint(kUnitUlp);
}

/// Where a low and a high estimate of the bin differ, the exact edges decide.
__global__ void __launch_bounds__(kTallyThreads, kResidentTallies)
    count_float_ranges_kernel(ops::CountRanges op) {
  __shared__ Word edges[kMostHistogramBins + 1];
  const unsigned bins = op.into.bins;
  for (unsigned i = threadIdx.x; i <= bins; i += kTallyThreads) edges[i] = op.edges[i];
  const float lower = __uint_as_float(op.lower);

  count_bins(op.into, op.upper, [&](Word key) {
    const float x = __uint_as_float(key);
    const bool inside = x >= lower && x < __uint_as_float(op.upper);
    if (!inside) return bins;
    unsigned bin = floor_of_product(x - lower, op.low_scale);
    if (op.bracketed != 0 && bin == floor_of_product(x - lower, op.high_scale)) return bin;
    const Word rank = bits::float_rank(key);
    bin = min(bin, bins);
    while (rank < edges[bin]) --bin;
    while (rank >= edges[bin + 1]) ++bin;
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
  launch_tally(on, floats ? count_float_ranges_kernel : count_integer_ranges_kernel, op, op.into);
}

void list_histogram_kernels(KernelList& kernels) {
  kernels.push_back(kernel("histogram", count_values_kernel));
  kernels.push_back(kernel("histogram_even_integers", count_integer_ranges_kernel));
  kernels.push_back(kernel("histogram_even_floats", count_float_ranges_kernel));
}

}  // namespace myelin::cu
