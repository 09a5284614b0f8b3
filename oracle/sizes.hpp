#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace myelin::oracle {

inline std::size_t checked_product(const char* what, std::size_t rows, std::size_t columns) {
  std::size_t count = 0;
  if (__builtin_mul_overflow(rows, columns, &count)) {
    throw std::invalid_argument(std::string(what) + " would have 2^64 elements or more");
  }
  return count;
}

/// Throws unless `size` elements are enough for a matrix. A longer buffer is fine.
inline void require_size(const char* what, std::size_t size, std::size_t rows,
                         std::size_t columns) {
  const std::size_t needed = checked_product(what, rows, columns);
  if (size < needed) {
    throw std::invalid_argument(std::string(what) + " has " + std::to_string(size) +
                                " elements, but needs " + std::to_string(needed));
  }
}

inline void require_group_size(std::size_t group_size) {
  if (group_size == 0) throw std::invalid_argument("group_size must be at least 1");
}

}  // namespace myelin::oracle
