// Lists on the command line. A JSON library would round floats twice, through double, and would
// lose the sign of -0, so each number is read here straight into its own type.
#include <fmt/format.h>

#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <stdexcept>

#include "cli/tensors.hpp"
#include "formats/field.hpp"
#include "formats/text.hpp"

namespace myelin::cli {
namespace {

std::optional<float> parse_number(const std::string& word, float /*type*/) {
  // strtof reads hex digits as a value, where a user would mean the bits.
  if (word.find_first_of("xX") != std::string::npos &&
      word.find_first_of("pP") == std::string::npos)
    return std::nullopt;
  char* end = nullptr;
  errno = 0;
  const float value = std::strtof(word.c_str(), &end);
  if (word.empty() || *end != '\0' || (errno == ERANGE && std::isinf(value))) return std::nullopt;
  return value;
}

template <class Integer>
std::optional<Integer> parse_number(const std::string& word, Integer /*type*/) {
  if (word == "true" || word == "false") return word == "true" ? 1 : 0;
  const bool hex = word.starts_with("0x") || word.starts_with("0X");
  if (hex && word[2] == '-') return std::nullopt;
  const char* end = word.data() + word.size();
  Integer value = 0;
  const auto result = std::from_chars(word.data() + (hex ? 2 : 0), end, value, hex ? 16 : 10);
  if (result.ec == std::errc() && result.ptr == end) return value;

  // Whole numbers such as 1.0 and 1e3.
  double real = 0;
  const auto as_real = std::from_chars(word.data(), end, real);
  const bool fits =
      real >= static_cast<double>(std::numeric_limits<Integer>::min()) &&
      real <= std::min(0x1p53, static_cast<double>(std::numeric_limits<Integer>::max()));
  if (as_real.ec != std::errc() || as_real.ptr != end || !fits || real != std::floor(real))
    return std::nullopt;
  return static_cast<Integer>(real);
}

template <class T>
class ListParser {
 public:
  ListParser(const std::string& text, verify::Dtype dtype) : text_(text), dtype_(dtype) {}

  verify::Tensor parse() {
    while (take('[')) shape_.push_back(kUnknown);
    if (shape_.size() > formats::kMaxRank) fail("the list is nested too deeply");
    at_ = 0;
    parse_item(0);
    skip_space();
    if (at_ != text_.size()) fail("there is more after the end of the value");
    return {shape_, std::move(values_)};
  }

 private:
  static constexpr std::size_t kUnknown = std::numeric_limits<std::size_t>::max();

  [[noreturn]] void fail(const std::string& problem) const {
    throw std::invalid_argument(fmt::format("at character {}: {}", at_ + 1, problem));
  }

  void skip_space() { at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size()); }

  bool take(char wanted) {
    skip_space();
    if (at_ == text_.size() || text_[at_] != wanted) return false;
    ++at_;
    return true;
  }

  void parse_item(std::size_t depth) {
    if (depth == shape_.size()) {
      parse_element();
      return;
    }
    if (!take('[')) fail("expected a list, as in the first row");
    std::size_t count = 0;
    for (; !take(']'); ++count) {
      if (count != 0 && !take(',')) fail("expected ',' or ']'");
      parse_item(depth + 1);
    }
    if (shape_[depth] != kUnknown && shape_[depth] != count) {
      fail(fmt::format("this row has {} elements, but the first has {}", count, shape_[depth]));
    }
    shape_[depth] = count;
  }

  void parse_element() {
    skip_space();
    const std::size_t end = std::min(text_.find_first_of(",[] \t\r\n", at_), text_.size());
    std::string word = text_.substr(at_, end - at_);
    if (word.empty()) fail("expected a number");
    if (word.size() > 2 && word.front() == '"' && word.back() == '"')
      word = word.substr(1, word.size() - 2);
    const std::optional<T> value = parse_number(word, T{});
    if (!value)
      fail(
          fmt::format("{} is not a value of type {}", formats::in_quotes(word), to_string(dtype_)));
    values_.push_back(*value);
    at_ = end;
  }

  const std::string& text_;
  verify::Dtype dtype_;
  std::size_t at_ = 0;
  verify::Shape shape_;
  std::vector<T> values_;
};

}  // namespace

verify::Tensor parse_tensor(const std::string& text, verify::Dtype dtype) {
  return verify::Tensor::zeros(dtype, {0}).visit([&]<class T>(std::span<T>) {
    return ListParser<T>(text, dtype).parse();
  });
}

}  // namespace myelin::cli
