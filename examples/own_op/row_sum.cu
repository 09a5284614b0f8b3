#include "row_sum.hpp"

namespace example {
namespace {

__global__ void sum_rows(const float* x, std::size_t columns, float* y) {
  __shared__ float partial[kLanes];
  const unsigned lane = threadIdx.x;
  const float* row = x + blockIdx.x * columns;

  float sum = 0.0F;
#pragma unroll 1
  for (std::size_t column = lane; column < columns; column += kLanes) sum += row[column];
  partial[lane] = sum;

  for (unsigned half = kLanes / 2; half != 0; half /= 2) {
    __syncthreads();
    if (lane < half) partial[lane] += partial[lane + half];
  }
  if (lane == 0) y[blockIdx.x] = partial[0];
}

}  // namespace

void row_sum(const float* x, std::size_t rows, std::size_t columns, float* y, cudaStream_t stream) {
  if (rows != 0) sum_rows<<<static_cast<unsigned>(rows), kLanes, 0, stream>>>(x, columns, y);
}

}  // namespace example
