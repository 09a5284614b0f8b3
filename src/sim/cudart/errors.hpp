#pragma once

#include <cuda_runtime_api.h>

namespace myelin::sim::cudart {

/// Ends a runtime call with this code.
struct Refusal {
  cudaError_t code;
};

inline void require(bool condition, cudaError_t code = cudaErrorInvalidValue) {
  if (!condition) throw Refusal{code};
}

/// Stores a call's result.
template <class T, class Value>
void put(T* result, const Value& value) {
  require(result != nullptr);
  *result = static_cast<T>(value);
}

/// Keeps a failure for this thread's cudaGetLastError.
cudaError_t remember(cudaError_t code);

}  // namespace myelin::sim::cudart
