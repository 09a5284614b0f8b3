// Offsets of 2^31 elements, without a GPU. The shipped kernels run as the last block of a grid that
// would take hours, and the simulator keeps only the pages that they touch.
#include <cuda_runtime.h>

#include <cstdio>
#include <vector>

namespace {

constexpr unsigned kColumns = 1024;
constexpr std::size_t kLastRow = std::size_t{1} << 21;
constexpr unsigned kRowsPerBlock = 8;

}  // namespace

#define blockIdx (uint3{kLastRow / kRowsPerBlock, 0, 0})
#define gridDim (dim3{kLastRow / kRowsPerBlock + 1})
#include "cu/routing/short_rows.cu"  // NOLINT(bugprone-suspicious-include)

namespace {

template <class T>
bool holds(const char* name, const T* memory, const std::vector<T>& expected) {
  std::vector<T> held(expected.size());
  const cudaError_t error =
      cudaMemcpy(held.data(), memory, held.size() * sizeof(T), cudaMemcpyDeviceToHost);
  const bool right = error == cudaSuccess && held == expected;
  std::printf("the last row of %s is %s\n", name, right ? "right" : "wrong");
  return right;
}

}  // namespace

int main() {
  using namespace myelin;
  static_assert(kRowsPerBlock * cu::kWarpSize == cu::kBlockThreads);
  constexpr ScoreShape kShape{kLastRow + 1, kColumns};
  constexpr std::size_t kLast = kLastRow * kColumns;
  // The simulated device has 16 GiB, so all arrays share one. With two more slots than columns,
  // the last row's indices lie past its scores.
  constexpr std::size_t kSlots = kColumns + 2;
  float* scores = nullptr;
  if (cudaMalloc(&scores, kShape.rows * kSlots * sizeof(float)) != cudaSuccess) return 2;
  auto* const indices = reinterpret_cast<std::int32_t*>(scores);
  std::vector<float> row(kColumns);
  row[7] = 200;
  cudaMemcpy(scores + kLast, row.data(), kColumns * sizeof(float), cudaMemcpyHostToDevice);
  const cu::Launch one_block{nullptr, nullptr, detail::kAutomaticVariant, 1, true};

  cu::launch_short_rows(one_block, ops::RouteRows{scores, kShape, kSlots, indices});
  const bool top_k_holds = holds("indices", indices + kLastRow * kSlots, {7, 0, 1, 2});

  cu::launch_short_rows(one_block, ops::Softmax{scores, kShape, scores});
  row[7] = 1;
  const bool softmax_holds = holds("y", scores + kLast, row);
  cudaFree(scores);
  return top_k_holds && softmax_holds ? 0 : 1;
}
