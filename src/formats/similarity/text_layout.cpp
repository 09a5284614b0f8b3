#include "formats/similarity/text_layout.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "formats/error.hpp"
#include "formats/similarity/cell_kinds.hpp"
#include "formats/similarity/number.hpp"
#include "formats/similarity/text_sample.hpp"
#include "formats/text.hpp"

namespace myelin::formats {
namespace {

using std::to_string;
using Row = SampledRow;

/// So many names in a run are seldom a vector.
constexpr std::size_t kLongRun = 4;

/// What the sampled rows hold in one column.
struct Column {
  std::size_t words = 0;
  std::size_t integers = 0;
  /// Numbers that are not written as integers.
  std::size_t others = 0;
  /// 0, 1, 2 and so on, or from 1.
  bool counts_up = true;

  bool is_text() const { return integers + others == 0; }
};

class Survey {
 public:
  Survey(InputFile& file, const VectorHints& hints) : lines_(file), hints_(hints) {
    layout_.separator = hints.separator ? *hints.separator : find_separator(file);
    for (Row& row : read_sample(file, layout_.separator)) {
      (row.looks_like_comment ? comments_ : sample_).push_back(std::move(row));
    }
    if (sample_.empty()) sample_.swap(comments_);
    rows_ = sample_;
    if (std::ranges::all_of(rows_, [](const Row& row) { return row.numbers() == 0; })) {
      throw FormatError(file.source().name,
                        "it has no rows of numbers; vectors come as text, .npy or an index, or as "
                        ".fvecs or .bvecs under such a name" +
                            way_out(hints, "fvecs"));
    }
  }

  TextLayout finish() && {
    take_sizes();
    take_headings();
    take_indented_header();
    restore_empty_cells();
    find_width();
    take_header_with_numbers();
    check_sizes();
    find_labels();
    check_names();
    tell_of_odd_name();
    find_decimal_mark();
    find_first_line();
    return std::move(layout_);
  }

 private:
  bool has_blanks() const { return layout_.separator == kBlanks; }
  bool may_have_header() const { return hints_.header.value_or(true) && rows_.size() > 1; }
  bool has_names() const { return names_ != nullptr && names_->cells.size() == layout_.width; }

  void choose(const std::string& choice) { layout_.choices.push_back(choice); }
  void guess(const std::string& choice, const std::string& other_hint) {
    choose(choice + way_out(hints_, other_hint));
  }

  void take_names() {
    names_ = &rows_.front();
    rows_ = rows_.subspan(1);
  }

  /// word2vec's "ROWS DIM". Above rows of two numbers, it is a row like them.
  void take_sizes() {
    if (hints_.header) return;
    const Row& first = rows_.front();
    std::vector<Cell> cells;
    if (first.cells.size() == 1) split_cells(first.cells[0], kBlanks, cells);
    if (first.cells.size() == 2 && has_blanks()) cells = {{first.cells[0]}, {first.cells[1]}};
    if (cells.size() != 2) return;
    const auto rows = parse_size(cells[0].text);
    const auto dim = parse_size(cells[1].text);
    if (!rows || !dim || rows_.size() == 1) return;
    // pandas' names for two columns.
    if (*rows == 0 && *dim == 1) return;
    if (rows_[1].cells.size() <= 2 && rows_[1].numbers() == rows_[1].cells.size()) {
      if (*dim == 2 && *rows == rows_.size() - 1)
        guess("line " + to_string(first.line) + " is a row, not ROWS DIM", "header");
      return;
    }
    // In a short row of a ragged file, the second number says nothing of the rows below.
    if (*dim + 1 < rows_[1].numbers() && *rows != rows_.size() - 1) return;
    guess("line " + to_string(first.line) + " is ROWS DIM", "no-header");
    sizes_ = &first;
    promised_dim_ = *dim;
    layout_.promised_rows = rows;
    rows_ = rows_.subspan(1);
  }

