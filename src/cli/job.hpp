// A command's place among the ranks that mpirun started, if it did.
#pragma once

#include "apps/ranks/ranks.hpp"
#include "cli/command.hpp"

namespace myelin::cli {

struct Job {
  /// Waits for the other ranks, and throws unless all have the same command line.
  static Job join();

  /// Whether this process writes the results.
  bool reports() const { return !ranks || ranks->is_first(); }

  /// A machine's ranks each take a CUDA device of their own, or else its first.
  Context open_context(const Common& common) const;

  std::optional<apps::Ranks> ranks;
};

}  // namespace myelin::cli
