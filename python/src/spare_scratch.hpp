// Scratch memory for small calls on a GPU, which a library's allocator would slow by microseconds.
#pragma once

#include <mutex>

#include <myelin/context.hpp>

namespace myelin::python {

/// A stream's own block, for one call. The next may take it at once, since its work comes later.
class SpareScratch {
 public:
  static constexpr std::size_t kBytes = std::size_t{1} << 20;

  /// Empty if another thread has it, or too many streams have one. It needs no GIL.
  View<std::byte> take(const Context& context, int device, void* stream);

 private:
  std::unique_lock<std::mutex> lock_;
  View<std::byte> memory_;
};

}  // namespace myelin::python
