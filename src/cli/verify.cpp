#include "cli/verify.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

#include <myelin/verify.hpp>

#include "formats/error.hpp"
#include "formats/input_file.hpp"
#include "formats/output_file.hpp"
#include "verify/runs.hpp"

namespace myelin::cli {
namespace {

namespace fs = std::filesystem;
using Status = CheckRow::Status;

using verify::kDefaultCases;
using verify::kDefaultSeed;

std::string replay_line(const std::string& command, const std::string& path) {
  return fmt::format("\n  replay:   {} --replay {}", command, shell_quoted(path));
}

std::string verify_line(const Context& context) {
  return fmt::format("{} verify --backend {}", shell_quoted(program_name()),
                     to_string(context.backend()));
}

CheckReport check_drawn(const Common& common, const VerifyOptions& options,
                        const verify::OpList& list) {
  const std::uint64_t seed = options.first_seed();
  const std::size_t cases = options.case_count();
  const std::vector<const verify::Op*> ops = list.select(options.names);
  const Context context = open_checked_backend(common);

  CheckReport report{context.capabilities(), seed};
  for (const verify::Op* op : ops) {
    if (!verify::has_op(context, *op)) {
      report.rows.push_back({op->name, op->family, 0, Status::Lacking});
      continue;
    }
    const std::string label =
        fmt::format("[{}/{}] {}", report.rows.size() + 1, ops.size(), op->name);
    const verify::Verdict verdict =
        verify::verify_op(context, *op, seed, cases, progress_for(label, cases));
    if (verdict.failure) {
      const std::string command = verify_line(context);
      report.rows.push_back(
          failed_row(*op, *verdict.failure, verdict.cases, command, command + " " + op->name));
    } else {
      report.rows.push_back({op->name, op->family, verdict.cases,
                             verdict.is_oracle ? Status::IsOracle : Status::Passed, std::nullopt,
                             "", verdict.inexact});
    }
  }
  if (!ops.empty() && report.count(Status::Lacking) == ops.size()) refuse_lacking(context);
  return report;
}

CheckRow check_replay(const Context& context, const verify::OpList& list, const std::string& path) {
  try {
    const verify::Replay replay =
        verify::parse_replay(formats::as_text(formats::InputFile(path).source().bytes));
    CheckRow row{replay.op, list.at(replay.op).family, 1, Status::Passed, path};
    if (!verify::has_op(context, list.at(replay.op)))
      return {row.op, row.family, 0, Status::Lacking, path};
    if (const auto fault = verify::check(context, list, replay)) {
      row.status = Status::Failed;
      row.report = replay_report(replay, fault->message, verify_line(context), path);
    }
    return row;
  } catch (const std::invalid_argument& error) {
    throw formats::FormatError(path, error.what());
  }
}

CheckReport check_replays(const Common& common, const std::string& path,
                          const verify::OpList& list) {
  const std::vector<fs::path> files = replay_files(path);
  const Context context = open_checked_backend(common);
  CheckReport report{context.capabilities(), std::nullopt};
  for (const fs::path& file : files) report.rows.push_back(check_replay(context, list, file));
  return report;
}

}  // namespace

std::uint64_t VerifyOptions::first_seed() const {
  return seed ? parse_count("--seed", *seed) : kDefaultSeed;
}

std::size_t VerifyOptions::case_count() const {
  return cases ? parse_count("--cases", *cases, 1) : kDefaultCases;
}

void add_input_options(Command& command, VerifyOptions& options) {
  command.options.insert(
      command.options.end(),
      {{"--seed", fmt::format("Seed of the first case (default: {})", kDefaultSeed), &options.seed,
        false, "N"},
       {"--cases", fmt::format("Inputs for each op (default: {})", kDefaultCases), &options.cases,
        false, "N"},
       {"--replay", "Check a replay file, or all those in a folder", &options.replay, false,
        "FILE"},
       output_option("--junit", "Write JUnit XML too", &options.junit)});
}

Context open_checked_backend(const Common& common, Backend without_kernels) {
  if (common.named_backend()) return common.open_context();
  const Context context;
  const auto& fallback = context.capabilities().fallback;
  if (!fallback) return context;
  if (fallback->reason == Reason::CudaFeatureNotBuilt)
    return without_kernels == Backend::Cpu ? common.open_context() : Context(without_kernels);
  // A card that is there but cannot load the kernels is a finding, which the simulator would hide.
  if (fallback->reason == Reason::KernelSpecializationUnavailable) return Context(Backend::Cuda);
  note(fmt::format("using the simulator ({}): {}", to_string(fallback->reason), fallback->detail));
  return Context(Backend::Sim);
}

std::function<void(std::size_t)> progress_for(const std::string& label, std::size_t cases) {
  if (isatty(STDERR_FILENO) == 0) {
    std::cerr << label << ": " << cases << " cases\n";
    return {};
  }
  return [=](std::size_t done) {
    std::cerr << "\r\033[K";
    if (done < cases) std::cerr << label << ": " << done << " of " << cases;
  };
}

std::vector<fs::path> replay_files(const fs::path& path) {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(path)) {
    if (entry.path().string().ends_with(".replay.json")) files.push_back(entry.path());
  }
  if (files.empty())
    throw formats::FormatError(path.string(), "there is no *.replay.json file in this folder");
  std::ranges::sort(files);
  return files;
}

CheckRow failed_row(const verify::Op& op, const verify::Failure& failure, std::size_t cases,
                    const std::string& replay_command, const std::string& seed_command) {
  CheckRow row{op.name,        op.family,    cases,
               Status::Failed, std::nullopt, verify::report(op, failure)};
  const std::string path = fmt::format("{}-{}.replay.json", op.name, failure.seed);
  try {
    formats::write_text(
        path, verify::encode_replay(
                  {op.name, failure.shrunken, {}, failure.shrunken_fault.message, failure.seed}));
    row.replay = path;
    row.report += replay_line(replay_command, path);
  } catch (const formats::FormatError& error) {
    note(error.what());
    row.report += fmt::format("\n  rerun:    {} --seed {} --cases 1", seed_command, failure.seed);
  }
  return row;
}

std::string replay_report(const verify::Replay& replay, const std::string& fault,
                          const std::string& command, const std::string& path) {
  return fmt::format("{} failed\n  input:    {}\n            {}{}", replay.op,
                     verify::describe(replay.arguments), fault, replay_line(command, path));
}

int conclude(const Common& common, const VerifyOptions& options, const CheckReport& report) {
  std::cout << (common.json ? report.json() : report.table());
  if (options.junit) formats::write_text(*options.junit, report.junit());
  return report.count(Status::Failed) == 0 ? Success : CheckFailed;
}

int verify_ops(const Common& common, const VerifyOptions& options, const verify::OpList& ops) {
  if (options.replay && (options.seed || options.cases || !options.names.empty())) {
    throw std::invalid_argument(
        "a replay file holds its own op and input, so --replay takes no op, --seed or --cases");
  }
  if (options.junit) require_writable(*options.junit);
  if (options.replay && options.junit) refuse_overwriting(*options.junit, *options.replay);
  return conclude(common, options,
                  options.replay ? check_replays(common, *options.replay, ops)
                                 : check_drawn(common, options, ops));
}

Command verify_command(const verify::OpList& ops) {
  const auto options = std::make_shared<VerifyOptions>();
  Command command{
      "verify",
      "Check ops against their oracles and specs on generated inputs",
      {{"NAME", "Ops or families to check (default: all)", &options->names}},
      [options, &ops](const Common& common) { return verify_ops(common, *options, ops); }};
  add_input_options(command, *options);
  return command;
}

}  // namespace myelin::cli
