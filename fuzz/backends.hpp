#pragma once

#include <iostream>
#include <vector>

#include <myelin/context.hpp>

namespace myelin::fuzz {

/// The simulator, if this build has kernels, and the CPU.
inline std::vector<Context> open_backends() {
  std::vector<Context> contexts;
  try {
    contexts.emplace_back(Backend::Sim);
  } catch (const Error& error) {
    if (error.reason() != Reason::CudaFeatureNotBuilt) throw;
    std::cerr << "NOTE: this build has no kernels, so only the cpu backend is fuzzed\n";
  }
  contexts.emplace_back(ContextOptions{.backend = Backend::Cpu, .cpu_threads = 2});
  return contexts;
}

}  // namespace myelin::fuzz
