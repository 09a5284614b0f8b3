#include "formats/similarity/cell_kinds.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "formats/similarity/number.hpp"
#include "formats/text.hpp"

namespace myelin::formats {
namespace {

/// What headers call a column that is no part of the vector.
constexpr std::array<std::string_view, 8> kLabelNames = {"class", "id",   "index",  "key",
                                                         "label", "name", "target", "word"};

/// What spreadsheets, R, pandas and databases write for a missing value.
constexpr std::array<std::string_view, 15> kMissingValues = {
    "",        "na",  "n/a", "#n/a",    "#na",     "<na>",  "null", "none",
    "missing", "\\n", "?",   "#div/0!", "#value!", "#num!", "#ref!"};

}  // namespace

bool is_missing(std::string_view cell) {
  return std::ranges::find(kMissingValues, lower_case(cell)) != kMissingValues.end();
}

bool is_word(std::string_view cell) {
  constexpr std::string_view kDressing = "[](){}%$-\xE2\x88\x92";
  const std::size_t first = cell.find_first_not_of(kDressing);
  if (first == std::string_view::npos) return true;
  return !is_number(cell.substr(first, cell.find_last_not_of(kDressing) + 1 - first));
}

bool is_unnamed(std::string_view name) { return name.empty() || name.starts_with("Unnamed: "); }

bool is_label_name(std::string_view name) {
  const std::string lower = lower_case(name);
  return is_unnamed(name) || lower.ends_with("_id") ||
         std::ranges::find(kLabelNames, lower) != kLabelNames.end();
}

std::optional<std::size_t> parse_size(std::string_view text) {
  std::size_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace myelin::formats
