#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <ranges>
#include <type_traits>
#include <vector>

#include <myelin/buffer.hpp>
#include <myelin/capabilities.hpp>
#include <myelin/stream.hpp>

namespace myelin {

struct ContextOptions {
  Policy policy = Policy::PreferGpu;
  /// This backend or an Error, never a fallback. Without it the policy chooses.
  std::optional<Backend> backend = std::nullopt;
  /// The CUDA device's ordinal, or the place of an adapter in webgpu::adapters().
  int device = 0;
  /// Threads of the CPU backend, at most 1024. 0 means one for each core that the process may use.
  std::size_t cpu_threads = 0;
  /// Whether the policy may choose the webgpu backend where CUDA cannot be had.
  Accuracy accuracy = Accuracy::Exact;
};

/// A backend and its device. Copies share them.
///
/// Any number of threads may use a context at once, for its members, for calls on host spans and
/// for calls on streams of their own. Calls leave the thread's current CUDA device and FPU mode as
/// they found them.
class Context {
 public:
  explicit Context(const ContextOptions& options = {});
  explicit Context(Policy policy) : Context(ContextOptions{.policy = policy}) {}
  explicit Context(Backend backend) : Context(ContextOptions{.backend = backend}) {}
  // Moving copies, so that no context is ever empty.
  Context(const Context&) = default;
  Context& operator=(const Context&) = default;
  ~Context() = default;

  Backend backend() const { return capabilities_->backend; }
  const Capabilities& capabilities() const { return *capabilities_; }

  /// A new stream. It does not wait for CUDA's default stream.
  Stream create_stream() const;
  /// Queues work on the caller's cudaStream_t, which may be the null stream. On the CPU it is null.
  /// On WebGPU it is a WGPUCommandEncoder, or null for a new stream.
  Stream wrap_stream(void* native_handle) const;

  /// Uninitialised memory. After an Error of kind OutOfMemory the context still works.
  template <class T>
  Buffer<T> allocate(std::size_t count) const {
    return Buffer<T>(allocate_bytes(count, sizeof(T)), count);
  }

  /// A device copy of a vector, span or array, complete on return.
  template <std::ranges::contiguous_range Range>
  auto upload(const Range& values) const {
    auto buffer = allocate<std::ranges::range_value_t<Range>>(std::ranges::size(values));
    Stream stream = create_stream();
    stream.upload({std::ranges::data(values), buffer.size()}, buffer.view());
    stream.synchronize();
    return buffer;
  }

  /// A host copy. Synchronize the stream that writes the memory first.
  template <class T>
  auto download(View<T> view) const {
    std::vector<std::remove_const_t<T>> values(view.size());
    Stream stream = create_stream();
    stream.download(view, values);
    stream.synchronize();
    return values;
  }
  template <class T>
  std::vector<T> download(const Buffer<T>& buffer) const {
    return download(buffer.view());
  }

 private:
  friend struct detail::Access;

  Context(std::shared_ptr<detail::Device> device, std::shared_ptr<const Capabilities> capabilities)
      : device_(std::move(device)), capabilities_(std::move(capabilities)) {}

  detail::Allocation allocate_bytes(std::size_t count, std::size_t element_bytes) const;

  std::shared_ptr<detail::Device> device_;
  std::shared_ptr<const Capabilities> capabilities_;
};

/// The library's version, such as "0.1.0".
const char* version();

}  // namespace myelin
