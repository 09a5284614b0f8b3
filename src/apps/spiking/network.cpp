// The public calls: check the arguments once, then hand the engine a chunk at a time.
#include <algorithm>
#include <cmath>

#include "apps/spiking/access.hpp"
#include "apps/spiking/engine.hpp"
#include "formats/text.hpp"
#include "runtime/errors.hpp"

namespace myelin {
namespace {

using apps::Ticks;
using apps::ticks_of;
using detail::refuse;
using formats::in_quotes;

constexpr double kUsualDt = 1e-4;
/// Of the floats in a chunk, over all nodes. No size in bytes then overflows.
constexpr std::size_t kMostElements = std::size_t{1} << 54;

std::size_t elements_in_a_sample(const SpikingModel& model) {
  std::size_t elements = 0;
  for (const ModelNode& node : model.nodes()) elements += node.size;
  return elements;
}

/// A GPU wants long chunks, to spread its launches and the traffic of the state over. A CPU wants
/// one that stays in its cache.
std::size_t pick_chunk_ticks(const Context& context, std::size_t tick_elements) {
  constexpr std::size_t kMiB = std::size_t{1} << 20;
  const std::size_t bytes = context.backend() == Backend::Cuda
                                ? std::min(1024 * kMiB, context.capabilities().memory_bytes / 8)
                                : 8 * kMiB;
  return std::clamp<std::size_t>(bytes / sizeof(float) / tick_elements, 1, 1024);
}

NetworkOptions with_defaults(const Context& context, const SpikingModel& model,
                             NetworkOptions options) {
  const formats::Graph& graph = SpikingModelAccess::graph(model);
  const double dt = options.dt.value_or(model.shortest_time_constant() ? kUsualDt : 1);
  if (!(dt > 0) || std::isinf(dt)) refuse("Network: dt must be finite and above 0, not ", dt);
  if (std::isnan(options.floor)) refuse("Network: the floor is NaN");
  if (options.reset < ResetRule::ToValue || options.reset > ResetRule::SnnTorch) {
    refuse("Network: there is no reset rule ", static_cast<int>(options.reset));
  }
  if (options.batch == 0) refuse("Network: the batch is empty");
  const std::size_t sample = elements_in_a_sample(model);
  const std::size_t least_ticks = std::max<std::size_t>(options.chunk_ticks, 1);
  if (formats::size_of({sample, options.batch, least_ticks}) > kMostElements) {
    refuse("Network: a chunk of this batch would have more than 2^54 elements");
  }

  options.dt = dt;
  options.strict = options.strict.value_or(graph.strict && !options.multi_spike);
  options.refractory_ticks = options.refractory_ticks.value_or(graph.refractory_ticks);
  if (options.chunk_ticks == 0) {
    options.chunk_ticks = pick_chunk_ticks(context, sample * options.batch);
  }
  return options;
}

/// Whether the array is in use.
template <class Array>
bool check_array(const Array& array, const char* what, const ModelNode& node,
                 const formats::Shape& shape) {
  if (!array.empty() && array.size() < formats::size_of(shape)) {
    refuse("Network::run: the ", what, " of ", in_quotes(node.name), " must be ",
           formats::shape_text(shape), ", but has ", formats::counted(array.size(), "element"));
  }
  return !array.empty();
}

template <template <class> class Array>
void check_run(const SpikingModel& model, std::size_t batch,
               const std::vector<BasicSignal<Array>>& inputs, std::size_t ticks,
               const std::vector<BasicProbe<Array>>& probes) {
  if (inputs.size() != model.inputs().size()) {
    refuse("Network::run: the model has ", formats::counted(model.inputs().size(), "Input"),
           ", but the run has ", inputs.size());
  }
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const ModelNode& node = model.nodes()[model.inputs()[i]];
    const int forms =
        check_array(inputs[i].spikes, "input", node, {ticks, batch, spike_words(node.size)}) +
        check_array(inputs[i].counts, "input", node, {ticks, batch, node.size}) +
        check_array(inputs[i].values, "input", node, {ticks, batch, node.size});
    if (forms == 1 || ticks == 0) continue;
    refuse("Network::run: the input of ", in_quotes(node.name),
           " must have one of spikes, counts and values");
  }

