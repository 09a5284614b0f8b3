// Kernels of three kinds for the simulator to run. Each maps `in` to `out`, a thread an element.
#include <cstdint>

namespace {

constexpr unsigned kTile = 16;
constexpr unsigned kAllLanes = 0xFFFFFFFF;

__device__ unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

}  // namespace

/// Global memory, and little else.
extern "C" __global__ void stream(const float* in, float* out) {
  out[thread_index()] = fmaf(2.0F, in[thread_index()], 1.0F);
}

/// Integer arithmetic and shuffles: each warp's sum of its elements, times 64.
extern "C" __global__ void shuffles(const float* in, float* out) {
  const auto value = static_cast<std::uint32_t>(in[thread_index()]);
  std::uint32_t total = 0;
  for (unsigned round = 0; round < 64; ++round) {
    std::uint32_t sum = value + round;
    for (int distance = 16; distance > 0; distance /= 2)
      sum += __shfl_xor_sync(kAllLanes, sum, distance);
    total += sum - 32 * round;
  }
  out[thread_index()] = static_cast<float>(total);
}

/// Shared memory, barriers and fused multiply-adds: the square of a 256 x 256 matrix.
extern "C" __global__ void tiled_product(const float* in, float* out) {
  constexpr unsigned kSide = kTile * kTile;
  __shared__ float left[kTile][kTile];
  __shared__ float right[kTile][kTile];
  const unsigned x = threadIdx.x % kTile;
  const unsigned y = threadIdx.x / kTile;
  const unsigned row = blockIdx.x / kTile * kTile + y;
  const unsigned column = blockIdx.x % kTile * kTile + x;
  float total = 0;
  for (unsigned first = 0; first < kSide; first += kTile) {
    left[y][x] = in[row * kSide + first + x];
    right[y][x] = in[(first + y) * kSide + column];
    __syncthreads();
    for (unsigned k = 0; k < kTile; ++k) total = fmaf(left[y][k], right[k][x], total);
    __syncthreads();
  }
  out[row * kSide + column] = total;
}
