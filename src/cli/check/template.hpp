#pragma once

#include <string>

#include <myelin/verify/op_list.hpp>

namespace myelin::cli {

/// A .cu file that fetches the op's arguments and results, and computes nothing.
std::string kernel_template(const verify::Op& op);

}  // namespace myelin::cli
