// What a device's streams and kernels share. Every member needs the Gpu's mutex held.
#pragma once

#include <set>
#include <unordered_map>

#include "backends/webgpu/batch.hpp"

namespace myelin::webgpu {

/// The text of wgsl/, which the build embeds.
detail::ShaderFiles built_in_shaders();

class Engine {
 public:
  Engine(Gpu& on, detail::WebGpuDevice& counted);

  /// One command buffer, and one submission.
  WGPUSubmissionIndex submit(const Batch& batch);
  void record(const Batch& batch, WGPUCommandEncoder callers);

  Gpu& gpu;
  detail::WebGpuDevice& counters;
  Memory memory;
  BindGroups bind_groups;

  detail::ShaderTraits traits;
  detail::ShaderFiles files = built_in_shaders();
  struct Compiled {
    Pipeline pipeline;
    std::vector<std::string> files;
    bool was_launched = false;
  };
  /// By all that a kernel's generated text depends on.
  std::unordered_map<std::string, Compiled> compiled;

  BindGroupLayoutRef parameter_layout;
  /// A word that a kernel sets if its loops were cut short.
  BufferRef cut_flag;
  /// The grid of the next indirect dispatch. One will do, since the queue runs in order.
  BufferRef plan;
  /// Stand-ins for arrays that a call leaves out, so that it needs no pipeline of its own.
  BufferRef zeros;
  BufferRef sink;

 private:
  BindGroupRef parameter_group_of(const BufferRef& buffer);

  /// wgpu frees a block of memory with its last buffer, and a driver takes milliseconds to give
  /// another. These keep a block of each kind for staging.
  BufferRef upload_anchor_ =
      gpu.make_buffer(kWordBytes, WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc);
  BufferRef download_anchor_ =
      gpu.make_buffer(kWordBytes, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  /// A write to it is ordered after earlier submissions, so all of them can share it.
  BufferRef parameters_;
  BindGroupRef parameter_group_;
};

/// Each array that is left out gets this much of a stand-in.
inline constexpr std::size_t kStandInBytes = 256;
inline constexpr std::size_t kMostArrays = 16;

}  // namespace myelin::webgpu
