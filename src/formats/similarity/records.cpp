#include "formats/similarity/records.hpp"

#include <algorithm>
#include <utility>

#include "formats/similarity/number.hpp"
#include "formats/similarity/vectors.hpp"

namespace myelin::formats {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
/// Leaves room for labels.
constexpr std::size_t kMaxCells = kMaxVectorDim + 64;
constexpr std::size_t kMaxLinesInRecord = 256;

bool is_blank(char c) { return c == ' ' || c == '\t'; }

std::size_t skip_padding(std::string_view line, std::size_t at, char separator) {
  while (at < line.size() && is_blank(line[at]) && line[at] != separator) ++at;
  return at;
}

void split_at_blanks(std::string_view line, std::vector<Cell>& cells) {
  for (std::size_t at = 0; at < line.size() && cells.size() < kMaxCells; ++at) {
    const std::size_t start = at;
    while (at < line.size() && !is_blank(line[at])) ++at;
    if (at != start) cells.push_back({line.substr(start, at - start)});
  }
}

std::size_t closing_quote(std::string_view line, std::size_t opening) {
  std::size_t at = line.find('"', opening + 1);
  while (at != kNone && line.substr(at).starts_with("\"\"")) at = line.find('"', at + 2);
  return at;
}

bool split_at_separator(std::string_view line, char separator, std::vector<Cell>& cells) {
  bool left_open = false;
  for (std::size_t at = 0; at <= line.size() && cells.size() < kMaxCells; ++at) {
    const std::size_t start = skip_padding(line, at, separator);
    if (!left_open && line.substr(start).starts_with('"')) {
      const std::size_t close = closing_quote(line, start);
      left_open = close == kNone;
      at = left_open ? start : skip_padding(line, close + 1, separator);
      if (at == line.size() || line[at] == separator) {
        cells.push_back({line.substr(start + 1, close - start - 1), true});
        continue;
      }
    }
    at = std::min(line.find(separator, start), line.size());
    std::string_view text = line.substr(start, at - start);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    cells.push_back({text});
  }
  return left_open;
}

bool is_filled(const Cell& cell) { return !cell.text.empty(); }

bool ends_in_number(const std::vector<Cell>& cells) {
  std::size_t end = cells.size();
  while (end != 0 && !is_filled(cells[end - 1])) --end;
  return end != 0 && is_number(cells[end - 1].text);
}

bool spans_lines(const Cell& cell) { return cell.quoted && cell.text.find('\n') != kNone; }

}  // namespace

std::string Cell::unescaped() const {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); at += quoted && text[at] == '"' ? 2 : 1) {
    plain += text[at];
  }
  return plain;
}

bool split_cells(std::string_view line, char separator, std::vector<Cell>& cells) {
  cells.clear();
  if (separator != kBlanks) return split_at_separator(line, separator, cells);
  split_at_blanks(line, cells);
  return false;
}

/// A lone quote is a word in many files. So a line that ends in a number stays as it is, unless its
/// quote closes well and the line alone has another width than the whole record.
void Records::join_quoted_lines() {
  const bool may_be_whole = ends_in_number(cells_);
  Lines ahead = lines_;
  std::string joined(text_);
  std::vector<Cell> cells;
  for (bool is_open = true; is_open;) {
    const auto more = ahead.next();
    if (!more || ahead.number() - first_line_ == kMaxLinesInRecord ||
        joined.size() > kMaxLineBytes) {
      if (may_be_whole) return;
      lines_.fail(first_line_, "a quote opens here, and does not close");
    }
    joined.append(1, '\n').append(*more);
    if (more->find('"') != kNone) is_open = split_cells(joined, separator_, cells);
  }
  if (may_be_whole && (cells.size() == cells_.size() || std::ranges::none_of(cells, spans_lines))) {
    return;
  }
  lines_ = ahead;
  joined_ = std::move(joined);
  text_ = joined_;
  split_cells(text_, separator_, cells_);
}

/// Of a line with nothing in its cells. Stray blanks are common, so their count must fit.
bool Records::is_empty_row() const {
  if (separator_ == kBlanks) return !text_.empty() && text_.size() + 1 == width_;
  return is_split_ || text_.find(separator_) != kNone;
}

bool Records::next() {
  const auto is_filler = [&](char c) { return is_blank(c) || c == separator_; };
  fields_.reset();
  empty_row_.reset();
  while (const auto line = lines_.next()) {
    text_ = *line;
    first_line_ = lines_.number();
    is_split_ = separator_ != kBlanks && text_.find('"') != kNone;
    if (is_split_ && split_cells(text_, separator_, cells_)) join_quoted_lines();
    if (is_split_ ? std::ranges::any_of(cells_, is_filled)
                  : !std::ranges::all_of(text_, is_filler)) {
      return true;
    }
    if (!empty_row_ && is_empty_row()) empty_row_ = first_line_;
  }
  return false;
}

const std::vector<Cell>& Records::cells() {
  if (fields_) return cells_;
  if (!is_split_) split_cells(text_, separator_, cells_);
  if (cells_.size() == kMaxCells) lines_.fail(first_line_, "it passes the limit of 2^20 numbers");
  fields_ = cells_.size();
  while (cells_.size() > width_ && !is_filled(cells_.back())) cells_.pop_back();
  return cells_;
}

std::size_t Records::fields() {
  const std::size_t kept = cells().size();
  return fields_.value_or(kept);
}

bool Records::looks_like_comment() const {
  return text_.starts_with('#') && (text_.size() == 1 || text_[1] == ' ');
}

}  // namespace myelin::formats
