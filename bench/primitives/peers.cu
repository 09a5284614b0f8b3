#include "bench/primitives/peers.hpp"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cub/version.cuh>

namespace myelin::bench {
namespace {

struct IsBelowBound {
  __device__ bool operator()(std::uint32_t item) const { return item < kPipelineBound; }
};

}  // namespace

cudaError_t cub_sum(PeerCall& call, const PrimitiveArrays& a) {
  return cub::DeviceReduce::Sum(call.scratch, call.bytes, a.x, a.first, a.items, call.stream);
}

cudaError_t cub_argmin([[maybe_unused]] PeerCall& call, [[maybe_unused]] const PrimitiveArrays& a) {
#if CUB_VERSION >= 200800
  return cub::DeviceReduce::ArgMin(call.scratch, call.bytes, a.x, a.first, a.second, a.items,
                                   call.stream);
#else
  return cudaErrorNotSupported;
#endif
}

cudaError_t cub_scan(PeerCall& call, const PrimitiveArrays& a) {
  return cub::DeviceScan::ExclusiveSum(call.scratch, call.bytes, a.x, a.first, a.items,
                                       call.stream);
}

cudaError_t cub_float_scan(PeerCall& call, const PrimitiveArrays& a) {
  return cub::DeviceScan::ExclusiveSum(call.scratch, call.bytes,
                                       reinterpret_cast<const float*>(a.x),
                                       reinterpret_cast<float*>(a.first), a.items, call.stream);
}

cudaError_t cub_compact(PeerCall& call, const PrimitiveArrays& a) {
  return cub::DeviceSelect::Flagged(call.scratch, call.bytes, a.x, a.other, a.first, a.count,
                                    a.items, call.stream);
}

cudaError_t cub_select(PeerCall& call, const PrimitiveArrays& a) {
  return cub::DeviceSelect::If(call.scratch, call.bytes, a.x, a.first, a.count, a.items,
                               IsBelowBound(), call.stream);
}

cudaError_t cub_runs(PeerCall& call, const PrimitiveArrays& a) {
  return cub::DeviceRunLengthEncode::Encode(call.scratch, call.bytes, a.x, a.first, a.second,
                                            a.count, a.items, call.stream);
}

cudaError_t cub_histogram(PeerCall& call, const PrimitiveArrays& a) {
  return cub::DeviceHistogram::HistogramEven(call.scratch, call.bytes, a.x, a.first, 257, 0U, 256U,
                                             a.items, call.stream);
}

cudaError_t cub_float_histogram(PeerCall& call, const PrimitiveArrays& a) {
  return cub::DeviceHistogram::HistogramEven(call.scratch, call.bytes,
                                             reinterpret_cast<const float*>(a.x), a.first, 257,
                                             0.0F, 1.0F, a.items, call.stream);
}

cudaError_t cub_sort(PeerCall& call, const PrimitiveArrays& a) {
  return cub::DeviceRadixSort::SortKeys(call.scratch, call.bytes, a.x, a.first, a.items, 0, 32,
                                        call.stream);
}

cudaError_t cub_sort_pairs(PeerCall& call, const PrimitiveArrays& a) {
  return cub::DeviceRadixSort::SortPairs(call.scratch, call.bytes, a.x, a.first, a.other, a.second,
                                         a.items, 0, 32, call.stream);
}

}  // namespace myelin::bench
