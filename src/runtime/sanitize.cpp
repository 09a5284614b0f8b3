#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "myelin/error.hpp"

namespace myelin {
namespace {

constexpr std::string_view kPath = "<path>";
constexpr std::string_view kRedacted = "<redacted>";

constexpr std::string_view kSpaces = " \t\n\v\f\r";
constexpr std::string_view kQuotes = "\"'`";
constexpr std::string_view kOpeners = "([{<";
constexpr std::string_view kClosers = ")]}>";
constexpr std::string_view kFieldEnds = " \t\n\v\f\r,;";
constexpr std::string_view kClosingPunctuation = ")]}>\"'`.:!?";
// A name is a run of any other characters. Keys and paths start where a name does.
constexpr std::string_view kNameEnds = " \t\n\v\f\r,;=:&?|()[]{}<>\"'`";

bool is_in(std::string_view set, char c) { return set.find(c) != std::string_view::npos; }
// <cctype> would follow the host program's locale.
char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
bool is_letter(char c) { return lower(c) >= 'a' && lower(c) <= 'z'; }
// A placeholder's angle brackets count, so that it reads like the word that it replaced.
bool is_word_part(char c) { return c == '<' || c == '>' || !is_in(kNameEnds, c); }

/// The form in which names are compared: lower case, with '-' read as '_'.
std::string folded(std::string_view text) {
  std::string result;
  for (const char c : text) result += c == '-' ? '_' : lower(c);
  return result;
}

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != text.npos; });
}

bool is_secret_key(std::string_view name) {
  constexpr std::array kEndings = {"token",         "password", "secret",     "credential",
                                   "authorization", "api_key",  "access_key", "secret_key"};
  const std::string key = folded(name);
  return std::ranges::any_of(kEndings, [&](const char* ending) { return key.ends_with(ending); }) ||
         contains_any(key, {"_secret_", "_api_key", "_access_key"});
}

bool starts_with_root(std::string_view text) {
  const bool drive =
      text.size() > 2 && is_letter(text[0]) && text[1] == ':' && is_in("/\\", text[2]);
  return drive || text.starts_with('/') || text.starts_with("\\\\");
}

bool names_key_folder(std::string_view text) {
  return contains_any(folded(text), {"/.ssh/", "/.aws/"});
}

/// The length of "Bearer" or "Basic", if that is the first word of `text`, else 0.
std::size_t scheme_length(std::string_view text) {
  for (const std::string_view scheme : {"bearer", "basic"}) {
    const std::size_t size = scheme.size();
    const bool ends_there =
        text.size() == size || (text.size() > size && is_in(kSpaces, text[size]));
    if (ends_there && folded(text.substr(0, size)) == scheme) return size;
  }
  return 0;
}

/// One pass over a text. The inside of a quoted run gets a pass of its own; since a run cannot
/// hold its own kind of quote, those nest three deep at most.
class Sanitizer {
 public:
  Sanitizer(std::string_view text, bool keep_spaces) : text_(text), keep_spaces_(keep_spaces) {}

  std::string run() && {
    while (at_ < text_.size()) {
      if (next_is(kSpaces)) {
        copy_spaces();
      } else if (const auto closer = closing_quote(at_)) {
        quoted_run(*closer);
      } else if (next_is(kNameEnds)) {
        copy(1);
      } else {
        name();
      }
    }
    return std::move(out_);
  }

 private:
  enum class Value { Path, Secret };

  std::string_view rest() const { return text_.substr(at_); }
  bool next_is(std::string_view set) const { return at_ < text_.size() && is_in(set, text_[at_]); }

  void copy(std::size_t count) {
    out_ += text_.substr(at_, count);
    at_ += count;
  }

  void replace_up_to(std::size_t end, std::string_view placeholder) {
    out_ += placeholder;
    at_ = end;
  }

  /// Whether there were any.
  bool copy_spaces() {
    const std::size_t count = std::min(rest().find_first_not_of(kSpaces), rest().size());
    if (keep_spaces_) {
      copy(count);
    } else if (count > 0) {
      const bool between_words = at_ > 0 && count < rest().size();
      replace_up_to(at_ + count, between_words ? " " : "");
    }
    return count > 0;
  }

  bool is_escaped(std::size_t index) const { return index > 0 && text_[index - 1] == '\\'; }

  /// An apostrophe, as in "the users' files", which opens no quoted run.
  bool follows_word(std::size_t index) const {
    return text_[index] == '\'' && index > 0 && is_word_part(text_[index - 1]);
  }

  /// An apostrophe, as in "can't", which closes no quoted run.
  bool precedes_word(std::size_t index) const {
    if (text_[index] != '\'') return false;
    const std::size_t next = text_.find_first_not_of(".!", index + 1);
    return next < text_.size() && is_word_part(text_[next]);
  }

