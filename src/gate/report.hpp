// What the gate found, and the forms in which it says so.
#pragma once

#include "gate/selection.hpp"

namespace myelin::gate {

struct Step {
  enum class Status {
    Passed,
    Failed,
    /// It had to be checked and could not be, so the change does not pass.
    Unchecked,
    /// Not run, for a reason that leaves the change no less checked.
    Skipped,
  };

  std::string name;
  Status status = Status::Passed;
  /// One line.
  std::string summary;
  std::string detail;
  double cpu_seconds = 0;

  bool blocks() const { return status == Status::Failed || status == Status::Unchecked; }
};

const char* name_of(Step::Status status);

/// One figure of one row that differs between two baselines. An absent side is empty.
struct Refresh {
  std::string row;
  std::string figure;
  std::string before;
  std::string after;
};

struct Report {
  std::string revision;
  std::string base;
  std::string backend;
  std::uint64_t seed = 0;
  Selection selection;
  std::vector<Step> steps;
  std::vector<Refresh> refreshes;
  /// The reasons that commit messages give for going over budget.
  Words acceptances;
  Words new_waivers;
  Words dropped_waivers;

  std::size_t count(Step::Status status) const;
  bool passed() const;
  /// "passed", "failed" or "incomplete".
  const char* verdict() const;

  std::string table() const;
  std::string markdown() const;
  std::string junit() const;
};

}  // namespace myelin::gate