  /// Titles, names and units: lines with no number in them. Below ROWS DIM there are none. Rows of
  /// missing values below the last of them are rows.
  void take_headings() {
    const auto full =
        std::ranges::find_if(rows_, [](const Row& row) { return row.numbers() != 0; });
    if (full == rows_.end()) return;
    auto end = full;
    while (end != rows_.begin() && std::prev(end)->lacks_values_of(*full)) --end;
    while (sizes_ == nullptr && may_have_header() && rows_.data() != &*end) take_names();
    if (hints_.header.value_or(false) && names_ == nullptr) {
      if (rows_.size() == 1) lines_.fail(rows_.front().line, "there are no rows below this header");
      take_names();
    }
    if (names_ == nullptr) return;
    const std::string last = to_string(names_->line);
    choose(names_ == sample_.data() ? "line " + last + " is a header"
                                    : "the lines to " + last + " are a header");
  }

  /// Where blanks separate, all that shows of pandas' unnamed index is a blank before the header.
  void take_indented_header() {
    if (!has_blanks() || names_ != nullptr || sizes_ != nullptr || !may_have_header()) return;
    Row& first = rows_.front();
    if (!first.is_indented || !start_of_run(first) || first.fields + 1 != rows_[1].fields) return;
    first.cells.emplace(first.cells.begin());
    guess("line " + to_string(first.line) + " is a header", "no-header");
    take_names();
  }

  /// An empty field at the end of a row is a cell if the header, or a row of as many fields, fills
  /// that column. Otherwise the lines just end in a separator.
  void restore_empty_cells() {
    if (has_blanks()) return;
    std::map<std::size_t, std::size_t> filled;
    if (names_ != nullptr) filled[names_->fields] = names_->cells.size();
    for (const Row& row : rows_)
      filled[row.fields] = std::max(filled[row.fields], row.cells.size());
    for (Row& row : rows_) row.cells.resize(filled[row.fields]);
  }

  /// Where blanks separate, a word that has blanks in it is still one cell.
  std::size_t width_of(const Row& row) const {
    const auto words = std::ranges::find_if(row.cells, is_number) - row.cells.begin();
    return row.cells.size() -
           (has_blanks() && hints_.labels.value_or(true) && words > 1 ? words - 1 : 0);
  }

  /// The commonest, so that a ragged row gets the blame even if it is the first.
  void find_width() {
    std::map<std::size_t, std::size_t> counts;
    for (const Row& row : rows_) ++counts[width_of(row)];
    const Row& typical =
        *std::ranges::max_element(rows_, {}, [&](const Row& row) { return counts[width_of(row)]; });
    layout_.width = width_of(typical);
    layout_.typical_line = typical.line;
  }

  /// What the later rows hold below the numbers of the first.
  Column below_first_row() const {
    const Row& first = rows_.front();
    Column found;
    for (const Row& row : rows_.subspan(1)) {
      for (std::size_t i = 0; i < std::min(row.cells.size(), first.cells.size()); ++i) {
        if (!is_number(first.cells[i]) || !is_number(row.cells[i])) continue;
        ++(is_integer(row.cells[i]) ? found.integers : found.others);
      }
    }
    return found;
  }

  /// Columns named 0, 1, 2 and so on, as pandas has them by default, or from 1, or by years. A
  /// program that writes floats mostly gives even the whole ones a point.
  bool starts_with_numbered_header(const Column& below) const {
    const Row& first = rows_.front();
    const auto start = start_of_run(first);
    if (!start) return false;
    const bool has_label_name = is_label_name(first.cells.front());
    if (*start == 0 && (has_label_name || below.integers == 0)) return true;
    if (start_of_run(rows_[1])) return false;
    const bool above_floats = below.others > below.integers && rows_.size() > kFewRows;
    return has_label_name || (first.numbers() >= kLongRun && (*start == 0 || above_floats));
  }

  bool starts_with_names() const {
    const Row& first = rows_.front();
    const std::size_t missing =
        std::count_if(first.cells.begin() + 1, first.cells.end(), is_missing);
    const bool has_corner =
        first.cells.front().empty() && !rows_[1].cells.front().empty() && column(0).others == 0;
    return !has_blanks() && !first.lacks_values_of(rows_[1]) &&
           (has_corner || 2 * (first.numbers() + missing) < rows_[1].numbers());
  }

