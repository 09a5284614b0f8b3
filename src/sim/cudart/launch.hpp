#pragma once

#include "sim/cudart/runtime.hpp"

namespace myelin::sim::cudart {

/// The dynamic shared memory that a launch of this kernel may ask for.
std::size_t most_dynamic_shared_bytes(const Runtime& runtime, const Loaded& loaded);
std::size_t most_threads(const KernelFacts& facts);
/// How many such blocks one multiprocessor holds.
unsigned resident_blocks(Runtime& runtime, const Loaded& loaded, std::size_t threads,
                         std::size_t dynamic_shared_bytes);

/// Holds the launch to the device's limits, and submits it with a copy of its arguments.
void launch(Runtime& runtime, const void* function, const LaunchShape& shape, void** arguments,
            cudaStream_t stream);

}  // namespace myelin::sim::cudart
