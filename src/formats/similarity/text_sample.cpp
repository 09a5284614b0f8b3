#include "formats/similarity/text_sample.hpp"

#include <algorithm>
#include <array>

#include "formats/similarity/cell_kinds.hpp"
#include "formats/similarity/number.hpp"

namespace myelin::formats {
namespace {

/// The sample ends at either limit, once it has a few rows.
constexpr std::size_t kSampleRows = 1000;
constexpr std::size_t kSampleBytes = std::size_t{1} << 20;

template <class Visit>
void for_each_in_sample(Records records, const Visit& visit) {
  std::size_t bytes = 0;
  for (std::size_t rows = 0;
       rows < kSampleRows && (rows < kFewRows || bytes < kSampleBytes) && records.next(); ++rows) {
    bytes += records.text().size();
    visit(records);
  }
}

}  // namespace

std::size_t SampledRow::numbers() const { return std::ranges::count_if(cells, is_number); }

bool SampledRow::lacks_values_of(const SampledRow& full) const {
  // The blank above pandas' index is no evidence.
  if (cells.front().empty() && full.numbers() == 1 && is_number(full.cells.front())) return false;
  for (std::size_t i = 0; i < full.cells.size(); ++i) {
    if (!is_number(full.cells[i])) continue;
    if (i >= fields || (i < cells.size() && !is_missing(cells[i]))) return false;
  }
  return true;
}

char find_separator(InputFile& file) {
  constexpr std::array kSeparators = {';', '\t', ',', kBlanks};
  std::array<std::size_t, kSeparators.size()> scores{};
  std::vector<Cell> cells;
  for_each_in_sample(Records(file, kBlanks), [&](const Records& records) {
    if (records.looks_like_comment()) return;
    for (std::size_t i = 0; i < kSeparators.size(); ++i) {
      const bool blanks = kSeparators[i] == kBlanks;
      if (!blanks && records.text().find(kSeparators[i]) == std::string_view::npos) continue;
      split_cells(records.text(), kSeparators[i], cells);
      scores[i] += (blanks ? 1 : 2) * std::ranges::count_if(cells, is_number, &Cell::text);
    }
  });
  const auto* best = std::ranges::max_element(scores);
  return *best == 0 ? kBlanks : kSeparators[best - scores.data()];
}

std::vector<SampledRow> read_sample(InputFile& file, char separator) {
  std::vector<SampledRow> rows;
  for_each_in_sample(Records(file, separator), [&](Records& records) {
    SampledRow row{records.first_line(),
                   records.looks_like_comment(),
                   records.text().starts_with(' '),
                   records.fields(),
                   {}};
    for (const Cell& cell : records.cells()) row.cells.emplace_back(cell.text);
    rows.push_back(std::move(row));
  });
  return rows;
}

std::optional<std::size_t> start_of_run(const SampledRow& row) {
  std::optional<std::size_t> start;
  std::size_t count = 0;
  for (const std::string& cell : row.cells) {
    if (!is_number(cell)) continue;
    if (count == 0) start = parse_size(cell);
    if (!start || cell != std::to_string(*start + count++)) return std::nullopt;
  }
  return count >= 2 ? start : std::nullopt;
}

}  // namespace myelin::formats
