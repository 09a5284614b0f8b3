#include "cli/snn_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "cli/json.hpp"
#include "cli/tensors.hpp"
#include "formats/text.hpp"
#include "runtime/errors.hpp"

namespace myelin::cli {
namespace {

using detail::concat;
using formats::counted;
using formats::printable;

constexpr std::size_t kMostSamplesPrinted = 16;
constexpr std::size_t kMostTotalsPrinted = 64;

constexpr std::array kResetNames = {"zero", "subtract", "snntorch"};

std::string reset_name(const NetworkRun& run) {
  return kResetNames.at(static_cast<std::size_t>(run.options.reset));
}

const char* decay_text(const NetworkRun& run) {
  return run.options.exponential_decay ? ", exponential decay" : "";
}

std::string time_step_text(const NetworkRun& run) {
  if (!run.options.dt) return "none, as the model is in ticks";
  return concat(*run.options.dt, run.dt_was_given ? "" : " (the default; see --dt)",
                decay_text(run));
}

std::string firing_text(const NetworkRun& run) {
  const NetworkOptions& options = run.options;
  return concat(options.strict.value_or(false) ? "v > threshold" : "v >= threshold",
                options.multi_spike ? ", several spikes in a tick" : ", one spike in a tick",
                ", reset ", reset_name(run),
                std::isinf(options.floor) ? ", no floor" : ", floor " + float_text(options.floor),
                ", ", counted(options.refractory_ticks.value_or(0), "refractory tick"));
}

std::optional<std::uint64_t> spike_count(const std::optional<NetworkRun>& run, std::size_t node) {
  if (!run || !run->spikes.contains(node)) return std::nullopt;
  const std::vector<std::uint64_t>& totals = run->spikes.at(node);
  return std::reduce(totals.begin(), totals.end());
}

/// Calls `use` with an Output's totals, batch x size.
template <class Use>
void with_totals(const NetworkRun& run, std::size_t node, const Use& use) {
  if (run.spikes.contains(node)) return use(std::span(run.spikes.at(node)));
  use(std::span(run.sums.at(node)));
}

std::string total_text(std::uint64_t count) { return std::to_string(count); }
std::string total_text(double sum) { return float_text(static_cast<float>(sum)); }
Json total_json(std::uint64_t count) { return count; }
Json total_json(double sum) { return std::isfinite(sum) ? Json(sum) : Json(total_text(sum)); }

/// Nothing if it is shared, or if there is no choice.
template <class T>
std::optional<std::size_t> largest(std::span<const T> totals) {
  const auto best = std::ranges::max_element(totals);
  if (totals.size() < 2 || std::ranges::count(totals, *best) != 1) return std::nullopt;
  return best - totals.begin();
}

/// How many columns of a terminal it takes, which fmt tells only by how it pads.
std::size_t columns_of(const std::string& text) {
  return 2 * text.size() - fmt::format("{:<{}}", text, text.size()).size();
}

void print_nodes(const SpikingModel& model, const std::optional<NetworkRun>& run) {
  using Row = std::array<std::string, 5>;
  std::vector<Row> rows = {{"node", "type", "shape", run ? "spikes" : "", "from"}};
  for (const ModelNode& node : model.nodes()) {
    const auto count = spike_count(run, rows.size() - 1);
    std::string from;
    for (const auto* list : {&node.sources, &node.delayed_sources}) {
      for (const std::size_t source : *list) {
        from += (from.empty() ? "" : " + ") + printable(model.nodes()[source].name) +
                (list == &node.sources ? "" : " (a tick late)");
      }
    }
    rows.push_back({printable(node.name), node.type, formats::shape_text(node.shape),
                    count ? std::to_string(*count) : "", from});
  }
  std::array<std::size_t, 5> widths{};
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], columns_of(row[i]));
  }
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string padding(widths[i] - columns_of(row[i]), ' ');
      line += (i == 3 ? padding + row[i] : row[i] + padding) + "  ";
    }
    std::cout << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
  }
}