  void take_header_with_numbers() {
    const Row& first = rows_.front();
    if (has_names() || sizes_ != nullptr || !may_have_header()) return;
    if (first.cells.size() != layout_.width) return;
    const std::string line = "line " + to_string(first.line);
    const Column below = below_first_row();
    if (starts_with_names() || starts_with_numbered_header(below)) {
      guess(line + " is a header", "no-header");
      layout_.numbered_header = first.cells;
      take_names();
      find_width();
      return;
    }
    const auto start = start_of_run(first);
    const bool is_whole = std::ranges::all_of(
        first.cells, [](const std::string& cell) { return is_integer(cell) || !is_number(cell); });
    if ((start && (*start == 0 || !start_of_run(rows_[1]))) ||
        (is_whole && below.others > below.integers)) {
      guess(line + " is a row, not a header", "header");
    }
  }

  void check_sizes() const {
    if (sizes_ == nullptr || layout_.width == promised_dim_ || layout_.width - 1 == promised_dim_)
      return;
    lines_.fail(sizes_->line, "as a header, it promises " + counted(promised_dim_, "number") +
                                  " in a row, but line " + to_string(layout_.typical_line) +
                                  " has " + counted(layout_.width, "field"));
  }

  Column column(std::size_t index) const {
    Column found;
    std::optional<std::size_t> previous;
    for (const Row& row : rows_) {
      if (width_of(row) != layout_.width) continue;
      const std::string& cell =
          row.cells[index == 0 ? 0 : index + row.cells.size() - layout_.width];
      ++(is_word(cell) ? found.words : is_integer(cell) ? found.integers : found.others);
      const std::optional<std::size_t> value = parse_size(cell);
      found.counts_up &= value && (previous ? *value == *previous + 1 : *value <= 1);
      previous = value;
    }
    return found;
  }

  bool is_named_as_label(std::size_t index) const {
    if (!has_names() || !is_label_name(names_->cells[index])) return false;
    return (index == 0 && is_unnamed(names_->cells[0])) || column(index).others == 0;
  }

  /// One row alone is no evidence: its word may be a stray one.
  bool is_text_column(std::size_t index) const {
    return (rows_.size() > 1 || has_names()) && column(index).is_text();
  }

  bool starts_with_labels() {
    if (hints_.labels) return *hints_.labels;
    if (sizes_ != nullptr) return layout_.width != promised_dim_;
    const Column first = column(0);
    const std::string& top = rows_.front().cells.front();
    const std::size_t casting_vote = is_word(top) && !is_missing(top) ? 1 : 0;
    if (first.words + casting_vote > first.integers + first.others || is_named_as_label(0))
      return true;
    if (first.others != 0 || first.words != 0) return false;
    // R leaves the column of row names out of the header.
    const bool is_left_out = names_ != nullptr && names_->cells.size() + 1 == layout_.width;
    if (!has_blanks() && (is_left_out || is_text_column(1))) return true;

    const bool before_floats = column(1).integers + column(layout_.width - 1).integers == 0;
    const bool is_index = first.counts_up && first.integers >= kFewRows;
    if (is_index && before_floats) return true;
    if (is_index || before_floats) guess("column 1 is part of the vector", "labels");
    return false;
  }

  /// Labels stand before the numbers, or after them. The words are the first that are text.
  void find_labels() {
    std::size_t first = 0;
    std::size_t end = layout_.width;
    if (end > 1 && starts_with_labels()) {
      first = 1;
      while (first + 1 < end &&
             (is_named_as_label(first) || (!has_blanks() && is_text_column(first)))) {
        ++first;
      }
    }
    while (hints_.labels.value_or(true) && sizes_ == nullptr && first + 1 < end &&
           (is_text_column(end - 1) ||
            (is_named_as_label(end - 1) && !names_->cells[end - 1].empty()))) {
      --end;
    }
    layout_.first_number = first;
    layout_.dim = end - first;

    std::vector<std::size_t> labels;
    for (std::size_t index = 0; index < layout_.width; ++index) {
      if (index < first || index >= end) labels.push_back(index);
    }
    if (labels.empty()) return;
    const auto text =
        std::ranges::find_if(labels, [&](std::size_t index) { return has_letters(index); });
    const auto named = std::ranges::find_if(labels, [&](std::size_t index) {
      return has_names() && !is_unnamed(names_->cells[index]);
    });
    layout_.word_column = text != labels.end()    ? *text
                          : named != labels.end() ? *named
                                                  : labels.front();
    if (labels.size() == 1 && text == labels.end() && column(labels.front()).is_text()) {
      layout_.word_column.reset();
      return choose("column " + to_string(labels.front() + 1) + " is empty, and is passed over");
    }
    const std::string choice =
        labels.size() == 1
            ? "column " + to_string(labels.front() + 1) + " holds labels"
            : "only columns " + to_string(first + 1) + " to " + to_string(end) + " hold the vector";
    const bool sure =
        hints_.labels || sizes_ != nullptr ||
        std::ranges::all_of(labels, [&](std::size_t index) { return column(index).is_text(); });
    sure ? choose(choice) : guess(choice, "no-labels");
  }

