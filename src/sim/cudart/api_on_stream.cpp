// The entry points that have a default stream. This file is compiled twice: with
// CUDA_API_PER_THREAD_DEFAULT_STREAM, the toolkit's header adds _ptsz or _ptds to each name.
#include "sim/cudart/launch.hpp"
#include "sim/cudart/transfer.hpp"

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __cudaLaunchKernel __cudaLaunchKernel_ptsz
#endif

namespace myelin::sim::cudart {
namespace {

cudaStream_t resolved(cudaStream_t stream) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  if (stream == nullptr) return cudaStreamPerThread;
#endif
  return stream;
}

cudaError_t on_stream(const char* name, cudaStream_t stream,
                      const std::function<void(Runtime&, cudaStream_t)>& body) {
  return call(name, stream, [&](Runtime& runtime) { body(runtime, resolved(stream)); });
}

LaunchShape shape_of(dim3 grid, dim3 block, std::size_t shared_bytes, bool cooperative = false) {
  return {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes, cooperative};
}

cudaError_t launch_call(const char* name, const void* function, const LaunchShape& shape,
                        void** arguments, cudaStream_t stream) {
  return on_stream(name, stream, [&](Runtime& runtime, cudaStream_t on) {
    launch(runtime, function, shape, arguments, on);
  });
}

cudaError_t copy_call(const char* name, const Copy& request, cudaStream_t stream, Waits waits) {
  return on_stream(name, stream, [&](Runtime& runtime, cudaStream_t on) {
    copy(runtime, name, request, on, waits);
  });
}

cudaError_t copy_2d_call(const char* name, const Copy& request, cudaStream_t stream, Waits waits) {
  if (request.bytes > request.to_pitch || request.bytes > request.from_pitch)
    return remember(cudaErrorInvalidPitchValue);
  return copy_call(name, request, stream, waits);
}

/// The symbol is `request.to`, or else `request.from`.
cudaError_t symbol_call(const char* name, Copy request, bool to_symbol, std::size_t offset,
                        cudaStream_t stream, Waits waits) {
  return on_stream(name, stream, [&](Runtime& runtime, cudaStream_t on) {
    if (to_symbol) {
      request.to = part_of_symbol(runtime, request.to, offset, request.bytes);
    } else {
      request.from = part_of_symbol(runtime, request.from, offset, request.bytes);
    }
    copy(runtime, name, request, on, waits);
  });
}

cudaError_t fill_call(const char* name, void* to, int value, std::size_t bytes, cudaStream_t stream,
                      Waits waits) {
  return on_stream(name, stream, [&](Runtime& runtime, cudaStream_t on) {
    fill(runtime, name, to, value, bytes, on, waits);
  });
}

void refuse_memory_node(Runtime& runtime, cudaStream_t stream) {
  if (runtime.streams.at(stream).capture)
    unsupported("cudaMallocAsync or cudaFreeAsync in a graph");
}

}  // namespace

extern "C" {

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  return launch_call(__func__, function, shape_of(grid, block, shared_bytes), arguments, stream);
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               std::size_t shared_bytes, cudaStream_t stream) {
  return launch_call(__func__, kernel, shape_of(grid, block, shared_bytes), arguments, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block,
                                        void** arguments, std::size_t shared_bytes,
                                        cudaStream_t stream) {
  return launch_call(__func__, function, shape_of(grid, block, shared_bytes, true), arguments,
                     stream);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function,
                                void** arguments) {
  if (config == nullptr) return remember(cudaErrorInvalidValue);
  return on_stream(__func__, config->stream, [&](Runtime& runtime, cudaStream_t on) {
    LaunchShape shape = shape_of(config->gridDim, config->blockDim, config->dynamicSmemBytes);
    for (const cudaLaunchAttribute& attribute : std::span(config->attrs, config->numAttrs)) {
      switch (attribute.id) {
        case cudaLaunchAttributeCooperative:
          shape.cooperative = attribute.val.cooperative != 0;
          break;
        // These change no result on compute capability 8.0.
        case cudaLaunchAttributeIgnore:
        case cudaLaunchAttributeAccessPolicyWindow:
        case cudaLaunchAttributePriority:
        case cudaLaunchAttributeProgrammaticStreamSerialization:
          break;
        default:
          unsupported("launch attribute " + std::to_string(attribute.id));
      }
    }
    launch(runtime, function, shape, arguments, on);
  });
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return copy_call(__func__, {to, from, bytes, kind}, nullptr, Waits::Yes);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy_call(__func__, {to, from, bytes, kind}, stream, Waits::No);
}

cudaError_t cudaMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                         std::size_t bytes, std::size_t rows, cudaMemcpyKind kind) {
  return copy_2d_call(__func__, {to, from, bytes, kind, rows, to_pitch, from_pitch}, nullptr,
                      Waits::Yes);
}

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                              std::size_t from_pitch, std::size_t bytes, std::size_t rows,
                              cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_2d_call(__func__, {to, from, bytes, kind, rows, to_pitch, from_pitch}, stream,
                      Waits::No);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, std::size_t bytes,
                               std::size_t offset, cudaMemcpyKind kind) {
  return symbol_call(__func__, {const_cast<void*>(symbol), from, bytes, kind}, true, offset,
                     nullptr, Waits::Yes);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t bytes,
                                    std::size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return symbol_call(__func__, {const_cast<void*>(symbol), from, bytes, kind}, true, offset, stream,
                     Waits::No);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, std::size_t bytes,
                                 std::size_t offset, cudaMemcpyKind kind) {
  return symbol_call(__func__, {to, symbol, bytes, kind}, false, offset, nullptr, Waits::Yes);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, std::size_t bytes,
                                      std::size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
  return symbol_call(__func__, {to, symbol, bytes, kind}, false, offset, stream, Waits::No);
}

