// CUB's device-wide calls, built for sm_90.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace myelin::bench {

/// The device memory of one row. An op uses what it needs of it.
struct PrimitiveArrays {
  int items;
  const std::uint32_t* x;
  /// Values, or a mask.
  const std::uint32_t* other;
  std::uint32_t* first;
  std::uint32_t* second;
  std::uint32_t* count;
};

/// With null scratch, a peer only sets the bytes that it needs.
struct PeerCall {
  void* scratch;
  std::size_t bytes;
  cudaStream_t stream;
};

using Peer = cudaError_t (*)(PeerCall& call, const PrimitiveArrays& arrays);

/// Below this, an item passes the pipeline's test.
inline constexpr std::uint32_t kPipelineBound = 1U << 31;

cudaError_t cub_sum(PeerCall& call, const PrimitiveArrays& a);
cudaError_t cub_argmin(PeerCall& call, const PrimitiveArrays& a);
cudaError_t cub_scan(PeerCall& call, const PrimitiveArrays& a);
cudaError_t cub_float_scan(PeerCall& call, const PrimitiveArrays& a);
cudaError_t cub_compact(PeerCall& call, const PrimitiveArrays& a);
/// The pipeline's test and its compaction, in one kernel.
cudaError_t cub_select(PeerCall& call, const PrimitiveArrays& a);
cudaError_t cub_runs(PeerCall& call, const PrimitiveArrays& a);
cudaError_t cub_histogram(PeerCall& call, const PrimitiveArrays& a);
cudaError_t cub_float_histogram(PeerCall& call, const PrimitiveArrays& a);
cudaError_t cub_sort(PeerCall& call, const PrimitiveArrays& a);
cudaError_t cub_sort_pairs(PeerCall& call, const PrimitiveArrays& a);

}  // namespace myelin::bench
