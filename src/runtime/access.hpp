// The library's own way into the public classes.
#pragma once

#include <memory>
#include <vector>

#include <myelin/context.hpp>

#include "runtime/device.hpp"

namespace myelin::detail {

struct StreamState {
  StreamState(std::shared_ptr<Device> on, void* native_handle, bool owns_handle)
      : device(std::move(on)), handle(native_handle), owned(owns_handle) {}
  ~StreamState();
  StreamState(const StreamState&) = delete;
  StreamState& operator=(const StreamState&) = delete;

  /// At least `bytes` of scratch memory, aligned to kDeviceAlignment.
  std::byte* workspace(std::size_t bytes);
  void reserve(std::size_t bytes);

  std::shared_ptr<Device> device;
  void* handle;
  bool owned;
  /// The harness forces each variant of a kernel, and learns from the entry how many there are.
  int variant = kAutomaticVariant;
  const OpEntry* last_entry = nullptr;

  View<std::byte> lent;
  /// The last is in use. Outgrown ones are kept, since a captured graph may still point to them.
  std::vector<Allocation> workspaces;
  std::size_t reserved_bytes = 0;
};

Allocation allocate_on(const std::shared_ptr<Device>& device, std::size_t bytes);

struct Access {
  /// Throws for a stream that was moved from.
  static StreamState& state(const Stream& stream);
  static Device& device(const Context& context) { return *context.device_; }

  /// Null for a view of the caller's own pointer.
  template <class T>
  static const Device* owner(View<T> view) {
    return view.owner_;
  }
};

}  // namespace myelin::detail
