#include "bench/gpu.hpp"

namespace myelin::bench {

void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

const Context& gpu_context() {
  static const Context context;
  if (const auto& fallback = context.capabilities().fallback) throw Skipped(fallback->detail);
  return context;
}

const Context& cpu_context() {
  static const Context context(Backend::Cpu);
  return context;
}

Timing time_in_graph(Stream& stream, std::size_t bytes, std::size_t copies,
                     const std::function<void(std::size_t)>& call) {
  auto* const handle = static_cast<cudaStream_t>(stream.native_handle());
  // Libraries set themselves up in a first call, which a capture does not allow.
  call(0);
  stream.synchronize();

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  check(cudaStreamBeginCapture(handle, cudaStreamCaptureModeGlobal));
  for (std::size_t copy = 0; copy < copies; ++copy) call(copy);
  check(cudaStreamEndCapture(handle, &graph));
  check(cudaGraphInstantiate(&replay, graph, 0));

  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  const Timing timing = take_samples(bytes, [&] {
    // The first replay keeps the device busy while the host queues the timed one.
    check(cudaGraphLaunch(replay, handle));
    check(cudaEventRecord(start, handle));
    check(cudaGraphLaunch(replay, handle));
    check(cudaEventRecord(stop, handle));
    check(cudaEventSynchronize(stop));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, stop));
    return milliseconds / 1e3 / static_cast<double>(copies);
  });
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  check(cudaGraphExecDestroy(replay));
  check(cudaGraphDestroy(graph));
  return timing;
}

void add_rows() {
  benchmark::AddCustomContext("device", Context().capabilities().device_name);
  add_ternary_product_rows();
  add_ternary_packing_rows();
  add_similarity_rows();
  add_routing_rows();
  add_spiking_rows();
  add_sat_rows();
  add_primitives_rows();
  add_transformer_rows();
}

}  // namespace myelin::bench
