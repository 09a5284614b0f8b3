#pragma once

#include <filesystem>

#include <myelin/context.hpp>

#include "runtime/module.hpp"

namespace myelin::detail {

struct Selection {
  std::shared_ptr<Device> device;
  Capabilities capabilities;
};

/// Loads a module from the library's folder and has it probe. A failure to load becomes a fact.
Probe probe_module(std::string_view file_name, int ordinal);

/// The library that users' kernels link to run on the simulator.
std::filesystem::path sim_runtime_path();
/// If so, it serves as the sim backend, so that those kernels and the backend share one simulator.
bool sim_runtime_is_loaded();

/// The CUDA kernels in this build, whether or not a device can run them.
std::vector<KernelName> kernel_names();

/// Throws an Error of kind Unavailable.
Selection open_webgpu(std::size_t index);

/// Applies the decision table and the policy to a probe.
Selection select_backend(const ContextOptions& options, Probe probe,
                         const std::function<Selection(std::size_t)>& open_portable = open_webgpu);

}  // namespace myelin::detail
