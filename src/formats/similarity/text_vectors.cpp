// Vectors as text: GloVe, word2vec, CSV and their kin.
#include <algorithm>
#include <utility>

#include "formats/error.hpp"
#include "formats/similarity/number.hpp"
#include "formats/similarity/readers.hpp"
#include "formats/similarity/text_layout.hpp"
#include "formats/text.hpp"

namespace myelin::formats {
namespace {

using std::to_string;

std::string separator_name(char separator) {
  return separator == ','    ? "commas"
         : separator == ';'  ? "semicolons"
         : separator == '\t' ? "tabs"
                             : "blanks";
}

class TextVectors final : public VectorFile {
 public:
  TextVectors(std::unique_ptr<InputFile> file, const VectorHints& hints)
      : file_(std::move(file)),
        hints_(hints),
        layout_(find_text_layout(*file_, hints)),
        records_(*file_, layout_.separator, layout_.width) {
    facts_ = {std::string(file_->source().name), "text", 0, layout_.dim,
              layout_.word_column.has_value()};
    facts_.dim_place = "line " + to_string(layout_.typical_line);
    count_rows();
    if (layout_.promised_rows && *layout_.promised_rows != rows()) {
      throw FormatError(facts_.name, "its header promises " +
                                         counted(*layout_.promised_rows, "row") + ", but it has " +
                                         to_string(rows()) + "; is the file cut short?" +
                                         way_out(hints, "header"));
    }
    std::string note = facts_.name + ": " + counted(rows(), "row") + " of " +
                       counted(dim(), "number") + ", separated by " +
                       separator_name(layout_.separator);
    for (const std::string& choice : layout_.choices) note += "; " + choice;
    facts_.notes.push_back(std::move(note));
  }

  void read(std::size_t first, std::span<float> values) override {
    for (std::size_t row = first; !values.empty(); ++row, values = values.subspan(dim())) {
      go_to(row);
      const std::size_t column = layout_.first_number + records_.cells().size() - layout_.width;
      for (std::size_t i = 0; i < dim(); ++i) values[i] = number_in(column + i);
    }
  }

  std::string word(std::size_t row) override {
    if (!layout_.word_column) return {};
    go_to(row);
    const std::vector<Cell>& cells = records_.cells();
    const std::size_t last = *layout_.word_column + cells.size() - layout_.width;
    if (*layout_.word_column != 0 || last == 0) return cells[last].unescaped();
    return {cells.front().text.begin(), cells[last].text.end()};
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const {
    records_.lines().fail(records_.first_line(), problem);
  }

  bool next_row() {
    std::optional<std::size_t> empty_row;
    while (records_.next()) {
      if (!empty_row) empty_row = records_.empty_row();
      const bool is_above = records_.first_line() < layout_.first_line;
      if (records_.looks_like_comment() && (is_above || layout_.first_number == 0)) continue;
      if (is_above) {
        empty_row.reset();
        continue;
      }
      // To pass over it would give each later row the wrong index.
      if (empty_row) {
        records_.lines().fail(*empty_row, "all its fields are empty; fill the row, or remove it");
      }
      ++rows_passed_;
      return true;
    }
    return false;
  }

  void go_to(std::size_t row) {
    if (row + 1 < rows_passed_ || is_at_end_) {
      records_ = Records(*file_, layout_.separator, layout_.width);
      rows_passed_ = 0;
      is_at_end_ = false;
    }
    while (rows_passed_ <= row) {
      if (!next_row()) throw FormatError(facts_.name, "it changed while it was read");
    }
    check_width();
  }

  /// A row may have more cells only where its word has blanks in it. A number among those would
  /// as likely be one too many.
  void check_width() {
    const std::span cells = records_.cells();
    if (cells.size() == layout_.width) return;
    if (layout_.separator == kBlanks && layout_.first_number != 0 && cells.size() > layout_.width &&
        std::ranges::none_of(cells.subspan(1, cells.size() - layout_.width), is_number,
                             &Cell::text)) {
      return;
    }
    fail("it has " + counted(cells.size(), "field") + ", but line " +
         to_string(layout_.typical_line) + " has " + to_string(layout_.width));
  }

  void count_rows() {
    std::size_t last_line = layout_.first_line - 1;
    bool has_gap = false;
    bool has_long_word = false;
    while (next_row()) {
      check_width();
      if (std::ranges::equal(records_.cells(), layout_.numbered_header, {}, &Cell::text)) {
        fail("it repeats the header; remove it" + way_out(hints_, "no-header"));
      }
      if (records_.first_line() != last_line + 1 && !std::exchange(has_gap, true)) {
        layout_.choices.push_back("empty lines and comments, as on line " +
                                  to_string(last_line + 1) + ", do not count as rows");
      }
      if (records_.cells().size() != layout_.width && !std::exchange(has_long_word, true)) {
        layout_.choices.push_back("words may have blanks in them, as on line " +
                                  to_string(records_.first_line()));
      }
      last_line = records_.lines().number();
    }
    facts_.rows = rows_passed_;
    is_at_end_ = true;
  }

  float number_in(std::size_t column) {
    const std::string_view text = records_.cells()[column].text;
    const Number number = parse_number(text, layout_.decimal_comma);
    if (number.kind == Number::Kind::Fits) return number.value;

    const std::string field = "field " + to_string(column + 1);
    if (text.empty()) fail(field + " is empty");
    const std::string subject = field + ", " + in_quotes(text) + ", ";
    if (number.kind == Number::Kind::TooLarge) fail(subject + "does not fit float32");
    if (is_number(text)) {
      fail(subject + "has another decimal mark than the file" +
           way_out(hints_, layout_.decimal_comma ? "decimal-point" : "decimal-comma"));
    }
    fail(subject + "is not a number" + (column == 0 ? way_out(hints_, "labels") : ""));
  }

  std::unique_ptr<InputFile> file_;
  VectorHints hints_;
  TextLayout layout_;
  Records records_;
  /// The last of them is in `records_`, unless that is at its end.
  std::size_t rows_passed_ = 0;
  bool is_at_end_ = false;
};

}  // namespace

std::unique_ptr<VectorFile> open_text_vectors(std::unique_ptr<InputFile> file,
                                              const VectorHints& hints) {
  return std::make_unique<TextVectors>(std::move(file), hints);
}

}  // namespace myelin::formats
