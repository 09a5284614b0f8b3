#pragma once

#include <myelin/webgpu.hpp>

namespace myelin::webgpu {

/// From the compiler's report, which draws the source round the fault.
CompileError compile_error_of(const std::string& report);

}  // namespace myelin::webgpu
