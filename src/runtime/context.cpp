// All of Context but its constructor, which chooses among the backends and so lives above them.
#include <myelin/context.hpp>

#include "runtime/trace.hpp"
#include "runtime/webgpu_access.hpp"

namespace myelin {
namespace detail {

Allocation allocate_on(const std::shared_ptr<Device>& device, std::size_t bytes) {
  if (bytes == 0) return {nullptr, device.get()};
  const TraceRange range("allocate");
  void* memory = nullptr;
  ++device->allocations;
  check(device->allocate(bytes, &memory));
  return {std::shared_ptr<void>(memory, [device](void* held) { device->release(held); }),
          device.get()};
}

void check_subview(std::size_t size, std::size_t offset, std::size_t count) {
  if (offset > size || count > size - offset) {
    refuse("subview: ", count, " elements from ", offset, " do not fit in ", size);
  }
}

}  // namespace detail

const char* version() { return MYELIN_VERSION; }

Stream Context::create_stream() const {
  auto state = std::make_unique<detail::StreamState>(device_, nullptr, false);
  detail::check(device_->create_stream(&state->handle));
  state->owned = true;
  return Stream(std::move(state));
}

Stream Context::wrap_stream(void* native_handle) const {
  if (backend() == Backend::Cpu && native_handle != nullptr) {
    detail::refuse("wrap_stream: this context computes on the CPU, so it cannot use a CUDA stream");
  }
  auto state = std::make_unique<detail::StreamState>(device_, native_handle, false);
  if (backend() == Backend::WebGpu) {
    if (native_handle == nullptr) return create_stream();
    detail::check(
        detail::webgpu_device("wrap_stream", *device_).wrap_encoder(native_handle, &state->handle));
    state->owned = true;
  }
  return Stream(std::move(state));
}

detail::Allocation Context::allocate_bytes(std::size_t count, std::size_t element_bytes) const {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, element_bytes, &bytes)) {
    detail::refuse("allocate: ", count, " elements of ", element_bytes, " bytes pass 2^64 bytes");
  }
  return detail::allocate_on(device_, bytes);
}

}  // namespace myelin