  std::vector<bool> is_probed(model.nodes().size());
  for (const BasicProbe<Array>& probe : probes) {
    if (probe.node >= is_probed.size()) refuse("Network::run: there is no node ", probe.node);
    const ModelNode& node = model.nodes()[probe.node];
    if (is_probed[probe.node]) refuse("Network::run: ", in_quotes(node.name), " has two probes");
    is_probed[probe.node] = true;
    check_array(probe.output, "output", node, {ticks, batch, node.size});
    if (check_array(probe.membranes, "trace", node, {ticks, batch, node.size}) &&
        !node.has_membrane) {
      refuse("Network::run: ", in_quotes(node.name), " has no membrane");
    }
    if (check_array(probe.totals, "total", node, {batch, node.size}) && !node.gives_spikes) {
      refuse("Network::run: ", in_quotes(node.name), " gives no spikes to count");
    }
  }
}

/// Device memory that stands in for host arrays, a chunk at a time.
class Staging {
 public:
  Staging(const Context& context, Stream& stream, std::size_t chunk_ticks)
      : context_(context), stream_(stream), chunk_ticks_(chunk_ticks) {}

  /// These take an array with `each` elements in a tick. An empty one gives an empty view.
  View<const float> input(std::span<const float> host, std::size_t each) {
    return add_input(floats_, host, each);
  }
  View<const std::uint32_t> input(std::span<const std::uint32_t> host, std::size_t each) {
    return add_input(words_, host, each);
  }
  View<float> output(std::span<float> host, std::size_t each) {
    if (host.empty()) return {};
    outputs_.push_back({host, each, context_.allocate<float>(chunk_ticks_ * each)});
    return outputs_.back().device;
  }
  View<std::uint64_t> totals(std::span<std::uint64_t> host, std::size_t count) {
    if (host.empty()) return {};
    totals_.push_back({host, count, context_.allocate<std::uint64_t>(count)});
    stream_.upload(host.first(count), totals_.back().device.view());
    return totals_.back().device;
  }

  void upload(Ticks ticks) {
    for (auto& array : floats_) stream_.upload(array.on_host(ticks), array.device.view());
    for (auto& array : words_) stream_.upload(array.on_host(ticks), array.device.view());
  }
  void download(Ticks ticks) {
    for (auto& array : outputs_) {
      stream_.download(ticks_of(array.device.view(), array.each, {0, ticks.count}),
                       array.on_host(ticks));
    }
  }
  void finish() {
    for (auto& array : totals_) stream_.download(array.device.view(), array.host);
    stream_.synchronize();
  }

 private:
  template <class T>
  struct Array {
    std::span<T> host;
    std::size_t each;
    Buffer<std::remove_const_t<T>> device;

    std::span<T> on_host(Ticks ticks) const {
      return host.subspan(ticks.first * each, ticks.count * each);
    }
  };

  template <class T>
  View<T> add_input(std::vector<Array<T>>& list, std::span<T> host, std::size_t each) {
    if (host.empty()) return {};
    list.push_back({host, each, context_.allocate<std::remove_const_t<T>>(chunk_ticks_ * each)});
    return list.back().device.view();
  }

  const Context& context_;
  Stream& stream_;
  std::size_t chunk_ticks_;
  std::vector<Array<const float>> floats_;
  std::vector<Array<const std::uint32_t>> words_;
  std::vector<Array<float>> outputs_;
  std::vector<Array<std::uint64_t>> totals_;
};

}  // namespace

struct Network::Parts {
  Parts(const Context& on, const SpikingModel& of, const NetworkOptions& given)
      : context(on),
        model(of),
        options(with_defaults(on, of, given)),
        engine(on, SpikingModelAccess::graph(model), options),
        stream(on.create_stream()) {}

