#pragma once

#include <span>

#include <myelin/similarity_types.hpp>

#include "oracle/sizes.hpp"

namespace myelin::oracle {

using Vector = std::span<const float>;

inline Vector row_of(Vector matrix, std::size_t row, std::size_t columns) {
  return matrix.subspan(row * columns, columns);
}

inline void require_dim(std::size_t dim) {
  if (dim == 0) throw std::invalid_argument("dim must be at least 1");
}

inline void require_vectors(Vector queries, Vector keys, const CosineShape& shape) {
  require_dim(shape.dim);
  require_size("queries", queries.size(), shape.queries, shape.dim);
  require_size("keys", keys.size(), shape.keys, shape.dim);
}

}  // namespace myelin::oracle
