#include "apps/spiking/layers.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "formats/text.hpp"
#include "runtime/errors.hpp"

namespace myelin::apps {
namespace {

using formats::Node;
using formats::NodeKind;
using Doubles = std::vector<double>;

/// One for each of the node's elements.
Doubles parameter(const Node& node, const std::string& name, double absent = 0) {
  return formats::broadcast(
      node.has(name) ? node.parameters.at(name) : formats::Parameter{{}, {absent}}, node.shape);
}

Buffer<float> upload(const Context& context, const std::vector<float>& values) {
  return values.empty() ? Buffer<float>() : context.upload(values);
}

void clear(Stream& stream, View<std::uint32_t> words) {
  if (words.empty()) return;
  // The float 0 has no bit set.
  reset_membrane(stream, View<float>(reinterpret_cast<float*>(words.data()), words.size()));
}

/// Rounded to float, and kept on the device only if they differ.
class PerNeuronValues {
 public:
  PerNeuronValues(const Context& context, const Doubles& values)
      : first_(static_cast<float>(values.front())) {
    const std::vector<float> rounded(values.begin(), values.end());
    if (std::isnan(first_) || std::ranges::count(rounded, first_) == std::ssize(rounded)) return;
    each_ = context.upload(rounded);
  }

  DevicePerNeuron view() const {
    return each_.size() == 0 ? DevicePerNeuron(first_) : DevicePerNeuron(each_.view());
  }

 private:
  float first_;
  Buffer<float> each_;
};

/// A node with no state, which gives floats.
class Stateless : public Layer {
 public:
  Stateless(const Context& context, const Node& node, const NetworkOptions& options)
      : size_(formats::size_of(node.shape)),
        batch_(options.batch),
        values_(context.allocate<float>(options.chunk_ticks * batch_ * size_)) {}

  DeviceSignal output() const final { return {.values = values_}; }
  void step(Stream& stream, const DeviceSignal& input, Ticks ticks, View<float> /*none*/) final {
    compute(stream, input, ticks.count * batch_, ticks_of(values_.view(), batch_ * size_, ticks));
  }

 protected:
  std::size_t size() const { return size_; }

 private:
  virtual void compute(Stream& stream, const DeviceSignal& input, std::size_t rows,
                       View<float> values) const = 0;

  std::size_t size_;
  std::size_t batch_;
  Buffer<float> values_;
};

SynapseMatrix matrix_of(const Node& node) {
  return {node.weight_shape[0], node.weight_shape[1], node.weights};
}

class Dense final : public Stateless {
 public:
  Dense(const Context& context, const Node& node, const NetworkOptions& options)
      : Stateless(context, node, options),
        synapses_(context, matrix_of(node)),
        bias_(upload(context, node.bias)) {}

 private:
  void compute(Stream& stream, const DeviceSignal& input, std::size_t rows,
               View<float> values) const override {
    synaptic_current(stream, synapses_, input, rows, bias_, values);
  }

  Synapses synapses_;
  Buffer<float> bias_;
};

class Scale final : public Stateless {
 public:
  Scale(const Context& context, const Node& node, const NetworkOptions& options)
      : Stateless(context, node, options), scale_(context, parameter(node, "scale")) {}

 private:
  void compute(Stream& stream, const DeviceSignal& input, std::size_t rows,
               View<float> values) const override {
    scale_signal(stream, scale_.view(), input, {size(), rows}, {}, values);
  }

  PerNeuronValues scale_;
};

/// A convolution, or pooling if there are no weights.
class Windows final : public Stateless {
 public:
  Windows(const Context& context, const Node& node, const NetworkOptions& options)
      : Stateless(context, node, options),
        convolution_(node.convolution),
        pooling_(node.type == "AvgPool2d" ? Pooling::Average : Pooling::Sum),
        weights_(upload(context, node.weights)),
        bias_(upload(context, node.bias)) {}

 private:
  void compute(Stream& stream, const DeviceSignal& input, std::size_t rows,
               View<float> values) const override {
    if (weights_.size() == 0) {
      spike_pool2d(stream, convolution_.windows, pooling_, input, rows, values);
    } else {
      spike_conv2d(stream, convolution_, weights_, input, rows, bias_, values);
    }
  }

