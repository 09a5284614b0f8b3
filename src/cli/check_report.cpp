#include "cli/check_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "cli/json.hpp"
#include "formats/text.hpp"

namespace myelin::cli {
namespace {

using Status = CheckRow::Status;

const char* name_of(Status status) {
  if (status == Status::IsOracle) return "is the oracle";
  return status == Status::Passed ? "passed" : "failed";
}

std::string printable_lines(const std::string& text) {
  std::istringstream lines(text);
  std::string result;
  for (std::string line; std::getline(lines, line);)
    result += (result.empty() ? "" : "\n") + formats::printable(line);
  return result;
}

std::string xml_text(const std::string& text) {
  std::string escaped;
  for (const char c : printable_lines(text)) {
    const bool special = std::string_view("<>&\"'").find(c) != std::string_view::npos;
    escaped += special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

}  // namespace

std::size_t CheckReport::count(Status status) const {
  return std::ranges::count(rows, status, &CheckRow::status);
}

std::string CheckReport::table() const {
  std::string text;
  for (const CheckRow& row : rows) {
    if (row.status == Status::Failed) text += printable_lines(row.report) + "\n\n";
  }
  constexpr std::string_view kColumns = "{:<20}{:<10}{:<9}{:>6}  {}\n";
  const std::string_view backend = to_string(capabilities.backend);
  text += fmt::format(kColumns, "op", "family", "backend", "cases", "result");
  for (const CheckRow& row : rows) {
    std::string result = name_of(row.status);
    if (!seed && row.replay) result += "  " + formats::printable(*row.replay);
    text += fmt::format(kColumns, row.op, row.family, backend, row.cases, result);
  }
  text += fmt::format("\nbackend {} ({}){}\n", backend, capabilities.device_name,
                      seed ? fmt::format(", seed {}", *seed) : "");
  if (capabilities.backend == Backend::Cpu) text += "No GPU kernel was checked.\n";
  if (capabilities.backend == Backend::Sim) text += "The kernels ran on a simulator, not a GPU.\n";
  text += fmt::format("{} passed, {} failed", count(Status::Passed), count(Status::Failed));
  if (const std::size_t skipped = count(Status::IsOracle); skipped != 0)
    text += fmt::format(", {} skipped", skipped);
  return text + "\n";
}

std::string CheckReport::json() const {
  Json results = Json::array();
  for (const CheckRow& row : rows) {
    results.push_back({{"op", row.op},
                       {"family", row.family},
                       {"cases", row.cases},
                       {"status", name_of(row.status)},
                       {"report", row.report.empty() ? Json() : Json(row.report)},
                       {"replay", row.replay ? Json(*row.replay) : Json()}});
  }
  const Json report = {{"backend", to_string(capabilities.backend)},
                       {"device", capabilities.device_name},
                       {"kernels_checked", capabilities.backend != Backend::Cpu},
                       {"seed", seed ? Json(*seed) : Json()},
                       {"passed", count(Status::Passed)},
                       {"failed", count(Status::Failed)},
                       {"skipped", count(Status::IsOracle)},
                       {"results", results}};
  return dump(report, 2) + "\n";
}

std::string CheckReport::junit() const {
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"myelin verify ({})\" tests=\"{}\" failures=\"{}\" errors=\"0\" "
      "skipped=\"{}\">\n",
      to_string(capabilities.backend), rows.size(), count(Status::Failed), count(Status::IsOracle));
  for (const CheckRow& row : rows) {
    const std::string name = !seed && row.replay ? row.op + " " + *row.replay : row.op;
    text += fmt::format(R"(    <testcase classname="{}" name="{}">)", xml_text(row.family),
                        xml_text(name));
    if (row.status == Status::IsOracle)
      text += R"(<skipped message="this backend's code is the oracle"/>)";
    if (row.status == Status::Failed)
      text += fmt::format(R"(<failure message="failed">{}</failure>)", xml_text(row.report));
    text += "</testcase>\n";
  }
  return text + "  </testsuite>\n</testsuites>\n";
}

}  // namespace myelin::cli
