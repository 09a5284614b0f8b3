// Arrays at any offset, in any buffers, as bindings that WebGPU allows.
//
// A binding starts at an aligned offset, so each array gets the distance to its own start as a
// parameter. A buffer that a dispatch writes may not be bound read-only too, nor twice over the
// same bytes, so its arrays share one binding unless they lie too far apart.
#pragma once

#include "backends/webgpu/launch.hpp"

namespace myelin::webgpu {

struct Bindings {
  /// Loose ones reach a little past their arrays. WebGPU then hides no stray access from a test.
  Bindings(Engine& engine, std::span<const Array> arrays, bool is_loose);

  struct Shared {
    Range range;
    Array::Use use;
    /// It is declared as an array of vec4.
    bool quads;
  };
  struct Place {
    std::uint32_t binding;
    /// In bytes, from the binding's start.
    std::uint32_t offset;
  };

  std::vector<Shared> list;
  /// One for each array.
  std::vector<Place> places;
};

}  // namespace myelin::webgpu
