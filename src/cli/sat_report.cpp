#include "cli/sat_report.hpp"

#include "cli/json.hpp"
#include "formats/text.hpp"

namespace myelin::cli {
namespace {

using apps::Z3Verdict;
using formats::counted;

struct Status {
  const char* name;
  int exit_code;

  bool operator==(const Status& other) const { return exit_code == other.exit_code; }
};
constexpr Status kSatisfiable{"SATISFIABLE", 10};
constexpr Status kUnsatisfiable{"UNSATISFIABLE", 20};
constexpr Status kUnknown{"UNKNOWN", 0};

Status status_of(const apps::Certified& result) {
  if (result.verdict == Z3Verdict::Unsatisfiable) return kUnsatisfiable;
  const bool has_model =
      result.search.end == SatEnd::Solved || result.verdict == Z3Verdict::FoundModel;
  return has_model ? kSatisfiable : kUnknown;
}

/// Why the walkers ended.
const char* end_of(const SatRun& run) {
  switch (run.result.search.end) {
    case SatEnd::Solved:
      return "solved";
    case SatEnd::FlipLimit:
      return "flip limit";
    case SatEnd::TimeLimit:
      return "time limit";
    case SatEnd::EmptyClause:
      return "empty clause";
    case SatEnd::Stopped:
      break;
  }
  // The signal may have come to another rank.
  return run.interrupted || run.result.verdict == Z3Verdict::None ? "interrupted" : "z3";
}

/// The model, or else the walkers' best assignment.
std::vector<std::int32_t> literals_of(const apps::Certified& result) {
  std::vector<std::int32_t> literals;
  std::int32_t name = 0;
  for (const std::uint8_t value :
       result.verdict == Z3Verdict::FoundModel ? result.z3_model : result.search.values) {
    literals.push_back(++name * (value != 0 ? 1 : -1));
  }
  return literals;
}

void print_literals(const std::string& prefix, std::vector<std::int32_t> literals) {
  constexpr std::size_t kColumns = 78;
  literals.push_back(0);
  std::string line = prefix;
  for (const std::int32_t literal : literals) {
    const std::string word = ' ' + std::to_string(literal);
    if (line.size() + word.size() > kColumns) std::cout << std::exchange(line, prefix) << '\n';
    line += word;
  }
  std::cout << line << '\n';
}

void print_text(const SatRun& run, const Status& status) {
  const SatResult& search = run.result.search;
  std::cout << "c " << counted(run.dimacs.cnf.variables, "variable") << ", "
            << counted(run.dimacs.clauses, "clause") << "\nc "
            << counted(run.options.walkers, "walker") << ", rule " << run.rule << ", seed "
            << run.options.seed << '\n';
  if (const std::size_t line = run.dimacs.empty_clause_line; line != 0)
    std::cout << "c line " << line << " has an empty clause, which nothing satisfies\n";
  const std::string found =
      "walker " + std::to_string(search.walker) + " after " + counted(search.walker_flips, "flip");
  if (status == kUnknown) {
    std::cout << "c stopped: " << end_of(run)
              << "\nc best: " << counted(search.false_clauses, "false clause") << ", by " << found
              << '\n';
    print_literals("c v", literals_of(run.result));
  } else {
    std::cout << "c decided by " << (search.end == SatEnd::Solved ? found : "Z3") << '\n';
  }
  if (run.result.verdict == Z3Verdict::ConfirmedModel) std::cout << "c Z3 confirms the model\n";
  std::cout << "s " << status.name << '\n';
  if (status == kSatisfiable) print_literals("v", literals_of(run.result));
}

Json as_json(const SatRun& run, const Status& status) {
  const SatResult& search = run.result.search;
  const Json literals = literals_of(run.result);
  const Json decider = search.end == SatEnd::Solved ? "walkers" : "z3";
  return {{"status", status.name},
          {"decided_by", status == kUnknown ? Json() : decider},
          {"certified", run.result.verdict != Z3Verdict::None},
          {"backend", to_string(run.backend)},
          {"variables", run.dimacs.cnf.variables},
          {"clauses", run.dimacs.clauses},
          {"warnings", run.dimacs.warnings},
          {"walkers", run.options.walkers},
          {"rule", run.rule},
          {"seed", run.options.seed},
          {"end", end_of(run)},
          {"false_clauses", status == kSatisfiable ? 0 : search.false_clauses},
          {"walker", search.walker},
          {"walker_flips", search.walker_flips},
          {"flips", search.progress.flips},
          {"seconds", search.progress.seconds},
          {"model", status == kSatisfiable ? literals : Json()},
          {"best", status == kSatisfiable ? Json() : literals}};
}

}  // namespace

int report_sat(const SatRun& run, bool json) {
  const Status status = status_of(run.result);
  json ? print(as_json(run, status)) : print_text(run, status);
  return status.exit_code;
}

}  // namespace myelin::cli
