#include <algorithm>
#include <map>

#include "formats/text.hpp"
#include "mutation/results.hpp"
#include "mutation/text.hpp"

namespace myelin::mutation {
namespace {

using Group = std::vector<const Result*>;

constexpr const char* kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Mutation report</title>
<style>
:root { color-scheme: light dark; --rule: #8884; --killed: #2da44e26; --waived: #d4a72c40;
        --survived: #f8514955; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem; }
h2 { font-size: 1.1rem; margin-top: 2.2rem; }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums; }
th, td { padding: .15rem .8rem; text-align: right; border-bottom: 1px solid var(--rule); }
th:first-child, td:first-child { text-align: left; padding-left: 0; }
code, pre, .line { font: 12.5px/1.5 ui-monospace, monospace; }
.source { border: 1px solid var(--rule); overflow-x: auto; }
.line { display: grid; grid-template-columns: 6ch 8ch 1fr; white-space: pre; min-width: max-content; }
.line > :nth-child(-n+2) { text-align: right; padding-right: 1ch; opacity: .65; user-select: none; }
summary.line { cursor: pointer; }
.killed { background: var(--killed); }
.waived { background: var(--waived); }
.survived { background: var(--survived); }
.tag { padding: 0 .4em; border-radius: .3em; }
details ul { margin: .3rem 1rem .5rem 7rem; padding: 0; list-style: none; font-size: 13px; }
details li { margin: .2rem 0; overflow-wrap: anywhere; }
pre { margin: .2rem 0 .4rem 1rem; opacity: .8; white-space: pre-wrap; }
</style></head><body>
<h1>Mutation report</h1>
)";

std::string escaped(std::string text) {
  std::ranges::replace(text, '\t', ' ');
  std::string result;
  for (const char c : formats::printable(text)) {
    const bool special = std::string_view("<>&\"'").find(c) != std::string_view::npos;
    result += special ? concat("&#", int{c}, ';') : std::string(1, c);
  }
  return result;
}

Score score_of(const Group& group) {
  Score score;
  for (const Result* result : group) score.add(*result);
  return score;
}

const char* class_of(const Score& score) {
  if (score.survived() > score.waived) return "survived";
  return score.waived != 0 ? "waived" : "killed";
}

/// The rows' names are HTML already.
std::string score_table(const char* heading, const std::vector<NamedScore>& rows) {
  std::string text = concat("<table><tr><th>", heading,
                            "<th>mutants<th>wrong result<th>fault<th>time-out<th>budget"
                            "<th>survived<th>waived<th>score\n");
  for (const auto& [name, score] : rows) {
    text += concat("<tr><td>", name, "<td>", score.total);
    for (const Outcome outcome :
         {Outcome::WrongResult, Outcome::Fault, Outcome::TimeOut, Outcome::Budget}) {
      text += concat("<td>", score.count(outcome));
    }
    text += concat("<td>", score.survived(), "<td>", score.waived, "<td>", score.percent(), '\n');
  }
  return text + "</table>\n";
}

std::string item_of(const Result& result) {
  constexpr std::size_t kMostShown = 3;
  const Verdict& verdict = result.verdict;
  std::string text = concat("<li><span class=\"tag ", class_of(score_of({&result})), "\">",
                            result.waiver ? "waived" : to_string(verdict.outcome), "</span> <code>",
                            escaped(result.mutant->id), "</code> ");
  if (!verdict.killer.empty()) text += concat("by ", escaped(verdict.killer), ": ");
  text += escaped(result.waiver.value_or(verdict.detail));
  if (result.changes.empty()) return text + '\n';
  text += "<pre>";
  for (std::size_t i = 0; i < std::min(result.changes.size(), kMostShown); ++i) {
    const auto& [before, after] = result.changes[i];
    text += concat(escaped(before), "  &rarr;  ", after.empty() ? "nothing" : escaped(after), '\n');
  }
  if (result.changes.size() > kMostShown)
    text += concat("and ", result.changes.size() - kMostShown, " more");
  return text + "</pre>\n";
}

std::string anchor_of(const SourceFile& file, std::uint32_t line) {
  return concat(Hash().add(file.name).hex(8), '-', line);
}

std::string line_of(const SourceFile& file, std::uint32_t number, const Group& group) {
  const Score score = score_of(group);
  const std::string cells = concat("<span>", number, "</span><span>",
                                   group.empty() ? "" : concat(score.killed, '/', score.total),
                                   "</span><span>", escaped(file.text_of(number)), "</span>");
  if (group.empty()) return concat("<div class=\"line\">", cells, "</div>\n");
  std::string text =
      concat("<details id=\"", anchor_of(file, number), '"',
             score.survived() > score.waived ? " open" : "", "><summary class=\"line ",
             class_of(score), "\">", cells, "</summary><ul>\n");
  for (const bool killed : {false, true}) {
    for (const Result* result : group) {
      if (result->verdict.killed() == killed) text += item_of(*result);
    }
  }
  return text + "</ul></details>\n";
}

/// Those that are not waived, as links to their lines.
std::string survivors_of(const Results& results) {
  std::string items;
  for (const Result& result : results.results) {
    if (result.verdict.killed() || result.waiver) continue;
    const Mutant& mutant = *result.mutant;
    items +=
        concat("<li><a href=\"#", anchor_of(*mutant.file, mutant.line), "\">",
               escaped(mutant.file->name), ':', mutant.line, "</a> ", mutant.operator_name, '\n');
  }
  return items.empty() ? "" : concat("<h2>Survivors with no waiver</h2>\n<ul>\n", items, "</ul>\n");
}

std::string source_of(const Group& group) {
  const SourceFile& file = *group.front()->mutant->file;
  std::map<std::uint32_t, Group> lines;
  for (std::uint32_t number = 1; number <= file.lines.size(); ++number) lines[number] = {};
  for (const Result* result : group) lines[result->mutant->line].push_back(result);
  std::string text = "<div class=\"source\">\n";
  for (const auto& [number, mutants] : lines) text += line_of(file, number, mutants);
  return text + "</div>\n";
}

}  // namespace

std::string html_of(const Results& results) {
  std::vector<NamedScore> ops = results.summary();
  for (NamedScore& row : ops) row.name = escaped(row.name);

  std::map<std::string, Group> by_file;
  for (const Result& result : results.results)
    by_file[result.mutant->file->name].push_back(&result);
  std::vector<NamedScore> files;
  std::string sources;
  for (const auto& [name, group] : by_file) {
    sources +=
        concat("<h2 id=\"file", files.size(), "\">", escaped(name), "</h2>\n", source_of(group));
    files.push_back(
        {concat("<a href=\"#file", files.size(), "\">", escaped(name), "</a>"), score_of(group)});
  }

  std::string stale;
  for (const auto& [id, why] : results.stale_waivers) {
    stale += concat("<p>Stale waiver <code>", escaped(id), "</code>: ", escaped(why), "</p>\n");
  }
  return concat(kHead, "<p>", results.conclusion(), "</p>\n", stale, score_table("op", ops),
                score_table("file", files), survivors_of(results),
                "<p>Beside a line is how many of its mutants died: <span class=\"tag killed\">all"
                "</span>, <span class=\"tag waived\">all that are not waived</span>, or <span "
                "class=\"tag survived\">fewer</span>. Click it to see them.</p>\n",
                sources, "</body></html>\n");
}

}  // namespace myelin::mutation
