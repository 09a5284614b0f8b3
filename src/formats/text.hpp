// Text from files, made fit for messages.
#pragma once

#include <string>
#include <string_view>

#include "formats/source.hpp"

namespace myelin::formats {

bool is_utf8(std::string_view text);

/// `text` with control characters and bytes that are not UTF-8 written as \xNN.
std::string printable(std::string_view text);

/// Printable, in single quotes, and cut short if it is long.
std::string in_quotes(std::string_view text);

/// Such as "[128, 256]".
std::string shape_text(const Shape& shape);

}  // namespace myelin::formats
