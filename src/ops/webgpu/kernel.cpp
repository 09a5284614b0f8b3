// Compiling and dispatching users' shaders.
#include <myelin/sizes.hpp>

#include "ops/call.hpp"
#include "ops/webgpu/compile_error.hpp"
#include "ops/webgpu/interface.hpp"
#include "runtime/webgpu_access.hpp"

namespace myelin::webgpu {
namespace {

using detail::Access;
using detail::concat;
using detail::refuse;

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::size_t kWordBytes = 4;

void check_binding(const detail::Device& device, const Slot& slot, const detail::Bytes& bytes) {
  if (bytes.size < slot.least_bytes)
    refuse("dispatch: ", slot.name, " has ", bytes.size, " bytes, but its type needs ",
           slot.least_bytes);
  if (bytes.size % kWordBytes != 0)
    refuse("dispatch: ", slot.name, " has ", bytes.size, " bytes, but WebGPU binds multiples of 4");
  if (slot.use == Slot::Use::ReadWrite && !bytes.writable)
    refuse("dispatch: ", slot.name, " is read_write in the shader, but const here");
  if (bytes.owner != nullptr && bytes.owner != &device)
    refuse("dispatch: the memory of ", slot.name, " is another context's");
}

detail::UserDispatches::One checked(const detail::Device& device, const Dispatch& work) {
  if (&Access::device(work.kernel.context()) != &device)
    refuse("dispatch: the kernel is another context's");
  const std::vector<Slot>& slots = work.kernel.interface().slots;
  if (work.bindings.size() != slots.size()) {
    std::string names;
    for (const Slot& slot : slots) names += concat(names.empty() ? "" : ", ", slot.name);
    refuse("dispatch: there are ", work.bindings.size(), " bindings, but the kernel has ",
           slots.size(), " (", names, ')');
  }
  detail::UserDispatches::One one{detail::WebGpuAccess::program(work.kernel), {}, work.workgroups};
  for (std::size_t i = 0; i < slots.size(); ++i) {
    check_binding(device, slots[i],
                  one.bindings.emplace_back(detail::WebGpuAccess::bytes(work.bindings[i])));
  }
  return one;
}

}  // namespace

Kernel::Kernel(const Context& context, std::string_view source, std::string_view entry)
    : context_(context) {
  const detail::TraceRange range("compile_kernel");
  detail::WebGpuDevice& device = detail::webgpu_device("Kernel", Access::device(context));
  if (source.size() > kMostSourceBytes)
    refuse("Kernel: the source has ", source.size(), " bytes, but the limit is 16 MiB");
  if (source.starts_with(kByteOrderMark)) source.remove_prefix(kByteOrderMark.size());
  // No exception may pass through the backend's module.
  std::exception_ptr unreadable;
  const auto read = [&]() -> std::optional<Interface> {
    try {
      return read_interface(source, entry);
    } catch (...) {
      unreadable = std::current_exception();
      return std::nullopt;
    }
  };
  const detail::Status failure = device.compile(source, read, program_);
  if (unreadable) std::rethrow_exception(unreadable);
  if (failure && failure->kind == Error::Kind::InvalidInput) throw compile_error_of(failure->text);
  detail::check(failure);
}

const Interface& Kernel::interface() const { return program_->interface; }

Grid Kernel::grid_for(std::size_t x, std::size_t y, std::size_t z) const {
  const auto along = [](std::size_t items, std::uint32_t threads) {
    const std::size_t groups = ceil_div(items, threads);
    if (groups > UINT32_MAX)
      refuse("grid_for: ", items, " invocations need 2^32 workgroups or more");
    return static_cast<std::uint32_t>(groups);
  };
  const Grid& size = interface().workgroup;
  return {along(x, size.x), along(y, size.y), along(z, size.z)};
}

void dispatch_many(Stream& stream, std::span<const Dispatch> work) {
  const detail::StreamCall call("dispatch", stream);
  const detail::Device& device = detail::webgpu_device("dispatch", *call.device());
  detail::UserDispatches op;
  op.list.reserve(work.size());
  for (const Dispatch& each : work) op.list.push_back(checked(device, each));
  call.run(op);
}

void dispatch_many(const Context& context, std::span<const Dispatch> work) {
  Stream stream = context.create_stream();
  dispatch_many(stream, work);
  stream.synchronize();
}

void dispatch(Stream& stream, const Dispatch& work) { dispatch_many(stream, {&work, 1}); }
void dispatch(const Context& context, const Dispatch& work) { dispatch_many(context, {&work, 1}); }

void submit(Stream& stream) {
  const detail::StreamState& state = Access::state(stream);
  if (state.noted) refuse("submit: a recorder's stream runs nothing");
  detail::check(detail::webgpu_device("submit", *state.device).submit(state.handle));
}

}  // namespace myelin::webgpu
