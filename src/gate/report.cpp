#include "gate/report.hpp"

#include <fmt/format.h>

#include "formats/text.hpp"
#include "gate/text.hpp"

namespace myelin::gate {
namespace {

using formats::printable;
using Status = Step::Status;

constexpr std::size_t kShortHash = 12;

std::string printable_lines(const std::string& text, const std::string& indent = "") {
  std::string result;
  for (const std::string& line : split(text)) result += indent + printable(line) + "\n";
  return result;
}

std::string as_entities(const std::string& text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    const bool is_special = special.find(c) != std::string_view::npos;
    escaped += is_special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

std::string xml(const std::string& text) { return as_entities(text, "<>&\"'"); }

/// An underscore inside a word is no emphasis, and most names have one.
std::string prose(const std::string& text) {
  std::string escaped = as_entities(printable(text), "<>&\\`*[]|~$@!");
  const auto is_word = [&](std::size_t at) {
    return at < escaped.size() && std::isalnum(static_cast<unsigned char>(escaped[at])) != 0;
  };
  for (std::size_t at = 0; (at = escaped.find('_', at)) != std::string::npos; ++at) {
    if (!is_word(at - 1) || !is_word(at + 1)) escaped.replace(at, 1, "&#95;");
  }
  return escaped;
}

/// No text can end an indented block, as three backquotes would end a fenced one.
std::string code_block(const std::string& text) { return printable_lines(text, "    ") + "\n"; }

std::string or_none(const std::string& text) { return text.empty() ? "none" : text; }

std::string totals(const Report& report) {
  std::string text = fmt::format("{} passed, {} failed", report.count(Status::Passed),
                                 report.count(Status::Failed));
  for (const Status status : {Status::Unchecked, Status::Skipped}) {
    if (report.count(status) != 0)
      text += fmt::format(", {} {}", report.count(status), name_of(status));
  }
  return text;
}

std::string scope(const Report& report) {
  if (report.selection.ops.empty() && report.passed()) return "The change reaches no op.";
  return report.backend == "cuda" ? "The kernels ran on the simulator and on a GPU."
                                  : "No GPU was used: the budgets are counts, not times.";
}

std::string refresh_markdown(const Report& report) {
  std::string text;
  if (!report.refreshes.empty()) {
    text += "### The budget baseline was refreshed\n\n| row | figure | base | now |\n";
    text += "|---|---|---:|---:|\n";
    for (const Refresh& each : report.refreshes) {
      text += fmt::format("| {} | {} | {} | {} |\n", prose(each.row), prose(each.figure),
                          prose(or_none(each.before)), prose(or_none(each.after)));
    }
    text += "\n";
  }
  for (const std::string& reason : report.acceptances)
    text += "Accepted over budget: " + prose(reason) + "\n\n";
  if (!report.new_waivers.empty())
    text += "### New or changed waivers\n\n" + code_block(joined(report.new_waivers, "\n"));
  if (!report.dropped_waivers.empty())
    text += "### Dropped waivers\n\n" + code_block(joined(report.dropped_waivers, "\n"));
  return text;
}

}  // namespace

const char* name_of(Status status) {
  if (status == Status::Passed) return "passed";
  if (status == Status::Failed) return "failed";
  return status == Status::Unchecked ? "unchecked" : "skipped";
}

std::size_t Report::count(Status status) const {
  return std::ranges::count(steps, status, &Step::status);
}

bool Report::passed() const { return std::ranges::none_of(steps, &Step::blocks); }

const char* Report::verdict() const {
  if (passed()) return "passed";
  return count(Status::Failed) != 0 ? "failed" : "incomplete";
}

std::string Report::table() const {
  std::string text;
  std::size_t width = 4;
  for (const Step& step : steps) {
    width = std::max(width, step.name.size());
    if (step.blocks() && !step.detail.empty())
      text += printable(step.name) + ":\n" + printable_lines(step.detail, "  ") + "\n";
  }
  if (!steps.empty()) text += fmt::format("{:<{}}  result\n", "step", width);
  for (const Step& step : steps) {
    text += trimmed(fmt::format("{:<{}}  {:<11}{}", printable(step.name), width,
                                name_of(step.status), printable(step.summary))) +
            "\n";
  }
  if (!steps.empty()) text += "\n";
  for (const Refresh& each : refreshes) {
    text += printable(fmt::format("refreshed: {} {}: {} -> {}", each.row, each.figure,
                                  or_none(each.before), or_none(each.after))) +
            "\n";
  }
  text += printable_lines(joined(acceptances, "\n"), "accepted over budget: ");
  text += printable_lines(joined(new_waivers, "\n"), "new waiver: ");
  text += printable_lines(joined(dropped_waivers, "\n"), "dropped waiver: ");
  return text + fmt::format("base {} ({}), {} changed, seed {}\nops: {}\n{}\ngate {}: {}\n",
                            base.substr(0, kShortHash), printable(revision),
                            counted(selection.reasons.size(), "file"), seed,
                            or_none(joined(selection.ops)), scope(*this), verdict(), totals(*this));
}

std::string Report::markdown() const {
  std::string text =
      fmt::format("## myelin gate: {}\n\nSteps: {}. Base {} ({}), seed {}. {}\n\nOps: {}\n\n",
                  verdict(), totals(*this), base.substr(0, kShortHash), prose(revision), seed,
                  scope(*this), prose(or_none(joined(selection.ops))));
  for (const Step& step : steps) {
    if (!step.blocks()) continue;
    text += fmt::format("### {}: {}\n\n", prose(step.name), name_of(step.status));
    text += code_block(step.summary + "\n" + step.detail);
  }
  text += refresh_markdown(*this);

  const auto folded = [](const std::string& title, const std::string& body) {
    return "<details><summary>" + title + "</summary>\n\n" + body + "\n</details>\n\n";
  };
  std::string rows = "| step | result | |\n|---|---|---|\n";
  for (const Step& step : steps) {
    rows += fmt::format("| {} | {} | {} |\n", prose(step.name), name_of(step.status),
                        prose(step.summary));
  }
  if (!steps.empty()) text += folded(counted(steps.size(), "step"), rows);
  rows = "| file | reaches |\n|---|---|\n";
  for (const auto& [path, reason] : selection.reasons)
    rows += fmt::format("| {} | {} |\n", prose(path), prose(reason));
  if (!selection.reasons.empty())
    text += folded(counted(selection.reasons.size(), "changed file"), rows);
  return text;
}

std::string Report::junit() const {
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"myelin gate\" tests=\"{}\" failures=\"{}\" errors=\"{}\" "
      "skipped=\"{}\">\n",
      steps.size(), count(Status::Failed), count(Status::Unchecked), count(Status::Skipped));
  for (const Step& step : steps) {
    text += fmt::format(R"(    <testcase classname="gate" name="{}">)", xml(printable(step.name)));
    if (step.status != Status::Passed) {
      const char* blocking = step.status == Status::Failed ? "failure" : "error";
      text += fmt::format(R"(<{0} message="{1}">{2}</{0}>)", step.blocks() ? blocking : "skipped",
                          xml(printable(step.summary)), xml(printable_lines(step.detail)));
    }
    text += "</testcase>\n";
  }
  return text + "  </testsuite>\n</testsuites>\n";
}

}  // namespace myelin::gate
