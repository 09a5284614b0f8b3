// A mutation run's resume file: it is refused, or its verdicts survive being written again.
#include "harness.hpp"
#include "mutation/journal.hpp"

void myelin::fuzz::fuzz_one(std::string_view input) {
  const auto progress =
      unless_refused<std::invalid_argument>([&] { return mutation::parse_journal(input); });
  if (!progress || progress->verdicts.empty()) return;
  require(!progress->fingerprint.empty(), "verdicts come with a fingerprint");
  std::string text = mutation::journal_heading(progress->fingerprint);
  for (const auto& [id, verdict] : progress->verdicts) text += mutation::journal_line(id, verdict);
  const mutation::Progress again = mutation::parse_journal(text);
  for (const auto& [id, verdict] : progress->verdicts) {
    require(again.verdicts.at(id).outcome == verdict.outcome, "an outcome is read back the same");
  }
}
