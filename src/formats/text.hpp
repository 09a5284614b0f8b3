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

/// In double quotes, as JSON that a terminal can show. Text that is not UTF-8 is made printable.
std::string json_string(std::string_view text);

/// Such as "1 op" and "2 ops".
std::string counted(std::size_t count, const std::string& noun);

/// Of the letters A to Z.
std::string lower_case(std::string_view text);

/// In lower case, with its dot.
std::string extension_of(std::string_view path);

/// Such as "[128, 256]".
std::string shape_text(const Shape& shape);

}  // namespace myelin::formats
