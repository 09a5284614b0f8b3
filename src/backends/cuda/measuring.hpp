// What benchmarks need of the CUDA runtime.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <map>
#include <span>
#include <string>

namespace myelin::cuda {

/// See Device::time.
cudaError_t time_in_graph(cudaStream_t stream, const std::function<void()>& queue,
                          std::span<double> microseconds);

/// See Device::identity. What the runtime does not tell is left out.
std::map<std::string, std::string> identity_of(int ordinal);

}  // namespace myelin::cuda
