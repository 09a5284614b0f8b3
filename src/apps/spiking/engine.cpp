#include "apps/spiking/engine.hpp"

#include <algorithm>

namespace myelin::apps {

using formats::Node;
using formats::NodeKind;

Engine::Engine(const Context& context, const formats::Graph& graph, const NetworkOptions& options)
    : nodes_(graph.nodes), batch_(options.batch), units_(nodes_.size()) {
  std::size_t largest_input = 0;
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    add_unit(context, index, options);
    if (nodes_[index].sources.empty()) largest_input = std::max(largest_input, units_[index].size);
  }
  silence_ = context.allocate<float>(batch_ * largest_input);
  for (const Unit& unit : units_) {
    for (const std::size_t source : unit.node->sources) {
      units_[source].is_needed_only_by_probes = false;
    }
    for (const std::size_t source : unit.delayed) {
      units_[source].last = context.allocate<float>(batch_ * units_[source].size);
    }
  }
}

/// The Dense node of a cycle that is just what lif_step_recurrent computes, or null.
const Node* Engine::loop_of(std::size_t index, const NetworkOptions& options) const {
  const Node& node = nodes_[index];
  if (!node.fires() || node.has("tau_syn") || options.multi_spike) return nullptr;
  if (node.delayed_sources != std::vector{index + 1}) return nullptr;
  const Node& loop = nodes_[index + 1];
  const bool is_a_pair = std::ranges::count(nodes_, node.stage, &Node::stage) == 2;
  return is_a_pair && loop.kind == NodeKind::Dense && !loop.adds_edges() ? &loop : nullptr;
}

void Engine::add_unit(const Context& context, std::size_t index, const NetworkOptions& options) {
  const Node& node = nodes_[index];
  Unit& unit = units_[index];
  unit.node = &node;
  unit.size = formats::size_of(node.shape);
  if (node.kind == NodeKind::Input) return;

  const Unit& source = units_[node.sources.front()];
  unit.input_size = source.size;
  if (const Node* loop = loop_of(index, options)) {
    unit.layer = make_layer(context, node, options, loop);
    units_[index + 1].is_needed_only_by_probes = true;
  } else {
    if (!node.passes_on()) unit.layer = make_layer(context, node, options, nullptr);
    unit.delayed = node.delayed_sources;
  }

  // An Input's output is empty here, as it may come in any form.
  const bool needs_floats = node.kind == NodeKind::Neurons && source.output.values.empty();
  if (needs_floats || node.sources.size() + unit.delayed.size() > 1) {
    unit.sum = context.allocate<float>(options.chunk_ticks * batch_ * unit.input_size);
  }
  unit.output = unit.layer        ? unit.layer->output()
                : node.is_alias() ? source.output
                                  : DeviceSignal{.values = unit.sum};
}

/// The Inputs are the first nodes.
void Engine::bind_outputs(const std::vector<DeviceSignal>& inputs) {
  for (std::size_t index = 0; index < units_.size(); ++index) {
    Unit& unit = units_[index];
    unit.probe = nullptr;
    if (index < inputs.size()) unit.output = inputs[index];
    if (unit.node->is_alias()) unit.output = units_[unit.node->sources.front()].output;
  }
}

DeviceSignal Engine::output_of(const Unit& unit, Ticks ticks) const {
  return ticks_of(unit.output, unit.size, batch_, ticks);
}

DeviceSignal Engine::gather_input(Stream& stream, Unit& unit, Ticks ticks) {
  const std::vector<std::size_t>& sources = unit.node->sources;
  const DeviceSignal first = output_of(units_[sources.front()], ticks);
  const bool adds = sources.size() + unit.delayed.size() > 1;
  if (unit.sum.size() == 0 || (!adds && !first.values.empty())) return first;

  const View<float> sum = ticks_of(unit.sum.view(), batch_ * unit.input_size, ticks);
  View<const float> so_far = first.values;
  const auto add = [&](const DeviceSignal& signal) {
    scale_signal(stream, 1.0F, signal, {unit.input_size, batch_, ticks.count}, so_far, sum);
    so_far = sum;
  };
  if (so_far.empty()) add(first);
  for (std::size_t i = 1; i < sources.size(); ++i) add(output_of(units_[sources[i]], ticks));
  for (const std::size_t index : unit.delayed) {
    const Unit& source = units_[index];
    add(ticks.first == 0 ? DeviceSignal{.values = source.last}
                         : output_of(source, {ticks.first - 1}));
  }
  return {.values = sum};
}

void Engine::step(Stream& stream, Unit& unit, Ticks ticks) {
  if (unit.node->sources.empty() || (unit.is_needed_only_by_probes && unit.probe == nullptr))
    return;
  const DeviceSignal input = gather_input(stream, unit, ticks);
  if (!unit.layer) return;
  const View<float> membranes = unit.probe != nullptr ? unit.probe->membranes : View<float>();
  unit.layer->step(stream, input, ticks, ticks_of(membranes, batch_ * unit.size, ticks));
}

void Engine::keep_last(Stream& stream, std::size_t tick) {
  for (Unit& unit : units_) {
    if (unit.last.size() == 0) continue;
    scale_signal(stream, 1.0F, output_of(unit, {tick}), {unit.size, batch_}, {}, unit.last);
  }
}

void Engine::run(Stream& stream, const std::vector<DeviceSignal>& inputs, std::size_t ticks,
                 const std::vector<DeviceProbe>& probes) {
  bind_outputs(inputs);
  for (const DeviceProbe& probe : probes) units_[probe.node].probe = &probe;

  for (auto first = units_.begin(); first != units_.end();) {
    const auto end = std::find_if(first, units_.end(), [&](const Unit& unit) {
      return unit.node->stage != first->node->stage;
    });
    // A cycle is entered at its first node, and so closes there.
    const std::size_t stride = first->delayed.empty() ? ticks : 1;
    for (std::size_t tick = 0; tick < ticks; tick += stride) {
      for (auto unit = first; unit != end; ++unit) step(stream, *unit, {tick, stride});
    }
    first = end;
  }
  keep_last(stream, ticks - 1);

  for (const DeviceProbe& probe : probes) {
    const Unit& unit = units_[probe.node];
    const RunShape shape{unit.size, batch_, ticks};
    if (!probe.output.empty()) scale_signal(stream, 1.0F, unit.output, shape, {}, probe.output);
    if (!probe.totals.empty()) count_spikes(stream, unit.output, shape, probe.totals);
  }
}

void Engine::rest(Stream& stream) {
  reset_membrane(stream, silence_);
  const auto inputs = std::ranges::count(nodes_, NodeKind::Input, &Node::kind);
  bind_outputs(std::vector(inputs, DeviceSignal{.values = silence_}));
  bool has_delays = false;
  for (Unit& unit : units_) {
    if (unit.last.size() == 0) continue;
    reset_membrane(stream, unit.last);
    has_delays = true;
  }
  // Only a delayed edge ever reads what the stateless nodes give at rest.
  for (Unit& unit : units_) {
    if (unit.node->kind == NodeKind::Neurons) {
      unit.layer->rest(stream);
    } else if (has_delays) {
      step(stream, unit, {});
    }
  }
  keep_last(stream, 0);
}

}  // namespace myelin::apps
