#include "formats/ternary/matrix.hpp"

#include <cmath>
#include <stdexcept>
#include <utility>

#include "formats/error.hpp"

namespace myelin::formats {

TernaryShape fold_to_matrix(const Shape& shape) {
  const std::size_t columns = shape.empty() ? 1 : shape.back();
  std::size_t rows = 1;
  for (std::size_t axis = 0; axis + 1 < shape.size(); ++axis) rows *= shape[axis];
  return {rows, columns, std::max<std::size_t>(columns, 1)};
}

TernaryMatrix with_one_scale(const TernaryShape& shape, std::vector<std::uint32_t> words,
                             float scale) {
  return {shape, std::move(words), std::vector<float>(shape.rows * shape.groups_per_row(), scale)};
}

float TensorData::finite_scale(float scale, std::size_t offset) const {
  if (!std::isfinite(scale)) {
    tensor_->field(source_, "scale", tensor_->data_offset + offset).fail("{} is not finite", scale);
  }
  return scale;
}

void TensorData::refuse_code(std::size_t offset, std::size_t shift) const {
  tensor_->field(source_, "data", tensor_->data_offset + offset)
      .fail("bits {} and {} hold code 3, which is not a ternary weight", shift, shift + 1);
}

void require_writable(const TernaryMatrix& matrix, std::string_view name) {
  const TernaryShape& shape = matrix.shape;
  if (shape.group_size == 0 || matrix.words.size() != shape.rows * shape.words_per_row() ||
      matrix.scales.size() != shape.rows * shape.groups_per_row()) {
    throw std::invalid_argument("the matrix's words and scales do not match its shape");
  }
  if (name.empty() || !is_utf8(name)) {
    throw FormatError("the tensor name " + in_quotes(name) + " is empty or not UTF-8");
  }
  if (matrix.words.empty() && std::max(shape.rows, shape.columns) > kMaxEmptyExtent) {
    throw FormatError("the shape " + shape_text({shape.rows, shape.columns}) +
                      " is too large for an empty matrix");
  }
  for (std::size_t index = 0; index < matrix.scales.size(); ++index) {
    if (std::isfinite(matrix.scales[index])) continue;
    const std::size_t groups = shape.groups_per_row();
    throw FormatError("scale " + shape_text({index / groups, index % groups}) + " is not finite");
  }
}

}  // namespace myelin::formats