  Convolution convolution_;
  Pooling pooling_;
  Buffer<float> weights_;
  Buffer<float> bias_;
};

/// v = decay * v + (gain * current + bias).
struct Step {
  Doubles decay;
  Doubles gain;
  Doubles bias;
};

/// A step of tau dv/dt = (leak - v) + r I.
Step leaky_step(const Doubles& tau, const Doubles& r, const Doubles& leak,
                const NetworkOptions& options) {
  Step step;
  for (std::size_t i = 0; i < tau.size(); ++i) {
    const double share = options.dt.value_or(1) / tau[i];
    const double lost = options.exponential_decay ? -std::expm1(-share) : share;
    step.decay.push_back(1 - lost);
    step.gain.push_back(share * r[i]);
    step.bias.push_back(lost * leak[i]);
  }
  return step;
}

Step membrane_step(const Node& node, const NetworkOptions& options) {
  Doubles r = parameter(node, "r", 1);
  const Doubles leak = parameter(node, "v_leak");
  for (const char* tau : {"tau", "tau_mem"}) {
    if (node.has(tau)) return leaky_step(parameter(node, tau), r, leak, options);
  }
  if (!node.has("decay")) {
    for (double& gain : r) gain *= options.dt.value_or(1);
  }
  return {parameter(node, "decay", 1), r, leak};
}

/// The numbers and the state of one lif_step.
class Population {
 public:
  /// Without a `rule` it never fires.
  Population(const Context& context, const Node& node, const Step& step, std::size_t batch,
             const std::optional<FiringRule>& rule)
      : decay_(context, finite(node, step.decay)),
        gain_(context, finite(node, step.gain)),
        bias_(context, finite(node, step.bias)),
        threshold_(context, rule ? parameter(node, "v_threshold")
                                 : Doubles{std::numeric_limits<double>::quiet_NaN()}),
        reset_(context, parameter(node, "v_reset")),
        rule_(rule.value_or(FiringRule{})),
        membrane_(context.allocate<float>(batch * step.decay.size())),
        refractory_(context.allocate<std::uint32_t>(membrane_.size())) {}

  DeviceLif lif() const {
    return {decay_.view(), threshold_.view(), reset_.view(), gain_.view(), bias_.view(), rule_};
  }
  DeviceNeuronState state() { return {membrane_, refractory_}; }

  void rest(Stream& stream) {
    reset_membrane(stream, membrane_);
    clear(stream, refractory_);
  }

 private:
  static Doubles finite(const Node& node, const Doubles& values) {
    const auto fits = [](double x) { return std::abs(x) <= std::numeric_limits<float>::max(); };
    if (std::ranges::all_of(values, fits)) return values;
    detail::refuse(node.type, " node ", formats::in_quotes(node.name),
                   ": with this time step, its constants pass the range of float32");
  }

  PerNeuronValues decay_;
  PerNeuronValues gain_;
  PerNeuronValues bias_;
  PerNeuronValues threshold_;
  PerNeuronValues reset_;
  FiringRule rule_;
  Buffer<float> membrane_;
  Buffer<std::uint32_t> refractory_;
};

std::optional<FiringRule> rule_of(const Node& node, const NetworkOptions& options) {
  if (!node.fires()) return std::nullopt;
  return FiringRule{options.reset, options.refractory_ticks.value_or(0),
                    options.strict.value_or(false), options.multi_spike, options.floor};
}

/// lif_step_recurrent has no place for the bias of a loop but in the neurons' own.
Step with_bias_of(const Node* loop, Step step) {
  for (std::size_t i = 0; loop != nullptr && i < loop->bias.size(); ++i) {
    step.bias[i] += step.gain[i] * loop->bias[i];
  }
  return step;
}

class Neurons final : public Layer {
 public:
  Neurons(const Context& context, const Node& node, const NetworkOptions& options, const Node* loop)
      : size_(formats::size_of(node.shape)),
        batch_(options.batch),
        soma_(context, node, with_bias_of(loop, membrane_step(node, options)), batch_,
              rule_of(node, options)) {
    const std::size_t rows = options.chunk_ticks * batch_;
    if (!node.fires()) {
      values_ = context.allocate<float>(rows * size_);
    } else if (options.multi_spike) {
      counts_ = context.allocate<std::uint32_t>(rows * size_);
    } else {
      spikes_ = context.allocate<std::uint32_t>(rows * spike_words(size_));
    }
    if (node.has("tau_syn")) {
      const Step step = leaky_step(parameter(node, "tau_syn"), parameter(node, "w_in", 1),
                                   Doubles(size_), options);
      synapse_.emplace(context, node, step, batch_, std::nullopt);
      currents_ = context.allocate<float>(rows * size_);
    }
    if (loop != nullptr) {
      loop_.emplace(context, matrix_of(*loop));
      last_spikes_ = context.allocate<std::uint32_t>(batch_ * spike_words(size_));
    }
  }

