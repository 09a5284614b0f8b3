// Users' own shaders. They declare their own bindings, so what WebGPU forbids is refused.
#pragma once

#include "backends/webgpu/launch.hpp"

namespace myelin::webgpu {

/// See WebGpuDevice::compile. Null if `read` gives nothing.
std::shared_ptr<const detail::Program> compile_program(
    const std::shared_ptr<detail::Device>& owner, Gpu& gpu, std::string_view source,
    const std::function<std::optional<Interface>()>& read);

void add_user_kernels(detail::OpTable& table);

}  // namespace myelin::webgpu
