// The webgpu backend's plain data. docs/webgpu.md describes the backend.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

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

/// Workgroups of a dispatch, or invocations of a workgroup.
struct Grid {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  friend bool operator==(const Grid&, const Grid&) = default;
};

/// A buffer that a shader declares.
struct Slot {
  enum class Use { Uniform, Read, ReadWrite };

  std::string name;
  std::uint32_t group = 0;
  std::uint32_t binding = 0;
  Use use = Use::Read;
  /// The size of its type, or of what comes before an array of no fixed length.
  std::uint64_t fixed_bytes = 0;
  /// The stride of that array, or 0 if there is none.
  std::uint64_t element_bytes = 0;

  friend bool operator==(const Slot&, const Slot&) = default;
};

/// What is read from a shader's text.
struct Interface {
  std::string entry;
  Grid workgroup;
  /// By group, and then by binding.
  std::vector<Slot> slots;
};

}  // namespace myelin::webgpu
