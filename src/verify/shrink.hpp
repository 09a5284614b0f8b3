#pragma once

#include <functional>

#include <myelin/verify/op_list.hpp>

namespace myelin::verify {

/// A simpler input that still `fails`, from the choices that drew a failing one. It first lowers
/// the choices, which shrinks shapes, and then zeroes the elements that do not matter.
Values shrink(const Op& op, std::vector<std::uint64_t> record,
              const std::function<bool(const Values&)>& fails);

}  // namespace myelin::verify
