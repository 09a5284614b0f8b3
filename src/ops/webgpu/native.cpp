// The caller's own buffers, and the handles of ours.
#include "runtime/webgpu_access.hpp"

namespace myelin {

using detail::Access;

detail::Allocation detail::WebGpuAccess::wrap_bytes(const Context& context, void* buffer,
                                                    std::size_t& bytes) {
  const std::shared_ptr<Device> device = Access::shared_device(context);
  if (buffer == nullptr) refuse("wrap_buffer: the buffer is null");
  void* memory = nullptr;
  check(webgpu_device("wrap_buffer", *device).wrap_buffer(buffer, &memory, bytes));
  return {std::shared_ptr<void>(memory, [device](void* held) { device->release(held); }),
          device.get()};
}

const detail::Bytes& detail::WebGpuAccess::bytes(const webgpu::Binding& binding) {
  return binding.bytes_;
}

const std::shared_ptr<const detail::Program>& detail::WebGpuAccess::program(
    const webgpu::Kernel& kernel) {
  return kernel.program_;
}

void* webgpu::native_device(const Context& context) {
  return detail::webgpu_device("native_device", Access::device(context)).native_device();
}

webgpu::NativeRange webgpu::native_range(const Context& context, const Binding& memory) {
  NativeRange range;
  detail::check(detail::webgpu_device("native_range", Access::device(context))
                    .locate(detail::WebGpuAccess::bytes(memory).data, range));
  return range;
}

std::string_view webgpu::to_string(AdapterKind kind) {
  if (kind == AdapterKind::Discrete) return "discrete";
  if (kind == AdapterKind::Integrated) return "integrated";
  return kind == AdapterKind::Software ? "software" : "other";
}

}  // namespace myelin
