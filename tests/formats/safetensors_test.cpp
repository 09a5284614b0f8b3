#include <cmath>

#include "formats/ternary/layouts.hpp"
#include "helpers.hpp"
#include "support/environment.hpp"

namespace myelin::test {
namespace {

using namespace formats;

constexpr const char* kBitnetHeader =
    R"({"l.weight":{"dtype":"U8","shape":[3,5],"data_offsets":[0,15]},)"
    R"("l.weight_scale":{"dtype":"BF16","shape":[1],"data_offsets":[15,17]}})";
constexpr std::uint16_t kBf16Four = 0x4080;

/// 12 x 5 weights.
std::string bitnet(const std::string& header = kBitnetHeader,
                   const std::string& scale = raw(kBf16Four),
                   const Trits& trits = random_trits(60)) {
  std::string data(15, '\0');
  for (unsigned element = 0; element < 60; ++element) {
    const unsigned row = element / 5;
    data[layouts::bitnet_byte(row, element % 5, 3U, 5U)] |=
        layouts::encode_field<unsigned>(trits[element] + 1, layouts::bitnet_shift(row, 3U));
  }
  return counted(header) + data + scale;
}

std::string bitnet_with(const std::string& from, const std::string& to) {
  return bitnet(replaced(kBitnetHeader, from, to));
}

Weights load_with_config(const std::string& config, const LoadOptions& options = {}) {
  const TemporaryFolder folder;
  write_file(folder.path() / "model.bin", bitnet());
  if (!config.empty()) write_file(folder.path() / "config.json", config);
  return load_weights(folder.path() / "model.bin", options);
}

std::string quantization(const std::string& members) {
  return R"({"quantization_config": {)" + members + "}}";
}

std::string pinned_file() { return read_file(MYELIN_FIXTURES "/packed_v1.safetensors"); }

TEST_CASE("the BitNet layout gives a known byte", "[ternary]") {
  Trits trits(60);
  trits[9 * 5] = -1;
  CHECK(bitnet("", "", trits)[8] == 0x15);
}

TEST_CASE("BitNet weights are read under either rule, with any float scale", "[ternary]") {
  const std::string file = GENERATE(
      bitnet(), bitnet(replaced(kBitnetHeader, "BF16", "F16"), raw<std::uint16_t>(0x4400)),
      bitnet(replaced(replaced(kBitnetHeader, R"(BF16","shape":[1])", R"(F32","shape":[])"), "17",
                      "19"),
             raw(4.F)));
  const Weights weights = load(file, {"l", ScaleRule::Multiply});
  CHECK(weights.tensor.shape == Shape{12, 5});
  CHECK(weights.matrix.shape == TernaryShape{12, 5, 5});
  CHECK(trits_of(weights.matrix) == random_trits(60));
  CHECK(weights.matrix.scales == std::vector<float>(12, 4));
  CHECK(load(file, {"l.weight", ScaleRule::Divide}).matrix.scales == std::vector<float>(12, 0.25));
  check_prefixes_are_refused(
      file, [](const std::string& prefix) { load(prefix, {{}, ScaleRule::Divide}); });
}

TEST_CASE("the scale rule comes from the option, else from config.json", "[ternary]") {
  const std::string multiplies = quantization(R"("linear_class": "autobitlinear")");
  const auto check = [](const Weights& weights, ScaleRule rule, const std::string& origin) {
    const ScaleChoice choice = weights.scale_choice.value_or(ScaleChoice{});
    CHECK(choice.rule == rule);
    CHECK_THAT(choice.origin, mentions(origin));
    CHECK(weights.matrix.scales.at(0) == (rule == ScaleRule::Multiply ? 4 : 0.25));
  };
  check(load_with_config(multiplies), ScaleRule::Multiply, "config.json");
  check(load_with_config("\xEF\xBB\xBF\r\n" + multiplies + "\r\n"), ScaleRule::Multiply,
        "autobitlinear");
  check(load_with_config(quantization(R"("linear_class": "bitlinear")")), ScaleRule::Divide,
        "is bitlinear");
  check(load_with_config(quantization(R"("quant_method": "bitnet")")), ScaleRule::Divide,
        "default");
  check(load_with_config(multiplies, {{}, ScaleRule::Divide}), ScaleRule::Divide, "--scale");
  check(load_with_config("broken", {{}, ScaleRule::Multiply}), ScaleRule::Multiply, "--scale");
}

TEST_CASE("the scale rule is never guessed", "[ternary]") {
  CHECK_THAT(load_refusal(bitnet()), mentions("--scale multiply|divide"));
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "config.json: cannot read it"},
      {"{}", "quantization_config at byte 0: it is missing"},
      {"[]", "expected a JSON object"},
      {"{\"a\": }", "JSON at byte 6: not JSON"},
      {"{\"a\": 1e999}", "not JSON"},
      {"\xFF\xFE" + raw(u'{', u'}'), "UTF-16"},
      {quantization(R"("quant_method": "gptq")"), "not for BitNet"},
      {quantization(R"("linear_class": "other")"), "linear_class at byte 25: 'other'"},
      {quantization(R"("quant_method": "bitnet", "linear_class": null)"), "'null' is not"},
  };
  for (const auto& sample : cases) {
    CHECK_THAT(refusal_of([&] { load_with_config(sample.first); }),
               mentions(sample.second) && mentions("--scale multiply|divide"));
  }
}

