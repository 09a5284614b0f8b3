#pragma once

#include <functional>

#include <myelin/verify/check.hpp>

namespace myelin::verify {

/// A simpler input that still `fails`, from the choices that drew a failing one. It first lowers
/// the choices, which shrinks shapes, and then zeroes the elements that do not matter.
Values shrink(const Op& op, std::vector<std::uint64_t> record,
              const std::function<bool(const Values&)>& fails);

/// `failure` with the simplest input found that shows the same kind of fault on this backend.
Failure shrink(const Context& context, const Op& op, Failure failure,
               std::vector<std::uint64_t> record);

}  // namespace myelin::verify
