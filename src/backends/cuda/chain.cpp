#include "backends/cuda/chain.hpp"

#include <vector>

#include "backends/cuda/device.hpp"

namespace myelin::cuda {
namespace {

using detail::Status;

Status recording_status(cudaError_t error) {
  return status_of(error, Error::Kind::Driver, "recording a graph");
}

class GraphChain final : public detail::Chain {
 public:
  explicit GraphChain(int ordinal) : ordinal_(ordinal) {}

  Status capture(std::span<const detail::Step> steps, bool timed) {
    const DeviceScope scope(ordinal_);
    while (timed && stamps_.size() <= steps.size()) {
      cudaEvent_t event = nullptr;
      if (Status failure = recording_status(cudaEventCreate(&event))) return failure;
      stamps_.emplace_back(event, cudaEventDestroy);
    }
    cudaStream_t opened = nullptr;
    if (Status failure =
            recording_status(cudaStreamCreateWithFlags(&opened, cudaStreamNonBlocking)))
      return failure;
    const Owned<cudaStream_t> stream(opened, cudaStreamDestroy);

    Status failure =
        recording_status(cudaStreamBeginCapture(opened, cudaStreamCaptureModeThreadLocal));
    if (failure) return failure;
    failure = queue(steps, opened);
    cudaGraph_t captured = nullptr;
    const Status ended = recording_status(cudaStreamEndCapture(opened, &captured));
    const Owned<cudaGraph_t> graph(captured, cudaGraphDestroy);
    if (failure || ended) return failure ? failure : ended;

    cudaGraphExec_t instance = nullptr;
    failure = recording_status(cudaGraphInstantiate(&instance, captured, 0));
    graph_.reset(instance);
    return failure;
  }

  Status replay(void* stream) override {
    const DeviceScope scope(ordinal_);
    return status_of(cudaGraphLaunch(graph_.get(), static_cast<cudaStream_t>(stream)),
                     Error::Kind::Launch, "the replay");
  }

  Status read_times(std::span<double> microseconds) override {
    const DeviceScope scope(ordinal_);
    cudaError_t error = cudaEventSynchronize(stamps_.back().get());
    for (std::size_t i = 0; i < microseconds.size() && error == cudaSuccess; ++i) {
      float milliseconds = 0;
      error = cudaEventElapsedTime(&milliseconds, stamps_[i].get(), stamps_[i + 1].get());
      microseconds[i] = 1e3 * milliseconds;
    }
    return status_of(error, Error::Kind::Launch, "reading the timestamps");
  }

 private:
  Status queue(std::span<const detail::Step> steps, cudaStream_t stream) const {
    Status failure = stamp(0, stream);
    for (std::size_t i = 0; i < steps.size() && !failure; ++i) {
      failure = steps[i](stream);
      if (!failure) failure = stamp(i + 1, stream);
    }
    return failure;
  }

  /// Without the flag, an event in a capture only orders its branches and has no time.
  Status stamp(std::size_t index, cudaStream_t stream) const {
    if (stamps_.empty()) return {};
    return recording_status(
        cudaEventRecordWithFlags(stamps_[index].get(), stream, cudaEventRecordExternal));
  }

  int ordinal_;
  std::vector<Owned<cudaEvent_t>> stamps_;
  Owned<cudaGraphExec_t> graph_{nullptr, cudaGraphExecDestroy};
};

}  // namespace

Status make_graph_chain(int ordinal, std::span<const detail::Step> steps, bool timed,
                        std::unique_ptr<detail::Chain>& chain) {
  auto made = std::make_unique<GraphChain>(ordinal);
  Status failure = made->capture(steps, timed);
  if (!failure) chain = std::move(made);
  return failure;
}

}  // namespace myelin::cuda
