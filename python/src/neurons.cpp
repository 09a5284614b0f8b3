// The spiking ops that keep a state: neurons, and STDP.
#include "spiking.hpp"

namespace myelin::python {
namespace {

/// myelin.Lif.
struct LifNeuron {
  NumberOrArray decay, threshold, reset, gain, bias;
  FiringRule rule;

  DeviceLif on(Call& call, std::size_t neurons) const {
    return {per_neuron(call, "decay", decay, neurons),
            per_neuron(call, "threshold", threshold, neurons),
            per_neuron(call, "reset", reset, neurons),
            per_neuron(call, "gain", gain, neurons),
            per_neuron(call, "bias", bias, neurons),
            rule};
  }
};

enum Kept : unsigned { SpikeBits = 1, Counts = 2, Membranes = 4 };
constexpr std::array<Choice<unsigned>, 5> kRecords{{{"spikes", SpikeBits},
                                                    {"counts", Counts},
                                                    {"membranes", Membranes},
                                                    {"all", SpikeBits | Counts | Membranes},
                                                    {"nothing", 0}}};
constexpr std::array<Choice<bool>, 2> kFirings{{{"at", false}, {"above", true}}};

struct Population {
  Population(Call& call, const Array& membrane, const Array& refractory) {
    const auto potentials = call.state<float>("membrane", membrane, Form::ranks(1, 2));
    shape = potentials.shape;
    state = {potentials, call.state<Word>("refractory", refractory, Form::of(shape))};
  }

  void require_neurons(const Call& call, const char* whose, std::size_t neurons) const {
    if (shape.back() != neurons)
      call.refuse("membrane has ", shape.back(), " neurons, but ", whose, " have ", neurons);
  }

  Shape shape;
  DeviceNeuronState state;
};

/// `shape` is that of the currents.
DeviceRecording recording_of(Call& call, std::string_view record, const Shape& shape) {
  const unsigned kept = call.choose("record", record, kRecords);
  DeviceRecording recording;
  if ((kept & SpikeBits) != 0)
    recording.spikes = call.output<Word>("spikes", with_tail(shape, {spike_words(shape.back())}));
  if ((kept & Counts) != 0) recording.counts = call.output<Word>("counts", shape);
  if ((kept & Membranes) != 0) recording.membranes = call.output<float>("membranes", shape);
  return recording;
}

void make_lif(LifNeuron* made, const NumberOrArray& decay, const NumberOrArray& threshold,
              const NumberOrArray& reset, const NumberOrArray& gain, const NumberOrArray& bias,
              float floor, std::string_view rule, std::string_view fires, bool multi_spike,
              Word refractory_ticks) {
  const Call call("Lif", nullptr);
  const FiringRule firing{call.choose("rule", rule, kResetRules), refractory_ticks,
                          call.choose("fires", fires, kFirings), multi_spike, floor};
  new (made) LifNeuron{decay, threshold, reset, gain, bias, firing};
}

DeviceLif lif_of(Call& call, const LifNeuron* lif, std::size_t neurons) {
  return lif != nullptr ? lif->on(call, neurons) : DeviceLif();
}

Varying step(Call& call, const Array& currents, const Array& membrane, const Array& refractory,
             const LifNeuron* lif, std::string_view record) {
  const auto in = call.input<float>("currents", currents, Form::ranks(1, 3));
  const Population cells(call, membrane, refractory);
  cells.require_neurons(call, "the currents", in.columns());
  const RunShape shape = run_of(call, "currents", in.shape, cells.shape);
  const DeviceLif neuron = lif_of(call, lif, shape.neurons);
  const DeviceRecording recording = recording_of(call, record, in.shape);
  return call.run<Varying>(
      [&](Stream& on) { lif_step(on, neuron, in, shape, cells.state, recording); });
}

/// A population behind synapses.
struct Driven : Population {
  Driven(Call& call, const Synapses& synapses, const Input& given, const Array& membrane,
         const Array& refractory)
      : Population(call, membrane, refractory),
        input(signal_of(call, "input", given, 1)),
        run(run_of(call, "input", input.shape, shape)) {
    require_inputs(call, input, synapses);
    require_neurons(call, "the synapses", synapses.neurons());
  }

