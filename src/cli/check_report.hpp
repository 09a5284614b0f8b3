// The outcome of `myelin verify` or `myelin check`, as a table, JSON or JUnit XML.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <myelin/capabilities.hpp>

namespace myelin::cli {

struct CheckRow {
  enum class Status { Passed, Failed, IsOracle, Declined, Lacking };

  std::string op;
  std::string family;
  std::size_t cases = 0;
  Status status = Status::Passed;
  /// The replay file that was checked, or was written for a failure.
  std::optional<std::string> replay = std::nullopt;
  std::string report = {};
  /// Cases that passed with other bits than the oracle's.
  std::size_t inexact = 0;
};

/// What `myelin check` adds to a report.
struct KernelSummary {
  std::string file;
  bool by_bound = false;
  std::string pins;
  /// How many inputs were declined for each reason.
  std::map<std::string, std::size_t> declined = {};
  /// How many passed on aligned buffers, and were declined on others.
  std::size_t aligned_only = 0;
};

struct CheckReport {
  Capabilities capabilities;
  /// Absent for replays.
  std::optional<std::uint64_t> seed;
  std::vector<CheckRow> rows = {};
  std::optional<KernelSummary> kernel = std::nullopt;

  std::size_t count(CheckRow::Status status) const;
  std::size_t skipped() const;
  std::string table() const;
  std::string json() const;
  std::string junit() const;
};

}  // namespace myelin::cli
