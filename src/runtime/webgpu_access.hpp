#pragma once

#include "runtime/access.hpp"
#include "runtime/errors.hpp"
#include "runtime/webgpu.hpp"

namespace myelin::detail {

/// Refuses a device of another backend.
inline WebGpuDevice& webgpu_device(const char* call, Device& device) {
  if (const Backend backend = device.info().backend; backend != Backend::WebGpu)
    refuse(call, ": this needs the webgpu backend, but the context has ", to_string(backend));
  return static_cast<WebGpuDevice&>(device);
}

}  // namespace myelin::detail
