#include <dlfcn.h>

#include "backends/select.hpp"
#include "runtime/access.hpp"
#include "runtime/errors.hpp"
#include "runtime/parts.hpp"
#include "runtime/webgpu.hpp"

namespace myelin {
namespace detail {
namespace {

[[noreturn]] void unavailable(Reason reason, const std::string& why) {
  throw Error(Error::Kind::Unavailable, reason,
              concat("the webgpu backend is unavailable (", to_string(reason), "): ", why));
}

const WebGpuModule& webgpu_module() {
  if (MYELIN_HAS_WEBGPU == 0) unavailable(Reason::WebGpuNotBuilt, "this build has no wgpu-native");
  // Never closed: drivers leave threads and thread-local destructors behind.
  void* library = dlopen(private_part("webgpu.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, kWebGpuModuleEntry) : nullptr;
  if (entry == nullptr)
    unavailable(Reason::DriverRuntimeFailure, concat("its module did not load: ", dlerror()));
  const WebGpuModule& module = *reinterpret_cast<decltype(&myelin_webgpu_module)>(entry)();
  if (std::string_view(module.version) != version()) {
    unavailable(Reason::DriverRuntimeFailure,
                concat("its module is of version ", module.version, ", not ", version()));
  }
  return module;
}

Selection selection_of(const Status& failure, const std::shared_ptr<WebGpuDevice>& device) {
  if (failure) unavailable(failure->reason.value_or(Reason::DriverRuntimeFailure), failure->text);
  return {device,
          {.backend = Backend::WebGpu,
           .device_name = device->adapter().name,
           .adapter = device->adapter()}};
}

}  // namespace

Selection open_webgpu(std::size_t index) {
  std::shared_ptr<WebGpuDevice> device;
  return selection_of(webgpu_module().open(index, device), device);
}

}  // namespace detail

std::vector<webgpu::Adapter> webgpu::adapters() { return detail::webgpu_module().adapters(); }

Context webgpu::wrap_device(void* adapter, void* device) {
  if (adapter == nullptr || device == nullptr) detail::refuse("wrap_device: a handle is null");
  std::shared_ptr<detail::WebGpuDevice> wrapped;
  detail::Selection selection =
      detail::selection_of(detail::webgpu_module().wrap(adapter, device, wrapped), wrapped);
  return detail::Access::context(std::move(selection.device), std::move(selection.capabilities));
}

}  // namespace myelin
