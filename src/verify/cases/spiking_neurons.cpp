// The cases of the ops that step neurons.
#include <myelin/oracle/spiking.hpp>
#include <myelin/spec/spiking.hpp>

#include "verify/cases/spiking.hpp"
#include "verify/cases/spiking_inputs.hpp"

namespace myelin::verify {
namespace {

using Word = std::uint32_t;
using enum NeuronOp;

struct GifField {
  const char* name;
  const char* help;
  float Gif::* member;
};
constexpr GifField kGifFields[] = {
    {"decay", "of the membrane", &Gif::decay},
    {"gain", "of the synaptic current", &Gif::gain},
    {"threshold", "with no adaptation", &Gif::threshold},
    {"reset_share", "of the threshold, which a spike takes", &Gif::reset_share},
    {"adaptation_decay", "of the adaptation", &Gif::adaptation_decay},
    {"adaptation_current", "what adaptation takes from the membrane", &Gif::adaptation_current},
    {"adaptation_threshold", "what it adds to the threshold", &Gif::adaptation_threshold}};

Gif gif_of(const Values& in) {
  Gif gif{.refractory_ticks = word_argument(in, "refractory_ticks")};
  for (const GifField& field : kGifFields) gif.*field.member = number(in, field.name);
  return gif;
}

FiringRule rule_of(const Values& in) {
  FiringRule rule{
      .refractory_ticks = word_argument(in, "refractory_ticks"),
      .strict = in.word("fires") == "above",
      .multi_spike = in.words.contains("multi_spike") && in.word("multi_spike") == "yes",
      .floor = number(in, "floor")};
  if (in.word("rule") == "subtract") rule.reset = ResetRule::Subtract;
  if (in.word("rule") == "snntorch") rule.reset = ResetRule::SnnTorch;
  return rule;
}

bool takes_signal(NeuronOp kind) { return kind == Weighted || kind == Adapting; }

/// All the arguments of one of the four ops, on one side.
template <class Side>
struct Bound {
  Bound(Side& side, const Values& in, NeuronOp kind, const std::string& record)
      : ticks(in[takes_signal(kind) ? "input" : "currents"],
              kind == Population ? columns_of(in["currents"]) : rows_of(in["weights"])) {
    const std::size_t neurons = ticks.shape.neurons;
    if (kind != Population) synapses.emplace(in);
    if (takes_signal(kind)) {
      const std::size_t inputs = columns_of(in["weights"]);
      require_shape(in, "input", ticks.of_each(inputs), "one for each column of weights");
      input = bind_signal(side, in["input"], ticks.rows(), inputs);
    }
    if (kind != Weighted) currents = bind_optional(side, in, "currents", ticks.of_each(neurons));
    if (kind != Adapting) {
      const auto each = [&](const char* name) { return bind_per_neuron(side, in, name, neurons); };
      lif = {each("decay"), each("threshold"), each("reset"),
             each("gain"),  each("bias"),      rule_of(in)};
    }

    const auto keep = [&]<class T>(T, const char* name, std::size_t columns) {
      return side.template state<T>(name, ticks.state(in, name, columns));
    };
    state = {keep(0.0F, "membrane", neurons), keep(Word{}, "refractory", neurons)};
    if (kind == Adapting) state.adaptation = keep(0.0F, "adaptation", neurons);
    if (kind == Recurrent) state.spikes = keep(Word{}, "last_spikes", spike_words(neurons));

    const auto kept = [&]<class T>(T, const char* name, std::size_t columns) {
      if (record != "all" && record != name) return typename Side::template Array<T>();
      return side.template output<T>(name, ticks.of_each(columns));
    };
    recording = {kept(Word{}, "spikes", spike_words(neurons)), kept(Word{}, "counts", neurons),
                 kept(0.0F, "membranes", neurons)};
  }

