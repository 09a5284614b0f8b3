// How lists of forms are written.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace myelin::sim::hardware {

/// Braces list choices, as in a shell.
inline std::vector<std::string> expand(const std::string& pattern) {
  const std::size_t open = pattern.find('{');
  if (open == std::string::npos) return {pattern};
  std::vector<std::string> choices(1);
  std::size_t at = open + 1;
  for (int depth = 0; depth > 0 || pattern.at(at) != '}'; ++at) {
    if (pattern.at(at) == '{') ++depth;
    if (pattern[at] == '}') --depth;
    if (depth == 0 && pattern[at] == ',') {
      choices.emplace_back();
    } else {
      choices.back() += pattern[at];
    }
  }
  std::vector<std::string> all;
  for (const std::string& choice : choices) {
    for (std::string& one : expand(pattern.substr(0, open) + choice + pattern.substr(at + 1))) {
      all.push_back(std::move(one));
    }
  }
  return all;
}

inline std::string replaced(std::string_view text, char mark, std::string_view with) {
  std::string result;
  for (const char& c : text) result += c == mark ? with : std::string_view(&c, 1);
  return result;
}

}  // namespace myelin::sim::hardware
