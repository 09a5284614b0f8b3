#include "cli/bench_report.hpp"

#include <algorithm>
#include <iomanip>
#include <map>

#include "cli/json.hpp"
#include "formats/text.hpp"
#include "runtime/errors.hpp"

namespace myelin::cli {
namespace {

using budget::Judgement;
using detail::concat;

template <class Rows>
int name_width(const Rows& rows) {
  // One long name does not push every line apart.
  constexpr std::size_t kWidest = 56;
  std::size_t width = 0;
  for (const auto& row : rows) width = std::max(width, row.name.size());
  return static_cast<int>(std::min(width, kWidest));
}

void print_line(const std::string& name, int width, const std::string& rest) {
  std::cout << std::left << std::setw(width) << formats::printable(name) << "  "
            << formats::printable(rest) << '\n';
}

std::string describe(const budget::Row& row) {
  if (row.wrong) return "wrong: " + *row.wrong;
  std::string text;
  for (const auto& [name, count] : row.counts)
    text += concat(text.empty() ? "" : ", ", name, ' ', count);
  if (row.samples_us.empty()) return text;
  const budget::Summary summary = budget::summarize(row.samples_us);
  return concat(std::fixed, std::setprecision(3), "median ", std::setw(10), summary.median,
                " us, MAD ", summary.mad, " us");
}

Json encode(const Judgement& row) {
  Json object{{"name", row.name},
              {"op", row.op},
              {"verdict", to_string(row.verdict)},
              {"detail", row.detail}};
  if (row.ratio) {
    object["ratio"] = row.ratio->value;
    object["interval"] = {row.ratio->low, row.ratio->high};
  }
  return object;
}

}  // namespace

void print_rows(const budget::Manifest& manifest) {
  const int width = name_width(manifest.rows);
  for (const budget::Row& row : manifest.rows) print_line(row.name, width, describe(row));
}

void print_judgements(std::span<const Judgement> rows, double budget_percent, bool json) {
  const std::string_view verdict = to_string(budget::overall(rows));
  if (json) {
    Json encoded = Json::array();
    for (const Judgement& row : rows) encoded.push_back(encode(row));
    print({{"verdict", verdict}, {"budget_percent", budget_percent}, {"rows", encoded}});
    return;
  }
  const int width = name_width(rows);
  std::map<budget::Verdict, std::size_t> counts;
  for (const Judgement& row : rows) {
    ++counts[row.verdict];
    print_line(row.name, width,
               concat(to_string(row.verdict), row.detail.empty() ? "" : "  ", row.detail));
  }
  std::cout << verdict << " at a budget of " << budget_percent << "% (" << rows.size()
            << (rows.size() == 1 ? " row" : " rows");
  for (const auto& [each, count] : counts) std::cout << ", " << count << ' ' << to_string(each);
  std::cout << ")\n";
}

}  // namespace myelin::cli
