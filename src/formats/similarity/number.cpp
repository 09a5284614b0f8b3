#include "formats/similarity/number.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

namespace myelin::formats {
namespace {

/// For a number that no float holds.
bool is_tiny(std::string_view text) {
  double wide = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), wide).ec == std::errc()) {
    return std::abs(wide) < 1;
  }
  return text.find('-', 1) != std::string_view::npos;
}

Number parse_with_point(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  float value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return {};
  if (error == std::errc()) return {Number::Kind::Fits, value};
  if (!is_tiny(text)) return {Number::Kind::TooLarge};
  return {Number::Kind::Fits, text.starts_with('-') ? -0.0F : 0.0F};
}

}  // namespace

Number parse_number(std::string_view text, bool decimal_comma) {
  if (!decimal_comma) return parse_with_point(text);
  // A point would group thousands, and a comma at the end would be a separator.
  if (text.find('.') != std::string_view::npos || text.ends_with(',')) return {};
  std::string with_point(text);
  std::ranges::replace(with_point, ',', '.');
  return parse_with_point(with_point);
}

bool is_number(std::string_view text) {
  const bool decimal_comma = text.find(',') != std::string_view::npos;
  return parse_number(text, decimal_comma).kind != Number::Kind::NotANumber;
}

bool is_integer(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace myelin::formats
