#include <myelin/stream.hpp>

#include <algorithm>

#include "runtime/trace.hpp"
#include "runtime/webgpu_access.hpp"

namespace myelin {
namespace detail {
namespace {

void require_owner(const char* call, const Device* owner, const Device& device) {
  if (owner != nullptr && owner != &device) refuse(call, ": the memory is another context's");
}

void require_running(const char* call, const StreamState& state) {
  if (state.noted) refuse(call, ": a recorder's stream neither copies nor waits");
}

}  // namespace

StreamState::~StreamState() {
  if (!owned) return;
  // A failure here has nobody to go to; synchronize() is how callers learn of one.
  device->synchronize(handle);
  device->destroy_stream(handle);
}

void StreamState::reserve(std::size_t bytes) {
  // A chain gets a workspace of its own, once its size is known.
  if (bytes <= reserved_bytes || noted) return;
  if (device->is_capturing(handle)) {
    refuse("this call needs ", bytes, " bytes of workspace, which cannot be allocated during ",
           "graph capture; call reserve_workspace before the capture begins");
  }
  // Growing by half keeps all the outgrown workspaces within twice the size of the last.
  std::size_t grown = std::max(bytes, reserved_bytes + reserved_bytes / 2);
  try {
    workspaces.push_back(allocate_on(device, grown));
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::OutOfMemory || grown == bytes) throw;
    grown = bytes;
    workspaces.push_back(allocate_on(device, grown));
  }
  reserved_bytes = grown;
}

std::byte* StreamState::workspace(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  const View<std::byte> memory = borrow ? borrow(bytes + kDeviceAlignment - 1) : lent;
  if (memory.empty()) {
    reserve(bytes);
    return static_cast<std::byte*>(workspaces.back().memory.get());
  }
  void* start = memory.data();
  std::size_t room = memory.size();
  if (std::align(kDeviceAlignment, bytes, start, room) == nullptr) {
    refuse("the workspace has ", memory.size(), " bytes, but this call needs ",
           bytes + kDeviceAlignment - 1);
  }
  return static_cast<std::byte*>(start);
}

StreamState& Access::state(const Stream& stream) {
  if (!stream.state_) refuse("the stream was moved from");
  return *stream.state_;
}

}  // namespace detail

using detail::Access;

Stream::Stream(std::unique_ptr<detail::StreamState> state) : state_(std::move(state)) {}
Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

void* Stream::native_handle() const {
  const detail::StreamState& state = Access::state(*this);
  if (state.device->info().backend != Backend::WebGpu) return state.handle;
  return detail::webgpu_device("native_handle", *state.device).encoder_of(state.handle);
}

void Stream::synchronize() {
  const detail::TraceRange range("synchronize");
  const detail::StreamState& state = Access::state(*this);
  detail::require_running("synchronize", state);
  detail::check(state.device->synchronize(state.handle));
}

void Stream::reserve_workspace(std::size_t bytes) { Access::state(*this).reserve(bytes); }

void Stream::use_workspace(View<std::byte> memory) {
  detail::StreamState& state = Access::state(*this);
  detail::require_owner("use_workspace", Access::owner(memory), *state.device);
  if (memory.data() == nullptr && !memory.empty()) detail::refuse("use_workspace: null pointer");
  state.lent = memory;
}

void Stream::copy(const Copy& request) {
  const bool uploads = request.direction == Direction::ToDevice;
  const char* name = uploads ? "upload" : "download";
  const detail::TraceRange range(name);
  const detail::StreamState& state = Access::state(*this);
  detail::require_running(name, state);
  if (request.count > request.capacity) {
    detail::refuse(name, ": ", request.count, " elements do not fit in ", request.capacity);
  }
  if (request.count == 0) return;
  if (request.from == nullptr || request.to == nullptr) detail::refuse(name, ": null pointer");
  detail::require_owner(name, request.owner, *state.device);

  const auto transfer = uploads ? &detail::Device::upload : &detail::Device::download;
  const std::size_t bytes = request.count * request.element_bytes;
  detail::check((*state.device.*transfer)(state.handle, request.from, request.to, bytes));
}

}  // namespace myelin
