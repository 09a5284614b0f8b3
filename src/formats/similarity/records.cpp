#include "formats/similarity/records.hpp"

#include <algorithm>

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
  for (std::size_t at = 0; at < line.size() && cells.size() < kMaxCells; ++at) {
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
  if (cells.size() == kMaxCells) return left_open;
  while (!cells.empty() && cells.back().text.empty()) cells.pop_back();
  return left_open;
}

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

/// A line that ends in a number is taken to be whole, since a lone quote is a word in many files.
bool Records::ends_inside_quotes() {
  is_split_ = separator_ != kBlanks && text_.find('"') != kNone;
  return is_split_ && split_cells(text_, separator_, cells_) && !is_number(cells_.back().text);
}

bool Records::next() {
  const auto is_filler = [&](char c) { return is_blank(c) || c == separator_; };
  while (const auto line = lines_.next()) {
    text_ = *line;
    first_line_ = lines_.number();
    while (ends_inside_quotes()) {
      joined_ = std::string(text_) + '\n';
      const auto more = lines_.next();
      if (!more || lines_.number() - first_line_ == kMaxLinesInRecord ||
          joined_.size() > kMaxLineBytes) {
        lines_.fail(first_line_, "a quote opens here, and does not close");
      }
      text_ = joined_.append(*more);
    }
    if (is_split_ ? !cells_.empty() : !std::ranges::all_of(text_, is_filler)) return true;
  }
  return false;
}

const std::vector<Cell>& Records::cells() {
  if (!is_split_) split_cells(text_, separator_, cells_);
  is_split_ = true;
  if (cells_.size() == kMaxCells) lines_.fail(first_line_, "it passes the limit of 2^20 numbers");
  return cells_;
}

bool Records::looks_like_comment() const {
  return text_.starts_with('#') && (text_.size() == 1 || text_[1] == ' ');
}

}  // namespace myelin::formats
