#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace example {

/// Column c goes to partial sum c % kLanes, in ascending order. The upper half of the partial sums
/// is then added to the lower half, until one is left.
inline constexpr unsigned kLanes = 64;

/// y[r] is the sum of row r of x[rows, columns]. There are fewer than 2^31 rows.
void row_sum(const float* x, std::size_t rows, std::size_t columns, float* y, cudaStream_t stream);

}  // namespace example
