#include "cli/snn_run.hpp"

#include <algorithm>

#include "cli/command.hpp"
#include "cli/progress_bar.hpp"
#include "cli/snn_raster.hpp"
#include "cli/snn_trace.hpp"
#include "formats/text.hpp"
#include "runtime/errors.hpp"

namespace myelin::cli {
namespace {

using detail::concat;
using formats::Dtype;

/// A run of fewer elements, over all nodes, is over before a progress bar could be read.
constexpr double kLongRun = 1 << 28;

class Runner {
 public:
  Runner(const SpikingModel& model, NetworkJob& job, NetworkRun& run)
      : model_(model), job_(job), run_(run), inputs_(model.inputs().size()) {
    for (std::size_t node = 0; node < model.nodes().size(); ++node) {
      if (model.nodes()[node].gives_spikes) run.spikes[node].resize(in_a_tick(node));
    }
    for (const std::size_t node : model.outputs()) {
      if (run.spikes.contains(node)) continue;
      run.sums[node].resize(in_a_tick(node));
      outputs_.try_emplace(node);
    }
    for (const TraceRequest& trace : job.traces) {
      piece_of(trace);
      files_.emplace_back(trace.path, shape_of(trace), dtype_of(trace));
    }
    if (!job.plot) return;
    raster_.emplace(model, run.ticks);
    for (const std::size_t node : raster_->nodes()) outputs_.try_emplace(node);
  }

  void run_piece(Network& network, std::size_t first, std::size_t ticks) {
    std::vector<Signal> signals;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      inputs_[i].resize(ticks * in_a_tick(model_.inputs()[i]));
      if (!job_.inputs.empty()) job_.inputs[i].read(first, inputs_[i]);
      signals.push_back({.values = inputs_[i]});
    }
    network.run(signals, ticks, probes(ticks));

    for (std::size_t i = 0; i < files_.size(); ++i) files_[i].append(piece_of(job_.traces[i]));
    for (auto& [node, sums] : run_.sums) {
      const std::vector<float>& piece = outputs_[node];
      for (std::size_t i = 0; i < piece.size(); ++i) sums[i % sums.size()] += piece[i];
    }
    if (!raster_ || !job_.plot) return;
    for (const auto& [node, piece] : outputs_) {
      const std::size_t size = model_.nodes()[node].size;
      for (std::size_t tick = 0; tick < ticks; ++tick) {
        const std::size_t row = tick * run_.options.batch + job_.plot->sample;
        raster_->add(node, first + tick, std::span(piece).subspan(row * size, size));
      }
    }
  }

  void commit() {
    std::vector<formats::OutputFile> finished;
    finished.reserve(files_.size());
    for (TraceFile& file : files_) finished.push_back(std::move(file).finish());
    if (raster_ && job_.plot) {
      const PlotRequest& plot = *job_.plot;
      const std::string sample = run_.has_batch_axis ? concat("sample ", plot.sample, "; ") : "";
      // Before the others are moved into place, as only this can still fail for lack of room.
      formats::write_text(plot.path, raster_->svg(plot.title, sample + rules_text(run_)));
    }
    for (formats::OutputFile& file : finished) file.commit();

    for (const TraceRequest& trace : job_.traces) {
      const ModelNode& node = model_.nodes()[trace.node];
      const char* what = trace.of_membrane ? "membrane" : node.gives_spikes ? "spikes" : "values";
      tell(trace.path, concat("the ", what, " of ", formats::in_quotes(node.name), ", ",
                              formats::shape_text(shape_of(trace))));
    }
    if (job_.plot) tell(job_.plot->path, "a raster plot");
  }

 private:
  using Pieces = std::map<std::size_t, std::vector<float>>;

  std::size_t in_a_tick(std::size_t node) const {
    return run_.options.batch * model_.nodes()[node].size;
  }

  std::vector<float>& piece_of(const TraceRequest& trace) {
    return (trace.of_membrane ? membranes_ : outputs_)[trace.node];
  }

  formats::Shape shape_of(const TraceRequest& trace) const {
    formats::Shape shape = model_.nodes()[trace.node].shape;
    if (run_.has_batch_axis) shape.insert(shape.begin(), run_.options.batch);
    shape.insert(shape.begin(), run_.ticks);
    return shape;
  }

  Dtype dtype_of(const TraceRequest& trace) const {
    if (trace.of_membrane || !model_.nodes()[trace.node].gives_spikes) return Dtype::Float32;
    return run_.options.multi_spike ? Dtype::Uint32 : Dtype::Uint8;
  }

  std::vector<Probe> probes(std::size_t ticks) {
    std::vector<Probe> probes;
    for (std::size_t node = 0; node < model_.nodes().size(); ++node) {
      const auto room_in = [&](Pieces& pieces) -> std::span<float> {
        if (!pieces.contains(node)) return {};
        pieces[node].resize(ticks * in_a_tick(node));
        return pieces[node];
      };
      Probe probe{node, room_in(outputs_), room_in(membranes_)};
      if (run_.spikes.contains(node)) probe.totals = run_.spikes[node];
      if (!probe.output.empty() || !probe.membranes.empty() || !probe.totals.empty()) {
        probes.push_back(probe);
      }
    }
    return probes;
  }

  void tell(const std::string& path, const std::string& content) {
    note("wrote " + path + ": " + content);
    run_.files.push_back(path);
  }

  const SpikingModel& model_;
  NetworkJob& job_;
  NetworkRun& run_;
  /// The piece of the run that is in memory. Those of outputs and membranes are by node.
  std::vector<std::vector<float>> inputs_;
  Pieces outputs_;
  Pieces membranes_;
  std::vector<TraceFile> files_;
  std::optional<Raster> raster_;
};

}  // namespace

void run_network(Network& network, const SpikingModel& model, NetworkJob& job, NetworkRun& run) {
  double elements = 0;
  for (const ModelNode& node : model.nodes()) elements += node.size;
  const bool is_long = elements * run.ticks * run.options.batch > kLongRun;

  Runner runner(model, job, run);
  ProgressBar bar("running");
  for (std::size_t first = 0; first < run.ticks;) {
    const std::size_t ticks = std::min(run.options.chunk_ticks, run.ticks - first);
    runner.run_piece(network, first, ticks);
    first += ticks;
    if (is_long) bar.show(static_cast<double>(first) / run.ticks);
  }
  bar.clear();
  runner.commit();
}

}  // namespace myelin::cli
