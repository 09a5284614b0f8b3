#include "backends/webgpu/batch.hpp"

#include <cstring>

namespace myelin::webgpu {
namespace {

/// Keeps neighbouring runs in one pass, and sets only what changes between them.
class Encoding {
 public:
  Encoding(WGPUCommandEncoder encoder, WGPUBindGroup parameter_group)
      : encoder_(encoder), parameter_group_(parameter_group) {}

  void operator()(const Run& run) {
    if (!pass_) begin_pass(nullptr);
    WGPUComputePassEncoder pass = pass_.get();
    const bool same_pipeline = last_ != nullptr && last_->pipeline.get() == run.pipeline.get();
    if (!same_pipeline) wgpuComputePassEncoderSetPipeline(pass, run.pipeline.get());
    for (std::uint32_t i = 0; i < run.groups.size(); ++i) {
      if (same_pipeline && last_->groups[i].get() == run.groups[i].get()) continue;
      wgpuComputePassEncoderSetBindGroup(pass, i, run.groups[i].get(), 0, nullptr);
    }
    if (const auto& offset = run.parameters)
      wgpuComputePassEncoderSetBindGroup(pass, kParameterGroup, parameter_group_, 1, &*offset);
    const auto [x, y, z] = run.workgroups;
    run.indirect ? wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, run.indirect.get(), 0)
                 : wgpuComputePassEncoderDispatchWorkgroups(pass, x, y, z);
    last_ = &run;
  }

  void operator()(const Copy& copy) {
    end_pass();
    wgpuCommandEncoderCopyBufferToBuffer(encoder_, copy.from.get(), copy.from_offset, copy.to.get(),
                                         copy.to_offset, copy.bytes);
  }

  void operator()(const Timed& timed) {
    end_pass();
    const WGPUComputePassTimestampWrites writes{timed.queries.get(), timed.first, timed.first + 1};
    if (timed.queries) begin_pass(&writes);
  }

  void operator()(const Resolve& resolve) {
    end_pass();
    const auto count = wgpuQuerySetGetCount(resolve.queries.get());
    wgpuCommandEncoderResolveQuerySet(encoder_, resolve.queries.get(), 0, count, resolve.to.get(),
                                      0);
  }

  void end_pass() {
    if (pass_) wgpuComputePassEncoderEnd(pass_.get());
    pass_ = {};
    last_ = nullptr;
  }

 private:
  void begin_pass(const WGPUComputePassTimestampWrites* writes) {
    const WGPUComputePassDescriptor descriptor{.timestampWrites = writes};
    pass_ = ComputePassEncoderRef(wgpuCommandEncoderBeginComputePass(encoder_, &descriptor));
  }

  WGPUCommandEncoder encoder_;
  WGPUBindGroup parameter_group_;
  ComputePassEncoderRef pass_;
  const Run* last_ = nullptr;
};

}  // namespace

std::uint32_t Batch::add_parameters(std::span<const std::uint32_t> words) {
  const std::size_t offset = parameters.size();
  parameters.resize(offset + round_up(words.size_bytes(), kParameterAlignment));
  std::memcpy(parameters.data() + offset, words.data(), words.size_bytes());
  return static_cast<std::uint32_t>(offset);
}

void Batch::append(const Batch& later) {
  const auto shift = static_cast<std::uint32_t>(parameters.size());
  parameters.insert(parameters.end(), later.parameters.begin(), later.parameters.end());
  for (const auto& command : later.commands) {
    Run* const run = std::get_if<Run>(&commands.emplace_back(command));
    if (run != nullptr && run->parameters) *run->parameters += shift;
  }
}

void Batch::encode(WGPUCommandEncoder encoder, WGPUBindGroup parameter_group) const {
  Encoding encoding(encoder, parameter_group);
  for (const auto& command : commands) std::visit(encoding, command);
  encoding.end_pass();
}

}  // namespace myelin::webgpu