  /// Where the quoted run that opens at `start` closes, if one does.
  std::optional<std::size_t> closing_quote(std::size_t start) {
    const char quote = text_[start];
    if (!is_in(kQuotes, quote) || is_escaped(start) || follows_word(start)) return {};
    // Remembering a failed search keeps the time linear.
    if (is_in(unclosed_quotes_, quote)) return {};
    for (std::size_t i = start + 1; i < text_.size(); ++i) {
      if (text_[i] == '\\') {
        ++i;
      } else if (text_[i] == quote && !precedes_word(i)) {
        return i;
      }
    }
    unclosed_quotes_ += quote;
    return {};
  }

  /// Where the value that starts here ends, short of its closing punctuation.
  std::size_t value_end(Value value) {
    // A secret that is a list or an object goes as a whole.
    bool in_list = value == Value::Secret && next_is("([{");
    std::size_t end = at_;
    std::size_t depth = 0;
    for (std::size_t i = at_; i < text_.size() && (in_list || !is_in(kFieldEnds, text_[i])); ++i) {
      const char c = text_[i];
      if (const auto closer = closing_quote(i)) {
        i = *closer;
      } else if (is_in(kOpeners, c)) {
        ++depth;
      } else if (is_in(kClosers, c) && depth > 0) {
        if (--depth == 0) in_list = false;
      } else if (is_in(kClosers, c) && value == Value::Path) {
        break;
      } else if (is_in(kClosingPunctuation, c) && !(is_in(kQuotes, c) && is_escaped(i))) {
        continue;
      }
      end = i + 1;
    }
    return end;
  }

  void quoted_run(std::size_t closer) {
    const std::string_view inside = text_.substr(at_ + 1, closer - at_ - 1);
    const bool is_path =
        (inside.size() > 1 && starts_with_root(inside)) || names_key_folder(inside);
    const std::string clean = is_path ? std::string(kPath) : Sanitizer(inside, true).run();
    copy(1);
    replace_up_to(closer, clean);
    copy(1);
    const bool is_phrase = clean.find_first_of(kSpaces) != std::string::npos;
    redact_value_of(clean, is_phrase);
  }

  void name() {
    const std::string_view word = rest().substr(0, rest().find_first_of(kNameEnds));
    if (replace_path(word)) return;
    copy(word.size());
    redact_value_of(word, false);
  }

  bool replace_path(std::string_view word) {
    const bool is_option =
        word.size() > 3 && word[0] == '-' && is_letter(word[1]) && word[2] == '/';
    const bool is_division = word[0] == '/' && at_ > 0 && is_in(")]}", text_[at_ - 1]);
    if (!is_option && !names_key_folder(word) && (is_division || !starts_with_root(rest()))) {
      return false;
    }
    const std::size_t end = value_end(Value::Path);
    if (end - at_ < 2) return false;
    if (is_option) copy(2);
    replace_up_to(end, kPath);
    return true;
  }

  /// Copies what stands between a key and its value, and says whether a value may follow.
  bool copy_separator(bool needs_sign) {
    const bool spaced = copy_spaces();
    if (!next_is("=:")) return spaced && !needs_sign;
    copy(rest().starts_with("=>") ? 2 : 1);
    copy_spaces();
    return true;
  }

  void redact_value_of(std::string_view key, bool needs_sign) {
    // In "secret token: abc" the first value is a key as well.
    while (is_secret_key(key) && copy_separator(needs_sign)) {
      key = redact(folded(key).ends_with("authorization"));
      needs_sign = true;
    }
  }

  void copy_scheme(std::string_view value) {
    if (const std::size_t length = scheme_length(value); length > 0) {
      copy(length);
      copy_spaces();
    }
  }

  /// Replaces the value that starts here, within its quotes or brackets, and returns it.
  std::string_view redact(bool may_have_scheme) {
    if (may_have_scheme) copy_scheme(rest());
    const std::size_t end = value_end(Value::Secret);
    const std::string_view value = text_.substr(at_, end - at_);
    if (value.empty()) return value;

    const bool bracketed = next_is("([{") && value.back() == kClosers[kOpeners.find(value[0])];
    if (!bracketed && closing_quote(at_) != end - 1) {
      replace_up_to(end, kRedacted);
      return value;
    }
    copy(1);
    if (may_have_scheme) copy_scheme(value.substr(1, value.size() - 2));
    if (at_ < end - 1) replace_up_to(end - 1, kRedacted);
    copy(1);
    return value;
  }

  std::string_view text_;
  bool keep_spaces_;
  std::size_t at_ = 0;
  std::string unclosed_quotes_;
  std::string out_;
};

}  // namespace

std::string sanitize_diagnostic(std::string_view text) { return Sanitizer(text, false).run(); }

}  // namespace myelin
