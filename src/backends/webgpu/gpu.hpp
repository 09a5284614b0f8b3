// A WGPUDevice and its queue, whose errors are thrown and whose loss is remembered.
#pragma once

#include <mutex>

#include "backends/webgpu/handles.hpp"

namespace myelin::webgpu {

class Gpu {
 public:
  /// Opens a device with all of the adapter's limits.
  explicit Gpu(WGPUAdapter adapter);
  Gpu(WGPUAdapter adapter, WGPUDevice callers);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  WGPUDevice device() const { return device_.get(); }
  WGPUQueue queue() const { return queue_.get(); }
  const Adapter& facts() const { return facts_; }
  const Limits& limits() const { return facts_.limits; }

  /// Error scopes belong to the device and not to a thread, so all but wait() need this held.
  std::mutex& mutex() { return mutex_; }

  /// Runs calls of wgpu-native, and throws the first error of theirs as "ACTION failed".
  template <class Calls>
  auto checked(Error::Kind kind, std::string_view action, const Calls& calls) {
    Scopes scopes(*this);
    auto result = calls();
    scopes.check(kind, action);
    return result;
  }

  BufferRef make_buffer(std::size_t bytes, WGPUBufferUsage usage, bool mapped = false);
  /// Of a buffer that is mapped.
  std::byte* mapped(const BufferRef& buffer, std::size_t bytes, bool to_write);
  void unmap(const BufferRef& buffer);
  /// Maps buffers for reading, once the work that was submitted on them is done. It waits, and
  /// takes the mutex itself.
  void map(std::span<const BufferRef> buffers);

  WGPUSubmissionIndex submit(const CommandBufferRef& commands);
  void wait(WGPUSubmissionIndex submission);

 private:
  class Scopes {
   public:
    explicit Scopes(Gpu& gpu);
    Scopes(const Scopes&) = delete;
    Scopes& operator=(const Scopes&) = delete;
    ~Scopes() { close(); }

    void check(Error::Kind kind, std::string_view action);

   private:
    void close();

    Gpu& gpu_;
    int open_ = 0;
    WGPUErrorType type_ = WGPUErrorType_NoError;
    std::string message_;
  };

  /// The device's callback holds on to this for as long as the caller holds the device.
  struct Loss;

  void require_alive() const;
  [[noreturn]] void lose(const std::string& why);
  /// Returns when the queue is empty or a moment has passed, without sleeping.
  void watch_briefly();
  void poll(const WGPUSubmissionIndex* submission);

  std::mutex mutex_;
  std::shared_ptr<Loss> loss_;
  DeviceRef device_;
  QueueRef queue_;
  Adapter facts_;
};

}  // namespace myelin::webgpu
