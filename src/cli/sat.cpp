#include <unistd.h>

#include <atomic>
#include <charconv>
#include <cmath>
#include <csignal>
#include <ctime>
#include <memory>

#include "apps/sat/certify.hpp"
#include "apps/sat/sharded_solve.hpp"
#include "cli/command.hpp"
#include "cli/job.hpp"
#include "cli/sat_report.hpp"
#include "formats/text.hpp"
#include "runtime/errors.hpp"
#include "runtime/parts.hpp"

namespace myelin::cli {
namespace {

using detail::concat;

constexpr std::uint64_t kMostWalkers = 1 << 20;

struct Arguments {
  std::optional<std::string> file;
  std::string seed = "0";
  std::optional<std::string> timeout;
  std::optional<std::string> walkers;
  std::optional<std::string> max_flips;
  std::string restart = "0";
  std::string rule = "probsat";
  bool certify = false;
};

double parse_seconds(const std::string& text) {
  double seconds = 0;
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, seconds);
  if (result.ec != std::errc() || result.ptr != end || !(seconds >= 0)) {
    throw std::invalid_argument("--timeout takes seconds, such as 2.5, or inf for no limit, not " +
                                formats::in_quotes(text));
  }
  return seconds;
}

SatOptions options_of(const Arguments& given) {
  SatOptions options{.seed = parse_count("--seed", given.seed),
                     .rule = given.rule == "walksat" ? SatRule::WalkSat : SatRule::ProbSat,
                     .restart_flips = parse_count("--restart", given.restart)};
  if (given.walkers) options.walkers = parse_count("--walkers", *given.walkers, 1);
  if (options.walkers > kMostWalkers)
    throw std::invalid_argument(concat("--walkers may be at most ", kMostWalkers));
  if (given.max_flips) {
    options.max_flips = parse_count("--max-flips", *given.max_flips);
    // So that such a run gives the same on any machine.
    options.max_seconds = INFINITY;
  }
  if (given.timeout) options.max_seconds = parse_seconds(*given.timeout);
  return options;
}

formats::Dimacs read_formula(const std::optional<std::string>& path) {
  if (!path && isatty(STDIN_FILENO) != 0)
    throw std::invalid_argument("name a DIMACS file, or pipe one in; try --help");
  formats::InputFile file(path.value_or("-") == "-" ? "/dev/stdin" : path.value_or(""));
  formats::Dimacs dimacs = formats::read_dimacs(file);
  for (const std::string& warning : dimacs.warnings) note("warning: " + warning);
  return dimacs;
}

std::atomic<bool> interrupted = false;

/// A later signal ends the program, in case a launch or the output is stuck. Not one that comes at
/// once, since `timeout` sends each twice.
void interrupt(int number) {
  static std::atomic<std::time_t> first = 0;
  if (!interrupted.exchange(true)) first = std::time(nullptr);
  if (first == 0 || std::time(nullptr) - first < 2) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

/// From here on Ctrl-C ends the search and not the program, unless the caller has it ignored.
void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM}) {
    if (std::signal(number, interrupt) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

/// A line after 1, 2, 4 seconds and so on, and at least one a minute.
std::function<bool(const SatProgress&)> watcher(std::size_t walkers) {
  return [walkers, next = 1.0](const SatProgress& now) mutable {
    if (now.seconds >= next) {
      note(concat(std::lround(now.seconds), " s: ", formats::counted(walkers, "walker"), " at ",
                  now.flips, " flips, and the best has ",
                  formats::counted(now.fewest_false_clauses, "false clause")));
      next = now.seconds + std::min(now.seconds, 60.0);
    }
    return !interrupted;
  };
}

int run_sat(const Arguments& given, const Common& common) {
  SatOptions options = options_of(given);
  const Job job = Job::join();
  formats::Dimacs dimacs = job.reports() ? read_formula(given.file) : formats::Dimacs();
  apps::Solver solve = sat_solve;
  if (job.ranks) {
    apps::share_formula(*job.ranks, dimacs.cnf);
    solve = std::bind_front(apps::solve_in_shards, *job.ranks);
  }
  const Context context = job.open_context(common);
  if (options.walkers == 0) options.walkers = sat_default_walkers(dimacs.cnf);
  catch_interrupts();
  if (!job.reports()) {
    options.progress = [](const SatProgress&) { return !interrupted; };
    solve(context, dimacs.cnf, options);
    return Success;
  }
  options.progress = watcher(options.walkers);
  try {
    const apps::Certified result =
        given.certify ? apps::solve_and_certify(context, dimacs.cnf, options,
                                                detail::private_part("decide"), solve)
                      : apps::Certified{solve(context, dimacs.cnf, options)};
    return report_sat({dimacs, options, given.rule, context.backend(), result, interrupted},
                      common.json);
  } catch (const apps::Disagreement& error) {
    note(error.what());
    return CheckFailed;
  }
}

}  // namespace

Command sat_command() {
  const auto given = std::make_shared<Arguments>();
  const auto count = [](const char* name, const char* help, auto* target) {
    return Option{name, help, target, false, "N"};
  };
  return {
      .name = "sat",
      .summary = "Search for a model of a DIMACS CNF formula",
      .options =
          {{"FILE", "Plain, gzip or xz. Without it, or with -, standard input", &given->file},
           count("--seed", "Picks the walkers' paths (0)", &given->seed),
           {"--timeout", "Seconds, or inf (60, but inf with --max-flips)", &given->timeout, false,
            "S"},
           {"--certify", "Z3 checks the model, and decides what the walkers cannot",
            &given->certify},
           count("--walkers", "4 to 4096 by default, by the formula's size", &given->walkers),
           count("--max-flips", "Of each walker", &given->max_flips),
           count("--restart", "Start afresh after every N flips (0: never)", &given->restart),
           {"--rule",
            "How to choose a variable (probsat)",
            &given->rule,
            false,
            "RULE",
            {"probsat", "walksat"}}},
      .run = [given](const Common& common) { return run_sat(*given, common); },
      .footer =
          [](const std::string&) {
            return "Exit codes: 10 a model, 20 unsatisfiable (only with --certify), 0 unknown.\n"
                   "Ctrl-C ends the search and prints the best assignment so far.";
          }};
}

}  // namespace myelin::cli
