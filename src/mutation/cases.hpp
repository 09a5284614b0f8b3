// The inputs that mutants are tried on, with the oracle's results.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <myelin/verify/check.hpp>

#include "mutation/text.hpp"

namespace myelin::mutation {

struct Case {
  enum class Kind {
    /// Checked as `myelin verify` does: one that it draws, or a replay file.
    Drawn,
    Pinned,
    /// One run, whose counts are held to a budget too.
    Counted,
    /// One run, whose results need only be near the oracle's.
    Usual,
  };

  const verify::Op* op = nullptr;
  Kind kind = Kind::Drawn;
  std::string name;
  std::uint64_t seed = 0;
  verify::Values arguments;
  verify::Values expected;
};

/// Its name and its arguments.
void add_case(Hash& hash, const Case& input);

struct Fixture {
  std::string name;
  verify::Replay replay;
};

/// Every *.replay.json below these folders, which need not exist. Throws formats::FormatError.
std::vector<Fixture> read_fixtures(const std::vector<std::filesystem::path>& folders);

/// What the gate runs: the op's fixtures, `drawn` inputs from verify's seed, and its workloads.
std::vector<Case> gate_cases(const verify::Op& op, std::size_t drawn,
                             const std::vector<Fixture>& fixtures);

/// Five everyday inputs of the op's first counted workload. Throws std::invalid_argument without.
std::vector<Case> usual_cases(const verify::Op& op);

/// The first float that is off by more than 1e-4 (1 + |expected|), or integer that is off at all.
std::optional<std::string> beyond_tolerance(const verify::Values& expected,
                                            const verify::Values& actual);

}  // namespace myelin::mutation
