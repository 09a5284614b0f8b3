#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

#include <myelin/buffer.hpp>

namespace myelin {

namespace detail {
struct StreamState;
}

/// An ordered queue of work on a device, with the scratch memory that its calls share.
///
/// On a GPU, calls on a stream return before their work is done, and may be captured in a CUDA
/// graph. On the CPU they return when it is done. One thread at a time may use a stream.
/// Destroying a stream waits for its work, unless it wraps the caller's own.
class Stream {
 public:
  Stream(Stream&&) noexcept;
  Stream& operator=(Stream&&) noexcept;
  ~Stream();

  /// Waits for all the work so far, and throws if any of it failed.
  void synchronize();

  /// The cudaStream_t, or null on the CPU. On WebGPU it is the encoder that was wrapped, if any.
  void* native_handle() const;

  /// Grows the workspace to `bytes`. Calls that need no more than that neither allocate nor wait.
  /// Without it, a call grows the workspace itself, which is refused during graph capture.
  void reserve_workspace(std::size_t bytes);

  /// Has later calls use this memory, at any alignment, and refuse to run if it is too small.
  /// An empty view returns to the stream's own workspace.
  void use_workspace(View<std::byte> memory);

  /// Copies queue like any other work: host memory must stay as it is until synchronize().
  /// `to` is at least as long as `from`.
  template <class T>
  void upload(std::type_identity_t<std::span<const T>> from, View<T> to);
  template <class T>
  void download(View<T> from, std::span<std::remove_const_t<T>> to);

 private:
  friend class Context;
  friend struct detail::Access;

  enum class Direction { ToDevice, ToHost };
  struct Copy {
    Direction direction;
    const void* from;
    void* to;
    std::size_t count;
    std::size_t capacity;
    std::size_t element_bytes;
    const detail::Device* owner;
  };

  explicit Stream(std::unique_ptr<detail::StreamState> state);
  void copy(const Copy& request);

  std::unique_ptr<detail::StreamState> state_;
};

template <class T>
void Stream::upload(std::type_identity_t<std::span<const T>> from, View<T> to) {
  copy({Direction::ToDevice, from.data(), to.data_, from.size(), to.size_, sizeof(T), to.owner_});
}

template <class T>
void Stream::download(View<T> from, std::span<std::remove_const_t<T>> to) {
  copy({Direction::ToHost, from.data_, to.data(), from.size_, to.size(), sizeof(T), from.owner_});
}

}  // namespace myelin
