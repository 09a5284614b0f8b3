#include "backends/webgpu/adapters.hpp"

#include <algorithm>

namespace myelin::webgpu {
namespace {

AdapterKind kind_of(WGPUAdapterType type) {
  if (type == WGPUAdapterType_DiscreteGPU) return AdapterKind::Discrete;
  if (type == WGPUAdapterType_IntegratedGPU) return AdapterKind::Integrated;
  return type == WGPUAdapterType_CPU ? AdapterKind::Software : AdapterKind::Other;
}

const char* api_of(WGPUBackendType type) {
  if (type == WGPUBackendType_Vulkan) return "vulkan";
  if (type == WGPUBackendType_Metal) return "metal";
  return type == WGPUBackendType_D3D12 ? "dx12" : "other";
}

WGPUInstance make_instance() {
  WGPUInstanceExtras extras{};
  extras.chain.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras);
  extras.backends = WGPUInstanceBackend_Primary;
  // Any flag turns the default ones off, among them a hidden dispatch before each indirect one.
  extras.flags = WGPUInstanceFlag_DiscardHalLabels;
  const WGPUInstanceDescriptor descriptor{.nextInChain = &extras.chain};
  return wgpuCreateInstance(&descriptor);
}

}  // namespace

Adapter describe(WGPUAdapter adapter, WGPUDevice device) {
  WGPUAdapterInfo info{};
  wgpuAdapterGetInfo(adapter, &info);
  WGPULimits limits{};
  device != nullptr ? wgpuDeviceGetLimits(device, &limits) : wgpuAdapterGetLimits(adapter, &limits);
  const auto has = [&](WGPUFeatureName feature) {
    return 0 != (device != nullptr ? wgpuDeviceHasFeature(device, feature)
                                   : wgpuAdapterHasFeature(adapter, feature));
  };
  Adapter facts{
      .name = text_of(info.device),
      .driver = concat(text_of(info.vendor), ' ', text_of(info.description)),
      .api = api_of(info.backendType),
      .kind = kind_of(info.adapterType),
      .subgroups = has(kSubgroupFeature),
      .timestamps = has(WGPUFeatureName_TimestampQuery),
      .limits = {limits.maxBufferSize, limits.maxStorageBufferBindingSize,
                 limits.maxUniformBufferBindingSize, limits.minStorageBufferOffsetAlignment,
                 limits.minUniformBufferOffsetAlignment, limits.maxStorageBuffersPerShaderStage,
                 limits.maxComputeWorkgroupStorageSize, limits.maxComputeInvocationsPerWorkgroup,
                 limits.maxComputeWorkgroupsPerDimension}};
  wgpuAdapterInfoFreeMembers(info);
  return facts;
}

std::vector<FoundAdapter> find_adapters() {
  // Never released: that unloads the drivers, and what they keep in globals is then lost.
  static WGPUInstance instance = make_instance();
  if (instance == nullptr) return {};
  std::vector<WGPUAdapter> handles(wgpuInstanceEnumerateAdapters(instance, nullptr, nullptr));
  if (handles.empty()) return {};
  wgpuInstanceEnumerateAdapters(instance, nullptr, handles.data());
  std::vector<FoundAdapter> found;
  for (WGPUAdapter handle : handles) {
    if (handle != nullptr) found.push_back({AdapterRef(handle), describe(handle)});
  }
  rank_adapters(found, &FoundAdapter::facts);
  return found;
}

}  // namespace myelin::webgpu
