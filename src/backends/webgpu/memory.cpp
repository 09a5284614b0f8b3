#include "backends/webgpu/memory.hpp"

#include <sys/mman.h>

namespace myelin::webgpu {
namespace {

/// So that a kernel may take a buffer's last elements as a vec4.
constexpr std::size_t kSizeStep = 16;

const char* name_of(WGPUBufferUsage usage) {
  if (usage == WGPUBufferUsage_Storage) return "Storage";
  if (usage == WGPUBufferUsage_Uniform) return "Uniform";
  return usage == WGPUBufferUsage_CopySrc ? "CopySrc" : "CopyDst";
}

}  // namespace

void* Memory::allocate(std::size_t bytes) {
  const std::uint64_t most = gpu_.limits().buffer_bytes / kSizeStep * kSizeStep;
  if (bytes > most) {
    throw Stop{{Error::Kind::OutOfMemory,
                concat("a buffer of ", bytes, " bytes is past the adapter's limit of ", most),
                Reason::PastAdapterLimit}};
  }
  return add(gpu_.make_buffer(round_up(bytes, kSizeStep),
                              WGPUBufferUsage_Storage | WGPUBufferUsage_Uniform |
                                  WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst));
}

void* Memory::wrap(WGPUBuffer buffer) {
  for (auto& [start, block] : blocks_) {
    if (block.buffer.get() != buffer) continue;
    ++block.holders;
    return const_cast<std::byte*>(start);
  }
  return add(BufferRef::shared(buffer));
}

void* Memory::add(BufferRef buffer) {
  const std::size_t bytes = wgpuBufferGetSize(buffer.get());
  const WGPUBufferUsage usage = wgpuBufferGetUsage(buffer.get());
  // One byte more, so that no buffer's end is another's start.
  void* start = mmap(nullptr, bytes + 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)
    throw Stop{{Error::Kind::OutOfMemory, concat("there are no addresses for ", bytes, " bytes")}};
  blocks_.emplace(static_cast<std::byte*>(start), Block{std::move(buffer), bytes, usage});
  return start;
}

void Memory::release(void* memory) {
  const auto found = blocks_.find(static_cast<std::byte*>(memory));
  if (found == blocks_.end() || --found->second.holders != 0) return;
  munmap(memory, found->second.bytes + 1);
  blocks_.erase(found);
}

Range Memory::locate(std::string_view name, const void* data, std::size_t bytes,
                     WGPUBufferUsage usage) const {
  const auto* const first = static_cast<const std::byte*>(data);
  if (const auto after = blocks_.upper_bound(first); after != blocks_.begin()) {
    const auto& [start, block] = *std::prev(after);
    const auto offset = std::bit_cast<std::uintptr_t>(first) - std::bit_cast<std::uintptr_t>(start);
    if (offset <= block.bytes && bytes <= block.bytes - offset) {
      if ((block.usage & usage) != usage)
        refuse("the buffer of ", name, " lacks ", name_of(usage), " usage");
      return {block.buffer.get(), offset, bytes};
    }
  }
  refuse(name, " is not in a buffer of this context; the webgpu backend cannot use other pointers");
}

}  // namespace myelin::webgpu
