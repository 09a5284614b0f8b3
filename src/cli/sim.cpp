// `myelin sim`: runs a program with the simulator's CUDA runtime in place of its own.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "cli/command.hpp"
#include "cli/json.hpp"
#include "cli/sim_log.hpp"
#include "formats/output_file.hpp"
#include "formats/text.hpp"
#include "runtime/parts.hpp"
#include "sim/cudart/settings.hpp"

namespace myelin::cli {
namespace {

namespace settings = sim::cudart;

constexpr const char* kRuntimeFile = "myelin_cudart.so";
/// Shells give a program that a signal ended this code plus the signal's number.
constexpr int kSignalCode = 128;

struct SimOptions {
  std::optional<std::string> seed;
  bool no_checks = false;
  bool counts = false;
  std::optional<std::string> coverage;
  std::vector<std::string> words;
};

void prepend(const char* variable, const std::string& entry) {
  const char* old = std::getenv(variable);
  setenv(variable, (old != nullptr && *old != '\0' ? entry + ':' + old : entry).c_str(), 1);
}

void preload_runtime() {
  const std::filesystem::path path = detail::private_part(kRuntimeFile);
  if (!exists(path)) {
    throw Error(Error::Kind::Unavailable, std::nullopt,
                "this build has no simulator; it needs nvcc when it is built");
  }
  // LD_PRELOAD splits at spaces, which the folder may have.
  prepend("LD_LIBRARY_PATH", path.parent_path());
  prepend("LD_PRELOAD", kRuntimeFile);
}

int run_program(std::vector<std::string> words, bool output_to_stderr) {
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (output_to_stderr) posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (error == 0 && waitpid(child, &status, 0) != child) error = errno;
  if (error != 0) {
    throw std::invalid_argument(
        fmt::format("cannot run {}: {}", formats::in_quotes(words[0]), std::strerror(error)));
  }
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  note(fmt::format("the program was ended by a signal ({})", strsignal(WTERMSIG(status))));
  return kSignalCode + WTERMSIG(status);
}

/// A pass must never mean that nothing was simulated.
void report_unused_runtime(SimFindings& found) {
  const std::string text = fmt::format(
      "unsupported: the program made no call to the simulator's CUDA runtime. Build it with CUDA "
      "{} and: -cudart shared --no-compress -lineinfo -gencode arch=compute_80,code=compute_80",
      MYELIN_CUDA_MAJOR);
  std::cerr << "myelin sim: " << text << '\n';
  found.reports.push_back({"unsupported", text});
}

void print_counts(const SimFindings& found) {
  constexpr std::string_view kColumns = "{:>9} {:>18} {:>18} {:>15} {:>15}  {}\n";
  std::cerr << fmt::format(kColumns, "launches", "warp instructions", "lane instructions",
                           "global sectors", "bank conflicts", "kernel");
  for (const auto& [kernel, n] : found.counts)
    std::cerr << fmt::format(kColumns, n[0], n[1], n[2], n[3], n[4], formats::printable(kernel));
}

Json json_of(const SimFindings& found, std::uint64_t seed, int exit_code, bool with_counts) {
  Json result = {{"seed", seed},
                 {"exit_code", exit_code},
                 {"reports", Json::array()},
                 {"inexact", found.inexact}};
  for (const auto& [kind, text] : found.reports)
    result["reports"].push_back({{"kind", kind}, {"text", text}});
  if (with_counts) result["counts"] = Json::array();
  for (const auto& [kernel, counts] : found.counts) {
    Json row = {{"kernel", kernel}};
    for (std::size_t i = 0; i < counts.size(); ++i) row[kCountNames[i]] = counts[i];
    result["counts"].push_back(row);
  }
  return result;
}

int simulate(const Common& common, const SimOptions& options) {
  if (common.named_backend().value_or(Backend::Sim) != Backend::Sim)
    throw std::invalid_argument("sim runs on the simulator, and on no other backend");
  const std::uint64_t seed = options.seed ? parse_count("--seed", *options.seed) : 0;
  if (options.coverage) refuse_overwriting(*options.coverage, options.words.front());
  preload_runtime();
  const SimLog log;
  setenv(settings::kLogVariable, log.path().c_str(), 1);
  setenv(settings::kSeedVariable, std::to_string(seed).c_str(), 1);
  setenv(settings::kNoChecksVariable, options.no_checks ? "1" : "0", 1);
  setenv(settings::kCountsVariable, options.counts ? "1" : "0", 1);
  setenv(settings::kCoverageVariable, options.coverage ? "1" : "0", 1);

  const int exit_code = run_program(options.words, common.json);
  SimFindings found = log.read();
  if (!found.started) report_unused_runtime(found);
  if (!found.inexact.empty()) {
    note(fmt::format("a GPU may give other bits for these instructions: {}",
                     fmt::join(found.inexact, ", ")));
  }
  if (options.counts && !common.json) print_counts(found);
  if (const std::size_t count = found.reports.size(); count != 0)
    note(fmt::format("{} report{} at seed {}", count, count == 1 ? "" : "s", seed));
  if (options.coverage) formats::write_text(*options.coverage, found.coverage);
  if (common.json) print(json_of(found, seed, exit_code, options.counts));
  return found.reports.empty() ? exit_code : CheckFailed;
}

}  // namespace

Command sim_command() {
  const auto options = std::make_shared<SimOptions>();
  Command command{
      "sim",
      "Run a CUDA program of your own on the simulator",
      {{"PROGRAM", "The program, and then its arguments", &options->words, true},
       {"--seed", "Picks the schedule and the device (default: 0)", &options->seed, false, "N"},
       {"--no-checks", "Skip the slow checks, such as those for races", &options->no_checks},
       {"--counts", "Count instructions, sectors and bank conflicts", &options->counts},
       output_option("--coverage", "Write line coverage as an lcov file", &options->coverage)},
      [options](const Common& common) { return simulate(common, *options); }};
  command.options_come_first = true;
  return command;
}

}  // namespace myelin::cli
