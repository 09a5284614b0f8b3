#pragma once

#include <algorithm>

#include <myelin/ternary_types.hpp>

#include "ops/call.hpp"

namespace myelin::detail {

/// Checks a shape, and gives the one that backends see: no group is longer than a row.
inline TernaryShape checked_shape(const char* op, const TernaryShape& shape) {
  if (shape.group_size == 0) refuse(op, ": group_size must be at least 1");
  element_count(op, "the matrix", shape.rows, shape.columns);
  return {shape.rows, shape.columns,
          std::min(shape.group_size, std::max<std::size_t>(shape.columns, 1))};
}

}  // namespace myelin::detail