  Ticks ticks;
  std::optional<GivenSynapses> synapses;
  typename Side::Signal input;
  typename Side::template Array<const float> currents;
  typename Side::Lif lif;
  typename Side::NeuronState state;
  typename Side::Recording recording;
};

void run_oracle(const Bound<HostSide>& it, const Values& in, NeuronOp kind) {
  const RunShape& shape = it.ticks.shape;
  if (!it.synapses) return oracle::lif_step(it.lif, it.currents, shape, it.state, it.recording);
  const SynapseMatrix& matrix = it.synapses->matrix;
  if (kind == Weighted) {
    oracle::lif_step_weighted(it.lif, matrix, it.input, shape, it.state, it.recording);
  } else if (kind == Recurrent) {
    oracle::lif_step_recurrent(it.lif, matrix, it.currents, shape, it.state, it.recording);
  } else {
    oracle::gif_step(gif_of(in), matrix, it.input, it.currents, shape, it.state, it.recording);
  }
}

void run_backend(Harness& harness, const Values& in, NeuronOp kind) {
  DeviceSide side{harness};
  const Bound it(side, in, kind, in.word("record"));
  const RunShape& shape = it.ticks.shape;
  Stream& stream = harness.stream();
  if (!it.synapses) {
    harness.call([&] { lif_step(stream, it.lif, it.currents, shape, it.state, it.recording); });
    return;
  }
  const Synapses synapses = it.synapses->prepare(harness);
  // For half the sizes. Otherwise the stream allocates just what the call needs.
  if (kind == Recurrent && shape.neurons % 2 == 0)
    harness.workspace(spiking_workspace_bytes(shape));
  const Gif gif = kind == Adapting ? gif_of(in) : Gif();
  harness.call([&] {
    if (kind == Weighted) {
      lif_step_weighted(stream, it.lif, synapses, it.input, shape, it.state, it.recording);
    } else if (kind == Recurrent) {
      lif_step_recurrent(stream, it.lif, synapses, it.currents, shape, it.state, it.recording);
    } else {
      gif_step(stream, gif, synapses, it.input, it.currents, shape, it.state, it.recording);
    }
  });
}

/// The spec needs every tick. Where those are no result, the oracle's stand in, and are judged too.
std::optional<spec::Violation> judge(const Values& in, const Values& out, NeuronOp kind) {
  HostSide given;
  const Bound it(given, in, kind, "nothing");
  HostSide claimed;
  const Bound all(claimed, in, kind, "all");
  if (in.word("record") != "all") run_oracle(all, in, kind);
  for (auto& [name, tensor] : claimed.results.tensors) {
    if (!out.tensors.contains(name)) continue;
    require_shape(out, name, tensor.shape(), "that of the result");
    std::ranges::copy(out[name].bytes(), tensor.bytes().begin());
  }
  const spec::NeuronRun run{
      it.ticks.shape,
      {it.state.membrane, it.state.refractory, it.state.adaptation, it.state.spikes},
      {all.state.membrane, all.state.refractory, all.state.adaptation, all.state.spikes},
      {all.recording.spikes, all.recording.counts, all.recording.membranes}};
  if (!it.synapses) return spec::check_lif_step(it.lif, it.currents, run);
  const SynapseMatrix& matrix = it.synapses->matrix;
  if (kind == Weighted) return spec::check_lif_step_weighted(it.lif, matrix, it.input, run);
  if (kind == Recurrent) return spec::check_lif_step_recurrent(it.lif, matrix, it.currents, run);
  return spec::check_gif_step(gif_of(in), matrix, it.input, it.currents, run);
}

void add_lif_parameters(std::vector<Parameter>& list, NeuronOp kind) {
  const Lif lif;
  const auto add_each = [&](const char* name, const char* help, const PerNeuron& fallback) {
    list.push_back(float_parameter(name, concat(help, ", for all or [neurons]"), fallback.all));
    list.back().ranks = {0, 1};
  };
  add_each("decay", "of the membrane", lif.decay);
  add_each("threshold", "at which it fires", lif.threshold);
  add_each("reset", "the membrane after a spike", lif.reset);
  add_each("gain", "of the current", lif.gain);
  add_each("bias", "added to the current", lif.bias);
  list.push_back(float_parameter("floor", "the least membrane", lif.rule.floor));
  list.push_back(
      {.name = "rule", .help = "how it resets", .words = {"value", "subtract", "snntorch"}});
  list.push_back({.name = "fires", .help = "at or above the threshold", .words = {"at", "above"}});
  if (kind == Recurrent) return;
  list.push_back({.name = "multi_spike", .help = "several spikes a tick", .words = {"no", "yes"}});
}

std::vector<Parameter> parameters_of(NeuronOp kind) {
  std::vector<Parameter> list;
  if (kind != Population) list = synapse_parameters();
  if (takes_signal(kind)) list.push_back(signal_parameter("[ticks, batch, inputs] or less"));
  if (kind == Adapting) {
    list.push_back(optional_parameter("currents", "[ticks, batch, neurons] added to the membrane"));
    list.push_back(optional_parameter("adaptation", "[batch, neurons], by default 0"));
    for (const GifField& field : kGifFields) {
      list.push_back(float_parameter(field.name, field.help, Gif().*field.member));
    }
  } else {
    if (kind != Weighted) {
      list.push_back({"currents",
                      kind == Population
                          ? "[ticks, batch, neurons], [ticks, neurons] or [neurons]"
                          : "[ticks, batch, neurons] or less; with no columns, there are none",
                      {Dtype::F32},
                      {2, 3, 1}});
    }
    add_lif_parameters(list, kind);
  }
  list.push_back(count_parameter("refractory_ticks", "of rest after a spike", 2));
  list.push_back(optional_parameter("membrane", "[batch, neurons], by default 0"));
  list.push_back(
      optional_parameter("refractory", "[batch, neurons] ticks yet to rest", Dtype::U32));
  if (kind == Recurrent) {
    list.push_back(optional_parameter("last_spikes", "[batch, words] as bits", Dtype::U32));
  }
  list.push_back({.name = "record",
                  .help = "what to keep of each tick; spikes are bits",
                  .words = {"all", "spikes", "counts", "membranes", "nothing"}});
  return list;
}

Op neuron_op(std::string name, std::string summary, NeuronOp kind) {
  Op op{std::move(name), "spiking", std::move(summary), parameters_of(kind)};
  op.draw = [=](Choices& choices) { return draw_neurons(choices, kind); };
  op.oracle = [=](const Values& in) {
    HostSide side;
    run_oracle({side, in, kind, in.word("record")}, in, kind);
    return std::move(side.results);
  };
  op.run = [=](Harness& harness, const Values& in) { run_backend(harness, in, kind); };
  op.spec = [=](const Values& in, const Values& out) { return judge(in, out, kind); };
  op.workloads = neuron_workloads(kind);
  return op;
}

}  // namespace

void add_neuron_cases(OpList& list) {
  list.add(neuron_op("lif_step", "Leaky integrate-and-fire neurons, tick by tick", Population));
  list.add(neuron_op("lif_step_weighted", "LIF neurons behind synapses", Weighted));
  list.add(neuron_op("lif_step_recurrent", "LIF neurons that their own spikes drive", Recurrent));
  list.add(
      neuron_op("gif_step", "Neurons with a threshold that adapts, behind synapses", Adapting));
}

}  // namespace myelin::verify
