#include <myelin/capabilities.hpp>

#include "runtime/errors.hpp"

namespace myelin {

std::string_view to_string(Backend backend) {
  if (backend == Backend::Sim) return "sim";
  if (backend == Backend::WebGpu) return "webgpu";
  return backend == Backend::Cpu ? "cpu" : "cuda";
}

std::optional<Backend> backend_named(std::string_view name) {
  for (const Backend backend : {Backend::Cpu, Backend::Cuda, Backend::Sim, Backend::WebGpu}) {
    if (name == to_string(backend)) return backend;
  }
  return std::nullopt;
}

std::string_view to_string(FamilyState state) {
  if (state == FamilyState::Untried) return "untried";
  return state == FamilyState::Loaded ? "loaded" : "failed";
}

std::optional<Fallback> decide_fallback(const Facts& facts, ComputeCapability floor) {
  const auto because = [&](Reason reason, std::string finding) {
    if (!facts.detail.empty()) finding += ": " + facts.detail;
    return Fallback{reason, Backend::Cpu, sanitize_diagnostic(finding)};
  };
  if (!facts.built_with_cuda) {
    return because(Reason::CudaFeatureNotBuilt, "this build has no CUDA backend");
  }
  if (!facts.runtime_started) {
    return because(Reason::DriverRuntimeFailure, "the CUDA runtime did not start");
  }
  if (!facts.device_present) return because(Reason::DeviceUnavailable, "no CUDA device");
  if (!facts.compute_capability) {
    return because(Reason::DriverRuntimeFailure, "the device's compute capability is unknown");
  }
  if (const ComputeCapability found = *facts.compute_capability; found < floor) {
    return because(Reason::UnsupportedHardware,
                   detail::concat("compute capability ", found.major, '.', found.minor,
                                  " is below ", floor.major, '.', floor.minor));
  }
  if (!facts.kernels_compiled) {
    return because(Reason::CudaFeatureNotBuilt, "no kernels were compiled in");
  }
  for (const auto& [family, state] : facts.families) {
    if (state == FamilyState::Loaded) continue;
    return because(
        Reason::KernelSpecializationUnavailable,
        detail::concat("the ", family, " kernels are not loaded (", to_string(state), ')'));
  }
  return std::nullopt;
}

}  // namespace myelin