  std::size_t size(std::size_t node) const { return model.nodes()[node].size; }
  Ticks chunk_at(std::size_t first, std::size_t ticks) const {
    return {first, std::min(options.chunk_ticks, ticks - first)};
  }

  Context context;
  SpikingModel model;
  NetworkOptions options;
  apps::Engine engine;
  /// For the calls that take none.
  Stream stream;
};

Network::Network(const Context& context, const SpikingModel& model, const NetworkOptions& options)
    : parts_(std::make_unique<Parts>(context, model, options)) {
  parts_->stream.reserve_workspace(workspace_bytes());
  reset();
}

Network::Network(Network&& other) noexcept = default;
Network& Network::operator=(Network&& other) noexcept = default;
Network::~Network() = default;

Network::Parts& Network::parts() const {
  if (!parts_) refuse("the network was moved from");
  return *parts_;
}

const NetworkOptions& Network::options() const { return parts().options; }

std::size_t Network::workspace_bytes() const {
  const std::size_t largest = std::ranges::max(parts().model.nodes(), {}, &ModelNode::size).size;
  return spiking_workspace_bytes({largest, options().batch});
}

void Network::reset() {
  reset(parts().stream);
  parts().stream.synchronize();
}

void Network::reset(Stream& stream) { parts().engine.rest(stream); }

void Network::run(Stream& stream, const std::vector<DeviceSignal>& inputs, std::size_t ticks,
                  const std::vector<DeviceProbe>& probes) {
  Parts& own = parts();
  const std::size_t batch = own.options.batch;
  check_run(own.model, batch, inputs, ticks, probes);
  std::vector<DeviceSignal> chunk_inputs = inputs;
  std::vector<DeviceProbe> chunk_probes = probes;
  for (std::size_t first = 0; first < ticks; first += own.options.chunk_ticks) {
    const Ticks chunk = own.chunk_at(first, ticks);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      chunk_inputs[i] = ticks_of(inputs[i], own.size(own.model.inputs()[i]), batch, chunk);
    }
    for (std::size_t i = 0; i < probes.size(); ++i) {
      const std::size_t each = batch * own.size(probes[i].node);
      chunk_probes[i].output = ticks_of(probes[i].output, each, chunk);
      chunk_probes[i].membranes = ticks_of(probes[i].membranes, each, chunk);
    }
    own.engine.run(stream, chunk_inputs, chunk.count, chunk_probes);
  }
}

void Network::run(const std::vector<Signal>& inputs, std::size_t ticks,
                  const std::vector<Probe>& probes) {
  Parts& own = parts();
  const std::size_t batch = own.options.batch;
  check_run(own.model, batch, inputs, ticks, probes);
  if (ticks == 0) return;

  Staging staging(own.context, own.stream, own.chunk_at(0, ticks).count);
  std::vector<DeviceSignal> staged_inputs(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::size_t size = own.size(own.model.inputs()[i]);
    staged_inputs[i] = {staging.input(inputs[i].spikes, batch * spike_words(size)),
                        staging.input(inputs[i].counts, batch * size),
                        staging.input(inputs[i].values, batch * size)};
  }
  std::vector<DeviceProbe> staged_probes(probes.size());
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const Probe& probe = probes[i];
    const std::size_t each = batch * own.size(probe.node);
    staged_probes[i] = {probe.node, staging.output(probe.output, each),
                        staging.output(probe.membranes, each), staging.totals(probe.totals, each)};
  }
  for (std::size_t first = 0; first < ticks; first += own.options.chunk_ticks) {
    const Ticks chunk = own.chunk_at(first, ticks);
    staging.upload(chunk);
    own.engine.run(own.stream, staged_inputs, chunk.count, staged_probes);
    staging.download(chunk);
  }
  staging.finish();
}

}  // namespace myelin
