#include "formats/spiking/ticks.hpp"

#include <algorithm>
#include <cmath>

#include "formats/error.hpp"
#include "formats/spiking/graph.hpp"
#include "formats/text.hpp"

namespace myelin::formats {
namespace {

using std::to_string;

constexpr const char* kTranspose = "; ticks come first, so transpose it";

/// Such as "[ticks, 2, 34, 34]".
std::string with_axes(const std::string& axes, const Shape& shape) {
  return '[' + axes + ", " + shape_text(shape).substr(1);
}

bool is_raw_events(Source source) {
  const std::string extension = extension_of(source.name);
  return (extension == ".bin" || extension == ".bs2" || extension.starts_with(".aedat")) &&
         as_text(source.bytes).substr(0, 4096).find('\0') != std::string_view::npos;
}

/// The reader of vectors would take a column of these for labels, and drop it.
bool holds_truth_words(Source source) {
  constexpr std::string_view kBetweenCells = ",;\t \r\n\"";
  std::string_view rest = as_text(source.bytes).substr(0, 4096);
  // The first line may be a header, with any names.
  rest.remove_prefix(std::min(rest.find('\n'), rest.size()));
  while (!rest.empty()) {
    if (rest.starts_with("\n#")) rest.remove_prefix(std::min(rest.find('\n', 1), rest.size()) - 1);
    rest.remove_prefix(1);
    const std::string_view cell = rest.substr(0, rest.find_first_of(kBetweenCells));
    for (const std::string_view word : {"True", "False", "TRUE", "FALSE", "true", "false"}) {
      if (cell == word) return true;
    }
    rest.remove_prefix(cell.size());
  }
  return false;
}

/// A lone column shows no separator, and would be taken as parted by blanks, which know no quotes.
VectorHints with_quotes_in_mind(Source source, VectorHints hints) {
  const std::string_view start = as_text(source.bytes).substr(0, 4096);
  if (!hints.separator && start.find('"') != std::string_view::npos &&
      start.find_first_of(",;\t ") == std::string_view::npos) {
    hints.separator = ',';
  }
  return hints;
}

}  // namespace

TickFile::TickFile(std::unique_ptr<InputFile> file, const Shape& shape, const TickHints& hints)
    : name_(file->source().name), size_(size_of(shape)) {
  const Source source = file->source();
  if (as_text(source.bytes).starts_with(kNpyMagic) || extension_of(name_) == ".npy") {
    if (hints.first_column) throw FormatError(name_, "--first-column is for text, not for .npy");
    array_.emplace(source);
    file_ = std::move(file);
    fit_array(array_->shape(), shape);
  } else if (is_raw_events(source)) {
    throw FormatError(name_,
                      "it is neither .npy nor text; if it holds a sensor's events, count "
                      "them into frames of " +
                          with_axes("ticks", shape));
  } else if (!hints.text.labels.value_or(false) && holds_truth_words(source)) {
    throw FormatError(name_, "it holds True or False; save spikes as 0 and 1, or pass " +
                                 hints.text.option + " labels if these are no input");
  } else {
    rows_ = open_vectors(std::move(file), with_quotes_in_mind(source, hints.text));
    ticks_ = rows_->rows();
    notes_ = rows_->facts().notes;
    fit_columns(hints);
  }
  if (ticks_ == 0) throw FormatError(name_, "it has no ticks");
  if (batch_ == 0) throw FormatError(name_, "its batch is empty");
  if (ticks_ == 1 && batch_ > 1) {
    notes_.push_back(name_ + ": ticks come first, so this is 1 tick of " +
                     counted(batch_.value_or(1), "sample") +
                     "; if the batch is first, swap the two axes");
  }
}

void TickFile::fit_array(const Shape& whole, const Shape& shape) {
  const auto fits = [&](std::size_t axes, bool exactly) {
    if (whole.size() < axes) return false;
    const Shape rest(whole.begin() + static_cast<std::ptrdiff_t>(axes), whole.end());
    // A row of numbers for a node of one is as likely columns to choose from as a batch.
    if (axes == 2 && rest.empty()) return false;
    return exactly ? rest == shape || rest == Shape{size_} : is_same_layout(rest, shape);
  };
  for (const bool exactly : {true, false}) {
    for (const std::size_t axes : {1, 2}) {
      if (!fits(axes, exactly)) continue;
      ticks_ = whole[0];
      if (axes == 2) batch_ = whole[1];
      return;
    }
  }
  const bool is_transposed = whole.size() == 2 && whole[0] == size_;
  throw FormatError(
      name_, "it is " + shape_text(whole) + ", but the network takes " + with_axes("ticks", shape) +
                 " or " + with_axes("ticks, batch", shape) + (is_transposed ? kTranspose : ""));
}

/// Whether the first column rises in even steps, as far as a sample shows.
bool TickFile::starts_with_times() {
  constexpr std::size_t kFewest = 3;
  constexpr std::size_t kSample = 100;
  if (ticks_ < kFewest) return false;
  std::vector<float> row(rows_->dim());
  std::vector<float> times;
  for (std::size_t tick = 0; tick < std::min(ticks_, kSample); ++tick) {
    rows_->read(tick, row);
    times.push_back(row.front());
  }
  const float step = times[1] - times[0];
  const auto is_uneven = [&](float a, float b) { return !(std::abs(b - a - step) < step / 4); };
  return std::ranges::adjacent_find(times, is_uneven) == times.end();
}

void TickFile::fit_columns(const TickHints& hints) {
  const std::size_t columns = rows_->dim();
  const std::string mismatch = "it has " + counted(columns, "column") +
                               " of numbers, but the network takes " + to_string(size_);
  if (columns < size_) {
    throw FormatError(name_,
                      mismatch + (ticks_ == size_ ? kTranspose : ", with a tick in each row"));
  }
  if (hints.first_column) {
    skipped_columns_ = *hints.first_column - 1;
    if (skipped_columns_ <= columns - size_) return;
    throw FormatError(name_, mismatch + " from column " + to_string(*hints.first_column) + " on");
  }
  if (columns == size_) return;

  // A trace of one neuron often keeps its input beside the results.
  skipped_columns_ = starts_with_times() ? 1 : 0;
  const bool is_transposed = size_ == 1 ? ticks_ < columns : ticks_ == size_;
  if (skipped_columns_ + size_ != columns && (size_ != 1 || is_transposed)) {
    throw FormatError(name_, mismatch + (is_transposed ? kTranspose + std::string(", or") : ";") +
                                 " say where they start with --first-column");
  }
  notes_.push_back(
      name_ + ": " + mismatch + ", so the input " +
      (size_ == 1 ? "is column " : "starts at column ") + to_string(skipped_columns_ + 1) +
      (skipped_columns_ != 0 ? ", after the times" : "") + " (or pass --first-column)");
}

void TickFile::read_rows(std::size_t first, std::span<float> values) {
  std::vector<float> row(rows_->dim());
  for (std::size_t done = 0; done < values.size(); done += size_) {
    rows_->read(first++, row);
    std::ranges::copy(std::span(row).subspan(skipped_columns_, size_), &values[done]);
  }
}

void TickFile::read(std::size_t first, std::span<float> values) {
  const std::size_t each = batch_.value_or(1) * size_;
  if (array_) {
    array_->read(first * each, values);
    file_->count_read(values.size() * dtype_size(array_->dtype()));
  } else {
    read_rows(first, values);
  }
  const auto bad = std::ranges::find_if(values, [](float x) { return !std::isfinite(x); });
  if (bad == values.end()) return;
  const std::size_t at = bad - values.begin();
  throw FormatError(name_, "tick " + to_string(first + at / each) +
                               (batch_ ? ", sample " + to_string(at % each / size_) : "") +
                               ", input " + to_string(at % size_) + " (each counted from 0) is " +
                               (std::isnan(*bad) ? "NaN" : "infinite"));
}

}  // namespace myelin::formats
