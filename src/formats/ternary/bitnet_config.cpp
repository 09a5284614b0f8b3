#include "formats/ternary/bitnet_config.hpp"

#include "formats/json.hpp"
#include "formats/text.hpp"

namespace myelin::formats {
namespace {

Field field_of_key(Source source, const std::string& key) {
  const std::size_t place = as_text(source.bytes).find('"' + key + '"');
  return {source.name, key, place == std::string_view::npos ? 0 : place};
}

/// A string's own text, and any other value as JSON.
std::string text_of(const nlohmann::json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace

ScaleChoice parse_bitnet_config(Source source) {
  const std::string_view text = as_text(source.bytes);
  const Field whole{source.name, "JSON", 0};
  if (text.substr(0, 4).find('\0') != std::string_view::npos) {
    whole.fail("the file looks like UTF-16; save it as UTF-8");
  }
  const nlohmann::json config = parse_json_object(text, whole);
  const nlohmann::json& quantization = member(config, "quantization_config");
  const std::string linear_class = text_of(member(quantization, "linear_class"));
  const std::string file = printable(source.name);

  if (linear_class == "autobitlinear") {
    return {ScaleRule::Multiply, file + ", where linear_class is autobitlinear"};
  }
  if (linear_class == "bitlinear") {
    return {ScaleRule::Divide, file + ", where linear_class is bitlinear"};
  }
  if (quantization.contains("linear_class")) {
    field_of_key(source, "linear_class")
        .fail("{} is not bitlinear or autobitlinear", in_quotes(linear_class));
  }
  if (text_of(member(quantization, "quant_method")) != "bitnet") {
    field_of_key(source, "quantization_config").fail("it is missing, or not for BitNet");
  }
  // Not a guess: this is how transformers reads such a file.
  return {ScaleRule::Divide, file + ", where linear_class is left at its default, bitlinear"};
}

}  // namespace myelin::formats
