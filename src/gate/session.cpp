#include "gate/session.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <iostream>

#include "formats/text.hpp"
#include "gate/text.hpp"

namespace myelin::gate {
namespace {

void announce(const Step& step) {
  std::cerr << "myelin: " << formats::printable(step.name) << ": " << name_of(step.status) << '\n';
}

bool is_open_as(int descriptor, const fs::path& path) {
  struct stat open{};
  struct stat named{};
  return fstat(descriptor, &open) == 0 && stat(path.c_str(), &named) == 0 &&
         open.st_dev == named.st_dev && open.st_ino == named.st_ino;
}

Step step_of(const Task& task, const Outcome& outcome) {
  Step step{task.name, Status::Passed, "", "", outcome.cpu_seconds};
  if (outcome.code != 0) {
    // Our commands exit with 2 or 3 when they could not begin to check.
    const bool began = outcome.code != 2 && outcome.code != 3 && outcome.code != 127;
    step.status = began ? Status::Failed : Status::Unchecked;
    step.summary = "exit code " + std::to_string(outcome.code);
    step.detail = tail(outcome.out + "\n" + outcome.err);
  }
  if (!task.read) return step;
  try {
    task.read(outcome, step);
  } catch (const std::invalid_argument& error) {
    if (step.status == Status::Passed) {
      step.status = Status::Unchecked;
      step.summary = error.what();
    }
  }
  return step;
}

}  // namespace

Session::Session(const Options& given)
    : options(given),
      checkout(given.base),
      build(given.build, checkout.root()),
      scratch(build.folder() / "gate/last"),
      changed(checkout.changed_files()),
      report{checkout.revision(), checkout.base(),
             given.gpu      ? "cuda"
             : given.webgpu ? "webgpu"
                            : "sim",
             given.seed} {
  std::erase_if(changed, [&](const std::string& path) { return is_output(path); });
  fs::create_directories(scratch);
  lock_ = lock_folder(scratch.parent_path());
  fs::remove_all(scratch);
  fs::create_directory(scratch);
}

bool Session::is_output(const std::string& name) const {
  const fs::path path = checkout.root() / name;
  if (path.string().starts_with(build.folder().string() + "/")) return true;
  bool written = is_open_as(STDOUT_FILENO, path) || is_open_as(STDERR_FILENO, path);
  for (const auto& named : {options.summary, options.junit, options.tested}) {
    std::error_code ignored;
    written = written || (named && fs::equivalent(path, *named, ignored));
  }
  return written && !checkout.is_tracked(name);
}

Process Session::myelin(const Words& arguments, const Words& names) const {
  Words words{build.program(), arguments[0]};
  words.insert(words.end(), names.begin(), names.end());
  words.insert(words.end(), arguments.begin() + 1, arguments.end());
  // A failing verify leaves a file in its folder. The other commands read the tree's files.
  return {words, arguments[0] == "verify" ? scratch : checkout.root()};
}

bool Session::run(const std::vector<Task>& tasks) {
  if (has_stopped()) return false;
  std::map<std::size_t, Step> steps;
  std::vector<Job> jobs;
  bool passed = true;
  for (const Task& task : tasks) {
    const auto finished = [&, index = jobs.size()](const Outcome& outcome) {
      const Step& step = steps[index] = step_of(tasks[index], outcome);
      announce(step);
      passed = passed && !step.blocks();
      return passed || !options.fail_fast;
    };
    jobs.push_back({task.process, finished});
  }
  run_jobs(jobs, options.jobs);
  for (auto& [index, step] : steps) report.steps.push_back(std::move(step));
  return passed;
}

void Session::add(Step step) {
  announce(step);
  report.steps.push_back(std::move(step));
}

bool Session::build_target(const std::string& step, const std::string& target) {
  if (has_stopped()) return false;
  const formats::Descriptor lock = lock_folder(build.folder());
  build.drop_outdated_objects();
  const auto read = [](const Outcome& outcome, Step& result) {
    if (outcome.code != 0 && outcome.code != 127) result.status = Status::Failed;
  };
  return run({{step, build.command(target, options.jobs), read}});
}

std::string tail(const std::string& output) {
  constexpr std::size_t kMostLines = 40;
  constexpr std::size_t kLongestLine = 300;
  Words lines = split(output);
  if (lines.size() > kMostLines) {
    lines.erase(lines.begin(), lines.end() - kMostLines);
    lines.front() = "...";
  }
  for (std::string& line : lines) {
    if (line.size() > kLongestLine) line = line.substr(0, kLongestLine) + "...";
  }
  return joined(lines, "\n");
}

}  // namespace myelin::gate
