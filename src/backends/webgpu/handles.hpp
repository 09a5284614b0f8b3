// wgpu-native's handles and strings, and how a failure travels inside the module.
#pragma once

#include <wgpu.h>

#include <new>
#include <string_view>
#include <utility>

#include "runtime/errors.hpp"
#include "runtime/webgpu.hpp"

namespace myelin::webgpu {

using detail::concat;
using detail::Status;

/// Set once the process exits. A driver may have shut down by the time that a static context goes,
/// so from then on nothing is released or waited for.
inline std::atomic<bool> is_exiting = false;

/// One reference to an object.
template <class Handle, void (*AddRef)(Handle), void (*Release)(Handle)>
class Ref {
 public:
  Ref() = default;
  /// Takes over the caller's reference.
  explicit Ref(Handle handle) : handle_(handle) {}
  Ref(const Ref& other) : handle_(other.handle_) {
    if (handle_ != nullptr) AddRef(handle_);
  }
  Ref(Ref&& other) noexcept : handle_(other.take()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Ref() {
    if (handle_ != nullptr && !is_exiting) Release(handle_);
  }

  static Ref shared(Handle handle) {
    AddRef(handle);
    return Ref(handle);
  }

  Handle get() const { return handle_; }
  Handle take() { return std::exchange(handle_, nullptr); }
  explicit operator bool() const { return handle_ != nullptr; }

 private:
  Handle handle_ = nullptr;
};

#define MYELIN_REF(Name) using Name##Ref = Ref<WGPU##Name, wgpu##Name##AddRef, wgpu##Name##Release>
MYELIN_REF(Adapter);
MYELIN_REF(BindGroup);
MYELIN_REF(BindGroupLayout);
MYELIN_REF(Buffer);
MYELIN_REF(CommandBuffer);
MYELIN_REF(CommandEncoder);
MYELIN_REF(ComputePassEncoder);
MYELIN_REF(ComputePipeline);
MYELIN_REF(Device);
MYELIN_REF(PipelineLayout);
MYELIN_REF(QuerySet);
MYELIN_REF(Queue);
MYELIN_REF(ShaderModule);
#undef MYELIN_REF

inline WGPUStringView native(std::string_view text) { return {text.data(), text.size()}; }

inline std::string text_of(WGPUStringView text) {
  if (text.data == nullptr) return {};
  return text.length == WGPU_STRLEN ? std::string(text.data) : std::string(text.data, text.length);
}

/// Thrown inside the module, and never out of it.
struct Stop {
  detail::Failure failure;
};

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw Stop{{Error::Kind::InvalidInput, concat(parts...)}};
}

template <class... Parts>
[[noreturn]] void refuse_past_limit(const Parts&... parts) {
  throw Stop{{Error::Kind::Unavailable, concat(parts...), Reason::PastAdapterLimit}};
}

template <class Work>
Status status_of(const Work& work) {
  try {
    work();
    return {};
  } catch (const Stop& stop) {
    return stop.failure;
  } catch (const std::bad_alloc&) {
    return detail::Failure{Error::Kind::OutOfMemory, "the host is out of memory"};
  }
}

/// Copies and bindings are whole words.
inline constexpr std::size_t kWordBytes = 4;

constexpr std::size_t round_up(std::size_t size, std::size_t step) {
  return (size + step - 1) / step * step;
}

}  // namespace myelin::webgpu
