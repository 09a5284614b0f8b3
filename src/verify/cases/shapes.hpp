// What the cases of all families ask of their arguments.
#pragma once

#include <algorithm>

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

/// Refuses a result that is too large, even by its other sides where one is 0.
inline void require_bounded(const Shape& shape) {
  std::size_t elements = 1;
  for (const std::size_t side : shape) {
    if (side > kMostResultElements / elements) {
      reject("a result would be ", to_string(shape), ", but the limit is 2^30 elements");
    }
    elements *= std::max<std::size_t>(side, 1);
  }
}

inline const std::vector<float>& floats(const Values& values, const std::string& name) {
  return values[name].values<float>();
}
inline float number(const Values& values, const std::string& name) {
  return floats(values, name).at(0);
}
inline Tensor float_scalar(float value) { return {{}, std::vector{value}}; }

}  // namespace myelin::verify
