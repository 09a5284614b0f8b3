// The outcome of `myelin verify`, as a table, JSON or JUnit XML.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <myelin/capabilities.hpp>

namespace myelin::cli {

struct CheckRow {
  enum class Status { Passed, Failed, IsOracle };

  std::string op;
  std::string family;
  std::size_t cases = 0;
  Status status = Status::Passed;
  /// The replay file that was checked, or was written for a failure.
  std::optional<std::string> replay = std::nullopt;
  std::string report = {};
};

struct CheckReport {
  Capabilities capabilities;
  /// Absent for replays.
  std::optional<std::uint64_t> seed;
  std::vector<CheckRow> rows = {};

  std::size_t count(CheckRow::Status status) const;
  std::string table() const;
  std::string json() const;
  std::string junit() const;
};

}  // namespace myelin::cli
