// For an op whose kernels are a project's own, built by myelin_add_kernels. See docs/extending.md.
#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include <myelin/verify/harness.hpp>

namespace myelin::verify {
// Each library of kernels gets its own copy, which calls the CUDA runtime that it was linked with.
namespace {  // NOLINT(cert-dcl59-cpp,google-build-namespaces,misc-anonymous-namespace-in-header)

/// Harness::call for `queue(cudaStream_t)`. Throws an Error if the launch fails, or if the harness
/// is on another backend than the kernels were built for, where its pointers mean nothing to them.
template <class Queue>
void launch(Harness& harness, const Queue& queue) {
#ifdef MYELIN_KERNELS_ON_SIM
  const Backend built_for = Backend::Sim;
#else
  const Backend built_for = Backend::Cuda;
#endif
  if (harness.backend() != built_for) {
    throw Error(Error::Kind::Unavailable, std::nullopt,
                "this op's kernels were built for the " + std::string(to_string(built_for)) +
                    " backend, not for " + std::string(to_string(harness.backend())));
  }
  harness.call([&] {
    queue(static_cast<cudaStream_t>(harness.stream().native_handle()));
    const cudaError_t error = cudaGetLastError();
    if (error == cudaSuccess) return;
    // What the simulator has to report says more than the code.
    if (built_for == Backend::Sim) harness.stream().synchronize();
    throw Error(Error::Kind::Launch, std::nullopt,
                std::string("the launch failed: ") + cudaGetErrorString(error));
  });
}

}  // namespace
}  // namespace myelin::verify
