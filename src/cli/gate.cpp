#include "gate/gate.hpp"

#include <cmath>
#include <memory>

#include "cli/command.hpp"
#include "cli/json.hpp"

namespace myelin::cli {
namespace {

using Text = std::optional<std::string>;

struct GateOptions {
  Text base, build, seed, mutants, jobs, tested, base_program, summary, junit;
  bool all = false;
  bool fail_fast = false;
};

gate::Options resolve(const Common& common, const GateOptions& given) {
  gate::Options options{
      .base = given.base,
      .build = given.build ? gate::fs::path(*given.build)
                           : gate::fs::read_symlink("/proc/self/exe").parent_path().parent_path(),
      .every_op = given.all,
      .gpu = common.named_backend() == Backend::Cuda,
      .webgpu = common.named_backend() == Backend::WebGpu,
      .fail_fast = given.fail_fast,
      .tested = given.tested,
      .base_program = given.base_program,
      .summary = given.summary,
      .junit = given.junit};
  if (given.seed) options.seed = parse_count("--seed", *given.seed);
  if (given.mutants) options.mutants = parse_count("--mutants", *given.mutants, 1);
  if (given.jobs) options.jobs = parse_count("--jobs", *given.jobs, 1);
  if (given.base_program && !options.gpu && !options.webgpu)
    throw std::invalid_argument(
        "--base-program is for timed budgets, which need --backend cuda or webgpu");
  if (given.summary && given.summary == given.junit)
    throw std::invalid_argument("--summary and --junit name the same file");
  for (const Text& output : {given.summary, given.junit}) {
    if (output) require_writable(*output);
    for (const Text& input : {given.tested, given.base_program})
      refuse_overwriting(output.value_or(""), input.value_or(""));
  }
  return options;
}

Json json_of(const gate::Report& report) {
  const auto or_null = [](const std::string& text) {
    return text.empty() ? Json() : Json::parse(text);
  };
  Json changed = Json::array();
  for (const auto& [file, reaches] : report.selection.reasons)
    changed.push_back({{"file", file}, {"reaches", reaches}});
  Json steps = Json::array();
  for (const gate::Step& step : report.steps) {
    steps.push_back({{"name", step.name},
                     {"status", gate::name_of(step.status)},
                     {"summary", step.summary},
                     {"detail", step.detail},
                     {"cpu_seconds", std::round(step.cpu_seconds * 100) / 100}});
  }
  Json refreshed = Json::array();
  for (const gate::Refresh& each : report.refreshes) {
    refreshed.push_back({{"row", each.row},
                         {"figure", each.figure},
                         {"base", or_null(each.before)},
                         {"now", or_null(each.after)}});
  }
  return {{"verdict", report.verdict()},
          {"base", report.base},
          {"backend", report.backend},
          {"seed", report.seed},
          {"changed", changed},
          {"ops", report.selection.ops},
          {"steps", steps},
          {"refreshed", refreshed},
          {"accepted", report.acceptances},
          {"new_waivers", report.new_waivers},
          {"dropped_waivers", report.dropped_waivers}};
}

int run_gate(const Common& common, const GateOptions& given) {
  const gate::Options options = resolve(common, given);
  try {
    if (common.named_backend() == Backend::Cpu)
      throw gate::CannotJudge("the cpu backend runs no kernel; the gate needs sim or cuda");
    const gate::Report report = gate::judge(options);
    std::cout << (common.json ? dump(json_of(report), 2) + "\n" : report.table());
    if (report.selection.reasons.empty() && !options.every_op)
      note("nothing differs from the base, so nothing was checked; see --base and --all");
    return report.passed() ? Success : CheckFailed;
  } catch (const gate::CannotJudge& error) {
    note(error.what());
    return Unavailable;
  }
}

}  // namespace

// The gate asks the program that it builds for the ops, since the change may add one.
Command gate_command(const verify::OpList& /*ops*/) {
  const auto given = std::make_shared<GateOptions>();
  const std::string mutants = std::to_string(gate::Options().mutants);
  return {
      "gate",
      "Judge whether the change in this checkout may merge",
      {{"--base", "Compare with the merge base of this and HEAD (default: the main branch)",
        &given->base, false, "REV"},
       {"--all", "Check every op and run every test, whatever has changed", &given->all},
       {"--fail-fast", "Stop at the first step that does not pass", &given->fail_fast},
       {"--seed", "Seed of the cases and of the sample of mutants (default: 1)", &given->seed,
        false, "N"},
       {"--mutants", "Size of that sample (default: " + mutants + ")", &given->mutants, false, "N"},
       {"--jobs", "Steps at a time (default: one for each core)", &given->jobs, false, "N"},
       output_option("--summary",
                     "Markdown for a pull request (default: BUILD/gate/last/summary.md)",
                     &given->summary),
       output_option("--junit", "JUnit XML (default: BUILD/gate/last/junit.xml)", &given->junit),
       {"--build", "The checkout's build folder (default: this program's)", &given->build, false,
        "BUILD"},
       {"--tested", "Reuse results that ctest --output-junit wrote for this tree", &given->tested,
        false, "FILE"},
       {"--base-program", "With --backend cuda or webgpu, a myelin of the base to time against",
        &given->base_program, false, "FILE"}},
      [given](const Common& common) { return run_gate(common, *given); }};
}

}  // namespace myelin::cli
