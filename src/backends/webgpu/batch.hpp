// Work that has been checked and bound. A WebGPU command buffer runs once, and this any number of
// times.
#pragma once

#include <variant>

#include "backends/webgpu/pipelines.hpp"

namespace myelin::webgpu {

/// A kernel of ours finds its parameters in this group, which follows its arrays' group.
inline constexpr std::uint32_t kParameterGroup = 1;
inline constexpr std::size_t kParameterAlignment = 256;
inline constexpr std::size_t kMostParameterBytes = 2048;

struct Run {
  ComputePipelineRef pipeline;
  std::vector<BindGroupRef> groups;
  /// Where its parameters lie among the batch's, if it is a kernel of ours.
  std::optional<std::uint32_t> parameters;
  Grid workgroups;
  /// If set, it holds the grid.
  BufferRef indirect = {};
};

struct Copy {
  BufferRef from;
  std::uint64_t from_offset;
  BufferRef to;
  std::uint64_t to_offset;
  std::uint64_t bytes;
};

/// Times the runs that follow it, up to any other command, as queries `first` and `first` + 1. With
/// no queries it only ends that.
struct Timed {
  QuerySetRef queries = {};
  std::uint32_t first = 0;
};

struct Resolve {
  QuerySetRef queries;
  BufferRef to;
};

struct Batch {
  /// Their offset.
  std::uint32_t add_parameters(std::span<const std::uint32_t> words);
  void append(const Batch& later);

  /// `parameter_group` is of a buffer that holds `parameters`.
  void encode(WGPUCommandEncoder encoder, WGPUBindGroup parameter_group) const;

  std::vector<std::variant<Run, Copy, Timed, Resolve>> commands;
  std::vector<std::byte> parameters;
};

}  // namespace myelin::webgpu
