// Small helpers for the text that other programs print.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text.hpp"

namespace myelin::gate {

/// The pieces that are not empty. Lines lose a byte order mark and their carriage returns.
std::vector<std::string> split(std::string_view text, char separator = '\n');

std::string trimmed(std::string_view text);

/// What lies between the first `open` and the next `close`; empty if there is no such place.
std::string between(std::string_view text, std::string_view open, std::string_view close);

using formats::counted;

std::optional<std::string> read_file(const std::filesystem::path& path);

template <class Range>
std::string joined(const Range& pieces, std::string_view separator = ", ") {
  std::string text;
  std::string_view lead;
  for (const auto& piece : pieces) {
    text.append(lead).append(piece);
    lead = separator;
  }
  return text;
}

template <class Range>
bool has(const Range& range, std::string_view wanted) {
  return std::ranges::find(range, wanted) != std::ranges::end(range);
}

}  // namespace myelin::gate