TEST_CASE("a bad safetensors file is refused with the field and offset", "[ternary]") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {patched(bitnet(), 0, u64(~0ULL)), "header at byte 8: it needs"},
      {counted("{" + std::string(16 << 20, ' ') + "}"), "the limit is 16 MiB"},
      {counted(R"({"\"[":)" + std::string(99, '[')), "header at byte 78: JSON nests"},
      {bitnet_with(":", ";"), "header at byte 19: not JSON"},
      {bitnet_with("dtype", "other"), "header entry 'l.weight' at byte 9: its dtype"},
      {bitnet_with("[3,5]", "[-3,5]"), "its shape"},
      {bitnet_with("[3,5]", "[3,6]"), "takes 18 bytes, but its data_offsets span 15"},
      {bitnet_with("[3,5]", "[4294967296,4294967296]"), "too large"},
      {bitnet_with("[3,5]", "[4294967296,0]"), "empty array"},
      {bitnet_with("[0,15]", "[15,0]"), "its data_offsets"},
      {bitnet_with("[15,17]", "[14,16]"), "overlaps"},
      {bitnet_with("[15,17]", "[16,18]") + 'x',
       "data at byte 155: these bytes belong to no tensor"},
      {bitnet() + 'x', "belong to no tensor"},
      {bitnet_with("{", R"({"__metadata__":{"a":1},)"), "metadata must be a string"},
      {bitnet_with("{", R"({"__metadata__":[],)"), "not an object"},
      {bitnet_with("BF16", "I16"), "a scale must be BF16, F16 or F32"},
      {bitnet_with("weight_scale", "bias"), "no ternary tensor"},
      {bitnet_with(R"(BF16","shape":[1])", R"(U8","shape":[2])"), "no ternary tensor"},
      {patched(bitnet(), 142, "\xC0"), "data of tensor 'l.weight' at byte 142: bits 6 and 7"},
      {bitnet(kBitnetHeader, raw<std::uint16_t>(0x7F80)), "at byte 155: inf is not finite"},
      {bitnet(kBitnetHeader, raw<std::uint16_t>(0)), "too small to divide by"},
      {bitnet(kBitnetHeader, raw<std::uint16_t>(1)), "too small to divide by"},
  };
  for (const auto& [file, cause] : cases) {
    CHECK_THAT(load_refusal(file, {{}, ScaleRule::Divide}), mentions(cause));
  }
}

TEST_CASE("a packed file of version 1 still opens, and is still what is written", "[ternary]") {
  const Weights weights = load(pinned_file());
  CHECK(weights.tensor.name == "layer");
  CHECK(weights.matrix.shape == TernaryShape{2, 18, 10});
  CHECK(weights.matrix.words == std::vector<std::uint32_t>{0x80000052, 0x9, 0x49, 0x4});
  CHECK(weights.matrix.scales == std::vector<float>{0.5, 2, 1, 0.25});
  CHECK(list_tensors(source_of(pinned_file())).size() == 1);
  CHECK(to_string(encode_packed_safetensors(weights.matrix, "layer")) == pinned_file());
  check_prefixes_are_refused(pinned_file(), [](const std::string& prefix) { load(prefix); });
}

TEST_CASE("a packed file holds any shape under any name", "[ternary]") {
  const TernaryShape shape = GENERATE(TernaryShape{3, 37, 5}, TernaryShape{1, 16, ~std::size_t{0}},
                                      TernaryShape{0, 9, 2}, TernaryShape{4, 0, 128});
  const std::string name = GENERATE("w", "a\"},\\\n\xc3\xa9", "__metadata__", "x.scales");
  const TernaryMatrix matrix = matrix_of(shape, random_trits(shape.rows * shape.columns));
  const TernaryMatrix read =
      load(to_string(encode_packed_safetensors(matrix, name)), {name}).matrix;
  CHECK(read.shape == shape);
  CHECK(read.words == matrix.words);
  CHECK(read.scales == matrix.scales);
}

TEST_CASE("the packed writer drops reserved codes and padding, and refuses bad input",
          "[ternary]") {
  const TernaryMatrix dirty{{1, 3, 3}, {0x5555556D}, {1}};
  CHECK(load(to_string(encode_packed_safetensors(dirty, "w"))).matrix.words.at(0) == 0x21);
  CHECK_THAT(refusal_of([&] { encode_packed_safetensors(dirty, "\xff"); }), mentions("not UTF-8"));
  CHECK_THROWS_AS(encode_packed_safetensors({{2, 3, 3}, {0}, {1}}, "w"), std::invalid_argument);
}

TEST_CASE("an inconsistent or newer packed file is refused", "[ternary]") {
  const std::string good = pinned_file();
  const std::vector<std::pair<std::string, std::string>> cases = {
      {replaced(good, R"("version":"1")", R"("version":"2")"),
       "version 2, but this myelin reads version 1; use a newer"},
      {replaced(good, "version", "edition"), "'version' is missing"},
      {replaced(good, R"("18")", R"("33")"), "calls for 'I32' [2, 3]"},
      {replaced(good, R"("18")", R"("1x")"), "'1x' is not a whole number"},
      {replaced(good, R"("10")", R"("00")"), "must not be 0"},
      {replaced(good, R"("10")", R"("20")"), "calls for 'F32' [2, 1]"},
      {replaced(good, "I32", "F32"), "calls for 'I32'"},
      {replaced(good, "layer.scales", "other.scales"), "no tensor 'layer.scales'"},
      {patched(good, good.size() - 4, raw(NAN)),
       std::to_string(good.size() - 4) + ": nan is not finite"},
  };
  for (const auto& [file, cause] : cases) CHECK_THAT(load_refusal(file), mentions(cause));
}

}  // namespace
}  // namespace myelin::test
