// PTX text as tokens, with one token of lookahead.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace myelin::sim::ptx {

struct Token {
  enum class Kind {
    /// A name or a mnemonic, dots included.
    Word,
    /// A dot and one name, so that ".reg.b32" is two of them.
    Directive,
    Number,
    /// With its quotes.
    String,
    Punctuation,
    End,
  };
  Kind kind = Kind::End;
  std::string_view text;
  std::uint32_t line = 1;
};

/// Whatever finds something other than it needs throws Unsupported.
class Lexer {
 public:
  /// `text` must outlive the lexer and its tokens.
  explicit Lexer(std::string_view text) : text_(text) { advance(); }

  const Token& peek() const { return next_; }
  bool at(Token::Kind kind) const { return next_.kind == kind; }
  bool at(std::string_view text) const { return next_.text == text; }
  /// Takes the next token if it is `text`.
  bool accept(std::string_view text) {
    if (!at(text)) return false;
    advance();
    return true;
  }
  void expect(std::string_view text);
  /// `what` names the token in an error, such as "a type".
  std::string_view take(Token::Kind kind, std::string_view what);
  /// Drops everything up to the next `last`, and that too.
  void skip_past(char last);

  [[noreturn]] void fail(const std::string& cause) const;
  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  void advance();
  void skip_blanks();
  void move_past(std::string_view end);
  Token::Kind scan();
  void scan_word();
  void scan_number();
  void scan_string();
  char character(std::size_t ahead = 0) const {
    return offset_ + ahead < text_.size() ? text_[offset_ + ahead] : '\0';
  }

  std::string_view text_;
  std::size_t offset_ = 0;
  Token next_;
};

}  // namespace myelin::sim::ptx
