// git's diffs: one is refused, or names no more lines than it has rows for.
#include <algorithm>

#include "gate/listings.hpp"
#include "harness.hpp"

void myelin::fuzz::fuzz_one(std::string_view input) {
  const auto lines =
      unless_refused<std::invalid_argument>([&] { return gate::lines_in_hunks(input); });
  if (!lines) return;
  const auto rows = static_cast<std::size_t>(std::count(input.begin(), input.end(), '\n')) + 1;
  require(!lines->contains(0), "lines count from 1");
  require(lines->size() <= 3 * rows, "a row stands for a new line, or for the two by a deletion");

  std::string again;
  for (const std::size_t line : *lines) {
    if (line > UINT32_MAX) return;
    again.append("@@ -0,0 +").append(std::to_string(line)).append(" @@\n+@@ -1 +1 @@\n");
  }
  require(gate::lines_in_hunks(again) == *lines, "lines are read back, whatever their text");
}
