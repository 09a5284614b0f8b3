// How the CUDA backend meets a family. Its launch.hpp names its ops and lists its kernels. Each op
// has launch(on, op), which only queues work: the caller collects the error. An op may also have
// needs_workspace(op, variant) and variants(OpSet<Op>).
#pragma once

#include <cuda_runtime_api.h>

#include <string>
#include <vector>

#include "runtime/device.hpp"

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

template <class... Ops>
struct OpSet {};

}  // namespace myelin::cu
