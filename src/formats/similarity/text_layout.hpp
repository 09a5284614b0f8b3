// Where a text file keeps its vectors, judged from its first rows.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/similarity/records.hpp"
#include "formats/similarity/vectors.hpp"

namespace myelin::formats {

struct TextLayout {
  char separator = kBlanks;
  bool decimal_comma = false;
  /// The line of the first row.
  std::size_t first_line = 1;
  /// The cells of a row, and a line that has as many.
  std::size_t width = 0;
  std::size_t typical_line = 1;
  /// The columns of numbers.
  std::size_t first_number = 0;
  std::size_t dim = 0;
  std::optional<std::size_t> word_column = {};
  /// The cells of a header that was taken by a guess, and would pass for a row.
  std::vector<std::string> numbered_header = {};
  /// From a header "ROWS DIM".
  std::optional<std::size_t> promised_rows = {};
  /// Each choice that was made, as a phrase.
  std::vector<std::string> choices = {};
};

/// Throws FormatError if there are no rows, or if the header does not fit them.
TextLayout find_text_layout(InputFile& file, const VectorHints& hints);

/// Such as " (or pass --keys-as labels)".
std::string way_out(const VectorHints& hints, const std::string& hint);

}  // namespace myelin::formats
