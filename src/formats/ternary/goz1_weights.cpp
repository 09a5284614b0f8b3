#include "formats/goz1.hpp"
#include "formats/ternary/matrix.hpp"
#include "formats/ternary/readers.hpp"

namespace myelin::formats {
namespace {

Weights load_goz1(Source source, const Goz1Tensor& tensor) {
  using namespace layouts;
  const TernaryShape shape = fold_to_matrix(tensor.stored.shape);
  const TensorData data(source, tensor.stored);
  const auto code_at = [&](std::size_t row, std::size_t column) {
    const std::size_t element = row * shape.columns + column;
    return code_from_goz1(decode_field(data.byte(goz1_byte(element)), goz1_shift(element)));
  };
  return {.matrix = with_one_scale(shape, gather_words(shape, code_at), tensor.scale.value_or(1)),
          .scale_absent = !tensor.scale};
}

}  // namespace

std::vector<ListedTensor> list_goz1(Source source) {
  std::vector<ListedTensor> listed;
  for (const Goz1Tensor& tensor : parse_goz1(source)) {
    listed.push_back(
        tensor.stored.type == kGoz1TernaryType
            ? listed_as_ternary(tensor.stored, [=] { return load_goz1(source, tensor); })
            : passed_over(tensor.stored));
  }
  return listed;
}

}  // namespace myelin::formats