cudaError_t cudaMemset(void* to, int value, std::size_t bytes) {
  return fill_call(__func__, to, value, bytes, nullptr, Waits::Yes);
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream) {
  return fill_call(__func__, to, value, bytes, stream, Waits::No);
}

cudaError_t cudaMallocAsync(void** result, std::size_t bytes, cudaStream_t stream) {
  return on_stream(__func__, stream, [&](Runtime& runtime, cudaStream_t on) {
    refuse_memory_node(runtime, on);
    allocate(runtime, result, bytes, Allocation::Kind::Device);
  });
}

cudaError_t cudaFreeAsync(void* address, cudaStream_t stream) {
  return on_stream(__func__, stream, [&](Runtime& runtime, cudaStream_t on) {
    refuse_memory_node(runtime, on);
    release(runtime, "cudaFreeAsync", address);
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return on_stream(__func__, stream,
                   [](Runtime& runtime, cudaStream_t on) { runtime.streams.synchronize(on); });
}

/// Work is always done, and the caller may rely on that as after a wait.
cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return on_stream(__func__, stream, [&](Runtime& runtime, cudaStream_t on) {
    const bool blocks = runtime.streams.at(on).queue.kind != Queue::Kind::NonBlocking;
    put(flags, blocks ? cudaStreamDefault : cudaStreamNonBlocking);
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return on_stream(__func__, stream, [&](Runtime& runtime, cudaStream_t on) {
    runtime.streams.record(runtime.events.at(event), on);
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  if (flags == cudaEventRecordDefault) return cudaEventRecord(event, stream);
  return on_stream(__func__, stream, [&](Runtime& runtime, cudaStream_t on) {
    require(flags == cudaEventRecordExternal);
    runtime.events.at(event);
    require(runtime.streams.at(on).capture != nullptr, cudaErrorIllegalState);
    // A node of the graph, which records the event in each replay for as long as it lives.
    const auto record = [&runtime, event](const Work& work) {
      if (Event* live = runtime.events.find(event))
        *live = {live->timed, std::chrono::steady_clock::now(), work.clock};
      return cudaSuccess;
    };
    runtime.streams.submit(on, {"cudaEventRecordWithFlags", record});
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return on_stream(__func__, stream, [&](Runtime& runtime, cudaStream_t on) {
    if (flags != 0) unsupported("cudaStreamWaitEvent with flags");
    runtime.streams.wait_for(runtime.events.at(event), on);
  });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return on_stream(__func__, stream, [&](Runtime& runtime, cudaStream_t on) {
    runtime.streams.begin_capture(on, mode);
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return on_stream(__func__, stream, [&](Runtime& runtime, cudaStream_t on) {
    put(graph, nullptr);
    *graph = runtime.graphs.add(runtime.streams.end_capture(on));
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return on_stream(__func__, stream, [&](Runtime& runtime, cudaStream_t on) {
    put(status, cudaStreamCaptureStatusNone);
    require(runtime.streams.capture_awaited_by(on) == nullptr, cudaErrorStreamCaptureImplicit);
    if (const auto& capture = runtime.streams.at(on).capture) {
      *status =
          capture->spoiled ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
    }
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream) {
  return on_stream(__func__, stream, [&](Runtime& runtime, cudaStream_t on) {
    runtime.streams.replay(on, runtime.executable_graphs.at(graph));
  });
}

}  // extern "C"
}  // namespace myelin::sim::cudart
