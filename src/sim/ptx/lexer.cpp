#include "sim/ptx/lexer.hpp"

#include <algorithm>

#include "sim/ptx/syntax.hpp"

namespace myelin::sim::ptx {
namespace {

// Not <cctype>, which follows the locale of the program under test.
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool starts_name(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c == '%';
}
bool continues_name(char c) { return starts_name(c) || is_digit(c); }

}  // namespace

void Lexer::expect(std::string_view text) {
  if (!accept(text)) fail_expecting('\'' + std::string(text) + '\'');
}

std::string_view Lexer::take(Token::Kind kind, std::string_view what) {
  if (!at(kind)) fail_expecting(what);
  const std::string_view text = next_.text;
  advance();
  return text;
}

void Lexer::skip_past(char last) {
  const std::string_view end(&last, 1);
  if (!at(end)) move_past(end);
  advance();
}

void Lexer::fail(const std::string& cause) const {
  throw Unsupported("PTX line " + std::to_string(next_.line) + ": " + cause);
}

void Lexer::fail_expecting(std::string_view what) const {
  fail("expected " + std::string(what) + ", found " +
       (at(Token::Kind::End) ? "the end of the text" : '\'' + std::string(next_.text) + '\''));
}

void Lexer::advance() {
  skip_blanks();
  const std::size_t start = offset_;
  next_.kind = scan();
  next_.text = text_.substr(start, offset_ - start);
}

void Lexer::skip_blanks() {
  while (true) {
    const char c = character();
    if (c == ' ' || c == '\t' || c == '\r' || c == '\n') {
      if (c == '\n') ++next_.line;
      ++offset_;
    } else if (c == '/' && character(1) == '/') {
      offset_ = std::min(text_.find('\n', offset_), text_.size());
    } else if (c == '/' && character(1) == '*') {
      offset_ += 2;
      move_past("*/");
    } else {
      return;
    }
  }
}

void Lexer::move_past(std::string_view end) {
  const std::size_t found = text_.find(end, offset_);
  if (found == std::string_view::npos) fail("the closing '" + std::string(end) + "' is missing");
  next_.line +=
      static_cast<std::uint32_t>(std::count(text_.begin() + offset_, text_.begin() + found, '\n'));
  offset_ = found + end.size();
}

Token::Kind Lexer::scan() {
  if (offset_ == text_.size()) return Token::Kind::End;
  const char first = character();
  if (starts_name(first)) {
    scan_word();
    return Token::Kind::Word;
  }
  if (is_digit(first)) {
    scan_number();
    return Token::Kind::Number;
  }
  ++offset_;
  if (first == '"') {
    scan_string();
    return Token::Kind::String;
  }
  if (first != '.') return Token::Kind::Punctuation;
  while (continues_name(character())) ++offset_;
  return Token::Kind::Directive;
}

void Lexer::scan_word() {
  while (true) {
    while (continues_name(character()) || character() == '.') ++offset_;
    // As in ld.global.L1::no_allocate.
    if (character() != ':' || character(1) != ':') return;
    offset_ += 2;
  }
}

void Lexer::scan_number() {
  while (is_digit(character()) || character() == '.') ++offset_;
  const bool exponent = character() == 'e' || character() == 'E';
  if (exponent && (character(1) == '-' || character(1) == '+')) offset_ += 2;
  while (continues_name(character())) ++offset_;
}

void Lexer::scan_string() {
  while (character() != '"') {
    if (character() == '\\') ++offset_;
    if (character() == '\n' || character() == '\0') fail("a string has no closing quote");
    ++offset_;
  }
  ++offset_;
}

}  // namespace myelin::sim::ptx