template <class T>
void print_totals(const ModelNode& node, const NetworkRun& run, std::span<const T> totals) {
  std::cout << '\n'
            << (node.gives_spikes ? "spikes of " : "sums of ") << formats::in_quotes(node.name)
            << " over the run:\n";
  const std::size_t batch = run.options.batch;
  for (std::size_t sample = 0; sample < std::min(batch, kMostSamplesPrinted); ++sample) {
    const std::span<const T> row = totals.subspan(sample * node.size, node.size);
    std::string line = run.has_batch_axis ? concat("sample ", sample, ": ") : "";
    for (std::size_t i = 0; i < std::min(node.size, kMostTotalsPrinted); ++i) {
      line += (i == 0 ? "" : " ") + total_text(row[i]);
    }
    if (node.size > kMostTotalsPrinted) line += " ...";
    if (const auto best = largest(row)) line += concat("  (most at ", *best, ')');
    std::cout << line << '\n';
  }
  if (batch > kMostSamplesPrinted) std::cout << "...; --json has them all\n";
}

Json names_of(const SpikingModel& model, const std::vector<std::size_t>& nodes) {
  Json names = Json::array();
  for (const std::size_t node : nodes) names.push_back(model.nodes()[node].name);
  return names;
}

Json totals_json(const ModelNode& node, const NetworkRun& run, std::size_t index) {
  Json samples = Json::array();
  with_totals(run, index, [&](auto totals) {
    for (std::size_t i = 0; i < totals.size(); ++i) {
      if (i % node.size == 0) samples.push_back(Json::array());
      samples.back().push_back(total_json(totals[i]));
    }
  });
  return run.has_batch_axis ? samples : samples.front();
}

Json run_json(const SpikingModel& model, const NetworkRun& run) {
  const NetworkOptions& options = run.options;
  Json report;
  report["backend"] = to_string(run.backend);
  report["ticks"] = run.ticks;
  report["batch"] = options.batch;
  report["dt"] = options.dt ? Json(*options.dt) : Json();
  report["exp_decay"] = options.exponential_decay;
  report["reset"] = reset_name(run);
  report["fire"] = options.strict.value_or(false) ? "above" : "at";
  report["multi_spike"] = options.multi_spike;
  report["v_min"] = std::isinf(options.floor) ? Json() : Json::parse(float_text(options.floor));
  report["refractory"] = options.refractory_ticks.value_or(0);
  report["chunk_ticks"] = options.chunk_ticks;
  report["files"] = run.files;
  for (const std::size_t index : model.outputs()) {
    const ModelNode& node = model.nodes()[index];
    report["outputs"][node.name] = totals_json(node, run, index);
  }
  return report;
}

void print_json(const SpikingModel& model, const std::optional<NetworkRun>& run) {
  Json report = run ? run_json(model, *run) : Json::object();
  for (std::size_t index = 0; index < model.nodes().size(); ++index) {
    const ModelNode& node = model.nodes()[index];
    Json facts;
    facts["name"] = node.name;
    facts["type"] = node.type;
    facts["shape"] = node.shape;
    facts["sources"] = names_of(model, node.sources);
    facts["delayed_sources"] = names_of(model, node.delayed_sources);
    if (const auto count = spike_count(run, index)) facts["spikes"] = *count;
    report["nodes"].push_back(std::move(facts));
  }
  std::cout << dump(report) << '\n';
}

}  // namespace

std::string rules_text(const NetworkRun& run) {
  return (run.options.dt ? concat("dt ", *run.options.dt, decay_text(run), ", ") : "") +
         firing_text(run);
}

void print_report(const SpikingModel& model, const std::optional<NetworkRun>& run, bool as_json) {
  if (as_json) return print_json(model, run);
  if (!run) return print_nodes(model, run);
  std::cout << "run        " << counted(run->ticks, "tick") << " of "
            << counted(run->options.batch, "sample") << ", on " << to_string(run->backend) << '\n'
            << "time step  " << time_step_text(*run) << '\n'
            << "firing     " << firing_text(*run) << "\n\n";
  print_nodes(model, run);
  for (const std::size_t index : model.outputs()) {
    with_totals(*run, index,
                [&](auto totals) { print_totals(model.nodes()[index], *run, totals); });
  }
}

}  // namespace myelin::cli
