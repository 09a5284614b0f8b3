#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "sim/cudart/errors.hpp"

namespace myelin::sim::cudart {

/// Objects behind the runtime's opaque pointers. A handle is a number that is never used again, so
/// a stale or foreign one is refused.
template <class Handle, class Object>
class Handles {
 public:
  Handle add(Object object) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): never dereferenced
    auto* const handle = reinterpret_cast<Handle>(next_++);
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  Object* find(Handle handle) {
    const auto found = objects_.find(handle);
    return found == objects_.end() ? nullptr : &found->second;
  }

  Object& at(Handle handle) {
    Object* const found = find(handle);
    require(found != nullptr, cudaErrorInvalidResourceHandle);
    return *found;
  }

  void remove(Handle handle) {
    require(objects_.erase(handle) != 0, cudaErrorInvalidResourceHandle);
  }

 private:
  /// Clear of cudaStreamLegacy and cudaStreamPerThread.
  std::uintptr_t next_ = 0x100;
  std::map<Handle, Object> objects_;
};

}  // namespace myelin::sim::cudart
