#pragma once

#include <string>

#include "sim/ptx/syntax.hpp"

namespace myelin::sim::ptx {

/// As nvcc would write it, such as "@%p1 add.s32 %r2, %r1, -1;".
std::string to_string(const Instruction& instruction);

}  // namespace myelin::sim::ptx