  bool has_letters(std::size_t index) const {
    return std::ranges::any_of(rows_, [&](const Row& row) {
      return index < row.cells.size() && !row.cells[index].empty() && is_word(row.cells[index]);
    });
  }

  /// A column that looks like a label by its name, but could not be left out.
  void tell_of_odd_name() {
    if (!has_names() || hints_.labels) return;
    const bool is_numbered = start_of_run(*names_).has_value();
    for (std::size_t i = layout_.first_number; i < layout_.first_number + layout_.dim; ++i) {
      const std::string& name = names_->cells[i];
      if (is_numbered ? is_number(name) : name.empty() || !is_label_name(name)) continue;
      return choose("column " + to_string(i + 1) + ", " + in_quotes(name) +
                    ", is part of the vector" +
                    (i == 0 ? way_out(hints_, "labels") : " (remove it if it is a label)"));
    }
  }

  /// Catches decimal commas in a file that commas separate.
  void check_names() const {
    if (names_ == nullptr || hints_.header || has_blanks() || has_names()) return;
    const std::size_t count = names_->cells.size();
    if (count < 2 || names_->cells[0].starts_with('#')) return;
    if (count + 1 == layout_.width && layout_.first_number != 0) return;
    lines_.fail(layout_.typical_line, "it has " + counted(layout_.width, "field") +
                                          ", but the header on line " + to_string(names_->line) +
                                          " has " + to_string(count) + way_out(hints_, "header"));
  }

  void find_decimal_mark() {
    std::size_t commas = 0;
    std::size_t points = 0;
    for (const Row& row : rows_) {
      for (std::size_t i = layout_.first_number; i < row.cells.size(); ++i) {
        const std::string& cell = row.cells[i];
        if (!is_number(cell)) continue;
        commas += std::ranges::count(cell, ',');
        points += std::ranges::count(cell, '.');
      }
    }
    layout_.decimal_comma = hints_.decimal_comma.value_or(commas > points);
    if (layout_.decimal_comma) choose("commas in numbers are decimal marks");
  }

  /// Where there are words, '#' may be one, even in the first row.
  void find_first_line() {
    layout_.first_line = rows_.front().line;
    if (layout_.first_number == 0) return;
    const Row* header = names_ != nullptr ? names_ : sizes_;
    for (const Row& row : comments_) {
      const bool fits = width_of(row) == layout_.width && row.numbers() >= layout_.dim;
      if (fits && (header == nullptr || row.line > header->line)) {
        layout_.first_line = std::min(layout_.first_line, row.line);
      }
    }
  }

  Lines lines_;
  const VectorHints& hints_;
  TextLayout layout_;
  std::vector<Row> sample_;
  std::vector<Row> comments_;
  /// The sample without its headers. Never empty.
  std::span<Row> rows_;
  const Row* names_ = nullptr;
  const Row* sizes_ = nullptr;
  std::size_t promised_dim_ = 0;
};

}  // namespace

TextLayout find_text_layout(InputFile& file, const VectorHints& hints) {
  return Survey(file, hints).finish();
}

std::string way_out(const VectorHints& hints, const std::string& hint) {
  return " (or pass " + hints.option + " " + hint + ")";
}

}  // namespace myelin::formats
