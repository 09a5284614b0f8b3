// The entry point that `myelin check` calls in a user's .cu file. See docs/extending.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

struct CUstream_st;

namespace myelin::kernel {

/// Row-major device memory. Pass `data` and the sizes to a kernel, since `shape` is on the host.
template <class T>
struct Array {
  /// Aligned to its element only. May be null if `size` is 0.
  T* data;
  std::size_t size;
  std::size_t rank;
  const std::size_t* shape;
};

/// One input of an op, and the memory for its results. Asking for a name that the op does not have,
/// or for another type than the value's, fails the check.
class Call {
 public:
  Call() = default;
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  virtual ~Call() = default;

  /// For an argument that may have one of several types.
  template <class T>
  bool input_is(const char* name) const {
    return type_of(name) == type_name<T>();
  }

  template <class T>
  Array<const T> input(const char* name) const {
    const Array<void> found = find(Place::Input, name, type_name<T>());
    return {static_cast<const T*>(found.data), found.size, found.rank, found.shape};
  }

  /// The kernel must write every element.
  template <class T>
  Array<T> output(const char* name) const {
    const Array<void> found = find(Place::Output, name, type_name<T>());
    return {static_cast<T*>(found.data), found.size, found.rank, found.shape};
  }

  /// An argument of rank 0, on the host.
  template <class T>
  T scalar(const char* name) const {
    return *static_cast<const T*>(find(Place::Host, name, type_name<T>()).data);
  }

  /// An argument that names one of a few choices, such as a mode.
  virtual std::string_view word(const char* name) const = 0;

  /// The cudaStream_t that all work must be queued on, or joined to.
  virtual CUstream_st* stream() const = 0;

  /// Uninitialised device memory, aligned to 256 bytes, that lasts until the work is done.
  template <class T>
  T* scratch(std::size_t count) {
    return static_cast<T*>(allocate(count, sizeof(T)));
  }

  /// Says that the kernel does not support this input, which is then counted and not judged.
  virtual void decline(std::string_view reason) = 0;

 protected:
  enum class Place { Input, Output, Host };

 private:
  template <class T>
  static constexpr std::string_view type_name() {
    if (std::is_same_v<T, float>) return "f32";
    if (std::is_same_v<T, std::int8_t>) return "i8";
    if (std::is_same_v<T, std::uint8_t>) return "u8";
    if (std::is_same_v<T, std::uint16_t>) return "u16";
    if (std::is_same_v<T, std::int32_t>) return "i32";
    if (std::is_same_v<T, std::uint32_t>) return "u32";
    if (std::is_same_v<T, std::uint64_t>) return "u64";
    return "a type that no op has";
  }

  virtual std::string_view type_of(const char* name) const = 0;
  virtual Array<void> find(Place place, const char* name, std::string_view type) const = 0;
  virtual void* allocate(std::size_t count, std::size_t element_bytes) = 0;
};

}  // namespace myelin::kernel

/// The user's file defines this. It queues the op's work and need not wait for it. It is called
/// several times for each input.
extern "C" void myelin_kernel(myelin::kernel::Call& call);
