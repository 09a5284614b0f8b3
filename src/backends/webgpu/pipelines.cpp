#include "backends/webgpu/pipelines.hpp"

#include <algorithm>

namespace myelin::webgpu {
namespace {

constexpr std::size_t kMostKeptGroups = 1024;

WGPUBufferBindingType type_of(Slot::Use use) {
  if (use == Slot::Use::Uniform) return WGPUBufferBindingType_Uniform;
  return use == Slot::Use::Read ? WGPUBufferBindingType_ReadOnlyStorage
                                : WGPUBufferBindingType_Storage;
}

}  // namespace

ShaderModuleRef make_module(Gpu& gpu, std::string_view source, Error::Kind kind) {
  const WGPUShaderSourceWGSL text{{.sType = WGPUSType_ShaderSourceWGSL}, native(source)};
  const WGPUShaderModuleDescriptor descriptor{.nextInChain = &text.chain, .label = native("wgsl")};
  return gpu.checked(kind, "compiling", [&] {
    return ShaderModuleRef(wgpuDeviceCreateShaderModule(gpu.device(), &descriptor));
  });
}

BindGroupLayoutRef make_layout(Gpu& gpu, std::span<const LayoutEntry> entries, Error::Kind kind) {
  std::vector<WGPUBindGroupLayoutEntry> list;
  for (const LayoutEntry& entry : entries) {
    list.push_back({.binding = entry.binding,
                    .visibility = WGPUShaderStage_Compute,
                    .buffer = {.type = type_of(entry.use),
                               .hasDynamicOffset = entry.has_dynamic_offset ? 1U : 0U,
                               .minBindingSize = entry.least_bytes}});
  }
  const WGPUBindGroupLayoutDescriptor descriptor{.entryCount = list.size(), .entries = list.data()};
  return gpu.checked(kind, "laying out the bindings", [&] {
    return BindGroupLayoutRef(wgpuDeviceCreateBindGroupLayout(gpu.device(), &descriptor));
  });
}

Pipeline make_pipeline(Gpu& gpu, const ShaderModuleRef& module, std::string_view entry,
                       std::vector<BindGroupLayoutRef> layouts, Error::Kind kind) {
  std::vector<WGPUBindGroupLayout> handles(layouts.size());
  std::ranges::transform(layouts, handles.begin(), &BindGroupLayoutRef::get);
  const WGPUPipelineLayoutDescriptor groups{.bindGroupLayoutCount = handles.size(),
                                            .bindGroupLayouts = handles.data()};
  const PipelineLayoutRef layout = gpu.checked(kind, "laying out the groups", [&] {
    return PipelineLayoutRef(wgpuDeviceCreatePipelineLayout(gpu.device(), &groups));
  });
  const WGPUComputePipelineDescriptor descriptor{
      .layout = layout.get(), .compute = {.module = module.get(), .entryPoint = native(entry)}};
  ComputePipelineRef handle = gpu.checked(kind, "making the pipeline", [&] {
    return ComputePipelineRef(wgpuDeviceCreateComputePipeline(gpu.device(), &descriptor));
  });
  return {std::move(handle), std::move(layouts)};
}

BindGroupRef make_bind_group(Gpu& gpu, const BindGroupLayoutRef& layout,
                             std::span<const Bound> entries) {
  std::vector<WGPUBindGroupEntry> list;
  for (const auto& [binding, range] : entries) {
    list.push_back(
        {.binding = binding, .buffer = range.buffer, .offset = range.offset, .size = range.size});
  }
  const WGPUBindGroupDescriptor descriptor{
      .layout = layout.get(), .entryCount = list.size(), .entries = list.data()};
  return gpu.checked(Error::Kind::InvalidInput, "binding", [&] {
    return BindGroupRef(wgpuDeviceCreateBindGroup(gpu.device(), &descriptor));
  });
}

BindGroupRef BindGroups::get(const BindGroupLayoutRef& layout, std::vector<Bound> entries) {
  std::pair key{layout.get(), std::move(entries)};
  if (const auto found = kept_.find(key); found != kept_.end()) return found->second.group;
  BindGroupRef group = make_bind_group(gpu_, layout, key.second);
  if (kept_.size() == kMostKeptGroups) kept_.clear();
  kept_.emplace(std::move(key), Kept{layout, group});
  return group;
}

void BindGroups::forget(WGPUBuffer buffer) {
  std::erase_if(kept_, [&](const auto& entry) {
    return std::ranges::any_of(entry.first.second,
                               [&](const Bound& bound) { return bound.range.buffer == buffer; });
  });
}

}  // namespace myelin::webgpu
