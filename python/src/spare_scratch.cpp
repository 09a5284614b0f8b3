#include "spare_scratch.hpp"

#include <bit>
#include <map>

namespace myelin::python {
namespace {

constexpr std::size_t kMostStreams = 64;
/// cudaStreamPerThread, which is another stream in each thread.
constexpr std::uintptr_t kPerThreadStream = 2;

struct Block {
  std::mutex in_use;
  Buffer<std::byte> memory;
};

Block* block_of(int device, void* stream) {
  static std::mutex mutex;
  // Never freed, since the driver may be gone by then.
  static auto& blocks = *new std::map<std::pair<int, void*>, Block>();
  const std::scoped_lock lock(mutex);
  if (blocks.size() == kMostStreams && !blocks.contains({device, stream})) return nullptr;
  return &blocks[{device, stream}];
}

}  // namespace

View<std::byte> SpareScratch::take(const Context& context, int device, void* stream) {
  if (lock_ || std::bit_cast<std::uintptr_t>(stream) == kPerThreadStream) return memory_;
  Block* const block = block_of(device, stream);
  if (block == nullptr) return {};
  std::unique_lock lock(block->in_use, std::try_to_lock);
  if (!lock) return {};
  try {
    if (block->memory.size() == 0) block->memory = context.allocate<std::byte>(kBytes);
  } catch (const Error& error) {
    // The library's allocator may hold all that is free.
    if (error.kind() == Error::Kind::OutOfMemory) return {};
    throw;
  }
  lock_ = std::move(lock);
  return memory_ = block->memory.view();
}

}  // namespace myelin::python
