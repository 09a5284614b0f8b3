// The ops in which an element needs no other. A warp takes a run of them as a narrow tile.
#include "cu/routing/launchers.hpp"
#include "cu/routing/tile.cuh"

namespace myelin::cu {
namespace {

using Run = RowTile<bits::kFewestLaneQuads>;
constexpr unsigned kRunLength = Run::kSlots * kWarpSize;

template <class Body>
__device__ inline void for_each_run(std::size_t count, const Body& body) {
  for (std::size_t first = warp_index() * kRunLength; first < count;
       first += warp_count() * kRunLength) {
    body(first, count_from(first, count, kRunLength));
  }
}

__global__ void clean_probabilities_kernel(const float* x, std::size_t count, float* y) {
  for_each_run(count, [&](std::size_t first, unsigned length) {
    Run values({}, x + first, length);
    values.clean(ScoreKind::Probabilities);
    values.store(y + first);
  });
}

__global__ void bias_logits_kernel(ops::BiasLogits op) {
  for_each_run(op.count, [&](std::size_t first, unsigned length) {
    Run logits({}, op.logits + first, length);
    const Run bias({}, op.bias + first, length);
    logits.apply([&](float logit, unsigned slot) { return fmaf(op.scale, bias[slot], logit); });
    logits.store(op.biased + first);
  });
}

unsigned grid_of_runs(const Launch& on, std::size_t count) {
  return grid_for(on, count, std::size_t{Run::kSlots} * kBlockThreads);
}

}  // namespace

void launch_cleaning(const Launch& on, const ops::Softmax& op) {
  const std::size_t count = op.shape.rows * op.shape.columns;
  clean_probabilities_kernel<<<grid_of_runs(on, count), kBlockThreads, 0, on.stream>>>(op.x, count,
                                                                                       op.y);
}

void launch(const Launch& on, const ops::BiasLogits& op) {
  bias_logits_kernel<<<grid_of_runs(on, op.count), kBlockThreads, 0, on.stream>>>(op);
}

void list_elementwise_kernels(KernelList& kernels) {
  kernels.push_back(kernel("clean_probabilities", clean_probabilities_kernel));
  kernels.push_back(kernel("bias_logits", bias_logits_kernel));
}

}  // namespace myelin::cu
