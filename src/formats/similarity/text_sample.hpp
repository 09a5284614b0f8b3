// The first rows of a text file, from which its layout is judged.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/similarity/records.hpp"

namespace myelin::formats {

/// A sample has at least so many rows, if its file has.
inline constexpr std::size_t kFewRows = 3;

struct SampledRow {
  std::size_t line;
  bool looks_like_comment;
  bool is_indented;
  /// With the empty ones at the end, which `cells` may lack.
  std::size_t fields;
  std::vector<std::string> cells;

  std::size_t numbers() const;
  /// Whether a value is missing wherever `full` has a number.
  bool lacks_values_of(const SampledRow& full) const;
};

/// The one that sets the most numbers apart. Blanks must win clearly, as labels may have them.
char find_separator(InputFile& file);

std::vector<SampledRow> read_sample(InputFile& file, char separator);

/// Where the numbers of a row start, if there are several and each is one more than the last.
std::optional<std::size_t> start_of_run(const SampledRow& row);

}  // namespace myelin::formats
