#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/similarity/lines.hpp"

namespace myelin::formats {

/// The separator that stands for any run of spaces and tabs. Quotes mean nothing with it.
inline constexpr char kBlanks = ' ';

struct Cell {
  /// Without its quotes, or the blanks around it.
  std::string_view text;
  bool quoted = false;

  /// With each doubled quote made single.
  std::string unescaped() const;
};

/// Splits a line, and drops the empty cells at its end. It stops soon after the most cells that a
/// row may have. Returns whether a quote was left open, which is then kept as text.
bool split_cells(std::string_view line, char separator, std::vector<Cell>& cells);

/// The lines that hold more than blanks and separators. A quoted cell may span lines.
class Records {
 public:
  Records(InputFile& file, char separator) : lines_(file), separator_(separator) {}

  /// False at the end. Throws FormatError.
  bool next();

  /// These are valid until the next record is read.
  std::string_view text() const { return text_; }
  const std::vector<Cell>& cells();
  /// Whether it starts with a '#' that stands alone.
  bool looks_like_comment() const;

  std::size_t first_line() const { return first_line_; }
  const Lines& lines() const { return lines_; }

 private:
  bool ends_inside_quotes();

  Lines lines_;
  char separator_;
  std::size_t first_line_ = 0;
  std::string_view text_;
  std::string joined_;
  std::vector<Cell> cells_;
  bool is_split_ = false;
};

}  // namespace myelin::formats
