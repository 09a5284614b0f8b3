// A mutation run: choosing the mutants, and judging each.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "mutation/results.hpp"
#include "mutation/waivers.hpp"

namespace myelin::mutation {

struct Plan {
  /// Ops or families, whose kernels' mutants are chosen. With none, those of all ops are.
  std::vector<std::string> names = {};
  /// Each of these that is given narrows the choice, in this order.
  std::vector<std::string> ids = {};
  /// Each with a line, or with 0 for all of them.
  std::vector<std::pair<std::filesystem::path, std::uint64_t>> files = {};
  std::optional<std::size_t> sample = {};
  std::uint64_t sample_seed = 0;
  /// Counted from 0.
  std::size_t shard = 0;
  std::size_t shards = 1;

  /// Inputs to draw for each op.
  std::size_t cases = 0;
  std::vector<std::filesystem::path> fixture_folders = {};
  /// Tries the usual test, and not the gate's cases.
  bool usual = false;
  Waivers waivers = {};
  std::optional<std::filesystem::path> resume = {};
  /// A folder that keeps what the cases do with no mutant.
  std::optional<std::filesystem::path> cache = {};
  std::size_t jobs = 1;
  /// Hears what is under way, and how far it has come.
  std::function<void(const std::string& stage, std::size_t done, std::size_t total)> progress =
      [](const std::string&, std::size_t, std::size_t) {};
};

// The context's backend is sim. These throw BaselineFailure, and std::invalid_argument for an
// unknown name or id.
Results run_campaign(const Context& context, const verify::OpList& list, const Plan& plan);
LinesReached measure_reach(const Context& context, const verify::OpList& list, const Plan& plan);

}  // namespace myelin::mutation
