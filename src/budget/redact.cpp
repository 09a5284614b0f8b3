#include "budget/redact.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace myelin::budget {
namespace {

// <cctype> would follow the locale.
bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
bool is_small(char c) { return c >= 'a' && c <= 'z'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_part(char c) {
  return is_capital(c) || is_small(c) || is_digit(c) || c == '_' || c == '-';
}

bool is_token(std::string_view word) {
  constexpr std::array<std::pair<std::string_view, std::size_t>, 7> kPrefixes{{{"ghp_", 36},
                                                                               {"gho_", 36},
                                                                               {"ghu_", 36},
                                                                               {"ghs_", 36},
                                                                               {"ghr_", 36},
                                                                               {"github_pat_", 40},
                                                                               {"sk-", 20}}};
  for (const auto& [prefix, least] : kPrefixes) {
    if (word.starts_with(prefix) && word.size() - prefix.size() >= least) return true;
  }
  return word.size() == 20 && (word.starts_with("AKIA") || word.starts_with("ASIA")) &&
         std::ranges::all_of(word, [](char c) { return is_capital(c) || is_digit(c); });
}

std::string without_tokens(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto length = std::ranges::find_if_not(text, is_word_part) - text.begin();
    const std::string_view word = text.substr(0, std::max<std::size_t>(length, 1));
    result += is_token(word) ? kRedacted : word;
    text.remove_prefix(word.size());
  }
  return result;
}

std::string with_slashes(std::string text) {
  bool is_windows = text.starts_with("\\\\");
  for (std::size_t at = 1; (at = text.find(":\\", at)) != std::string::npos; ++at) {
    is_windows |= (is_capital(text[at - 1]) || is_small(text[at - 1])) &&
                  (at == 1 || !is_word_part(text[at - 2]));
  }
  if (is_windows) std::ranges::replace(text, '\\', '/');
  return text;
}

/// Replaces `part` wherever `stands_alone` accepts the text before it and the text after it.
template <class Test>
std::string replace(std::string_view text, std::string_view part, std::string_view placeholder,
                    Test stands_alone) {
  if (part.empty()) return std::string(text);
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    if (text.substr(at).starts_with(part) &&
        stands_alone(text.substr(0, at), text.substr(at + part.size()))) {
      result += placeholder;
      at += part.size();
    } else {
      result += text[at++];
    }
  }
  return result;
}

/// Not so in /home/anna, /home/ann.old or /mnt/home/ann, but so in -I/home/ann and open(/home/ann).
bool is_whole_folder(std::string_view before, std::string_view after) {
  if (after.starts_with('.')) after.remove_prefix(1);
  if (!after.empty() && is_word_part(after.front())) return false;
  std::size_t start = before.size();
  while (start > 0 && is_word_part(before[start - 1])) --start;
  return start == before.size() || start == 0 || before[start - 1] != '/';
}

bool is_whole_component(std::string_view before, std::string_view after) {
  const auto separates = [](char c) { return c == '/' || c == '\\' || c == ':' || c == '@'; };
  return (before.empty() || separates(before.back())) &&
         (after.empty() || separates(after.front()));
}

}  // namespace

std::string redact(std::string_view text, const User& user) {
  std::string home = with_slashes(user.home);
  while (home.ends_with('/')) home.pop_back();
  const std::string plain = with_slashes(without_tokens(text));
  return replace(replace(plain, home, "$HOME", is_whole_folder), user.name, "$USER",
                 is_whole_component);
}

bool is_secret_key(std::string_view key) {
  constexpr std::array kParts{"TOKEN",       "SECRET",      "PASSWORD",   "PASSWD",
                              "API_KEY",     "PRIVATE_KEY", "CREDENTIAL", "AUTHORIZATION",
                              "AUTH_HEADER", "BEARER"};
  std::string capitals(key);
  for (char& c : capitals) c = is_small(c) ? static_cast<char>(c - 'a' + 'A') : c;
  return std::ranges::any_of(
      kParts, [&](const char* part) { return capitals.find(part) != std::string::npos; });
}

}  // namespace myelin::budget
