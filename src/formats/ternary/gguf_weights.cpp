// TQ1_0, TQ2_0 and I2_S tensors.
#include <array>
#include <cmath>
#include <sstream>

#include "formats/binary.hpp"
#include "formats/error.hpp"
#include "formats/gguf.hpp"
#include "formats/half.hpp"
#include "formats/ternary/matrix.hpp"
#include "formats/ternary/readers.hpp"

namespace myelin::formats {
namespace {

using namespace layouts;

TernaryShape shape_in_blocks(Source source, const StoredTensor& tensor, std::size_t block) {
  const TernaryShape shape = fold_to_matrix(tensor.shape);
  if (shape.columns % block != 0) {
    tensor.field(source, "shape", tensor.shape_offset)
        .fail("{} needs a multiple of {} columns, not {}", tensor.type, block, shape.columns);
  }
  return shape;
}

/// `code_in_block(data, block_offset, element)` is all that tells TQ1_0 from TQ2_0.
template <class CodeInBlock>
Weights load_blocks(Source source, const StoredTensor& tensor, std::size_t code_bytes,
                    const CodeInBlock& code_in_block) {
  TernaryShape shape = shape_in_blocks(source, tensor, kTqBlockWeights);
  shape.group_size = kTqBlockWeights;
  const TensorData data(source, tensor);
  const std::size_t block_bytes = code_bytes + kTqScaleBytes;

  Weights weights;
  weights.matrix.shape = shape;
  weights.matrix.words = gather_words(shape, [&](std::size_t row, std::size_t column) {
    const std::size_t element = row * shape.columns + column;
    return code_in_block(data, element / kTqBlockWeights * block_bytes, element % kTqBlockWeights);
  });
  for (std::size_t offset = code_bytes; offset < tensor.data_size; offset += block_bytes) {
    const float scale = half_to_float(load<std::uint16_t>(data.bytes(), offset));
    weights.matrix.scales.push_back(data.finite_scale(scale, offset));
  }
  return weights;
}

Weights load_tq1(Source source, const StoredTensor& tensor) {
  struct Place {
    unsigned byte;
    unsigned digit;
  };
  std::array<Place, kTqBlockWeights> places{};
  for (unsigned element = 0; element < kTqBlockWeights; ++element) {
    places[element] = {tq1_byte(element), tq1_digit(element)};
  }
  return load_blocks(source, tensor, kTq1CodeBytes,
                     [&](const TensorData& data, std::size_t block, std::size_t element) {
                       const Place place = places[element];
                       return code_from_biased(
                           tq1_decode<std::size_t>(data.byte(block + place.byte), place.digit));
                     });
}

Weights load_tq2(Source source, const StoredTensor& tensor) {
  return load_blocks(source, tensor, kTq2CodeBytes,
                     [](const TensorData& data, std::size_t block, std::size_t element) {
                       return data.code(block + tq2_byte(element), tq2_shift(element));
                     });
}

Weights load_i2s(Source source, const StoredTensor& tensor) {
  const TernaryShape shape = shape_in_blocks(source, tensor, kI2sBlockWeights);
  const TensorData data(source, tensor);
  const std::size_t tail = tensor.data_size - kI2sTailBytes;
  const float scale = data.finite_scale(load<float>(data.bytes(), tail), tail);
  const auto code_at = [&](std::size_t row, std::size_t column) {
    const std::size_t element = row * shape.columns + column;
    return data.code(i2s_byte(element), i2s_shift(element));
  };
  return {.matrix = with_one_scale(shape, gather_words(shape, code_at), scale)};
}

void require_tq2_shape(const TernaryShape& shape) {
  constexpr std::string_view kAdvice = "; .safetensors has no such limit";
  if (shape.columns % kTqBlockWeights != 0) {
    throw FormatError("TQ2_0 needs a multiple of 256 columns, not " +
                      std::to_string(shape.columns).append(kAdvice));
  }
  if (shape.group_size % kTqBlockWeights != 0 && shape.group_size < shape.columns) {
    throw FormatError("TQ2_0 needs a group size that is a multiple of 256, not " +
                      std::to_string(shape.group_size).append(kAdvice));
  }
}

[[noreturn]] void refuse_scale(float scale, std::size_t row, std::size_t column) {
  std::ostringstream text;
  text << "the scale " << scale << " of row " << row << ", from column " << column << ", is too "
       << (std::fabs(scale) > 1 ? "large" : "small")
       << " for TQ2_0's fp16; .safetensors has no such limit";
  throw FormatError(text.str());
}

/// Appends the block that starts at `first`, and returns the relative rounding of its scale.
double append_tq2_block(Bytes& data, const TernaryMatrix& matrix, std::size_t row,
                        std::size_t first) {
  std::array<std::uint8_t, kTq2CodeBytes> codes{};
  bool all_zero = true;
  for (std::size_t element = 0; element < kTqBlockWeights; ++element) {
    const std::size_t code = code_of(matrix, row, first + element);
    all_zero &= code == 0;
    codes[tq2_byte(element)] |= encode_field(biased_from_code(code), tq2_shift(element));
  }
  const std::size_t group = row * matrix.shape.groups_per_row() + first / matrix.shape.group_size;
  const float scale = all_zero ? 0 : matrix.scales[group];
  const std::uint16_t half = float_to_half(scale);
  append(data, codes);
  append(data, half);
  if (scale == 0) return 0;

  const double stored = half_to_float(half);
  if (stored == 0 || std::isinf(stored)) refuse_scale(scale, row, first);
  return std::fabs((stored - scale) / scale);
}

}  // namespace

std::vector<ListedTensor> list_gguf(Source source) {
  std::vector<ListedTensor> listed;
  for (const StoredTensor& tensor : parse_gguf(source)) {
    const auto loader = tensor.type == "TQ1_0"   ? load_tq1
                        : tensor.type == "TQ2_0" ? load_tq2
                        : tensor.type == "I2_S"  ? load_i2s
                                                 : nullptr;
    listed.push_back(loader == nullptr ? passed_over(tensor) : listed_as_ternary(tensor, [=] {
      return loader(source, tensor);
    }));
  }
  return listed;
}

EncodedGguf encode_tq2_gguf(const TernaryMatrix& matrix, std::string_view name) {
  require_writable(matrix, name);
  const TernaryShape& shape = matrix.shape;
  require_tq2_shape(shape);

  Bytes data;
  double rounding = 0;
  for (std::size_t row = 0; row < shape.rows; ++row) {
    for (std::size_t first = 0; first < shape.columns; first += kTqBlockWeights) {
      rounding = std::max(rounding, append_tq2_block(data, matrix, row, first));
    }
  }
  return {encode_gguf(name, "TQ2_0", {shape.rows, shape.columns}, data), rounding};
}

}  // namespace myelin::formats
