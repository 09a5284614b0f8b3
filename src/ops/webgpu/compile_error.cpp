#include "ops/webgpu/compile_error.hpp"

#include <algorithm>

#include "runtime/errors.hpp"

namespace myelin::webgpu {
namespace {

/// What follows the first `mark`, or nothing.
std::string after(const std::string& text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  return at == std::string::npos ? "" : text.substr(at + mark.size());
}

}  // namespace

CompileError compile_error_of(const std::string& report) {
  constexpr std::string_view kMargin = "│ ";
  std::size_t line = 0;
  std::size_t column = 0;
  char colon = 0;
  std::istringstream(after(report, "┌─ wgsl:")) >> line >> colon >> column;
  if (line == 0) return {report, 0, 0};

  // An error's text is one line, so of the picture only the labels and the notes are kept.
  std::istringstream rows(after(report, "error: "));
  std::string text;
  std::getline(rows, text);
  // That place may be a whole function's, with the fault marked inside it.
  bool is_wide = report.find("╭") != std::string::npos;
  std::size_t shown = 0;
  for (std::string row; std::getline(rows, row);) {
    const std::size_t first = std::min(row.find_first_not_of(' '), row.size());
    if (row.compare(first, 2, "= ") == 0) text += "; " + row.substr(first + 2);
    if (std::size_t number = 0; std::istringstream(row) >> number) {
      shown = number;
      continue;
    }
    const std::size_t caret = row.find(" ^");
    if (caret == std::string::npos || row.rfind(kMargin, caret) == std::string::npos) continue;
    if (std::exchange(is_wide, false)) {
      line = shown;
      column = caret + 2 - row.rfind(kMargin, caret) - kMargin.size();
    }
    const std::string label = after(row, "^ ");
    if (!label.empty() && !label.starts_with("naga::")) text += "; " + label;
  }
  return {detail::concat("line ", line, ", column ", column, ": ", text), line, column};
}

}  // namespace myelin::webgpu
