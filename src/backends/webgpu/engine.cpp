#include "backends/webgpu/engine.hpp"

#include <cstring>

namespace myelin::webgpu {
namespace {

/// Enough for what a stream gathers before it submits, so the buffer seldom grows.
constexpr std::size_t kFirstParameterBytes = 512 << 10;

constexpr WGPUBufferUsage kCopied = WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;

}  // namespace

Engine::Engine(Gpu& on, detail::WebGpuDevice& counted)
    : gpu(on),
      counters(counted),
      memory(on),
      bind_groups(on),
      parameter_layout(make_layout(on,
                                   std::array{LayoutEntry{0, Slot::Use::Uniform, true},
                                              LayoutEntry{1, Slot::Use::ReadWrite}},
                                   Error::Kind::Driver)),
      cut_flag(on.make_buffer(kWordBytes, WGPUBufferUsage_Storage | kCopied)),
      plan(on.make_buffer(4 * kWordBytes, WGPUBufferUsage_Storage | WGPUBufferUsage_Indirect)),
      zeros(on.make_buffer(kMostArrays * kStandInBytes, WGPUBufferUsage_Storage | kCopied)),
      sink(on.make_buffer(kMostArrays * kStandInBytes, WGPUBufferUsage_Storage)) {}

BindGroupRef Engine::parameter_group_of(const BufferRef& buffer) {
  const std::array entries{Bound{0, {buffer.get(), 0, kMostParameterBytes}},
                           Bound{1, {cut_flag.get(), 0, kWordBytes}}};
  return make_bind_group(gpu, parameter_layout, entries);
}

WGPUSubmissionIndex Engine::submit(const Batch& batch) {
  const std::size_t bytes = batch.parameters.size() + kMostParameterBytes;
  if (!parameters_ || wgpuBufferGetSize(parameters_.get()) < bytes) {
    BufferRef larger = gpu.make_buffer(std::max(2 * bytes, kFirstParameterBytes),
                                       WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst);
    parameter_group_ = parameter_group_of(larger);
    parameters_ = std::move(larger);
  }
  const CommandBufferRef commands = gpu.checked(Error::Kind::Launch, "encoding", [&] {
    if (!batch.parameters.empty()) {
      wgpuQueueWriteBuffer(gpu.queue(), parameters_.get(), 0, batch.parameters.data(),
                           batch.parameters.size());
    }
    const CommandEncoderRef encoder(wgpuDeviceCreateCommandEncoder(gpu.device(), nullptr));
    batch.encode(encoder.get(), parameter_group_.get());
    return CommandBufferRef(wgpuCommandEncoderFinish(encoder.get(), nullptr));
  });
  ++counters.submissions;
  return gpu.submit(commands);
}

void Engine::record(const Batch& batch, WGPUCommandEncoder callers) {
  // The caller submits when it likes, so these parameters need a buffer of their own.
  BindGroupRef group;
  if (const std::size_t bytes = batch.parameters.size(); bytes != 0) {
    const BufferRef own =
        gpu.make_buffer(bytes + kMostParameterBytes, WGPUBufferUsage_Uniform, true);
    std::memcpy(gpu.mapped(own, bytes, true), batch.parameters.data(), bytes);
    gpu.unmap(own);
    group = parameter_group_of(own);
  }
  gpu.checked(Error::Kind::Launch, "recording into the encoder", [&] {
    batch.encode(callers, group.get());
    return true;
  });
}

}  // namespace myelin::webgpu
