#pragma once

#include <cuda_runtime_api.h>

#include <myelin/context.hpp>
#include <myelin/oracle/compare.hpp>

#include "bench/rows.hpp"

namespace myelin::bench {

void check(cudaError_t error);

/// Throws Skipped where there is no GPU.
const Context& gpu_context();
const Context& cpu_context();

/// Captures call(0) to call(copies - 1) in one CUDA graph, and times its replays with events.
Timing time_in_graph(Stream& stream, std::size_t bytes, std::size_t copies,
                     const std::function<void(std::size_t)>& call);

/// Device copies of one array, to take turns.
template <class T>
std::vector<Buffer<T>> device_copies(const std::vector<T>& values, std::size_t copies) {
  std::vector<Buffer<T>> buffers;
  buffers.push_back(gpu_context().upload(values));
  while (buffers.size() < copies) {
    buffers.push_back(gpu_context().allocate<T>(values.size()));
    check(cudaMemcpy(buffers.back().data(), buffers.front().data(), values.size() * sizeof(T),
                     cudaMemcpyDeviceToDevice));
  }
  check(cudaDeviceSynchronize());
  return buffers;
}

/// Throws unless a timed call gave these bits.
template <class T>
void require_bits(const std::vector<T>& expected, const std::vector<T>& actual) {
  if (const auto mismatch = oracle::compare(expected, actual)) {
    throw std::runtime_error("wrong answer: " + oracle::describe(*mismatch));
  }
}
template <class T>
void require_bits(const std::vector<T>& expected, const Buffer<T>& actual) {
  require_bits(expected, gpu_context().download(actual));
}

void add_ternary_product_rows();
void add_ternary_packing_rows();
void add_similarity_rows();
void add_routing_rows();
void add_spiking_rows();
void add_sat_rows();
void add_primitives_rows();
void add_transformer_rows();

}  // namespace myelin::bench
