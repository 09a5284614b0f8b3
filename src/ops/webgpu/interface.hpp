// Reads a shader's entry point and buffers. wgpu-native has no call that tells them.
#pragma once

#include <string_view>

#include <myelin/webgpu.hpp>

namespace myelin::webgpu {

inline constexpr std::size_t kMostSourceBytes = std::size_t{16} << 20;

/// An empty `entry` stands for the only one. Throws CompileError for what it cannot read, which may
/// be valid WGSL: a size or a number that is more than integer arithmetic on constants.
Interface read_interface(std::string_view source, std::string_view entry);

}  // namespace myelin::webgpu
