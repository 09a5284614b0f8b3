#include "backends/cuda/device.hpp"

#include "backends/cuda/chain.hpp"
#include "backends/cuda/measuring.hpp"
#include "cu/primitives/launch.hpp"
#include "cu/routing/launch.hpp"
#include "cu/sat/launch.hpp"
#include "cu/similarity/launch.hpp"
#include "cu/spiking/launch.hpp"
#include "cu/ternary/launch.hpp"
#include "cu/transformer/launch.hpp"

namespace myelin::cuda {
namespace {

using detail::Status;

cudaStream_t native(void* stream) { return static_cast<cudaStream_t>(stream); }

class CudaDevice final : public detail::Device {
 public:
  CudaDevice(int ordinal, detail::DeviceInfo info) : ordinal_(ordinal), info_(std::move(info)) {
    add_ops(cu::TernaryOps{});
    add_ops(cu::SimilarityOps{});
    add_ops(cu::RoutingOps{});
    add_ops(cu::SpikingOps{});
    add_ops(cu::SatOps{});
    add_ops(cu::PrimitivesOps{});
    add_ops(cu::TransformerOps{});
  }

  const detail::DeviceInfo& info() const override { return info_; }
  const detail::OpTable& ops() const override { return ops_; }
  detail::Simulator* simulator() const override { return simulator_; }

  Status allocate(std::size_t bytes, void** memory) override {
    const DeviceScope scope(ordinal_);
    const cudaError_t error = cudaMalloc(memory, bytes);
    if (error == cudaSuccess) return {};
    const std::string action = "allocating " + std::to_string(bytes) + " bytes on the device";
    return status_of(error, Error::Kind::Driver, action.c_str());
  }
  void release(void* memory) override {
    const DeviceScope scope(ordinal_);
    // A garbage collector may free memory during a capture, which any stricter mode would spoil.
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    if (cudaFree(memory) != cudaSuccess) cudaGetLastError();
    cudaThreadExchangeStreamCaptureMode(&mode);
  }

  Status create_stream(void** stream) override {
    const DeviceScope scope(ordinal_);
    cudaStream_t created = nullptr;
    const cudaError_t error = cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking);
    *stream = created;
    return status_of(error, Error::Kind::Driver, "opening a stream");
  }
  void destroy_stream(void* stream) override {
    const DeviceScope scope(ordinal_);
    if (cudaStreamDestroy(native(stream)) != cudaSuccess) cudaGetLastError();
  }
  Status synchronize(void* stream) override {
    const DeviceScope scope(ordinal_);
    return with_reports(stream, status_of(cudaStreamSynchronize(native(stream)),
                                          Error::Kind::Launch, "work on the stream"));
  }
  bool is_capturing(void* stream) override {
    const DeviceScope scope(ordinal_);
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    const cudaError_t error = cudaStreamIsCapturing(native(stream), &capture);
    if (error == cudaSuccess) return capture != cudaStreamCaptureStatusNone;
    cudaGetLastError();
    // This is the default stream, and one that it would wait for is being captured.
    return error == cudaErrorStreamCaptureImplicit;
  }

  Status upload(void* stream, const void* from, void* to, std::size_t bytes) override {
    const DeviceScope scope(ordinal_);
    return status_of(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, native(stream)),
                     Error::Kind::Driver, "copying to the device");
  }
  Status download(void* stream, const void* from, void* to, std::size_t bytes) override {
    const DeviceScope scope(ordinal_);
    return status_of(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, native(stream)),
                     Error::Kind::Driver, "copying from the device");
  }

  Status make_chain(std::span<const detail::Step> steps, bool timed,
                    std::unique_ptr<detail::Chain>& chain) override {
    return make_graph_chain(ordinal_, steps, timed, chain);
  }

  Status time(void* stream, const std::function<void()>& queue,
              std::span<double> microseconds) override {
    const DeviceScope scope(ordinal_);
    return with_reports(stream, status_of(time_in_graph(native(stream), queue, microseconds),
                                          Error::Kind::Launch, "timing a graph"));
  }
  std::map<std::string, std::string> identity() const override { return identity_of(ordinal_); }

 private:
  /// What the simulator has to report says more than any error code.
  Status with_reports(void* stream, Status status) const {
    const std::string text = simulator_ != nullptr ? simulator_->take_reports(stream) : "";
    if (text.empty()) return status;
    return detail::Failure{Error::Kind::Launch, "the simulator reports " + text};
  }

  /// A simulated device changes with its seed.
  std::size_t multiprocessors() const {
    return simulator_ != nullptr ? simulator_->multiprocessors() : info_.processors;
  }

  /// Half the simulated devices do.
  bool has_narrow_grids() const { return simulator_ != nullptr && multiprocessors() % 2 == 1; }

  template <class... Ops>
  void add_ops(cu::OpSet<Ops...> /*family*/) {
    (add_op<Ops>(), ...);
  }

  template <class Op>
  void add_op() {
    detail::OpEntry& entry = ops_[Op::kName];
    entry.run = [](detail::Device& device, const detail::Call& call, const void* op) {
      const auto& self = static_cast<const CudaDevice&>(device);
      const DeviceScope scope(self.ordinal_);
      cu::launch({native(call.stream), call.workspace, call.variant, self.multiprocessors(),
                  self.has_narrow_grids()},
                 *static_cast<const Op*>(op));
      const Status failure = status_of(cudaGetLastError(), Error::Kind::Launch, "the launch");
      return failure ? self.with_reports(call.stream, failure) : Status();
    };
    if constexpr (requires(const Op& op) { cu::needs_workspace(op, 0); }) {
      entry.needs_workspace = [](const void* op, int variant) {
        return cu::needs_workspace(*static_cast<const Op*>(op), variant);
      };
    }
    if constexpr (requires { cu::variants(cu::OpSet<Op>{}); }) {
      entry.variants = cu::variants(cu::OpSet<Op>{});
    }
  }

  int ordinal_;
  detail::DeviceInfo info_;
  detail::OpTable ops_;
  detail::Simulator* simulator_ = linked_simulator();
};

}  // namespace

std::string take_error(cudaError_t error) {
  cudaGetLastError();
  return std::string(cudaGetErrorString(error)) + " (" + cudaGetErrorName(error) + ")";
}

Status status_of(cudaError_t error, Error::Kind kind, const char* action) {
  if (error == cudaSuccess) return {};
  if (error == cudaErrorMemoryAllocation) kind = Error::Kind::OutOfMemory;
  if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction) {
    kind = Error::Kind::Unavailable;
  }
  return detail::Failure{kind, std::string(action) + " failed: " + take_error(error)};
}

std::shared_ptr<detail::Device> open_device(int ordinal, detail::DeviceInfo info) {
  return std::make_shared<CudaDevice>(ordinal, std::move(info));
}

}  // namespace myelin::cuda
