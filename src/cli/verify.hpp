// `myelin verify`, and the parts of it that `myelin check` shares.
#pragma once

#include <filesystem>

#include <myelin/verify/check.hpp>

#include "cli/check_report.hpp"
#include "cli/command.hpp"

namespace myelin::cli {

struct VerifyOptions {
  std::vector<std::string> names;
  std::optional<std::string> seed;
  std::optional<std::string> cases;
  std::optional<std::string> replay;
  std::optional<std::string> junit;

  /// These throw std::invalid_argument.
  std::uint64_t first_seed() const;
  std::size_t case_count() const;
};

/// --seed, --cases, --replay and --junit.
void add_input_options(Command& command, VerifyOptions& options);

/// With no name and no GPU, the simulator still checks the kernels.
Context open_checked_backend(const Common& common, Backend without_kernels = Backend::Cpu);

/// A counter that rewrites itself on a terminal, and a line an op anywhere else. May be empty.
std::function<void(std::size_t)> progress_for(const std::string& label, std::size_t cases);

/// The file, or every replay file below the folder.
std::vector<std::filesystem::path> replay_files(const std::filesystem::path& path);

/// Writes the replay file. The report ends with `replay_command` for it, or with `seed_command`
/// for the seed if it cannot be written.
CheckRow failed_row(const verify::Op& op, const verify::Failure& failure, std::size_t cases,
                    const std::string& replay_command, const std::string& seed_command);
std::string replay_report(const verify::Replay& replay, const std::string& fault,
                          const std::string& command, const std::string& path);

/// Prints the report, writes its JUnit file and returns the exit code.
int conclude(const Common& common, const VerifyOptions& options, const CheckReport& report);

/// `myelin verify` on any list of ops. A failure's replay file goes to the current folder.
int verify_ops(const Common& common, const VerifyOptions& options, const verify::OpList& ops);

}  // namespace myelin::cli
