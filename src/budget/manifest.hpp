// The stored result of a benchmark. docs/budgets.md describes the format.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "budget/redact.hpp"

namespace myelin::budget {

inline constexpr std::uint64_t kSchemaVersion = 1;

/// The first kind is a fact that is not known.
using Fact = std::variant<std::monostate, bool, std::uint64_t, double, std::string>;
using Facts = std::map<std::string, Fact>;
using Numbers = std::map<std::string, std::uint64_t>;

/// A row has times, or counts, or a reason why it has neither.
struct Row {
  std::string name;
  /// Empty in a row of one kernel's resources.
  std::string op = {};
  std::string kernel_variant = {};
  Numbers input_dimensions = {};
  std::uint64_t seed = 0;
  std::uint64_t warmup = 0;
  std::vector<double> samples_us = {};
  Numbers counts = {};
  /// How the output was wrong.
  std::optional<std::string> wrong = std::nullopt;

  bool operator==(const Row&) const = default;
};

struct Manifest {
  std::string backend;
  /// By section: device, git, power_clock, run and toolchain.
  std::map<std::string, Facts> facts = {};
  std::vector<std::string> features = {};
  std::vector<Row> rows = {};

  /// Not known if it is absent.
  Fact fact(const std::string& section, const std::string& name) const;
  bool operator==(const Manifest&) const = default;
};

/// Drops the rows of other ops, unless `ops` is empty. The rows of kernels' resources stay.
void keep_ops(Manifest& manifest, const std::vector<std::string>& ops);

/// JSON with sorted keys and a line for each row, every string redacted.
std::string encode_manifest(const Manifest& manifest, const User& user);

/// Throws std::invalid_argument, naming the place. The limit is 16 MiB.
Manifest parse_manifest(std::string_view text);

}  // namespace myelin::budget
