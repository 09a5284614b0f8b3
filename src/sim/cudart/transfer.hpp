// Allocations, copies and fills.
#pragma once

#include "sim/cudart/runtime.hpp"

namespace myelin::sim::cudart {

void allocate(Runtime& runtime, void** result, std::size_t bytes, Allocation::Kind kind);
void release(Runtime& runtime, const char* name, void* address);

/// Whether the call's name lacks "Async".
enum class Waits { No, Yes };

/// `rows` runs of `bytes` bytes.
struct Copy {
  void* to;
  const void* from;
  std::size_t bytes;
  cudaMemcpyKind kind;
  std::size_t rows = 1;
  std::size_t to_pitch = 0;
  std::size_t from_pitch = 0;
};

void copy(Runtime& runtime, const char* name, const Copy& request, cudaStream_t stream,
          Waits waits);
void fill(Runtime& runtime, const char* name, void* to, int value, std::size_t bytes,
          cudaStream_t stream, Waits waits);

/// The address of `bytes` bytes from `offset` in a __device__ or __constant__ variable.
void* part_of_symbol(Runtime& runtime, const void* symbol, std::size_t offset, std::size_t bytes);

}  // namespace myelin::sim::cudart
