#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include <myelin/ternary_types.hpp>

namespace myelin::spec {

/// An array, and the matrix that it has to hold.
struct Extent {
  const char* name;
  std::size_t size;
  std::size_t rows;
  std::size_t columns;

  bool holds_matrix() const { return columns == 0 || size / columns >= rows; }

  [[noreturn]] void refuse() const {
    throw std::invalid_argument(std::string(name) + " has " + std::to_string(size) +
                                " elements, which does not fit " + std::to_string(rows) + " x " +
                                std::to_string(columns));
  }
};

/// An input may be longer than it needs to be.
inline void require_input(const Extent& input) {
  if (!input.holds_matrix()) input.refuse();
}

/// An output may not: its tail would go unchecked.
inline void require_output(const Extent& output) {
  if (!output.holds_matrix() || output.size != output.rows * output.columns) output.refuse();
}

inline void require_groups(const TernaryShape& shape) {
  if (shape.group_size == 0) throw std::invalid_argument("group_size must be at least 1");
}

}  // namespace myelin::spec
