// What a probe of the machine found, and the choice of backend that follows from it.
#pragma once

#include <compare>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <myelin/error.hpp>
#include <myelin/webgpu_types.hpp>

namespace myelin {

/// Sim runs the CUDA kernels on a simulated GPU, and is used only when it is named. WebGpu is used
/// when it is named, or allowed by Accuracy::WithinBounds. Later releases may add backends.
enum class Backend { Cpu, Cuda, Sim, WebGpu };

/// The backend's name, such as "cuda".
std::string_view to_string(Backend backend);
std::optional<Backend> backend_named(std::string_view name);

enum class Policy {
  /// Use the GPU if it works. Otherwise compute on the CPU, and record why.
  PreferGpu,
  /// Use the GPU, or throw an Error with the reason.
  RequireGpu,
};

enum class Accuracy {
  /// The oracle's bits.
  Exact,
  /// Floats may lie anywhere within their spec's bound, so any GPU will do.
  WithinBounds,
};

struct ComputeCapability {
  int major = 0;
  int minor = 0;
  friend auto operator<=>(const ComputeCapability&, const ComputeCapability&) = default;
};

inline constexpr ComputeCapability kComputeCapabilityFloor{8, 0};

enum class FamilyState { Untried, Loaded, Failed };

/// "untried", "loaded" or "failed".
std::string_view to_string(FamilyState state);

struct Facts {
  bool built_with_cuda = false;
  bool runtime_started = false;
  bool device_present = false;
  std::optional<ComputeCapability> compute_capability;
  bool kernels_compiled = false;
  /// Each kernel family by name.
  std::map<std::string, FamilyState> families;
  /// What the driver or the loader said, if a step failed.
  std::string detail;
};

/// Why `backend` computes in place of CUDA.
struct Fallback {
  Reason reason = Reason::DeviceUnavailable;
  Backend backend = Backend::Cpu;
  /// Has been through sanitize_diagnostic.
  std::string detail;
};

/// The decision table, a pure function of the facts: nothing if the GPU can be used.
std::optional<Fallback> decide_fallback(const Facts& facts,
                                        ComputeCapability floor = kComputeCapabilityFloor);

struct Capabilities {
  Backend backend = Backend::Cpu;
  std::string device_name;
  /// WebGPU tells neither of these, so they are 0 there.
  std::size_t memory_bytes = 0;
  /// Multiprocessors of a GPU, or threads of the CPU backend.
  std::size_t processors = 0;
  /// Of CUDA. Absent when cpu or webgpu was asked for by name, since it is not probed then.
  std::optional<Facts> facts;
  std::optional<Fallback> fallback;
  /// Of the webgpu backend. Its kind says whether it is software.
  std::optional<webgpu::Adapter> adapter = std::nullopt;
};

}  // namespace myelin
