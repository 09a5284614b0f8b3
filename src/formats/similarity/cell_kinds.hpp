// What a cell of a table stands for, judged from its text alone.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace myelin::formats {

bool is_missing(std::string_view cell);

/// A number that is dressed up, as in "[1", "5%" or with a Unicode minus, must be refused and not
/// be passed over as a label.
bool is_word(std::string_view cell);

/// pandas gives its index no name, and calls it "Unnamed: 0" when it reads that back.
bool is_unnamed(std::string_view name);
bool is_label_name(std::string_view name);

std::optional<std::size_t> parse_size(std::string_view text);

}  // namespace myelin::formats
