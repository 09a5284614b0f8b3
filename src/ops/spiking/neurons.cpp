// The calls that step neurons, alone or behind synapses.
#include <myelin/oracle/floats.hpp>

#include "ops/spiking/call.hpp"

namespace myelin {
namespace {

using detail::element_count;
using detail::refuse;
using detail::SpikingCall;
using Model = ops::LayerStep::Model;

template <template <class> class Array>
ops::Lif bind_lif(SpikingCall& call, const BasicLif<Array>& lif, std::size_t neurons) {
  FiringRule rule = lif.rule;
  if (rule.reset < ResetRule::ToValue || rule.reset > ResetRule::SnnTorch) {
    refuse(call.op(), ": there is no reset rule ", static_cast<int>(rule.reset));
  }
  rule.floor = oracle::flush(rule.floor);
  return {call.per_neuron("decay", lif.decay, neurons),
          call.per_neuron("threshold", lif.threshold, neurons),
          call.per_neuron("reset", lif.reset, neurons),
          call.per_neuron("gain", lif.gain, neurons),
          call.per_neuron("bias", lif.bias, neurons),
          rule};
}

/// Binds what all the calls share. Each binds what its own model adds.
class Run {
 public:
  template <class Where, template <class> class Array>
  Run(const char* op, Where& where, const RunShape& shape, const BasicNeuronState<Array>& given,
      const BasicRecording<Array>& kept)
      : call(op, where), rows(call.rows(shape)), count(rows * shape.neurons) {
    const std::size_t size = shape.batch * shape.neurons;
    state = {call.bind("state.membrane", given.membrane, size),
             call.bind("state.refractory", given.refractory, size)};
    const auto record = [&](const char* name, auto array, std::size_t needed) {
      return call.output(name, array, array.empty() ? 0 : needed);
    };
    recording = {record("recording.spikes", kept.spikes, rows * spike_words(shape.neurons)),
                 record("recording.counts", kept.counts, count),
                 record("recording.membranes", kept.membranes, count)};
  }

  ops::LayerStep layer(Model model, const Synapses& synapses, const RunShape& shape) const {
    const ops::Synapses bound = call.synapses(synapses);
    if (synapses.neurons() != shape.neurons) {
      refuse(call.op(), ": the synapses have ", synapses.neurons(), " neurons, but the shape has ",
             shape.neurons);
    }
    return {
        .model = model, .synapses = bound, .shape = shape, .state = state, .recording = recording};
  }

