#include "mutation/journal.hpp"

#include <algorithm>

#include "formats/error.hpp"
#include "formats/text.hpp"
#include "mutation/text.hpp"

namespace myelin::mutation {
namespace {

constexpr std::string_view kFormat = "myelin-mutation";
/// Ends each whole line. No field holds a tab.
constexpr std::string_view kEnd = "\t.";

void read_heading(std::string_view line, std::size_t index, Progress& progress) {
  require_version_1(take_word(line), index);
  if (line.empty()) refuse_line(index, "the heading has no fingerprint");
  if (!progress.fingerprint.empty() && progress.fingerprint != line)
    refuse_line(index, "this part is of other kernels or cases than the one before it");
  progress.fingerprint = line;
}

void read_verdict(std::string_view line, std::size_t index, Progress& progress) {
  std::array<std::string_view, 4> fields;
  if (std::ranges::count(line, '\t') != static_cast<std::ptrdiff_t>(fields.size()))
    refuse_line(index, "a verdict is an id, an outcome, a case and a detail, with tabs between");
  for (std::string_view& field : fields) {
    field = line.substr(0, line.find('\t'));
    line.remove_prefix(field.size() + 1);
  }
  const auto* name = std::ranges::find(kOutcomeNames, fields[1]);
  if (name == kOutcomeNames.end())
    refuse_line(index, formats::in_quotes(fields[1]), " is no outcome");
  progress.verdicts[std::string(fields[0])] = {static_cast<Outcome>(name - kOutcomeNames.begin()),
                                               std::string(fields[2]), std::string(fields[3])};
}

}  // namespace

Progress parse_journal(std::string_view text) {
  Progress progress;
  const std::vector<std::string_view> lines = lines_of(text);
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string_view line = trimmed(lines[index]);
    if (line.empty()) continue;
    if (std::string_view rest = line; take_word(rest) == kFormat) {
      read_heading(rest, index, progress);
    } else if (progress.fingerprint.empty()) {
      refuse_line(index, "this is no resume file of myelin mutate, which starts with ", kFormat);
    } else if (line.ends_with(kEnd)) {
      read_verdict(line, index, progress);
    }
  }
  return progress;
}

std::string journal_heading(const std::string& fingerprint) {
  return concat(kFormat, " 1 ", fingerprint, '\n');
}

std::string journal_line(const std::string& id, const Verdict& verdict) {
  return concat(id, '\t', to_string(verdict.outcome), '\t', formats::printable(verdict.killer),
                '\t', formats::printable(verdict.detail), kEnd, '\n');
}

Journal::Journal(std::filesystem::path path) : path_(std::move(path)) {
  if (!std::filesystem::exists(path_)) return;
  const std::string text = read_text(path_);
  ends_in_mid_line_ = !text.empty() && !text.ends_with('\n');
  try {
    progress_ = parse_journal(text);
  } catch (const std::invalid_argument& error) {
    throw formats::FormatError(path_.string(), error.what());
  }
}

const std::map<std::string, Verdict>& Journal::resume(const std::string& fingerprint) {
  if (!progress_.fingerprint.empty() && progress_.fingerprint != fingerprint) {
    throw formats::FormatError(
        path_.string(),
        "it is of other kernels, ops or cases than this run; remove it to start anew");
  }
  file_.open(path_, std::ios::binary | std::ios::app);
  append((ends_in_mid_line_ ? "\n" : "") +
         (progress_.fingerprint.empty() ? journal_heading(fingerprint) : ""));
  return progress_.verdicts;
}

void Journal::add(const std::string& id, const Verdict& verdict) {
  append(journal_line(id, verdict));
}

void Journal::append(const std::string& text) {
  if (!(file_ << text << std::flush))
    throw formats::FormatError(path_.string(), "cannot be written");
}

}  // namespace myelin::mutation
