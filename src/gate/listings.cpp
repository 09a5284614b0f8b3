#include "gate/listings.hpp"

#include <charconv>
#include <cstdint>
#include <stdexcept>

#include "gate/text.hpp"

namespace myelin::gate {
namespace {

[[noreturn]] void refuse(const std::string& hunk) {
  throw std::invalid_argument("git's diff has the hunk " + formats::in_quotes(hunk));
}

std::size_t number_in(const std::string& text, const std::string& hunk) {
  std::uint32_t number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end) refuse(hunk);
  return number;
}

}  // namespace

std::set<std::size_t> lines_in_hunks(std::string_view diff) {
  const std::vector<std::string> rows = split(diff);
  // Each new line is a row of the diff.
  std::size_t rows_left = rows.size();
  std::set<std::size_t> lines;
  for (const std::string& row : rows) {
    if (!row.starts_with("@@ ")) continue;
    const std::vector<std::string> range = split(between(row, "+", " "), ',');
    if (range.empty()) refuse(row);
    const std::size_t first = number_in(range[0], row);
    const std::size_t count = range.size() > 1 ? number_in(range[1], row) : 1;
    if (count > rows_left) refuse(row);
    rows_left -= count;
    for (std::size_t i = 0; i < (count == 0 ? 2 : count); ++i) lines.insert(first + i);
  }
  lines.erase(0);
  return lines;
}

std::vector<std::string> first_rule(std::string_view text) {
  std::vector<std::string> words(1);
  for (std::size_t at = 0; at < text.size() && text[at] != '\n'; ++at) {
    const bool escaped = text[at] == '\\' && at + 1 < text.size();
    if (escaped || text.substr(at).starts_with("$$")) ++at;
    if (text[at] == '\n' || (!escaped && text[at] == ' ')) {
      words.emplace_back();
    } else {
      words.back() += text[at];
    }
  }
  std::erase_if(words, [](const std::string& word) { return word.empty() || word == ":"; });
  return words;
}

}  // namespace myelin::gate
