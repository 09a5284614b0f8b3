#include "backends/webgpu/bindings.hpp"

#include <algorithm>

namespace myelin::webgpu {
namespace {

constexpr std::size_t kQuadBytes = 16;
constexpr std::uint64_t kLooseBytes = 64;

Range range_of(Engine& engine, const Array& array, std::size_t index) {
  if (array.data == nullptr) {
    const BufferRef& stand_in = array.use == Array::Use::Read ? engine.zeros : engine.sink;
    return {stand_in.get(), index * kStandInBytes, kQuadBytes};
  }
  if (array.data == &engine.plan) return {engine.plan.get(), 0, array.bytes};
  return engine.memory.locate(array.name, array.data, array.bytes, WGPUBufferUsage_Storage);
}

/// Whether one binding cannot span both, and two would not overlap.
bool must_part(const Range& a, const Range& b, std::uint64_t alignment, std::uint64_t most) {
  const auto& [low, high] = a.offset < b.offset ? std::tie(a, b) : std::tie(b, a);
  return round_up(low.end(), alignment) <= high.offset &&
         high.end() - low.offset + 2 * alignment > most;
}

void loosen(Range& range, std::uint64_t most) {
  const std::uint64_t after = wgpuBufferGetSize(range.buffer) - range.end();
  range.size += std::min({after, most - range.size, kLooseBytes}) / kQuadBytes * kQuadBytes;
}

}  // namespace

Bindings::Bindings(Engine& engine, std::span<const Array> arrays, bool is_loose) {
  const Limits& limits = engine.gpu.limits();
  std::vector<Range> ranges;
  // One array that is not aligned makes all of them words, which keeps the pipelines few.
  bool quads = true;
  for (const Array& array : arrays) {
    const Range range = ranges.emplace_back(range_of(engine, array, ranges.size()));
    quads &= !array.quads || (range.offset % kQuadBytes == 0 &&
                              round_up(range.end(), kQuadBytes) <= wgpuBufferGetSize(range.buffer));
  }
  const auto is_written = [&](WGPUBuffer buffer) {
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      if (ranges[i].buffer == buffer && arrays[i].use != Array::Use::Read) return true;
    }
    return false;
  };

  // Offsets in bytes are 32-bit.
  const std::uint64_t most = std::min<std::uint64_t>(limits.storage_binding_bytes, 0xFFFFFFF0);
  const std::uint64_t alignment = std::max<std::uint64_t>(limits.storage_alignment, kQuadBytes);
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const Range& range = ranges[i];
    const bool shares = arrays[i].data != nullptr && is_written(range.buffer);
    const auto found = std::ranges::find_if(list, [&](const Shared& each) {
      return shares && each.range.buffer == range.buffer &&
             !must_part(each.range, range, alignment, most);
    });
    places.push_back({static_cast<std::uint32_t>(found - list.begin()), 0});
    Shared& shared = found != list.end() ? *found : list.emplace_back(range, arrays[i].use, quads);
    const std::uint64_t end = std::max(shared.range.end(), range.end());
    shared.range.offset = std::min(shared.range.offset, range.offset / alignment * alignment);
    shared.range.size = end - shared.range.offset;
    shared.use =
        std::max({shared.use, arrays[i].use, shares ? Array::Use::Write : Array::Use::Read});
    shared.quads &= arrays[i].quads;
  }

  for (std::size_t i = 0; i < arrays.size(); ++i) {
    Shared& shared = list[places[i].binding];
    shared.range.size = round_up(shared.range.size, shared.quads ? kQuadBytes : kWordBytes);
    if (shared.range.size > most) {
      refuse_past_limit(arrays[i].name, " needs a binding of ", shared.range.size,
                        " bytes, but the adapter's limit is ", most);
    }
    places[i].offset = static_cast<std::uint32_t>(ranges[i].offset - shared.range.offset);
  }
  if (is_loose) {
    for (Shared& shared : list) loosen(shared.range, most);
  }
  // One more is the engine's flag.
  if (list.size() + 1 > limits.storage_bindings) {
    refuse_past_limit("the kernel needs ", list.size() + 1,
                      " storage bindings, but the device has ", limits.storage_bindings);
  }
}

}  // namespace myelin::webgpu
