// Hugging Face BitNet tensors: NAME.weight holds the trits, and NAME.weight_scale one scale.
#include <cmath>

#include "formats/binary.hpp"
#include "formats/half.hpp"
#include "formats/ternary/matrix.hpp"
#include "formats/ternary/readers.hpp"

namespace myelin::formats {
namespace {

using namespace layouts;

/// Other quantised formats use the same two names, but with many scales.
bool is_bitnet_pair(const StoredTensor& weight, const StoredTensor& scale) {
  const bool one_scale =
      std::ranges::all_of(scale.shape, [](std::size_t size) { return size == 1; });
  return weight.type == "U8" && weight.shape.size() == 2 && one_scale;
}

float read_scale(Source source, const StoredTensor& tensor) {
  const ByteView bytes = tensor.data(source);
  if (tensor.type == "BF16")
    return std::bit_cast<float>(std::uint32_t{load<std::uint16_t>(bytes)} << 16);
  if (tensor.type == "F16") return half_to_float(load<std::uint16_t>(bytes));
  if (tensor.type == "F32") return load<float>(bytes);
  safetensors_entry(source, tensor.name)
      .fail("a scale must be BF16, F16 or F32, not {}", in_quotes(tensor.type));
}

float effective_scale(Source source, const StoredTensor& tensor, ScaleRule rule) {
  const float stored = TensorData(source, tensor).finite_scale(read_scale(source, tensor), 0);
  if (rule == ScaleRule::Multiply) return stored;
  if (stored == 0 || std::isinf(1 / stored)) {
    tensor.field(source, "scale", tensor.data_offset).fail("{} is too small to divide by", stored);
  }
  return 1 / stored;
}

/// `weight` has the shape of the unpacked matrix.
Weights load_bitnet(Source source, const StoredTensor& weight, const StoredTensor& scale,
                    const ScaleChoice& choice) {
  const TernaryShape shape = fold_to_matrix(weight.shape);
  const std::size_t packed_rows = shape.rows / kBitnetRowsPerByte;
  const TensorData data(source, weight);
  const auto code_at = [&](std::size_t row, std::size_t column) {
    return data.code(bitnet_byte(row, column, packed_rows, shape.columns),
                     bitnet_shift(row, packed_rows));
  };
  const float factor = effective_scale(source, scale, choice.rule);
  return {.matrix = with_one_scale(shape, gather_words(shape, code_at), factor),
          .scale_choice = choice};
}

}  // namespace

std::vector<ListedTensor> list_bitnet(Source source, const Safetensors& file,
                                      const std::function<ScaleChoice()>& choose_rule) {
  std::vector<ListedTensor> listed;
  for (const StoredTensor& tensor : file.tensors) {
    const bool is_weight = tensor.name == "weight" || tensor.name.ends_with(".weight");
    const StoredTensor* scale = is_weight ? file.find(tensor.name + "_scale") : nullptr;
    if (scale == nullptr || !is_bitnet_pair(tensor, *scale)) {
      listed.push_back(passed_over(tensor));
      continue;
    }
    StoredTensor weight = tensor;
    weight.type = "BitNet";
    weight.shape.front() *= kBitnetRowsPerByte;
    listed.push_back(listed_as_ternary(weight, [source, weight, scale = *scale, choose_rule] {
      return load_bitnet(source, weight, scale, choose_rule());
    }));
  }
  return listed;
}

}  // namespace myelin::formats
