#include "ops/webgpu/tokens.hpp"

#include <algorithm>
#include <array>

namespace myelin::webgpu {
namespace {

/// WGSL's line breaks, and then its other blanks.
constexpr std::array<std::string_view, 11> kBlanks{"\n",       "\r",           "\v",           "\f",
                                                   "\xC2\x85", "\xE2\x80\xA8", "\xE2\x80\xA9", " ",
                                                   "\t",       "\xE2\x80\x8E", "\xE2\x80\x8F"};
constexpr std::size_t kLineBreaks = 7;

/// The length of the blank that the text starts with, or 0.
std::size_t blank_at(std::string_view text, std::size_t kinds = kBlanks.size()) {
  for (std::size_t i = 0; i < kinds; ++i) {
    if (text.starts_with(kBlanks[i])) return kBlanks[i].size();
  }
  return 0;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_in_word(std::string_view text) {
  const auto c = static_cast<unsigned char>(text[0]);
  const bool letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
  return letter || is_digit(text[0]) || c == '_' || (c >= 0x80 && blank_at(text) == 0);
}

std::size_t comment_at(std::string_view text) {
  std::size_t length = 0;
  if (text.starts_with("//")) {
    while (length < text.size() && blank_at(text.substr(length), kLineBreaks) == 0) ++length;
  }
  if (!text.starts_with("/*")) return length;
  for (std::size_t depth = 0; length < text.size();) {
    const std::string_view pair = text.substr(length, 2);
    length += pair == "/*" || pair == "*/" ? 2 : 1;
    if (pair == "/*") ++depth;
    if (pair == "*/" && --depth == 0) break;
  }
  return length;
}

std::size_t token_at(std::string_view text) {
  const bool is_number = is_digit(text[0]);
  const char exponent = text.starts_with("0x") || text.starts_with("0X") ? 'p' : 'e';
  std::size_t length = 0;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    const bool signs_exponent =
        length > 0 && (c == '+' || c == '-') && (text[length - 1] | 0x20) == exponent;
    const bool is_in_number = is_number && (c == '.' || signs_exponent);
    if (!is_in_word(text.substr(length)) && !is_in_number) break;
  }
  return std::max<std::size_t>(length, 1);
}

}  // namespace

std::vector<std::string_view> tokens_of(std::string_view source) {
  std::vector<std::string_view> tokens;
  while (!source.empty()) {
    std::size_t length = std::max(blank_at(source), comment_at(source));
    if (length == 0) length = tokens.emplace_back(source.substr(0, token_at(source))).size();
    source.remove_prefix(length);
  }
  return tokens;
}

Position position_of(std::string_view part, std::string_view source) {
  const std::string_view before = source.substr(0, part.data() - source.data());
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const auto starts_character = [](char c) { return (c & 0xC0) != 0x80; };
  return {1 + static_cast<std::size_t>(std::ranges::count(before, '\n')),
          1 + static_cast<std::size_t>(std::ranges::count_if(line, starts_character))};
}

}  // namespace myelin::webgpu
