// What only a card can show: NVIDIA's checkers, and times.
#include <unistd.h>

#include "gate/answers.hpp"
#include "gate/steps.hpp"
#include "gate/text.hpp"

namespace myelin::gate {
namespace {

/// The toolkit's own, or else the one on PATH.
std::string sanitizer_of(const Build& build) {
  constexpr const char* kName = "compute-sanitizer";
  const fs::path beside = fs::path(build.setting("CMAKE_CUDA_COMPILER")).parent_path() / kName;
  return beside.is_absolute() && access(beside.c_str(), X_OK) == 0 ? beside.string() : kName;
}

/// Builds the base as the change is built. One base is kept, for the next run.
std::optional<fs::path> build_base(Session& session) {
  const fs::path cache = session.build.folder() / "gate/base";
  const fs::path source = cache / session.checkout.base();
  const fs::path folder = source / "build";
  const std::string cmake = session.build.setting("CMAKE_COMMAND");
  std::vector<Process> commands;
  if (!fs::exists(folder / "CMakeCache.txt")) {
    fs::remove_all(cache);
    fs::create_directories(source);
    session.checkout.archive_base(cache / "source.tar");
    commands.push_back({{cmake, "-E", "tar", "xf", cache / "source.tar"}, source});
  }
  Words configure{cmake, "-S", source, "-B", folder, "-DMYELIN_BUILD_TESTS=OFF"};
  configure.insert(configure.end(), {"-DMYELIN_BUILD_BENCHMARKS=OFF", "-G",
                                     session.build.setting("CMAKE_GENERATOR")});
  for (const char* name : {"CMAKE_BUILD_TYPE", "CMAKE_CXX_COMPILER", "CMAKE_CXX_FLAGS",
                           "CMAKE_CUDA_COMPILER", "CMAKE_CUDA_FLAGS", "CMAKE_PREFIX_PATH",
                           "MYELIN_CUDA", "MYELIN_CUDA_ARCHITECTURES", "MYELIN_WGPU_ROOT"}) {
    if (const std::string value = session.build.setting(name); !value.empty())
      configure.push_back(std::string("-D") + name + "=" + value);
  }
  commands.push_back({configure, source, true});
  commands.push_back({{cmake, "--build", folder, "--target", "myelin_cli", "--parallel",
                       std::to_string(session.options.jobs)},
                      source,
                      true});

  for (const Process& command : commands) {
    const Outcome outcome = run(command);
    if (outcome.code == 0) continue;
    session.add({"timed budgets", Status::Unchecked, "the base does not build",
                 tail(outcome.out + "\n" + outcome.err)});
    return std::nullopt;
  }
  return folder / "bin/myelin";
}

void judge_times(Session& session, const Outcome& outcome, Step& step) {
  const std::vector<TimedRow> rows = read_timed_rows(outcome.out);
  if (rows.empty()) throw std::invalid_argument("nothing was timed");
  const Words reasons = session.checkout.trailers(kAcceptTrailer);
  Step result{step.name, Status::Passed, counted(rows.size(), "row"), "", step.cpu_seconds};
  for (const TimedRow& row : rows) {
    if (row.verdict == "pass") continue;
    result.detail += row.name + ": " + row.verdict + ", " + row.detail + "\n";
    const bool is_over = row.verdict == "fail" || row.verdict == "missing";
    if (row.verdict == "new") {
      result.summary += "; " + row.name + " is new";
    } else if (is_over && !reasons.empty()) {
      session.report.acceptances = reasons;
      result.summary += "; accepted " + row.name + ": " + row.detail;
    } else if (is_over || row.verdict == "wrong") {
      result.status = Status::Failed;
    } else if (result.status == Status::Passed) {
      result.status = Status::Unchecked;
    }
  }
  // An exit code that no row explains stands.
  if (outcome.code == 0 || (outcome.code == 1 && !result.detail.empty())) step = result;
}

}  // namespace

void run_sanitizers(Session& session) {
  constexpr const char* kCases = "40";
  const Process verify = session.myelin({"verify", "--backend", "cuda", "--cases", kCases, "--seed",
                                         std::to_string(session.options.seed)},
                                        session.report.selection.ops);
  std::vector<Task> tasks;
  for (const std::string tool : {"memcheck", "racecheck", "initcheck", "synccheck"}) {
    Process process = verify;
    process.words.insert(process.words.begin(),
                         {sanitizer_of(session.build), "--tool", tool, "--error-exitcode", "1"});
    tasks.push_back({"compute-sanitizer " + tool, process});
  }
  session.run(tasks);
}

void run_timed_budgets(Session& session, const std::string& backend) {
  if (session.has_stopped()) return;
  const std::optional<fs::path> base = session.options.base_program
                                           ? fs::absolute(*session.options.base_program)
                                           : build_base(session);
  if (!base) return;
  const auto read = [&](const Outcome& outcome, Step& step) {
    judge_times(session, outcome, step);
  };
  session.run({{backend == "cuda" ? "timed budgets" : "timed budgets on " + backend,
                session.myelin({"bench", "--backend", backend, "--json", "--paired", *base},
                               session.report.selection.ops),
                read}});
}

}  // namespace myelin::gate
