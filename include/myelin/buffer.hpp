// Memory on a backend's device: owned buffers, and views of them or of the caller's own pointers.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace myelin {

namespace detail {

class Device;
struct Access;
struct WebGpuAccess;

/// Untyped device memory that keeps its device alive.
struct Allocation {
  std::shared_ptr<void> memory;
  const Device* owner = nullptr;
};

/// Throws unless elements [offset, offset + count) lie inside a view of `size`.
void check_subview(std::size_t size, std::size_t offset, std::size_t count);

}  // namespace detail

template <class T>
class Buffer;

/// Elements in device memory. A view owns nothing: the memory must outlive the work that uses it.
template <class T>
class View {
 public:
  // Without noexcept, g++ 12 crashes on a braced list of structs that hold a view.
  View() noexcept = default;
  /// Wraps the caller's own device pointer, which need only be aligned as a T is.
  explicit View(T* data, std::size_t size) : data_(data), size_(size) {}

  template <class U>
    requires std::is_same_v<T, const U>
  View(View<U> other) : data_(other.data_), size_(other.size_), owner_(other.owner_) {}

  T* data() const { return data_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  View subview(std::size_t offset, std::size_t count) const {
    detail::check_subview(size_, offset, count);
    return View(data_ + offset, count, owner_);
  }

 private:
  template <class>
  friend class View;
  friend class Buffer<std::remove_const_t<T>>;
  friend class Stream;
  friend struct detail::Access;
  friend struct detail::WebGpuAccess;

  View(T* data, std::size_t size, const detail::Device* owner)
      : data_(data), size_(size), owner_(owner) {}

  T* data_ = nullptr;
  std::size_t size_ = 0;
  const detail::Device* owner_ = nullptr;
};

/// Device memory from Context::allocate or Context::upload. It may outlive its context.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>);

 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept
      : allocation_(std::move(other.allocation_)), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    allocation_ = std::move(other.allocation_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }
  ~Buffer() = default;

  T* data() { return static_cast<T*>(allocation_.memory.get()); }
  const T* data() const { return static_cast<const T*>(allocation_.memory.get()); }
  std::size_t size() const { return size_; }

  View<T> view() { return {data(), size_, allocation_.owner}; }
  View<const T> view() const { return {data(), size_, allocation_.owner}; }
  operator View<T>() { return view(); }
  operator View<const T>() const { return view(); }

 private:
  friend class Context;
  friend struct detail::WebGpuAccess;

  Buffer(detail::Allocation allocation, std::size_t size)
      : allocation_(std::move(allocation)), size_(size) {}

  detail::Allocation allocation_;
  std::size_t size_ = 0;
};

}  // namespace myelin
