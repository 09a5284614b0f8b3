#include "formats/text.hpp"

#include <array>
#include <bit>
#include <filesystem>

namespace myelin::formats {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdef";

struct Character {
  char32_t code = 0;
  /// 0 if the bytes are not UTF-8.
  std::size_t length = 0;
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return {lead, 1};
  if (length == 1 || length > 4 || length > text.size()) return {};

  char32_t code = lead & (0x7FU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return {};
    code = (code << 6) | (next & 0x3F);
  }
  constexpr std::array<char32_t, 3> kSmallestOfLength = {0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < kSmallestOfLength[length - 2] || surrogate || code > 0x10FFFF) return {};
  return {code, length};
}

bool is_control(char32_t code) { return code < 0x20 || (code >= 0x7F && code < 0xA0); }

}  // namespace

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = first_character(text).length;
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const Character character = first_character(text);
    if (character.length == 0 || is_control(character.code)) {
      const auto byte = static_cast<unsigned char>(text.front());
      result += {'\\', 'x', kHexDigits[byte / 16], kHexDigits[byte % 16]};
      text.remove_prefix(1);
    } else {
      result += text.substr(0, character.length);
      text.remove_prefix(character.length);
    }
  }
  return result;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kLongest = 200;
  return '\'' + printable(text.substr(0, kLongest)) + (text.size() > kLongest ? "...'" : "'");
}

std::string json_string(std::string_view text) {
  if (!is_utf8(text)) return json_string(printable(text));
  std::string result = "\"";
  while (!text.empty()) {
    const auto [code, length] = first_character(text);
    if (is_control(code)) {
      result += {'\\', 'u', '0', '0', kHexDigits[code / 16], kHexDigits[code % 16]};
    } else {
      result.append(code == '"' || code == '\\' ? "\\" : "").append(text.substr(0, length));
    }
    text.remove_prefix(length);
  }
  return result + '"';
}

std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string lower_case(std::string_view text) {
  std::string lower;
  for (const char c : text) lower += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string extension_of(std::string_view path) {
  return lower_case(std::filesystem::path(path).extension().string());
}

std::string shape_text(const Shape& shape) {
  std::string text = "[";
  for (const std::size_t size : shape) {
    if (text.size() > 1) text += ", ";
    text += std::to_string(size);
  }
  return text + ']';
}

}  // namespace myelin::formats
