// What is known of a WebGPU adapter. docs/webgpu.md describes the backend.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace myelin::webgpu {

/// In the order of preference.
enum class AdapterKind { Discrete, Integrated, Other, Software };

/// "discrete", "integrated", "other" or "software".
std::string_view to_string(AdapterKind kind);

struct Limits {
  std::uint64_t buffer_bytes = 0;
  /// How much of a buffer a kernel can see at once.
  std::uint64_t storage_binding_bytes = 0;
  std::uint64_t uniform_binding_bytes = 0;
  /// A binding starts at a multiple of so many bytes.
  std::uint32_t storage_alignment = 0;
  std::uint32_t uniform_alignment = 0;
  std::uint32_t storage_bindings = 0;
  std::uint32_t workgroup_bytes = 0;
  std::uint32_t workgroup_invocations = 0;
  std::uint32_t workgroups_per_dimension = 0;
};

struct Adapter {
  std::string name;
  std::string driver;
  /// "vulkan", "metal", "dx12" or "other".
  std::string api;
  AdapterKind kind = AdapterKind::Other;
  bool subgroups = false;
  bool timestamps = false;
  Limits limits;
};

}  // namespace myelin::webgpu
