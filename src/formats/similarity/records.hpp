#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/lines.hpp"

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

/// Splits a line. It stops soon after the most cells that a row may have. Returns whether a quote
/// was left open, which is then kept as text.
bool split_cells(std::string_view line, char separator, std::vector<Cell>& cells);

/// The lines that hold more than blanks and separators. A quoted cell may span lines.
class Records {
 public:
  /// Empty cells at the end of a record are dropped, but for those among the first `width`.
  Records(InputFile& file, char separator, std::size_t width = 0)
      : lines_(file), separator_(separator), width_(width) {}

  /// False at the end. Throws FormatError.
  bool next();

  /// These are valid until the next record is read.
  std::string_view text() const { return text_; }
  const std::vector<Cell>& cells();
  /// With all the empty ones.
  std::size_t fields();
  /// The first line between the last record and this one that is a row of empty fields.
  std::optional<std::size_t> empty_row() const { return empty_row_; }
  /// Whether it starts with a '#' that stands alone.
  bool looks_like_comment() const;

  std::size_t first_line() const { return first_line_; }
  const Lines& lines() const { return lines_; }

 private:
  void join_quoted_lines();
  bool is_empty_row() const;

  Lines lines_;
  char separator_;
  std::size_t width_;
  std::optional<std::size_t> fields_;
  std::optional<std::size_t> empty_row_;
  std::size_t first_line_ = 0;
  std::string_view text_;
  std::string joined_;
  std::vector<Cell> cells_;
  bool is_split_ = false;
};

}  // namespace myelin::formats
