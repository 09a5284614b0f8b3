#include "backends/cuda/measuring.hpp"

#include <vector>

#include "backends/cuda/device.hpp"

namespace myelin::cuda {
namespace {

/// All replays are queued before any is waited for, so the device never waits for the host.
cudaError_t time_replays(cudaStream_t stream, cudaGraphExec_t replay,
                         std::span<double> microseconds) {
  std::vector<Owned<cudaEvent_t>> ends;
  while (ends.size() <= microseconds.size()) {
    cudaEvent_t event = nullptr;
    if (const auto error = cudaEventCreate(&event)) return error;
    ends.emplace_back(event, cudaEventDestroy);
  }
  for (const auto& end : ends) {
    if (const auto error = cudaGraphLaunch(replay, stream)) return error;
    if (const auto error = cudaEventRecord(end.get(), stream)) return error;
  }
  if (const auto error = cudaStreamSynchronize(stream)) return error;
  for (std::size_t i = 0; i < microseconds.size(); ++i) {
    float milliseconds = 0;
    if (const auto error = cudaEventElapsedTime(&milliseconds, ends[i].get(), ends[i + 1].get()))
      return error;
    microseconds[i] = 1e3 * milliseconds;
  }
  return cudaSuccess;
}

/// As nvidia-smi prints it.
std::string uuid_text(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (std::size_t i = 0; i < sizeof uuid.bytes; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    const auto byte = static_cast<unsigned char>(uuid.bytes[i]);
    for (const int digit : {byte / 16, byte % 16}) text += "0123456789abcdef"[digit];
  }
  return text;
}

std::string version_text(int version) {
  return std::to_string(version / 1000) + '.' + std::to_string(version % 1000 / 10);
}

}  // namespace

cudaError_t time_in_graph(cudaStream_t stream, const std::function<void()>& queue,
                          std::span<double> microseconds) {
  if (const auto error = cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal))
    return error;
  queue();
  cudaGraph_t captured = nullptr;
  if (const auto error = cudaStreamEndCapture(stream, &captured)) return error;
  const Owned<cudaGraph_t> graph(captured, cudaGraphDestroy);

  cudaGraphExec_t instance = nullptr;
  if (const auto error = cudaGraphInstantiate(&instance, captured, 0)) return error;
  const Owned<cudaGraphExec_t> replay(instance, cudaGraphExecDestroy);
  return time_replays(stream, instance, microseconds);
}

std::map<std::string, std::string> identity_of(int ordinal) {
  std::map<std::string, std::string> facts;
  cudaDeviceProp properties{};
  if (cudaGetDeviceProperties(&properties, ordinal) == cudaSuccess)
    facts["uuid"] = uuid_text(properties.uuid);
  int version = 0;
  if (cudaDriverGetVersion(&version) == cudaSuccess)
    facts["driver_version"] = version_text(version);
  if (cudaRuntimeGetVersion(&version) == cudaSuccess)
    facts["runtime_version"] = version_text(version);
  cudaGetLastError();
  return facts;
}

}  // namespace myelin::cuda
