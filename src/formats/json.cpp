#include "formats/json.hpp"

namespace myelin::formats {
namespace {

constexpr std::size_t kMaxJsonBytes = std::size_t{16} << 20;
constexpr int kMaxJsonDepth = 64;

Field moved_by(Field field, std::size_t distance) {
  field.offset += distance;
  return field;
}

void check_depth(std::string_view text, const Field& field) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char next = text[at];
    if (next == '"') in_string = !in_string;
    if (in_string) {
      if (next == '\\') ++at;
    } else if (next == ']' || next == '}') {
      --depth;
    } else if ((next == '[' || next == '{') && ++depth > kMaxJsonDepth) {
      moved_by(field, at).fail("JSON nests more than {} deep", kMaxJsonDepth);
    }
  }
}

/// The parser's own words, without its error number and its copy of the input.
std::string_view reason_of(const nlohmann::json::exception& error) {
  constexpr std::size_t kLongest = 200;
  std::string_view text = error.what();
  text.remove_prefix(text.find("] ") + 2);
  return text.substr(0, std::min(text.find("; last read"), kLongest));
}

}  // namespace

nlohmann::json parse_json_object(std::string_view text, const Field& field) {
  if (text.size() > kMaxJsonBytes) field.fail("{} bytes of JSON; the limit is 16 MiB", text.size());
  check_depth(text, field);
  try {
    nlohmann::json value = nlohmann::json::parse(text);
    if (!value.is_object()) field.fail("expected a JSON object");
    return value;
  } catch (const nlohmann::json::parse_error& error) {
    moved_by(field, error.byte - 1).fail("not JSON: {}", reason_of(error));
  } catch (const nlohmann::json::out_of_range& error) {
    field.fail("not JSON: {}", reason_of(error));
  }
}

const nlohmann::json& member(const nlohmann::json& object, const char* key) {
  static const nlohmann::json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

}  // namespace myelin::formats
