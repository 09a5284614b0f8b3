// Checking a user's kernel on drawn inputs or on replay files.
#pragma once

#include <myelin/verify/check.hpp>

#include "cli/check/isolated_kernel.hpp"
#include "cli/check/pins.hpp"
#include "cli/check_report.hpp"

namespace myelin::cli {

struct ReplayFile {
  std::string path;
  verify::Replay replay;
};

struct Judge {
  IsolatedKernel& kernel;
  const verify::Op& op;
  const Pins& pins;
  /// Runs the check again, given --replay or --seed.
  std::string command;
  /// Gets the rows and the counts of declined inputs.
  CheckReport& report;

  /// Stops at the first fault, and writes its replay file to the current folder.
  void check_drawn(std::uint64_t seed, std::size_t cases);
  void check_replays(const std::vector<ReplayFile>& files);
};

}  // namespace myelin::cli
