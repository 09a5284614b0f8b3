#include "sim/cudart/transfer.hpp"

namespace myelin::sim::cudart {
namespace {

bool is_on_host(const Machine& machine, const void* address) {
  const std::optional<Allocation> found = machine.allocation_at(address);
  return !found || found->kind == Allocation::Kind::Pinned ||
         found->kind == Allocation::Kind::Managed;
}

void check_sides(const Machine& machine, const Copy& request) {
  const cudaMemcpyKind kind = request.kind;
  require(request.to != nullptr && request.from != nullptr);
  if (kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice)
    require(machine.is_device_pointer(request.to));
  if (kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice)
    require(machine.is_device_pointer(request.from));
}

/// A bad range is the error of the call itself, and not of a later wait.
void submit(Runtime& runtime, const char* name, cudaStream_t stream,
            std::function<bool(const Work&)> transfer) {
  const bool captured = runtime.streams.at(stream).capture != nullptr;
  runtime.streams.submit(stream,
                         {name, [captured, transfer = std::move(transfer)](const Work& work) {
                            if (transfer(work)) return cudaSuccess;
                            require(captured);
                            return cudaErrorInvalidValue;
                          }});
}

}  // namespace

void allocate(Runtime& runtime, void** result, std::size_t bytes, Allocation::Kind kind) {
  require(result != nullptr);
  *result = runtime.machine.allocate(bytes, kind);
  require(*result != nullptr || bytes == 0, cudaErrorMemoryAllocation);
}

void release(Runtime& runtime, const char* name, void* address) {
  require(address == nullptr || runtime.machine.free(address, name));
}

void copy(Runtime& runtime, const char* name, const Copy& request, cudaStream_t stream,
          Waits waits) {
  require(request.kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (request.bytes == 0 || request.rows == 0) return;
  Machine& machine = runtime.machine;
  check_sides(machine, request);
  if (waits == Waits::Yes) runtime.streams.forbid_in_capture();
  submit(runtime, name, stream, [&machine, request](const Work& work) {
    for (std::size_t row = 0; row < request.rows; ++row) {
      if (!machine.copy(work, static_cast<std::byte*>(request.to) + row * request.to_pitch,
                        static_cast<const std::byte*>(request.from) + row * request.from_pitch,
                        request.bytes)) {
        return false;
      }
    }
    return true;
  });
  // A copy within the device never makes the host wait, and one to pageable memory always does.
  if (waits == Waits::Yes &&
      (is_on_host(machine, request.to) || is_on_host(machine, request.from))) {
    runtime.streams.synchronize(stream);
  } else if (!machine.is_device_pointer(request.to)) {
    runtime.streams.finish(stream);
  }
}

void fill(Runtime& runtime, const char* name, void* to, int value, std::size_t bytes,
          cudaStream_t stream, Waits waits) {
  if (bytes == 0) return;
  Machine& machine = runtime.machine;
  require(machine.is_device_pointer(to));
  submit(runtime, name, stream, [=, &machine](const Work& work) {
    return machine.fill(work, to, static_cast<std::uint8_t>(value), bytes);
  });
  if (waits == Waits::Yes && is_on_host(machine, to)) runtime.streams.synchronize(stream);
}

void* part_of_symbol(Runtime& runtime, const void* symbol, std::size_t offset, std::size_t bytes) {
  const Allocation variable = runtime.variable(symbol);
  require(offset <= variable.bytes && bytes <= variable.bytes - offset);
  return variable.address + offset;
}

}  // namespace myelin::sim::cudart
