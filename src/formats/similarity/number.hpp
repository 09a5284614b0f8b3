// Numbers in text files.
#pragma once

#include <string_view>

namespace myelin::formats {

struct Number {
  enum class Kind { Fits, TooLarge, NotANumber };
  Kind kind = Kind::NotANumber;
  /// Rounded to nearest.
  float value = 0;
};

/// The whole of `text`, which may also be "nan" or "inf".
Number parse_number(std::string_view text, bool decimal_comma);

/// With either decimal mark.
bool is_number(std::string_view text);

/// Digits, and perhaps a minus sign.
bool is_integer(std::string_view text);

}  // namespace myelin::formats
