// Files that other programs wrote, under MYELIN_DATA.
#include "formats/npy.hpp"
#include "helpers.hpp"
#include "support/environment.hpp"

namespace myelin::test {
namespace {

using namespace formats;

std::filesystem::path data_file(const std::string& name) {
  return data_folder() / "ternary" / name;
}

std::vector<float> dequantized(const TernaryMatrix& matrix) {
  const TernaryShape& shape = matrix.shape;
  std::vector<float> values;
  for (const int trit : trits_of(matrix)) {
    const std::size_t row = values.size() / shape.columns;
    const std::size_t group = values.size() % shape.columns / shape.group_size;
    values.push_back(static_cast<float>(trit) *
                     matrix.scales.at(row * shape.groups_per_row() + group));
  }
  return values;
}

TEST_CASE("TQ1_0 and TQ2_0 files give the same weights as ggml", "[data]") {
  const std::string name = GENERATE("trained", "wide", "blocks");
  const std::string type = GENERATE(".tq1_0", ".tq2_0");
  CAPTURE(name, type);
  const NpyArray expected(data_file(name + ".w.npy"));
  const Weights weights = load_weights(data_file("ternary.gguf"), {name + type});
  CHECK(weights.tensor.shape == expected.shape());
  CHECK((dequantized(weights.matrix) == expected.as<float>()));
  const std::string rewritten = to_string(encode_tq2_gguf(weights.matrix, name).bytes);
  CHECK((dequantized(load(rewritten).matrix) == expected.as<float>()));
}

TEST_CASE("I2_S and BitNet files give the known trits", "[data]") {
  const std::string file = GENERATE("i2_s.gguf", "hf_packed.safetensors");
  const TernaryMatrix matrix = load_weights(data_file(file), {{}, ScaleRule::Multiply}).matrix;
  CHECK(matrix.shape == TernaryShape{128, 256, 256});
  CHECK((trits_of(matrix) == NpyArray(data_file("trained.trits.npy")).as<std::int32_t>()));
  CHECK(matrix.scales == std::vector<float>(128, 0.125));
}

}  // namespace
}  // namespace myelin::test
