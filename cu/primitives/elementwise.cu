// The predicate mask, and the fill that clears other kernels' counters.
#include "cu/primitives/part.cuh"

namespace myelin::cu {
namespace {

__global__ void fill_kernel(Word* words, std::size_t count, Word value) {
  if (thread_index() < count) words[thread_index()] = value;
}

__global__ void __launch_bounds__(kBlockThreads) mask_kernel(ops::MaskItems op) {
  const Part part(warp_index(), op.length.get());
  Rows rows;
  if (op.stride == 1) {
    part.load(op.x, 0, rows);
  } else {
    const Word* const from = op.x + 2 * part.first;
    part.gather(0, rows, [&](unsigned place) { return __ldg(from + 2 * place); });
  }
  to_ranks(op.type, rows);
  for_each_word([&](unsigned row, unsigned k) {
    rows[row][k] = rows[row][k] - op.first <= op.span ? op.inside : op.inside ^ 1;
  });
#pragma unroll
  for (unsigned row = 0; row < kPartRows; ++row) part.store(op.mask, row, rows[row]);
}

}  // namespace

void fill_words(const Launch& on, Word* words, std::size_t count, Word value) {
  const auto blocks = static_cast<unsigned>(ceil_div(count, kBlockThreads));
  fill_kernel<<<blocks, kBlockThreads, 0, on.stream>>>(words, count, value);
}

void launch(const Launch& on, const ops::MaskItems& op) {
  if (op.length.capacity == 0) return;
  constexpr unsigned kWarps = 4;
  const auto blocks = static_cast<unsigned>(ceil_div(op.length.capacity, kWarps * kPartWords));
  mask_kernel<<<blocks, kWarps * kWarpSize, 0, on.stream>>>(op);
}

KernelList primitives_kernels() {
  KernelList kernels{kernel("fill_words", fill_kernel), kernel("predicate_mask", mask_kernel)};
  list_item_reduction_kernels(kernels);
  list_prefix_kernels(kernels);
  list_histogram_kernels(kernels);
  list_sort_kernels(kernels);
  return kernels;
}

}  // namespace myelin::cu
