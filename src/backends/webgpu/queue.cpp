#include "backends/webgpu/queue.hpp"

#include <algorithm>
#include <cstring>

#include "backends/webgpu/launch.hpp"

namespace myelin::webgpu {
namespace {

constexpr std::size_t kMostPendingCommands = 1024;
constexpr std::size_t kStagingBytes = std::size_t{32} << 20;
constexpr std::size_t kMostStagedBytes = 4 * kStagingBytes;

/// A copy moves whole words, so a kernel puts up to three bytes into theirs.
void patch(Engine& engine, Batch& batch, const std::byte* from, std::byte* to, std::size_t bytes) {
  if (bytes == 0) return;
  const std::size_t before = std::bit_cast<std::uintptr_t>(to) % kWordBytes;
  std::uint32_t word = 0;
  std::memcpy(&word, from, bytes);
  const std::uint32_t mask = (1U << 8 * bytes) - 1;
  Job{engine, batch}.launch(
      {.file = "common/patch",
       .arrays = {writes("word", reinterpret_cast<std::uint32_t*>(to - before), 1)},
       .parameters = {{"bits", word << 8 * before}, {"mask", mask << 8 * before}},
       .groups = 1});
}

void stage(Engine& engine, Batch& batch, const std::byte* from, std::byte* to, std::size_t bytes) {
  if (bytes == 0) return;
  const Range range = engine.memory.locate("the destination", to, bytes, WGPUBufferUsage_CopyDst);
  BufferRef staging =
      engine.gpu.make_buffer(bytes, WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc, true);
  std::memcpy(engine.gpu.mapped(staging, bytes, true), from, bytes);
  engine.gpu.unmap(staging);
  batch.commands.emplace_back(
      Copy{std::move(staging), 0, BufferRef::shared(range.buffer), range.offset, bytes});
}

bool has_our_kernels(const Batch& batch) { return !batch.parameters.empty(); }

}  // namespace

void Queue::add(const std::function<void(Batch&)>& fill) {
  {
    const std::scoped_lock lock(engine_.gpu.mutex());
    const std::size_t commands = pending_.commands.size();
    const std::size_t parameters = pending_.parameters.size();
    try {
      fill(pending_);
    } catch (...) {
      pending_.commands.resize(commands);
      pending_.parameters.resize(parameters);
      throw;
    }
    if (callers_ && !is_capturing_) engine_.record(std::exchange(pending_, {}), callers_.get());
  }
  if (pending_.commands.size() >= kMostPendingCommands && !is_capturing_) submit();
}

Batch Queue::capture(const std::function<void()>& queue) {
  Batch earlier = std::exchange(pending_, {});
  is_capturing_ = true;
  queue();
  is_capturing_ = false;
  return std::exchange(pending_, std::move(earlier));
}

void Queue::upload(const std::byte* from, void* to, std::size_t bytes) {
  auto* place = static_cast<std::byte*>(to);
  add([&](Batch& batch) {
    engine_.memory.locate("the destination", to, bytes, WGPUBufferUsage_CopyDst);
    const std::size_t head = std::min(bytes, -std::bit_cast<std::uintptr_t>(to) % kWordBytes);
    const std::size_t tail = (bytes - head) % kWordBytes;
    patch(engine_, batch, from, place, head);
    patch(engine_, batch, from + bytes - tail, place + bytes - tail, tail);
    from += head;
    place += head;
    bytes -= head + tail;
  });
  for (std::size_t done = 0; done < bytes; done += kStagingBytes) {
    const std::size_t part = std::min(bytes - done, kStagingBytes);
    add([&](Batch& batch) { stage(engine_, batch, from + done, place + done, part); });
    count_staged(part);
  }
}

void Queue::download(const void* from, std::byte* to, std::size_t bytes) {
  require_own("download");
  Range range;
  BufferRef source;
  add([&](Batch&) {
    range = engine_.memory.locate("the source", from, bytes, WGPUBufferUsage_CopySrc);
    source = BufferRef::shared(range.buffer);
  });
  try {
    for (std::size_t done = 0; done < bytes; done += kStagingBytes) {
      const std::size_t part = std::min(bytes - done, kStagingBytes);
      read(source, range.offset + done, to + done, part);
      count_staged(part);
    }
  } catch (...) {
    // The caller may free that memory now.
    std::erase_if(arrivals_, [&](const Arrival& each) {
      return std::less_equal()(to, each.to) && std::less()(each.to, to + bytes);
    });
    throw;
  }
}

void Queue::read(const BufferRef& from, std::uint64_t offset, std::byte* to, std::size_t bytes) {
  const std::scoped_lock lock(engine_.gpu.mutex());
  const std::size_t skipped = offset % kWordBytes;
  const std::size_t size = round_up(skipped + bytes, kWordBytes);
  const BufferRef staging =
      engine_.gpu.make_buffer(size, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  pending_.commands.emplace_back(Copy{from, offset - skipped, staging, 0, size});
  arrivals_.push_back({staging, skipped, to, bytes});
}

void Queue::count_staged(std::size_t bytes) {
  staged_bytes_ += bytes;
  if (staged_bytes_ >= kMostStagedBytes && !callers_) synchronize();
}

void Queue::require_own(const char* call) const {
  if (callers_) refuse(call, ": this stream records into your encoder, which only you can submit");
}

void Queue::submit() {
  require_own("submit");
  if (pending_.commands.empty()) return;
  try {
    if (engine_.traits.caps_loops && has_our_kernels(pending_)) {
      read(engine_.cut_flag, 0, reinterpret_cast<std::byte*>(&cuts_.emplace_back()), kWordBytes);
      pending_.commands.emplace_back(Copy{engine_.zeros, 0, engine_.cut_flag, 0, kWordBytes});
    }
    const std::scoped_lock lock(engine_.gpu.mutex());
    in_flight_ = engine_.submit(std::exchange(pending_, {}));
  } catch (...) {
    // The caller may free the memory that these were bound for.
    pending_ = {};
    arrivals_.clear();
    throw;
  }
}

void Queue::synchronize() {
  require_own("synchronize");
  submit();
  const std::vector<Arrival> arrivals = std::exchange(arrivals_, {});
  const std::deque<std::uint32_t> cuts = std::exchange(cuts_, {});
  staged_bytes_ = 0;
  if (const auto submission = std::exchange(in_flight_, std::nullopt))
    engine_.gpu.wait(*submission);
  if (arrivals.empty()) return;

  std::vector<BufferRef> buffers(arrivals.size());
  std::ranges::transform(arrivals, buffers.begin(), &Arrival::staging);
  engine_.gpu.map(buffers);
  for (const auto& [staging, skipped, to, bytes] : arrivals) {
    const std::size_t size = round_up(skipped + bytes, kWordBytes);
    std::memcpy(to, engine_.gpu.mapped(staging, size, false) + skipped, bytes);
  }
  if (std::ranges::any_of(cuts, std::identity())) {
    refuse_past_limit(
        "this adapter cut a kernel's loops short, here or in your encoder, so its result is "
        "wrong; ",
        "use shorter rows, or another backend");
  }
}

}  // namespace myelin::webgpu
