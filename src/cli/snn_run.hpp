// One run of a model over its input files, in pieces, so that memory does not grow with the ticks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/snn_report.hpp"
#include "formats/spiking/ticks.hpp"

namespace myelin::cli {

/// A file for a node's output, or for its membrane.
struct TraceRequest {
  std::size_t node = 0;
  bool of_membrane = false;
  std::string path;
};

struct PlotRequest {
  std::string path;
  std::string title;
  std::size_t sample = 0;
};

struct NetworkJob {
  /// One for each Input. Without any, the input is silence.
  std::vector<formats::TickFile> inputs;
  std::vector<TraceRequest> traces;
  std::optional<PlotRequest> plot;
};

/// `run` has its options and ticks, and gets the totals. The files appear together or not at all.
void run_network(Network& network, const SpikingModel& model, NetworkJob& job, NetworkRun& run);

}  // namespace myelin::cli
