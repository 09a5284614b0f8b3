// A stream. It gathers work, since a submission costs as much as many dispatches.
#pragma once

#include <deque>

#include "backends/webgpu/engine.hpp"

namespace myelin::webgpu {

/// Its members take the Gpu's mutex themselves.
class Queue {
 public:
  explicit Queue(Engine& engine, CommandEncoderRef callers = {})
      : engine_(engine), callers_(std::move(callers)) {}

  WGPUCommandEncoder callers_encoder() const { return callers_.get(); }

  /// Queues what `fill` puts in a batch, or nothing if it throws.
  void add(const std::function<void(Batch&)>& fill);
  /// What `queue` adds, which is not run.
  Batch capture(const std::function<void()>& queue);

  void upload(const std::byte* from, void* to, std::size_t bytes);
  void download(const void* from, std::byte* to, std::size_t bytes);
  /// Copies whole words of any buffer to the host by the next synchronize().
  void read(const BufferRef& from, std::uint64_t offset, std::byte* to, std::size_t bytes);

  void submit();
  void synchronize();

 private:
  /// Bytes on their way to the host.
  struct Arrival {
    BufferRef staging;
    std::size_t skipped;
    std::byte* to;
    std::size_t bytes;
  };

  void require_own(const char* call) const;
  /// Keeps the staging memory bounded, however much is copied.
  void count_staged(std::size_t bytes);

  Engine& engine_;
  CommandEncoderRef callers_;
  Batch pending_;
  bool is_capturing_ = false;
  std::optional<WGPUSubmissionIndex> in_flight_;
  std::vector<Arrival> arrivals_;
  std::size_t staged_bytes_ = 0;
  /// A copy of the engine's flag after each submission.
  std::deque<std::uint32_t> cuts_;
};

}  // namespace myelin::webgpu
