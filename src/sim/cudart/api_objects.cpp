// The entry points that make, query and destroy memory, streams, events and graphs.
#include "sim/cudart/transfer.hpp"

namespace myelin::sim::cudart {
namespace {

using Kind = Allocation::Kind;

constexpr std::size_t kPitchBytes = 512;

cudaError_t allocate_call(const char* name, void** result, std::size_t bytes, Kind kind) {
  return call(name, [&](Runtime& runtime) {
    runtime.streams.forbid_in_capture();
    allocate(runtime, result, bytes, kind);
  });
}

cudaError_t release_call(const char* name, void* address) {
  return call(name, [&](Runtime& runtime) {
    runtime.streams.forbid_in_capture();
    if (address != nullptr) runtime.streams.finish();
    release(runtime, name, address);
  });
}

cudaMemoryType type_of(Kind kind) {
  if (kind == Kind::Pinned) return cudaMemoryTypeHost;
  return kind == Kind::Managed ? cudaMemoryTypeManaged : cudaMemoryTypeDevice;
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** result, std::size_t bytes) {
  return allocate_call(__func__, result, bytes, Kind::Device);
}

cudaError_t cudaMallocPitch(void** result, std::size_t* pitch, std::size_t bytes,
                            std::size_t rows) {
  if (pitch == nullptr) return remember(cudaErrorInvalidValue);
  *pitch = (bytes + kPitchBytes - 1) / kPitchBytes * kPitchBytes;
  std::size_t total = 0;
  if (*pitch < bytes || __builtin_mul_overflow(*pitch, rows, &total))
    return remember(cudaErrorMemoryAllocation);
  return allocate_call(__func__, result, total, Kind::Device);
}

cudaError_t cudaMallocHost(void** result, std::size_t bytes) {
  return allocate_call(__func__, result, bytes, Kind::Pinned);
}

cudaError_t cudaHostAlloc(void** result, std::size_t bytes, unsigned /*flags*/) {
  return allocate_call(__func__, result, bytes, Kind::Pinned);
}

cudaError_t cudaMallocManaged(void** result, std::size_t bytes, unsigned /*flags*/) {
  return allocate_call(__func__, result, bytes, Kind::Managed);
}

cudaError_t cudaFree(void* address) { return release_call(__func__, address); }
cudaError_t cudaFreeHost(void* address) { return release_call(__func__, address); }

cudaError_t cudaHostGetDevicePointer(void** result, void* address, unsigned /*flags*/) {
  return call(__func__, [&](Runtime& runtime) {
    const auto found = runtime.machine.allocation_at(address);
    require(found && found->kind == Kind::Pinned);
    put(result, address);
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* result, const void* address) {
  return call(__func__, [&](Runtime& runtime) {
    put(result, cudaPointerAttributes{});
    const auto found = runtime.machine.allocation_at(address);
    result->type = found ? type_of(found->kind) : cudaMemoryTypeUnregistered;
    result->device = found ? 0 : cudaInvalidDeviceId;
    if (found) result->devicePointer = const_cast<void*>(address);
    if (result->type != cudaMemoryTypeDevice) result->hostPointer = const_cast<void*>(address);
  });
}

cudaError_t cudaMemGetInfo(std::size_t* free_bytes, std::size_t* total_bytes) {
  return call(__func__, [&](Runtime& runtime) {
    put(total_bytes, runtime.device.memory_bytes);
    put(free_bytes, runtime.device.memory_bytes);
    for (const Allocation& live : runtime.machine.live_allocations()) *free_bytes -= live.bytes;
  });
}

cudaError_t cudaGetSymbolAddress(void** result, const void* symbol) {
  return call(__func__, [&](Runtime& runtime) { put(result, runtime.variable(symbol).address); });
}

cudaError_t cudaGetSymbolSize(std::size_t* result, const void* symbol) {
  return call(__func__, [&](Runtime& runtime) { put(result, runtime.variable(symbol).bytes); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* result, unsigned flags) {
  return call(__func__, [&](Runtime& runtime) { put(result, runtime.streams.create(flags)); });
}

cudaError_t cudaStreamCreate(cudaStream_t* result) {
  return cudaStreamCreateWithFlags(result, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* result, unsigned flags, int /*priority*/) {
  return cudaStreamCreateWithFlags(result, flags);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call(__func__, [&](Runtime& runtime) { runtime.streams.destroy(stream); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* result, unsigned flags) {
  return call(__func__, [&](Runtime& runtime) {
    put(result, runtime.events.add({(flags & cudaEventDisableTiming) == 0}));
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* result) {
  return cudaEventCreateWithFlags(result, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call(__func__, [&](Runtime& runtime) { runtime.events.remove(event); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call(__func__,
              [&](Runtime& runtime) { runtime.streams.synchronize(runtime.events.at(event)); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

/// The time that the simulation took, which says nothing of a GPU's.
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return call(__func__, [&](Runtime& runtime) {
    const auto time_of = [&](cudaEvent_t handle) {
      const Event& event = runtime.events.at(handle);
      if (!event.timed || !event.time) throw Refusal{cudaErrorInvalidResourceHandle};
      return *event.time;
    };
    put(milliseconds,
        std::chrono::duration<float, std::milli>(time_of(end) - time_of(start)).count());
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  if (mode == nullptr) return remember(cudaErrorInvalidValue);
  std::swap(*mode, Streams::thread_mode());
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* result, cudaGraph_t graph,
                                          unsigned long long flags) {
  return call(__func__, [&](Runtime& runtime) {
    if (flags != 0) unsupported("cudaGraphInstantiate with flags");
    put(result, runtime.executable_graphs.add(runtime.graphs.at(graph)));
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* result, cudaGraph_t graph,
                                 unsigned long long flags) {
  return cudaGraphInstantiateWithFlags(result, graph, flags);
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return call(__func__, [&](Runtime& runtime) { runtime.graphs.remove(graph); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graph) {
  return call(__func__, [&](Runtime& runtime) { runtime.executable_graphs.remove(graph); });
}

}  // extern "C"
}  // namespace myelin::sim::cudart
