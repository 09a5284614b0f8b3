#include "backends/webgpu/timing.hpp"

namespace myelin::webgpu {
namespace {

/// WebGPU's query sets hold 4096 times.
constexpr std::size_t kMostIntervals = 2048;

class Stopwatch {
 public:
  Stopwatch(Engine& engine, std::size_t intervals) : engine_(engine) {
    Gpu& gpu = engine.gpu;
    if (!gpu.facts().timestamps) refuse_past_limit("this device has no timestamps");
    if (intervals > kMostIntervals)
      refuse_past_limit("there are ", intervals, " steps to time; the limit is ", kMostIntervals);
    const auto count = static_cast<std::uint32_t>(2 * std::max<std::size_t>(intervals, 1));
    const WGPUQuerySetDescriptor descriptor{.type = WGPUQueryType_Timestamp, .count = count};
    const std::scoped_lock lock(gpu.mutex());
    queries_ = gpu.checked(Error::Kind::Driver, "making timestamps", [&] {
      return QuerySetRef(wgpuDeviceCreateQuerySet(gpu.device(), &descriptor));
    });
    resolved_ = gpu.make_buffer(count * sizeof(std::uint64_t),
                                WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc);
  }

  void time(Batch& batch, std::size_t interval, const Batch& work) const {
    batch.commands.emplace_back(Timed{queries_, static_cast<std::uint32_t>(2 * interval)});
    batch.append(work);
    batch.commands.emplace_back(Timed{});
  }

  /// In the batch that took the times, since resolving one that was never taken can hang a device.
  void stop(Batch& batch) const { batch.commands.emplace_back(Resolve{queries_, resolved_}); }

  void read(std::span<double> microseconds) const {
    if (microseconds.empty()) return;
    std::vector<std::uint64_t> ticks(2 * microseconds.size());
    const auto bytes = std::as_writable_bytes(std::span(ticks));
    Queue queue(engine_);
    queue.read(resolved_, 0, bytes.data(), bytes.size());
    queue.synchronize();
    const double tick = 1e-3 * wgpuQueueGetTimestampPeriod(engine_.gpu.queue());
    for (std::size_t i = 0; i < microseconds.size(); ++i) {
      const std::uint64_t start = ticks[2 * i];
      microseconds[i] = tick * static_cast<double>(std::max(ticks[2 * i + 1], start) - start);
    }
  }

 private:
  Engine& engine_;
  QuerySetRef queries_;
  BufferRef resolved_;
};

class BatchChain final : public detail::Chain {
 public:
  BatchChain(Engine& engine, std::span<const detail::Step> steps, bool timed) {
    if (timed) stopwatch_.emplace(engine, steps.size());
    Queue queue(engine);
    for (std::size_t i = 0; i < steps.size(); ++i) {
      Status failure;
      const Batch step = queue.capture([&] { failure = steps[i](&queue); });
      if (failure) throw Stop{*failure};
      stopwatch_ ? stopwatch_->time(batch_, i, step) : batch_.append(step);
    }
    if (stopwatch_ && !steps.empty()) stopwatch_->stop(batch_);
  }

  Status replay(void* stream) override {
    return status_of([&] {
      Queue& queue = *static_cast<Queue*>(stream);
      queue.add([&](Batch& batch) { batch.append(batch_); });
      if (queue.callers_encoder() == nullptr) queue.submit();
    });
  }

  Status read_times(std::span<double> microseconds) override {
    return status_of([&] {
      if (stopwatch_) stopwatch_->read(microseconds);
    });
  }

 private:
  Batch batch_;
  std::optional<Stopwatch> stopwatch_;
};

}  // namespace

std::unique_ptr<detail::Chain> make_batch_chain(Engine& engine, std::span<const detail::Step> steps,
                                                bool timed) {
  return std::make_unique<BatchChain>(engine, steps, timed);
}

void time_replays(Engine& engine, Queue& stream, const std::function<void()>& queue,
                  std::span<double> microseconds) {
  const Stopwatch stopwatch(engine, microseconds.size());
  const Batch work = stream.capture(queue);
  stream.add([&](Batch& batch) {
    batch.append(work);
    for (std::size_t i = 0; i < microseconds.size(); ++i) stopwatch.time(batch, i, work);
    if (!microseconds.empty()) stopwatch.stop(batch);
  });
  stream.synchronize();
  stopwatch.read(microseconds);
}

}  // namespace myelin::webgpu
