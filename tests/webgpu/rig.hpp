#pragma once

#include <numeric>

#include "runtime/webgpu_access.hpp"
#include "support/backend.hpp"
#include "support/catch.hpp"

namespace myelin::test {

using Words = std::vector<std::uint32_t>;
using Floats = std::vector<float>;

inline detail::WebGpuDevice& device_of(const Context& on = context()) {
  return detail::webgpu_device("a test", detail::Access::device(on));
}

/// 1, 2, 3 and so on.
inline Words rising(std::size_t count) {
  Words words(count);
  std::iota(words.begin(), words.end(), 1);
  return words;
}

inline constexpr const char* kAddOne = R"(
  @group(0) @binding(0) var<storage, read_write> numbers: array<u32>;
  @compute @workgroup_size(64)
  fn main(@builtin(global_invocation_id) id: vec3u) {
    if (id.x < arrayLength(&numbers)) { numbers[id.x] += 1; }
  })";

}  // namespace myelin::test