  Shape currents_shape() const { return with_tail(input.shape, {run.neurons}); }

  InputSignal input;
  RunShape run;
};

Varying step_weighted(Call& call, const Layer& layer, const Input& input, const Array& membrane,
                      const Array& refractory, const LifNeuron* lif, std::string_view record) {
  const Synapses& synapses = call.use(layer);
  const Driven cells(call, synapses, input, membrane, refractory);
  const DeviceLif neuron = lif_of(call, lif, cells.run.neurons);
  const DeviceRecording recording = recording_of(call, record, cells.currents_shape());
  return call.run<Varying>([&](Stream& on) {
    lif_step_weighted(on, neuron, synapses, cells.input, cells.run, cells.state, recording);
  });
}

Varying step_recurrent(Call& call, const Layer& layer, const Array& membrane,
                       const Array& refractory, const Array& last_spikes, const Optional& currents,
                       std::optional<std::size_t> ticks, const LifNeuron* lif,
                       std::string_view record) {
  const Synapses& synapses = call.use(layer);
  Population cells(call, membrane, refractory);
  cells.require_neurons(call, "the synapses", synapses.neurons());
  cells.state.spikes =
      call.state<Word>("last_spikes", last_spikes,
                       Form::of(with_tail(cells.shape, {spike_words(synapses.neurons())})));
  if (currents && ticks) call.refuse("the currents give the ticks, so pass only one of them");
  Operand<const float> in{{}, cells.shape};
  if (ticks) in.shape.insert(in.shape.begin(), *ticks);
  if (currents) in = call.input<float>("currents", *currents, Form::ranks(1, 3));
  cells.require_neurons(call, "the currents", in.columns());
  const RunShape shape = run_of(call, "currents", in.shape, cells.shape);
  const DeviceLif neuron = lif_of(call, lif, shape.neurons);
  const DeviceRecording recording = recording_of(call, record, in.shape);
  return call.run<Varying>([&](Stream& on) {
    lif_step_recurrent(on, neuron, synapses, in, shape, cells.state, recording);
  });
}

Varying step_gif(Call& call, const Layer& layer, const Input& input, const Array& membrane,
                 const Array& refractory, const Array& adaptation, const Optional& currents,
                 const Gif* gif, std::string_view record) {
  const Synapses& synapses = call.use(layer);
  Driven cells(call, synapses, input, membrane, refractory);
  cells.state.adaptation = call.state<float>("adaptation", adaptation, Form::of(cells.shape));
  const auto added = call.optional<float>("currents", currents, Form::of(cells.currents_shape()));
  const DeviceRecording recording = recording_of(call, record, cells.currents_shape());
  return call.run<Varying>([&, neuron = gif != nullptr ? *gif : Gif()](Stream& on) {
    gif_step(on, neuron, synapses, cells.input, added, cells.run, cells.state, recording);
  });
}

void reset(Call& call, const Array& membrane, float value) {
  const auto state = call.state<float>("membrane", membrane, Form::any());
  call.run([&](Stream& on) { reset_membrane(on, state, value); });
}

void learn(Call& call, Layer& layer, const Array& pre, const Array& post, const Array& pre_traces,
           const Array& post_traces, float dt, const StdpRule* rule) {
  Synapses& synapses = call.use(layer);
  const DeviceStdpSide inputs{
      call.input<Word>("pre", pre, Form::of({spike_words(synapses.inputs())})),
      call.state<float>("pre_traces", pre_traces, Form::of({synapses.inputs()}))};
  const DeviceStdpSide neurons{
      call.input<Word>("post", post, Form::of({spike_words(synapses.neurons())})),
      call.state<float>("post_traces", post_traces, Form::of({synapses.neurons()}))};
  call.run([&](Stream& on) {
    stdp(on, rule != nullptr ? *rule : StdpRule(), dt, synapses, inputs, neurons);
  });
}

void bind_rules(nb::module_& module) {
  nb::class_<LifNeuron>(module, "Lif", "Neurons with v = decay * v + (gain * current + bias).")
      .def(
          "__init__", make_lif, nb::kw_only(), "decay"_a = 0.85, "threshold"_a = 1.0,
          "reset"_a = 0.0, "gain"_a = 1.0, "bias"_a = -0.0, "floor"_a = FiringRule().floor,
          "rule"_a = "value", "fires"_a = "at", "multi_spike"_a = false,
          "refractory_ticks"_a = FiringRule().refractory_ticks,
          "The first five are numbers or float32 [neurons]. The reset's `rule` is value, subtract\n"
          "or snntorch, and a neuron `fires` at or above its threshold.");
  nb::class_<Gif>(module, "Gif", "Integrate-and-fire neurons with a threshold that adapts.")
      .def(nb::init<float, float, float, float, float, float, float, Word>(), nb::kw_only(),
           defaulted("decay", &Gif::decay), defaulted("gain", &Gif::gain),
           defaulted("threshold", &Gif::threshold), defaulted("reset_share", &Gif::reset_share),
           defaulted("adaptation_decay", &Gif::adaptation_decay),
           defaulted("adaptation_current", &Gif::adaptation_current),
           defaulted("adaptation_threshold", &Gif::adaptation_threshold),
           "refractory_ticks"_a = Gif().refractory_ticks);
  nb::class_<StdpRule>(module, "StdpRule", "Pair-based STDP. Its times have the unit of `dt`.")
      .def(nb::init<float, float, float, float, float, float>(), nb::kw_only(),
           defaulted("potentiation", &StdpRule::potentiation),
           defaulted("depression", &StdpRule::depression), defaulted("pre_tau", &StdpRule::pre_tau),
           defaulted("post_tau", &StdpRule::post_tau),
           defaulted("min_weight", &StdpRule::min_weight),
           defaulted("max_weight", &StdpRule::max_weight));
}

}  // namespace

void bind_neurons(nb::module_& module) {
  bind_rules(module);
  const auto lif = "lif"_a = nb::none();
  const auto record = "record"_a = "spikes";
  def_op(module, "lif_step", step,
         "Runs LIF neurons, and changes their state in place: float32 `membrane` and 32-bit\n"
         "`refractory`, each [neurons] or [batch, neurons], and 0 at rest. `currents` has that "
         "shape,\n"
         "or an axis of ticks before it. `record` says what is returned of each tick: spikes (as\n"
         "bits), counts, membranes, all three, or nothing.",
         "currents"_a, "membrane"_a, "refractory"_a, nb::kw_only(), lif, record);
  def_op(module, "lif_step_weighted", step_weighted,
         "lif_step, driven by the synaptic current of `input`.", "synapses"_a, "input"_a,
         "membrane"_a, "refractory"_a, nb::kw_only(), lif, record);
  def_op(module, "lif_step_recurrent", step_recurrent,
         "lif_step, driven by `currents` and by the layer's own spikes of the tick before, which\n"
         "`last_spikes` keeps as bits. Without currents it runs so many `ticks`.",
         "synapses"_a, "membrane"_a, "refractory"_a, "last_spikes"_a, nb::kw_only(),
         "currents"_a = nb::none(), "ticks"_a = nb::none(), lif, record);
  def_op(module, "gif_step", step_gif,
         "lif_step_weighted for GIF neurons, whose state has a float32 `adaptation` too.",
         "synapses"_a, "input"_a, "membrane"_a, "refractory"_a, "adaptation"_a, nb::kw_only(),
         "currents"_a = nb::none(), "gif"_a = nb::none(), record);
  def_op(module, "reset_membrane", reset, "Gives every membrane this value, in place.",
         "membrane"_a, nb::kw_only(), "value"_a = 0.0);
  def_op(module, "stdp", learn,
         "One tick of STDP, which changes the synapses and then the traces in place. `pre` and\n"
         "`post` are the spikes of the inputs and of the neurons, as bits.",
         "synapses"_a, "pre"_a, "post"_a, "pre_traces"_a, "post_traces"_a, nb::kw_only(),
         "dt"_a = 1.0, "rule"_a = nb::none());
}

}  // namespace myelin::python
