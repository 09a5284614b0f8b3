// Shader modules, pipelines and bind groups.
#pragma once

#include <map>
#include <span>

#include "backends/webgpu/memory.hpp"

namespace myelin::webgpu {

struct LayoutEntry {
  std::uint32_t binding;
  Slot::Use use;
  bool has_dynamic_offset = false;
  /// With it, a short binding fails when it is made, and not with all the work round it.
  std::uint64_t least_bytes = 0;
};

struct Pipeline {
  ComputePipelineRef handle;
  /// One for each group.
  std::vector<BindGroupLayoutRef> layouts;
};

/// A failure is of `kind`.
ShaderModuleRef make_module(Gpu& gpu, std::string_view source, Error::Kind kind);
BindGroupLayoutRef make_layout(Gpu& gpu, std::span<const LayoutEntry> entries, Error::Kind kind);
Pipeline make_pipeline(Gpu& gpu, const ShaderModuleRef& module, std::string_view entry,
                       std::vector<BindGroupLayoutRef> layouts, Error::Kind kind);

struct Bound {
  std::uint32_t binding;
  Range range;

  friend auto operator<=>(const Bound&, const Bound&) = default;
};

BindGroupRef make_bind_group(Gpu& gpu, const BindGroupLayoutRef& layout,
                             std::span<const Bound> entries);

/// Making a bind group costs more than a dispatch, so they are kept.
class BindGroups {
 public:
  explicit BindGroups(Gpu& gpu) : gpu_(gpu) {}

  BindGroupRef get(const BindGroupLayoutRef& layout, std::vector<Bound> entries);
  /// A group keeps its buffers alive, so call this before one is released.
  void forget(WGPUBuffer buffer);

 private:
  struct Kept {
    /// So that no other layout gets its address.
    BindGroupLayoutRef layout;
    BindGroupRef group;
  };

  Gpu& gpu_;
  std::map<std::pair<WGPUBindGroupLayout, std::vector<Bound>>, Kept> kept_;
};

}  // namespace myelin::webgpu
