#pragma once

#include <vector>

#include "backends/webgpu/handles.hpp"

namespace myelin::webgpu {

inline const auto kSubgroupFeature = static_cast<WGPUFeatureName>(WGPUNativeFeature_Subgroup);

struct FoundAdapter {
  AdapterRef handle;
  Adapter facts;
};

/// The best first.
std::vector<FoundAdapter> find_adapters();

/// With the device's features and limits, if there is one.
Adapter describe(WGPUAdapter adapter, WGPUDevice device = nullptr);

}  // namespace myelin::webgpu
