// What the CUDA backend sees of the kernels: a launcher for each op, and a list of them all.
#pragma once

#include <cuda_runtime_api.h>

#include <string>
#include <vector>

#include "bits/ternary_tiles.hpp"
#include "runtime/device.hpp"
#include "runtime/ops/ternary.hpp"

namespace myelin::cu {

struct Launch {
  cudaStream_t stream;
  std::byte* workspace;
  int variant;
  std::size_t multiprocessors;
  /// One block a multiprocessor, so that small inputs take a kernel round its grid-stride loop.
  bool narrow_grid = false;
};

struct Kernel {
  std::string name;
  const void* function;
};
using KernelList = std::vector<Kernel>;

// A launcher only queues work. Its caller collects the error, with cudaGetLastError.

void launch(const Launch& on, const ops::PackBinary& op);
void launch(const Launch& on, const ops::UnpackBinary& op);
void launch(const Launch& on, const ops::PackTernary& op);
void launch(const Launch& on, const ops::UnpackTernary& op);
void launch(const Launch& on, const ops::TernaryQuantize& op);
void launch(const Launch& on, const ops::TernaryPrepare& op);

template <class T>
void launch(const Launch& on, const ops::TernaryProduct<T>& op);
template <class T>
bool needs_workspace(const ops::TernaryProduct<T>& op, int variant);
template <class T>
int ternary_product_variants();

KernelList ternary_kernels();

}  // namespace myelin::cu