  DeviceSignal output() const override { return {spikes_, counts_, values_}; }

  void step(Stream& stream, const DeviceSignal& input, Ticks ticks,
            View<float> membranes) override {
    const RunShape shape{size_, batch_, ticks.count};
    View<const float> currents = input.values;
    if (synapse_) {
      const View<float> filtered = ticks_of(currents_.view(), batch_ * size_, ticks);
      lif_step(stream, synapse_->lif(), currents, shape, synapse_->state(),
               {.membranes = filtered});
      currents = filtered;
    }

    DeviceRecording recording = recording_of(ticks);
    const View<float> own = recording.membranes;
    if (own.empty()) recording.membranes = membranes;
    DeviceNeuronState state = soma_.state();
    if (loop_) {
      state.spikes = last_spikes_;
      lif_step_recurrent(stream, soma_.lif(), *loop_, currents, shape, state, recording);
    } else {
      lif_step(stream, soma_.lif(), currents, shape, state, recording);
    }
    if (!own.empty() && !membranes.empty()) {
      scale_signal(stream, 1.0F, {.values = own}, shape, {}, membranes);
    }
  }

  void rest(Stream& stream) override {
    soma_.rest(stream);
    if (synapse_) synapse_->rest(stream);
    const DeviceRecording first = recording_of({});
    for (const auto words : {first.spikes, first.counts, last_spikes_.view()}) clear(stream, words);
    if (!first.membranes.empty()) reset_membrane(stream, first.membranes);
  }

 private:
  DeviceRecording recording_of(Ticks ticks) {
    return {ticks_of(spikes_.view(), batch_ * spike_words(size_), ticks),
            ticks_of(counts_.view(), batch_ * size_, ticks),
            ticks_of(values_.view(), batch_ * size_, ticks)};
  }

  std::size_t size_;
  std::size_t batch_;
  Population soma_;
  /// The output is in one of these.
  Buffer<std::uint32_t> spikes_;
  Buffer<std::uint32_t> counts_;
  Buffer<float> values_;
  /// CubaLIF's current is the membrane of a neuron that never fires.
  std::optional<Population> synapse_;
  Buffer<float> currents_;
  std::optional<Synapses> loop_;
  Buffer<std::uint32_t> last_spikes_;
};

}  // namespace

DeviceSignal ticks_of(const DeviceSignal& signal, std::size_t size, std::size_t batch,
                      Ticks ticks) {
  return {ticks_of(signal.spikes, batch * spike_words(size), ticks),
          ticks_of(signal.counts, batch * size, ticks),
          ticks_of(signal.values, batch * size, ticks)};
}

std::unique_ptr<Layer> make_layer(const Context& context, const Node& node,
                                  const NetworkOptions& options, const Node* loop) {
  switch (node.kind) {
    case NodeKind::Dense:
      return std::make_unique<Dense>(context, node, options);
    case NodeKind::Scale:
      return std::make_unique<Scale>(context, node, options);
    case NodeKind::Convolution:
    case NodeKind::Pooling:
      return std::make_unique<Windows>(context, node, options);
    default:
      return std::make_unique<Neurons>(context, node, options, loop);
  }
}

}  // namespace myelin::apps
