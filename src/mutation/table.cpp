#include <algorithm>
#include <iomanip>

#include "formats/text.hpp"
#include "mutation/results.hpp"
#include "mutation/text.hpp"

namespace myelin::mutation {
namespace {

using formats::printable;

std::string place_of(const SourceFile& file, std::uint32_t line) {
  return printable(concat(file.name, ':', line, ": ", trimmed(file.text_of(line))));
}

std::string changes_of(const Result& result) {
  constexpr std::size_t kMostShown = 12;
  std::string text;
  for (std::size_t i = 0; i < std::min(result.changes.size(), kMostShown); ++i) {
    const auto& [before, after] = result.changes[i];
    text += concat("    - ", printable(before), '\n');
    if (!after.empty()) text += concat("    + ", printable(after), '\n');
  }
  if (result.changes.size() > kMostShown)
    text += concat("    and ", result.changes.size() - kMostShown, " more\n");
  return text;
}

std::string listing(const Results& results, bool in_full) {
  std::string text;
  std::string last_place;
  for (const Result& result : results.results) {
    const Verdict& verdict = result.verdict;
    if (verdict.killed() && !in_full) continue;
    const std::string place = place_of(*result.mutant->file, result.mutant->line);
    if (place != last_place) text += (last_place = place) + '\n';
    text += concat("  ", std::left, std::setw(13),
                   result.waiver ? "waived" : to_string(verdict.outcome),
                   printable(result.mutant->id), '\n');
    if (!in_full) continue;
    if (!verdict.killer.empty()) text += concat("    killed by ", printable(verdict.killer), '\n');
    if (!verdict.detail.empty()) text += concat("    ", printable(verdict.detail), '\n');
    if (result.waiver) text += concat("    ", printable(*result.waiver), '\n');
    text += changes_of(result);
  }
  return text.empty() ? text : text + '\n';
}

template <class... Cells>
std::string row(std::size_t name_width, const std::string& name, const Cells&... cells) {
  return (concat(std::left, std::setw(static_cast<int>(name_width)), printable(name)) + ... +
          concat(std::setw(9), cells)) +
         '\n';
}

}  // namespace

std::string table_of(const Results& results, bool in_full) {
  std::string text = listing(results, in_full);
  for (const auto& [id, why] : results.stale_waivers) {
    text += concat("stale waiver: ", printable(id), ": ", printable(why), '\n');
  }
  if (!results.stale_waivers.empty()) text += '\n';

  if (!in_full) {
    const std::vector<NamedScore> rows = results.summary();
    std::size_t width = 0;
    for (const NamedScore& each : rows) width = std::max(width, each.name.size());
    text += row(width, "op", "mutants", "wrong", "fault", "time-out", "budget", "survived",
                "waived", "score");
    for (const auto& [name, score] : rows) {
      text += row(width, name, score.total, score.count(Outcome::WrongResult),
                  score.count(Outcome::Fault), score.count(Outcome::TimeOut),
                  score.count(Outcome::Budget), score.survived(), score.waived, score.percent());
    }
    text += '\n';
  }
  return text + results.conclusion() + '\n';
}

std::string table_of(const LinesReached& reach) {
  std::string text;
  for (const auto& [op, files] : reach.files) {
    text += printable(op) + '\n';
    for (const std::string& file : files) text += concat("  ", printable(file), '\n');
  }
  text += '\n';
  for (const CodeLine& line : reach.unreached) {
    text += concat("unreached: ", place_of(*line.file, line.line), '\n');
  }
  return concat(text, "The cases reach ", reach.lines - reach.unreached.size(), " of the ",
                reach.lines, " lines that have instructions.\n");
}

}  // namespace myelin::mutation
