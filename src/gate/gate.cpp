#include "gate/gate.hpp"

#include <unistd.h>

#include <iostream>

#include "formats/output_file.hpp"
#include "gate/answers.hpp"
#include "gate/steps.hpp"
#include "gate/text.hpp"

namespace myelin::gate {
namespace {

void check_options(const Session& session) {
  const Options& options = session.options;
  if (options.base_program && access(options.base_program->c_str(), X_OK) != 0)
    throw std::invalid_argument("--base-program: cannot run " + options.base_program->string());
  for (const auto& output : {options.summary, options.junit}) {
    if (!output) continue;
    const fs::path path = fs::weakly_canonical(fs::absolute(*output));
    const fs::path inside = path.lexically_relative(session.checkout.root());
    if (fs::is_directory(path) || !fs::is_directory(path.parent_path()))
      throw std::invalid_argument("cannot write a file at " + output->string());
    if (*inside.begin() != ".." && session.checkout.is_tracked(inside))
      throw std::invalid_argument(output->string() + " would replace a file of the checkout");
  }
}

/// The ops of the program that was just built, which may not be those of this one.
std::vector<OpFacts> list_ops(const Session& session) {
  Outcome info;
  for (const std::string backend : {"sim", "cuda"}) {
    if (backend == "cuda" && !session.options.gpu) break;
    info = run(session.myelin({"info", "--backend", backend, "--json"}));
    if (info.code != 0)
      throw CannotJudge("the gate cannot run kernels on " + backend + ": " + trimmed(info.err));
  }
  return read_ops(info.out);
}

/// An untracked file counts only if it is code, since it may be a log that is being written.
Words sources_changed_since(const Session& session, std::int64_t time) {
  Words newer;
  for (const std::string& path : session.checkout.files()) {
    if (change_time(session.checkout.root() / path) > time && !is_documentation(path) &&
        !session.is_output(path) && (must_be_built(path) || session.checkout.is_tracked(path)))
      newer.push_back(path);
  }
  return newer;
}

TestResults earlier_results(const Session& session) {
  if (!session.options.tested) return {};
  const fs::path& file = *session.options.tested;
  TestResults results = read_test_results(file);
  Words newer = sources_changed_since(session, change_time(file));
  if (change_time(session.build.program()) > change_time(file))
    newer.push_back(session.build.program());
  if (!newer.empty())
    throw std::invalid_argument("--tested: " + newer[0] + " has changed since " + file.string());
  return results;
}

class Verifier {
 public:
  Verifier(Session& session, const TestResults& known) : session_(session), known_(known) {
    if (session.options.gpu) backends_.emplace_back("cuda");
  }

  std::vector<Task> replays() const {
    std::vector<Task> tasks;
    for (const std::string& backend : backends_) {
      if (!known_.contains(replay_test_name(backend)))
        tasks.push_back(replay_task(session_, backend));
    }
    return tasks;
  }

  /// For the selected ops that have had no turn yet.
  std::vector<Task> drawn_cases() {
    std::vector<Task> tasks;
    for (const std::string& backend : backends_) {
      for (const OpFacts& op : session_.ops) {
        if (has(session_.report.selection.ops, op.name) && !has(done_, op.name) &&
            !known_.contains(verify_test_name(op.family, backend)))
          tasks.push_back(verify_task(session_, op.name, backend));
      }
    }
    done_ = session_.report.selection.ops;
    return tasks;
  }

