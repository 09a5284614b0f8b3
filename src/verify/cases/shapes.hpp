// What the cases of all families ask of their arguments' shapes.
#pragma once

#include <myelin/verify/values.hpp>

#include "verify/text.hpp"

namespace myelin::verify {

/// A vector is a matrix of one row.
inline std::size_t rows_of(const Tensor& tensor) {
  return tensor.shape().size() == 2 ? tensor.shape()[0] : 1;
}
inline std::size_t columns_of(const Tensor& tensor) { return tensor.shape().back(); }

inline Shape with_columns(const Tensor& tensor, std::size_t columns) {
  Shape shape = tensor.shape();
  shape.back() = columns;
  return shape;
}

inline void require_shape(const Values& arguments, const std::string& name, const Shape& shape,
                          const std::string& why) {
  if (arguments[name].shape() != shape) {
    reject(name, " has the shape ", to_string(arguments[name].shape()), ", but must have ",
           to_string(shape), ": ", why);
  }
}

}  // namespace myelin::verify
