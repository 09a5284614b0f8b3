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
  if (status == Status::Declined) return "declined";
  if (status == Status::Lacking) return "not on this backend";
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

std::string summary_lines(const KernelSummary& kernel) {
  std::string text =
      fmt::format("{} was held to {}{}.\n", formats::printable(kernel.file),
                  kernel.by_bound ? "the spec's bound" : "the oracle's bits",
                  kernel.pins.empty() ? "" : ", for " + formats::printable(kernel.pins));
  for (const auto& [reason, count] : kernel.declined)
    text += fmt::format("{} declined: {}\n", count, formats::printable(reason));
  if (kernel.aligned_only != 0)
    text += fmt::format("{} checked on aligned buffers only\n", kernel.aligned_only);
  return text;
}

Json json_of(const KernelSummary& kernel) {
  return {{"file", kernel.file},
          {"held_to", kernel.by_bound ? "bound" : "bits"},
          {"pins", kernel.pins},
          {"declined", kernel.declined},
          {"aligned_only", kernel.aligned_only}};
}

}  // namespace

std::size_t CheckReport::count(Status status) const {
  return std::ranges::count(rows, status, &CheckRow::status);
}

std::size_t CheckReport::skipped() const {
  return count(Status::IsOracle) + count(Status::Declined) + count(Status::Lacking);
}

std::string CheckReport::table() const {
  std::string text;
  for (const CheckRow& row : rows) {
    if (row.status == Status::Failed) text += printable_lines(row.report) + "\n\n";
  }
  constexpr std::string_view kColumns = "{:<19} {:<10} {:<9}{:>6}  {}\n";
  const std::string_view backend = to_string(capabilities.backend);
  text += fmt::format(kColumns, "op", "family", "backend", "cases", "result");
  for (const CheckRow& row : rows) {
    std::string result = name_of(row.status);
    if (row.inexact != 0) result += fmt::format(", {} by the spec's bound alone", row.inexact);
    if (!seed && row.replay) result += "  " + formats::printable(*row.replay);
    text += fmt::format(kColumns, row.op, row.family, backend, row.cases, result);
  }
  text += fmt::format("\nbackend {} ({}){}\n", backend, capabilities.device_name,
                      seed ? fmt::format(", seed {}", *seed) : "");
  if (capabilities.backend == Backend::Cpu) text += "No GPU kernel was checked.\n";
  if (capabilities.backend == Backend::Sim) text += "The kernels ran on a simulator, not a GPU.\n";
  if (capabilities.adapter && capabilities.adapter->kind == webgpu::AdapterKind::Software)
    text += "The kernels ran on a software adapter, not a GPU.\n";
  if (kernel) text += summary_lines(*kernel);
  text += fmt::format("{} passed, {} failed", count(Status::Passed), count(Status::Failed));
  if (skipped() != 0) text += fmt::format(", {} skipped", skipped());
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
    if (capabilities.backend == Backend::WebGpu) results.back()["inexact"] = row.inexact;
  }
  Json report = {{"backend", to_string(capabilities.backend)},
                 {"device", capabilities.device_name},
                 {"kernels_checked", capabilities.backend != Backend::Cpu},
                 {"seed", seed ? Json(*seed) : Json()},
                 {"passed", count(Status::Passed)},
                 {"failed", count(Status::Failed)},
                 {"skipped", skipped()},
                 {"results", results}};
  if (kernel) report["kernel"] = json_of(*kernel);
  return dump(report, 2) + "\n";
}

std::string CheckReport::junit() const {
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"myelin {} ({})\" tests=\"{}\" failures=\"{}\" errors=\"0\" "
      "skipped=\"{}\">\n",
      kernel ? "check" : "verify", to_string(capabilities.backend), rows.size(),
      count(Status::Failed), skipped());
  for (const CheckRow& row : rows) {
    const std::string name = !seed && row.replay ? row.op + " " + *row.replay : row.op;
    text += fmt::format(R"(    <testcase classname="{}" name="{}">)", xml_text(row.family),
                        xml_text(name));
    if (row.status == Status::IsOracle)
      text += R"(<skipped message="this backend's code is the oracle"/>)";
    if (row.status == Status::Declined) text += R"(<skipped message="the kernel declined it"/>)";
    if (row.status == Status::Lacking) text += R"(<skipped message="this backend lacks the op"/>)";
    if (row.status == Status::Failed)
      text += fmt::format(R"(<failure message="failed">{}</failure>)", xml_text(row.report));
    text += "</testcase>\n";
  }
  if (kernel) text += "    <system-out>" + xml_text(summary_lines(*kernel)) + "</system-out>\n";
  return text + "  </testsuite>\n</testsuites>\n";
}

}  // namespace myelin::cli
