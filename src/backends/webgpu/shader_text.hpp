// The whole text of a kernel: generated declarations, the files that it uses, and its own.
#pragma once

#include "backends/webgpu/bindings.hpp"

namespace myelin::webgpu {

struct ShaderText {
  std::string text;
  std::vector<std::string> files;
};

/// The parameters' struct has each array's offset and size, then `parameters`, then the table.
ShaderText shader_text(const detail::ShaderFiles& files, const Launch& launch,
                       const Bindings& bindings, const detail::ShaderTraits& traits);

}  // namespace myelin::webgpu