  SpikingCall call;
  std::size_t rows;
  std::size_t count;
  ops::NeuronState state;
  ops::Recording recording;
};

template <class Where, template <class> class Array, class Floats>
void step(Where& where, const BasicLif<Array>& lif, Floats currents, const RunShape& shape,
          const BasicNeuronState<Array>& state, const BasicRecording<Array>& recording) {
  Run run("lif_step", where, shape, state, recording);
  run.call.finish(run.count != 0, ops::LifStep{bind_lif(run.call, lif, shape.neurons),
                                               run.call.bind("currents", currents, run.count),
                                               shape, run.state, run.recording});
}

template <class Where, template <class> class Array>
void step_weighted(Where& where, const BasicLif<Array>& lif, const Synapses& synapses,
                   const BasicSignal<Array>& input, const RunShape& shape,
                   const BasicNeuronState<Array>& state, const BasicRecording<Array>& recording) {
  Run run("lif_step_weighted", where, shape, state, recording);
  ops::LayerStep op = run.layer(Model::Lif, synapses, shape);
  op.lif = bind_lif(run.call, lif, shape.neurons);
  op.input = run.call.signal(input, run.rows, synapses.inputs());
  run.call.finish(run.count != 0, op);
}

template <class Where, template <class> class Array, class Floats>
void step_recurrent(Where& where, const BasicLif<Array>& lif, const Synapses& synapses,
                    Floats currents, const RunShape& shape, const BasicNeuronState<Array>& state,
                    const BasicRecording<Array>& recording) {
  Run run("lif_step_recurrent", where, shape, state, recording);
  ops::LayerStep op = run.layer(Model::Lif, synapses, shape);
  if (synapses.inputs() != synapses.neurons()) {
    refuse(run.call.op(), ": the synapses must be square, but are ", synapses.neurons(), " x ",
           synapses.inputs());
  }
  if (lif.rule.multi_spike) refuse(run.call.op(), ": multi_spike cannot be fed back as bits");
  op.lif = bind_lif(run.call, lif, shape.neurons);
  op.currents = run.call.optional("currents", currents, run.count);
  op.state.spikes =
      run.call.bind("state.spikes", state.spikes, shape.batch * spike_words(shape.neurons));
  run.call.finish(run.count != 0, op, ops::recurrent_workspace_bytes(shape));
}

template <class Where, template <class> class Array, class Floats>
void step_gif(Where& where, const Gif& gif, const Synapses& synapses,
              const BasicSignal<Array>& input, Floats currents, const RunShape& shape,
              const BasicNeuronState<Array>& state, const BasicRecording<Array>& recording) {
  Run run("gif_step", where, shape, state, recording);
  ops::LayerStep op = run.layer(Model::Gif, synapses, shape);
  op.gif = gif;
  op.input = run.call.signal(input, run.rows, synapses.inputs());
  op.currents = run.call.optional("currents", currents, run.count);
  op.state.adaptation =
      run.call.bind("state.adaptation", state.adaptation, shape.batch * shape.neurons);
  run.call.finish(run.count != 0, op);
}

template <class Where, template <class> class Array, class Floats, class Result>
void sum_synapses(Where& where, const Synapses& synapses, const BasicSignal<Array>& input,
                  std::size_t rows, Floats bias, Result currents) {
  SpikingCall call("synaptic_current", where);
  const RunShape shape{synapses.neurons(), rows};
  const std::size_t count = element_count(call.op(), "currents", rows, shape.neurons);
  call.finish(count != 0,
              ops::LayerStep{.synapses = call.synapses(synapses),
                             .input = call.signal(input, rows, synapses.inputs()),
                             .shape = shape,
                             .lif = {.bias = {call.optional("bias", bias, shape.neurons), -0.0F}},
                             .recording = {.membranes = call.output("currents", currents, count)}});
}

}  // namespace

void lif_step(const Context& context, const Lif& lif, std::span<const float> currents,
              const RunShape& shape, const NeuronState& state, const Recording& recording) {
  step(context, lif, currents, shape, state, recording);
}
void lif_step(Stream& stream, const DeviceLif& lif, View<const float> currents,
              const RunShape& shape, const DeviceNeuronState& state,
              const DeviceRecording& recording) {
  step(stream, lif, currents, shape, state, recording);
}

void lif_step_weighted(const Context& context, const Lif& lif, const Synapses& synapses,
                       const Signal& input, const RunShape& shape, const NeuronState& state,
                       const Recording& recording) {
  step_weighted(context, lif, synapses, input, shape, state, recording);
}
void lif_step_weighted(Stream& stream, const DeviceLif& lif, const Synapses& synapses,
                       const DeviceSignal& input, const RunShape& shape,
                       const DeviceNeuronState& state, const DeviceRecording& recording) {
  step_weighted(stream, lif, synapses, input, shape, state, recording);
}

void lif_step_recurrent(const Context& context, const Lif& lif, const Synapses& synapses,
                        std::span<const float> currents, const RunShape& shape,
                        const NeuronState& state, const Recording& recording) {
  step_recurrent(context, lif, synapses, currents, shape, state, recording);
}
void lif_step_recurrent(Stream& stream, const DeviceLif& lif, const Synapses& synapses,
                        View<const float> currents, const RunShape& shape,
                        const DeviceNeuronState& state, const DeviceRecording& recording) {
  step_recurrent(stream, lif, synapses, currents, shape, state, recording);
}

void gif_step(const Context& context, const Gif& gif, const Synapses& synapses, const Signal& input,
              std::span<const float> currents, const RunShape& shape, const NeuronState& state,
              const Recording& recording) {
  step_gif(context, gif, synapses, input, currents, shape, state, recording);
}
void gif_step(Stream& stream, const Gif& gif, const Synapses& synapses, const DeviceSignal& input,
              View<const float> currents, const RunShape& shape, const DeviceNeuronState& state,
              const DeviceRecording& recording) {
  step_gif(stream, gif, synapses, input, currents, shape, state, recording);
}

std::vector<float> synaptic_current(const Context& context, const Synapses& synapses,
                                    const Signal& input, std::size_t rows,
                                    std::span<const float> bias) {
  std::vector<float> currents;
  sum_synapses(context, synapses, input, rows, bias, &currents);
  return currents;
}
void synaptic_current(Stream& stream, const Synapses& synapses, const DeviceSignal& input,
                      std::size_t rows, View<const float> bias, View<float> currents) {
  sum_synapses(stream, synapses, input, rows, bias, currents);
}

std::size_t spiking_workspace_bytes(const RunShape& shape) {
  element_count("spiking_workspace_bytes", "batch x neurons", shape.batch, shape.neurons);
  // The rest lets a lent workspace start anywhere.
  return ops::recurrent_workspace_bytes(shape) + detail::kDeviceAlignment - 1;
}

}  // namespace myelin
