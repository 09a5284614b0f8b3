// What the cases reach, and whether they notice faults there.
#include "gate/answers.hpp"
#include "gate/steps.hpp"
#include "gate/text.hpp"

namespace myelin::gate {
namespace {

Words waivers_in(const std::optional<std::string>& text) {
  Words waivers;
  for (const std::string& line : split(text.value_or(""))) {
    if (const std::string waiver = trimmed(line); !waiver.empty() && !waiver.starts_with('#'))
      waivers.push_back(waiver);
  }
  return waivers;
}

Words without(Words lines, const Words& others) {
  std::erase_if(lines, [&](const std::string& line) { return has(others, line); });
  return lines;
}

/// All runs share one record of what the cases do, with each other and with the test
/// mutation.reach.
Words mutate_words(const Session& session) {
  return {"mutate",  "--backend",
          "sim",     "--json",
          "--jobs",  std::to_string(session.options.jobs),
          "--cache", session.build.folder() / "gate/reach"};
}

/// The lines and files that the cases of `families` should run, and do not. Other code of other
/// families may be reached by cases that were not run.
Words gaps_in(const Reach& reach, const Session& session, const Words& families) {
  if (families.empty()) return reach.unreached;
  const auto counts = [&](const std::string& file) {
    return session.changed.contains(file) ||
           has(families, family_of(file, session.ops).value_or(""));
  };
  Words gaps;
  for (const std::string& line : reach.unreached) {
    if (counts(line.substr(0, line.rfind(':')))) gaps.push_back(line);
  }
  for (const std::string& file : reach.unrun_files) {
    if (counts(file)) gaps.push_back(file);
  }
  return gaps;
}

bool run_sample(Session& session, const std::string& name, std::size_t count, const Words& places) {
  Words words = mutate_words(session);
  words.insert(words.end(),
               {"--sample", std::to_string(count), "--seed", std::to_string(session.options.seed)});
  for (const std::string& place : places) words.insert(words.end(), {"--file", place});
  return session.run({{name, session.myelin(words, session.report.selection.ops), read_mutate}});
}

}  // namespace

void read_mutate(const Outcome& outcome, Step& step) {
  const Mutants mutants = read_mutants(outcome.out);
  step.summary = std::to_string(mutants.killed) + " of " + std::to_string(mutants.total) +
                 " killed, " + std::to_string(mutants.waived) + " waived";
  if (!mutants.survivors.empty()) {
    step.status = Status::Failed;
    step.detail = joined(mutants.survivors, "\n");
  } else if (step.status != Status::Passed) {
    step.detail = tail(outcome.err);
  } else if (mutants.total == 0) {
    step = {step.name, Status::Skipped, "there is none", "", step.cpu_seconds};
  }
}

Task reach_task(Session& session) {
  const Selection& selection = session.report.selection;
  // None stands for all.
  Words families(selection.families.begin(), selection.families.end());
  if (selection.ops.size() == session.ops.size()) families.clear();
  const auto read = [&session, families](const Outcome& outcome, Step& step) {
    if (outcome.code == 1 && trimmed(outcome.out).empty()) {
      step.summary = "a case fails, so their reach is not known";
      // The error comes after the lines of progress.
      if (const std::size_t at = step.detail.find("myelin: "); at != std::string::npos)
        step.detail.erase(0, at);
    }
    Reach reach = read_reach(outcome.out);
    for (OpFacts& op : session.ops) op.kernel_files = reach.files_by_op[op.name];
    const Words gaps = gaps_in(reach, session, families);
    if (gaps.empty()) return;
    step.status = Status::Unchecked;
    step.summary = "no case runs the code in " + counted(gaps.size(), "place");
    step.detail = tail(joined(gaps, "\n"));
  };
  Words words = mutate_words(session);
  words.emplace_back("--reach");
  return {"the cases' reach", session.myelin(words, families), read};
}

void note_waivers(Session& session) {
  Words before;
  Words after;
  for (const char* file : {kWaiversFile, kShaderWaiversFile}) {
    std::ranges::move(waivers_in(session.checkout.file_at_base(file)), std::back_inserter(before));
    std::ranges::move(waivers_in(read_file(session.checkout.root() / file)),
                      std::back_inserter(after));
  }
  session.report.new_waivers = without(after, before);
  session.report.dropped_waivers = without(before, after);
}

void run_mutants(Session& session) {
  const auto leaves_ptx = [](const std::string& path) {
    return is_documentation(path) || path.starts_with(kShaderFolder);
  };
  if (!session.options.every_op && std::ranges::all_of(session.changed, leaves_ptx)) return;
  Words files;
  Words lines;
  bool kernels_alone = !session.options.every_op;
  for (const std::string& path : session.changed) {
    const auto runs_it = [&](const OpFacts& op) { return op.kernel_files.contains(path); };
    if (std::ranges::none_of(session.ops, runs_it)) {
      kernels_alone =
          kernels_alone && (is_documentation(path) || path.starts_with(kBaselineFolder));
      continue;
    }
    files.push_back(path);
    for (const std::size_t line : session.checkout.changed_lines(path))
      lines.push_back(path + ":" + std::to_string(line));
  }
  const std::size_t count = session.options.mutants;
  if (files.empty()) {
    run_sample(session, "mutants of the ops", count, {});
    return;
  }
  // A change also alters what the lines round it do, and which of them the cases can tell apart.
  const std::size_t quarter = std::max<std::size_t>(count / 4, 1);
  if (!lines.empty()) run_sample(session, "mutants of the changed lines", count, lines);
  run_sample(session, "mutants of the changed files", quarter, files);
  if (!kernels_alone) run_sample(session, "mutants of the ops", quarter, {});
}

}  // namespace myelin::gate
