#include "files.hpp"

#include <stdexcept>

#include "formats/error.hpp"
#include "formats/ternary/weights.hpp"
#include "formats/text.hpp"

namespace myelin::fuzz {
namespace {

using namespace formats;

void check_round_trip(const TernaryMatrix& matrix) {
  const Bytes file = encode_packed_safetensors(matrix, "w");
  try {
    const TernaryMatrix again = load_weights(Source{file, "copy"}, {}).matrix;
    require(again.shape == matrix.shape && again.scales == matrix.scales, "the copy is the same");
  } catch (const FormatError& error) {
    throw std::logic_error(error.what());
  }
}

}  // namespace

void exercise_weights(Source source) {
  int loads_left = 4;
  for (const TensorInfo& tensor : list_tensors(source)) {
    if (!tensor.ternary || loads_left-- <= 0) continue;
    const TernaryMatrix matrix = load_weights(source, {tensor.name, ScaleRule::Divide}).matrix;
    check_round_trip(matrix);
    if (matrix.shape.columns % 256 == 0) encode_tq2_gguf(matrix, tensor.name);
  }
}

void fuzz_one(std::string_view input) {
  try {
    fuzz_file({std::as_bytes(std::span(input)), "input"});
  } catch (const FormatError& error) {
    require(printable(error.what()) == error.what(), "messages are printable");
  }
}

}  // namespace myelin::fuzz
