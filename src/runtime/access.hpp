// The library's own way into the public classes.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <myelin/context.hpp>

#include "runtime/device.hpp"

namespace myelin::detail {

/// A checked call that a recorder keeps for later.
struct NotedCall {
  const char* name;
  const OpEntry* entry;
  /// A copy of the op's struct, which therefore may point to nothing but device memory.
  std::shared_ptr<const void> op;
  Call call;
  /// What it needs of the chain's own workspace.
  std::size_t workspace_bytes;
};

struct StreamState {
  StreamState(std::shared_ptr<Device> on, void* native_handle, bool owns_handle)
      : device(std::move(on)), handle(native_handle), owned(owns_handle) {}
  ~StreamState();
  StreamState(const StreamState&) = delete;
  StreamState& operator=(const StreamState&) = delete;

  /// At least `bytes` of scratch memory, aligned to kDeviceAlignment.
  std::byte* workspace(std::size_t bytes);
  void reserve(std::size_t bytes);
  /// Whether calls are kept for later, by a recorder or by the caller's own graph capture.
  bool is_capturing() const { return noted || device->is_capturing(handle); }

  std::shared_ptr<Device> device;
  void* handle;
  bool owned;
  /// The harness forces each variant of a kernel, and learns from the entry how many there are.
  int variant = kAutomaticVariant;
  const OpEntry* last_entry = nullptr;

  /// Set on a recorder's stream.
  std::optional<std::vector<NotedCall>> noted;

  View<std::byte> lent;
  /// If set, it lends so many bytes to each call that needs a workspace.
  std::function<View<std::byte>(std::size_t)> borrow;
  /// The last is in use. Outgrown ones are kept, since a captured graph may still point to them.
  std::vector<Allocation> workspaces;
  std::size_t reserved_bytes = 0;
};

Allocation allocate_on(const std::shared_ptr<Device>& device, std::size_t bytes);

struct Access {
  /// Throws for a stream that was moved from.
  static StreamState& state(const Stream& stream);
  static Device& device(const Context& context) { return *context.device_; }
  static const std::shared_ptr<Device>& shared_device(const Context& context) {
    return context.device_;
  }
  static Context context(std::shared_ptr<Device> device, Capabilities capabilities) {
    return {std::move(device), std::make_shared<const Capabilities>(std::move(capabilities))};
  }

  /// Null for a view of the caller's own pointer.
  template <class T>
  static const Device* owner(View<T> view) {
    return view.owner_;
  }
};

}  // namespace myelin::detail
