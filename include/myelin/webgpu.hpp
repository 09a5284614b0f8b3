// Your own WGSL, and your own device, buffers and encoder, on a context of the webgpu backend.
// docs/webgpu.md has the rules. Handles are those of wgpu-native's webgpu.h, which this header
// does not need. With a context of another backend, every call throws an Error of kind
// InvalidInput.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <myelin/context.hpp>
#include <myelin/webgpu_types.hpp>

namespace myelin::webgpu {
class Binding;
class Kernel;
}  // namespace myelin::webgpu

namespace myelin::detail {

class Program;

/// Some bytes of device memory.
struct Bytes {
  const void* data;
  std::size_t size;
  bool writable;
  const Device* owner;
};

struct WebGpuAccess {
  template <class T>
  static Bytes bytes_of(View<T> view) {
    return {view.data_, view.size_ * sizeof(T), !std::is_const_v<T>, view.owner_};
  }
  template <class T>
  static Buffer<T> wrap(const Context& context, void* buffer) {
    std::size_t bytes = 0;
    Allocation allocation = wrap_bytes(context, buffer, bytes);
    return Buffer<T>(std::move(allocation), bytes / sizeof(T));
  }
  static Allocation wrap_bytes(const Context& context, void* buffer, std::size_t& bytes);
  static const Bytes& bytes(const webgpu::Binding& binding);
  static const std::shared_ptr<const Program>& program(const webgpu::Kernel& kernel);
};

}  // namespace myelin::detail

namespace myelin::webgpu {

/// Workgroups of a dispatch, or invocations of a workgroup.
struct Grid {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  friend bool operator==(const Grid&, const Grid&) = default;
};

/// A buffer that a shader declares.
struct Slot {
  enum class Use { Uniform, Read, ReadWrite };

  std::string name;
  std::uint32_t group = 0;
  std::uint32_t binding = 0;
  Use use = Use::Read;
  /// The size of its type, or of what comes before an array of no fixed length.
  std::uint64_t fixed_bytes = 0;
  /// The stride of that array, or 0 if there is none.
  std::uint64_t element_bytes = 0;
  /// The shortest binding that WebGPU takes for it.
  std::uint64_t least_bytes = 0;
  /// Its elements, if its type is an array of a fixed length.
  std::uint64_t fixed_length = 0;

  friend bool operator==(const Slot&, const Slot&) = default;
};

/// What is read from a shader's text.
struct Interface {
  std::string entry;
  Grid workgroup;
  /// By group, and then by binding. Those that only other entry points use are left out.
  std::vector<Slot> slots;
  /// Of the variables in workgroup memory that it uses.
  std::uint64_t workgroup_bytes = 0;
};

/// The best first. ContextOptions::device counts in this list. Throws an Error of kind Unavailable
/// where the backend is not built or does not load.
std::vector<Adapter> adapters();

/// A shader was refused.
class CompileError : public Error {
 public:
  CompileError(std::string_view text, std::size_t line, std::size_t column)
      : Error(Kind::InvalidInput, Reason::InvalidInput, text), line_(line), column_(column) {}

  /// From 1. Both are 0 for a fault that has no place, such as a missing entry point.
  std::size_t line() const { return line_; }
  std::size_t column() const { return column_; }

 private:
  std::size_t line_;
  std::size_t column_;
};

/// A compiled entry point. Copies share it, and any threads may use it.
class Kernel {
 public:
  /// `entry` may be left out where the source has one compute entry point. Throws CompileError.
  Kernel(const Context& context, std::string_view source, std::string_view entry = {});
  // Moving copies, so that no kernel is ever empty.
  Kernel(const Kernel&) = default;
  Kernel& operator=(const Kernel&) = default;
  ~Kernel() = default;

  const Context& context() const { return context_; }
  const Interface& interface() const;
  /// The fewest workgroups that have so many invocations along each axis.
  Grid grid_for(std::size_t x, std::size_t y = 1, std::size_t z = 1) const;

 private:
  friend struct detail::WebGpuAccess;

  Context context_;
  std::shared_ptr<const detail::Program> program_;
};

/// A buffer or a view, for one of a kernel's slots. A const one cannot be written.
class Binding {
 public:
  template <class T>
  Binding(View<T> view) : bytes_(detail::WebGpuAccess::bytes_of(view)) {}
  template <class T>
  Binding(Buffer<T>& buffer) : Binding(buffer.view()) {}
  template <class T>
  Binding(const Buffer<T>& buffer) : Binding(buffer.view()) {}
  template <class T>
  Binding(Buffer<T>&&) = delete;

  std::size_t size_bytes() const { return bytes_.size; }

 private:
  friend struct detail::WebGpuAccess;

  detail::Bytes bytes_;
};

struct Dispatch {
  Kernel kernel;
  /// One for each of the kernel's slots, in their order.
  std::vector<Binding> bindings;
  Grid workgroups;
};

/// With a Context these return when the work is done. With a Stream they queue it. If one of many
/// is refused, none is queued. Each sees what those before it wrote.
void dispatch(const Context& context, const Dispatch& work);
void dispatch(Stream& stream, const Dispatch& work);
void dispatch_many(const Context& context, std::span<const Dispatch> work);
void dispatch_many(Stream& stream, std::span<const Dispatch> work);

/// Hands the stream's work so far to the device, and does not wait for it.
void submit(Stream& stream);

/// Where a rerun first differed from the first run.
struct Divergence {
  std::size_t run = 0;
  std::string slot;
  /// Where a 32-bit word lies in it, and what that held after each of the two runs.
  std::size_t byte = 0;
  std::uint32_t first = 0;
  std::uint32_t rerun = 0;
};

/// Runs the dispatch `runs` times, each from the present contents of its buffers, and compares the
/// bits of all that it may write. The buffers keep the last run's results.
std::optional<Divergence> check_determinism(const Dispatch& work, std::size_t runs = 3);

/// A context on the caller's WGPUDevice, which was made from this WGPUAdapter, with a callback for
/// its loss: the default one aborts. Context::wrap_stream takes a WGPUCommandEncoder of that
/// device.
Context wrap_device(void* adapter, void* device);

/// The whole of the caller's WGPUBuffer, which is of the context's device and has Storage usage.
template <class T>
Buffer<T> wrap_buffer(const Context& context, void* buffer) {
  return detail::WebGpuAccess::wrap<T>(context, buffer);
}

/// The context's WGPUDevice.
void* native_device(const Context& context);

struct NativeRange {
  /// A WGPUBuffer.
  void* buffer = nullptr;
  std::uint64_t offset = 0;
};

NativeRange native_range(const Context& context, const Binding& memory);

}  // namespace myelin::webgpu
