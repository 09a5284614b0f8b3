// What `myelin snn` prints.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <myelin/network.hpp>

namespace myelin::cli {

struct NetworkRun {
  Backend backend = Backend::Cpu;
  /// With their defaults filled in, but for the time step of a model that takes none.
  NetworkOptions options = {};
  bool dt_was_given = false;
  std::size_t ticks = 0;
  bool has_batch_axis = false;
  /// batch x size by node, over all ticks: for those that give spikes, and for the other Outputs.
  std::map<std::size_t, std::vector<std::uint64_t>> spikes = {};
  std::map<std::size_t, std::vector<double>> sums = {};
  std::vector<std::string> files = {};
};

/// The time step and the firing rule, in one line.
std::string rules_text(const NetworkRun& run);

/// Without a run, just the graph.
void print_report(const SpikingModel& model, const std::optional<NetworkRun>& run, bool as_json);

}  // namespace myelin::cli