 private:
  Session& session_;
  const TestResults& known_;
  Words backends_{"sim", "cpu"};
  Words done_;
};

void choose_ops(Session& session, const Readers& readers) {
  session.report.selection =
      select(session.changed, readers, session.ops, session.options.every_op);
}

/// A public header may be for users alone. The tests build the examples as a user would.
bool is_used_by_example(const Checkout& checkout, const Paths& files, const std::string& path) {
  constexpr std::string_view kPublic = "include/";
  if (!path.starts_with(kPublic)) return false;
  const std::string line = "#include <" + path.substr(kPublic.size()) + ">";
  return std::ranges::any_of(files, [&](const std::string& file) {
    return file.starts_with("examples/") &&
           has(split(read_file(checkout.root() / file).value_or("")), line);
  });
}

void require_built(Session& session, const Readers& readers) {
  const Paths files = session.checkout.files();
  Words unbuilt;
  for (const std::string& path : files) {
    const bool counts = session.changed.contains(path) || path.starts_with("cu/");
    if (counts && must_be_built(path) && !readers.contains(path) &&
        fs::exists(session.checkout.root() / path) &&
        !is_used_by_example(session.checkout, files, path))
      unbuilt.push_back(path);
  }
  Step step{"the code is built"};
  if (!unbuilt.empty()) {
    step = {step.name, Status::Unchecked, "nothing compiles " + counted(unbuilt.size(), "file"),
            joined(unbuilt, "\n")};
  }
  session.add(step);
}

/// The program alone finds most faults, so the tests are built after it has had its turn.
void check_ops(Session& session) {
  const TestResults known = earlier_results(session);
  Verifier verifier(session, known);
  std::vector<Task> tasks = verifier.replays();
  // Until it is known which ops run a kernel, a change to it reaches whole families.
  const Readers program_readers = session.build.readers();
  choose_ops(session, program_readers);
  tasks.push_back(reach_task(session));
  session.run(tasks);

  choose_ops(session, program_readers);
  tasks = verifier.drawn_cases();
  tasks.push_back(count_budget_task(session));
  session.run(tasks);

  if (!session.build_target("build the tests", "all")) return;
  const Readers readers = session.build.readers();
  choose_ops(session, readers);
  require_built(session, readers);
  session.run(verifier.drawn_cases());
  run_tests(session, known);
  if (session.options.gpu) run_sanitizers(session);

  const auto is_wrong = [](const Step& step) {
    return step.status == Status::Failed &&
           (step.name.starts_with("verify ") || step.name.starts_with("replays ") ||
            step.name.starts_with("test verify."));
  };
  if (std::ranges::any_of(session.report.steps, is_wrong)) {
    session.add({"mutants", Status::Skipped, "the code is wrong without them"});
    if (session.options.gpu || session.options.webgpu)
      session.add({"timed budgets", Status::Skipped, "the code is wrong"});
    return;
  }
  run_mutants(session);
  run_shader_mutants(session);
  if (session.options.gpu) run_timed_budgets(session, "cuda");
  if (session.options.webgpu || (session.options.gpu && touches_webgpu(session)))
    run_timed_budgets(session, "webgpu");
}

void run_steps(Session& session) {
  const bool has_work =
      session.options.every_op || !std::ranges::all_of(session.changed, is_documentation);
  const std::int64_t start = change_time(session.scratch);
  choose_ops(session, {});
  note_waivers(session);
  if ((has_work || !fs::exists(session.build.program())) &&
      !session.build_target("build the program", "myelin_cli"))
    return;
  session.ops = list_ops(session);
  if (!has_work) return;
  if (!session.build.is_on("MYELIN_BUILD_TESTS")) {
    throw CannotJudge(session.build.folder().string() +
                      " has no tests; run ./myelin gate, or configure with MYELIN_BUILD_TESTS=ON");
  }
  check_ops(session);
  if (const Words newer = sources_changed_since(session, start); !newer.empty()) {
    session.add({"the tree held still", Status::Unchecked, "files changed while the gate ran",
                 tail(joined(newer, "\n"))});
  }
}

}  // namespace

Report judge(const Options& options) {
  Session session(options);
  check_options(session);
  run_steps(session);
  if (session.has_stopped()) session.add({"the other steps", Status::Skipped, "--fail-fast"});

  const fs::path summary = options.summary.value_or(session.scratch / "summary.md");
  const fs::path junit = options.junit.value_or(session.scratch / "junit.xml");
  formats::write_text(summary, session.report.markdown());
  formats::write_text(junit, session.report.junit());
  std::cerr << "myelin: wrote " << summary.string() << " and " << junit.string() << '\n';
  return session.report;
}

}  // namespace myelin::gate
