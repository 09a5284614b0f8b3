// WebGPU has no pointers, and the library's views are pointers. So each buffer gets addresses of
// its own, which are reserved and never mapped.
#pragma once

#include <map>

#include "backends/webgpu/gpu.hpp"

namespace myelin::webgpu {

/// Bytes of a buffer, which it does not keep alive.
struct Range {
  WGPUBuffer buffer = nullptr;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  std::uint64_t end() const { return offset + size; }
  friend auto operator<=>(const Range&, const Range&) = default;
};

/// Every member needs the Gpu's mutex held.
class Memory {
 public:
  explicit Memory(Gpu& gpu) : gpu_(gpu) {}

  void* allocate(std::size_t bytes);
  /// A buffer that is here already keeps its addresses, so that overlaps are seen.
  void* wrap(WGPUBuffer buffer);
  void release(void* memory);

  /// Refuses bytes that are not all in one buffer, or a buffer without this usage.
  Range locate(std::string_view name, const void* data, std::size_t bytes,
               WGPUBufferUsage usage) const;

 private:
  struct Block {
    BufferRef buffer;
    std::size_t bytes;
    WGPUBufferUsage usage;
    std::size_t holders = 1;
  };

  void* add(BufferRef buffer);

  Gpu& gpu_;
  std::map<const std::byte*, Block> blocks_;
};

}  // namespace myelin::webgpu
