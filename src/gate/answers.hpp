// What other commands print as JSON. Each reader throws std::invalid_argument for anything else.
#pragma once

#include "gate/selection.hpp"

namespace myelin::gate {

/// Of `myelin info`.
std::vector<OpFacts> read_ops(const std::string& json);

struct Verified {
  std::size_t cases = 0;
  /// Ops whose code on this backend is the oracle itself.
  std::size_t skipped = 0;
  Words failures;
};
Verified read_verified(const std::string& json);

struct Reach {
  std::map<std::string, Paths> files_by_op;
  /// As FILE:LINE.
  Words unreached;
  /// Of which these ops run no line.
  Paths unrun_files;
};
Reach read_reach(const std::string& json);

struct Mutants {
  std::size_t total = 0;
  std::size_t killed = 0;
  std::size_t waived = 0;
  /// A line for each that is not waived.
  Words survivors;
};
Mutants read_mutants(const std::string& json);

struct TimedRow {
  std::string name;
  std::string verdict;
  std::string detail;
};
std::vector<TimedRow> read_timed_rows(const std::string& json);

struct Test {
  std::string name;
  Words labels;
};
/// Of `ctest --show-only=json-v1`.
std::vector<Test> read_tests(const std::string& json);

}  // namespace myelin::gate
