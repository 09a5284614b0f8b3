// The cases of the ops on signals and synapses.
#include "verify/cases/spiking.hpp"

#include <myelin/oracle/spiking.hpp>
#include <myelin/spec/spiking.hpp>

#include "verify/cases/spiking_inputs.hpp"

namespace myelin::verify {
namespace {

using Word = std::uint32_t;

struct Encoding {
  explicit Encoding(const Values& in)
      : shape{columns_of(in["rates"]), rows_of(in["rates"]), in.scalar("ticks")},
        random{in.scalar("seed"), word_argument(in, "first_tick"),
               word_argument(in, "first_sample")},
        result(with_columns(in["rates"], spike_words(shape.neurons))) {
    result.insert(result.begin(), shape.ticks);
    require_bounded(result);
  }

  RunShape shape;
  PoissonStream random;
  Shape result;
};

Op poisson_op() {
  Op op{"poisson_encode",
        "spiking",
        "Spikes, as bits, with the given probability on each tick",
        {{"rates", "[neurons] or [batch, neurons]", {Dtype::F32}, {1, 2}},
         count_parameter("ticks", "how many", 1),
         count_parameter("seed", "of the random numbers", 0),
         count_parameter("first_tick", "where these ticks lie in a longer run", 0),
         count_parameter("first_sample", "where these samples lie in a larger batch", 0)},
        draw_rates};
  op.oracle = [](const Values& in) {
    const Encoding it(in);
    auto spikes = oracle::poisson_encode(floats(in, "rates"), it.shape, it.random);
    return Values{{{"spikes", {it.result, std::move(spikes)}}}};
  };
  op.run = [](Harness& harness, const Values& in) {
    const Encoding it(in);
    const auto rates = harness.input<float>("rates", in["rates"]);
    const auto spikes = harness.output<Word>("spikes", it.result);
    harness.call([&] { poisson_encode(harness.stream(), rates, it.shape, it.random, spikes); });
  };
  op.spec = [](const Values& in, const Values& out) {
    const Encoding it(in);
    return spec::check_poisson_encode(floats(in, "rates"), it.shape, it.random,
                                      out["spikes"].values<Word>());
  };
  op.workloads = rate_workloads();
  return op;
}

/// The argument "input" on one side, before results of this width.
template <class Side>
struct Input {
  Input(Side& side, const Values& in, std::size_t neurons)
      : ticks(in["input"], neurons),
        signal(bind_signal(side, in["input"], ticks.rows(), columns_of(in["input"]))) {}
  Input(Side& side, const Values& in) : Input(side, in, columns_of(in["input"])) {}

  Tensor state(const Values& in, const std::string& name) const {
    return ticks.state(in, name, ticks.shape.neurons);
  }

  Ticks ticks;
  typename Side::Signal signal;
};

template <class Side>
struct Summing {
  Summing(Side& side, const Values& in)
      : synapses(in),
        input(side, in, synapses.matrix.neurons),
        bias(bind_optional(side, in, "bias", {synapses.matrix.neurons})),
        result(input.ticks.of_each(synapses.matrix.neurons)) {
    require_shape(in, "input", input.ticks.of_each(synapses.matrix.inputs),
                  "one for each column of weights");
  }

  GivenSynapses synapses;
  Input<Side> input;
  typename Side::template Array<const float> bias;
  Shape result;
};

Op current_op() {
  Op op{"synaptic_current", "spiking", "weights * input + bias, over the inputs that are not zero",
        synapse_parameters(), draw_currents};
  op.parameters.push_back(signal_parameter("[rows, inputs]"));
  op.parameters.push_back(optional_parameter("bias", "[neurons]"));
  op.oracle = [](const Values& in) {
    HostSide side;
    const Summing it(side, in);
    auto currents = oracle::synaptic_current(it.synapses.matrix, it.input.signal,
                                             it.input.ticks.rows(), it.bias);
    return Values{{{"currents", {it.result, std::move(currents)}}}};
  };
  op.run = [](Harness& harness, const Values& in) {
    DeviceSide side{harness};
    const Summing it(side, in);
    const auto currents = harness.output<float>("currents", it.result);
    const Synapses synapses = it.synapses.prepare(harness);
    harness.call([&] {
      synaptic_current(harness.stream(), synapses, it.input.signal, it.input.ticks.rows(), it.bias,
                       currents);
    });
  };
  op.spec = [](const Values& in, const Values& out) {
    HostSide side;
    const Summing it(side, in);
    return spec::check_synaptic_current(it.synapses.matrix, it.input.signal, it.input.ticks.rows(),
                                        it.bias, floats(out, "currents"));
  };
  op.workloads = current_workloads();
  return op;
}

Op signal_op(std::string name, std::string summary, std::vector<Parameter> own, SignalOp kind) {
  Op op{std::move(name), "spiking", std::move(summary), std::move(own)};
  op.parameters.insert(op.parameters.begin(), signal_parameter("[ticks, batch, neurons] or less"));
  op.draw = [=](Choices& choices) { return draw_signal(choices, kind); };
  op.workloads = signal_workloads(kind);
  return op;
}

template <class Side>
struct Scaling : Input<Side> {
  Scaling(Side& side, const Values& in)
      : Input<Side>(side, in),
        scale(bind_per_neuron(side, in, "scale", columns_of(in["input"]))),
        addend(bind_optional(side, in, "addend", in["input"].shape())) {}

  decltype(Side::Lif::decay) scale;
  typename Side::template Array<const float> addend;
};

Op scale_op() {
  Op op = signal_op("scale_signal", "scaled = scale * input + addend",
                    {{"scale", "for all or [neurons]", {Dtype::F32}, {0, 1}, float_scalar(1)},
                     optional_parameter("addend", "of the input's shape")},
                    SignalOp::Scale);
  op.oracle = [](const Values& in) {
    HostSide side;
    const Scaling it(side, in);
    auto scaled = oracle::scale_signal(it.scale, it.signal, it.ticks.shape, it.addend);
    return Values{{{"scaled", {in["input"].shape(), std::move(scaled)}}}};
  };
  op.run = [](Harness& harness, const Values& in) {
    DeviceSide side{harness};
    const Scaling it(side, in);
    const bool in_place = it.addend.size() % 2 == 1;
    const auto scaled = in_place ? harness.state<float>("scaled", in["addend"])
                                 : harness.output<float>("scaled", in["input"].shape());
    harness.call([&] {
      scale_signal(harness.stream(), it.scale, it.signal, it.ticks.shape,
                   in_place ? scaled : it.addend, scaled);
    });
  };
  op.spec = [](const Values& in, const Values& out) {
    HostSide side;
    const Scaling it(side, in);
    return spec::check_scale_signal(it.scale, it.signal, it.ticks.shape, it.addend,
                                    floats(out, "scaled"));
  };
  return op;
}

Op rate_op() {
  Op op = signal_op("spike_rate", "rates = alpha * rates + (1 - alpha) * input, on each tick",
                    {{"alpha", "what is kept of a rate", {Dtype::F32}, {0}},
                     optional_parameter("rates", "[batch, neurons], by default 0")},
                    SignalOp::Rate);
  op.oracle = [](const Values& in) {
    HostSide side;
    const Input it(side, in);
    oracle::spike_rate(number(in, "alpha"), it.signal, it.ticks.shape,
                       side.state<float>("rates", it.state(in, "rates")));
    return std::move(side.results);
  };
  op.run = [](Harness& harness, const Values& in) {
    DeviceSide side{harness};
    const Input it(side, in);
    const auto rates = side.state<float>("rates", it.state(in, "rates"));
    harness.call([&] {
      spike_rate(harness.stream(), number(in, "alpha"), it.signal, it.ticks.shape, rates);
    });
  };
  op.spec = [](const Values& in, const Values& out) {
    HostSide side;
    const Input it(side, in);
    return spec::check_spike_rate(number(in, "alpha"), it.signal, it.ticks.shape,
                                  side.input<float>("rates", it.state(in, "rates")),
                                  floats(out, "rates"));
  };
  return op;
}

Op count_op() {
  using Total = std::uint64_t;
  Op op = signal_op("count_spikes", "Adds each neuron's spikes over the ticks to its total",
                    {optional_parameter("totals", "[batch, neurons], by default 0", Dtype::U64)},
                    SignalOp::Count);
  op.parameters[0].help = "[ticks, batch, neurons] or less: u32 counts, or u8 spikes";
  op.parameters[0].dtypes = {Dtype::U32, Dtype::U8};
  op.oracle = [](const Values& in) {
    HostSide side;
    const Input it(side, in);
    oracle::count_spikes(it.signal, it.ticks.shape,
                         side.state<Total>("totals", it.state(in, "totals")));
    return std::move(side.results);
  };
  op.run = [](Harness& harness, const Values& in) {
    DeviceSide side{harness};
    const Input it(side, in);
    const auto totals = side.state<Total>("totals", it.state(in, "totals"));
    harness.call([&] { count_spikes(harness.stream(), it.signal, it.ticks.shape, totals); });
  };
  op.spec = [](const Values& in, const Values& out) {
    HostSide side;
    const Input it(side, in);
    return spec::check_count_spikes(it.signal, it.ticks.shape,
                                    side.input<Total>("totals", it.state(in, "totals")),
                                    out["totals"].values<Total>());
  };
  return op;
}

Op reset_op() {
  Op op{"reset_membrane",
        "spiking",
        "Gives every membrane one value",
        {{"membrane", "[neurons] or [batch, neurons]", {Dtype::F32}, {1, 2}},
         float_parameter("value", "the new membrane", 0)},
        draw_membranes};
  op.oracle = [](const Values& in) {
    HostSide side;
    oracle::reset_membrane(side.state<float>("membrane", in["membrane"]), number(in, "value"));
    return std::move(side.results);
  };
  op.run = [](Harness& harness, const Values& in) {
    const auto membrane = harness.state<float>("membrane", in["membrane"]);
    harness.call([&] { reset_membrane(harness.stream(), membrane, number(in, "value")); });
  };
  op.spec = [](const Values& in, const Values& out) {
    return spec::check_reset_membrane(number(in, "value"), floats(out, "membrane"));
  };
  op.workloads = membrane_workloads();
  return op;
}

template <class Side>
struct Learning {
  Learning(Side& side, const Values& in)
      : rule{number(in, "potentiation"), number(in, "depression"), number(in, "pre_tau"),
             number(in, "post_tau"),     number(in, "min_weight"), number(in, "max_weight")},
        dt(number(in, "dt")),
        synapses(in),
        pre(bind(side, in, "pre", synapses.matrix.inputs)),
        post(bind(side, in, "post", synapses.matrix.neurons)) {}

  static typename Side::StdpSide bind(Side& side, const Values& in, const std::string& name,
                                      std::size_t count) {
    require_shape(in, name, {count}, "one for each on its side of the weights");
    const std::string traces = name + "_traces";
    return {side.template input<Word>(name, packed_spikes(in[name], 1, count)),
            side.template state<float>(traces, Ticks(in[name], count).state(in, traces, count))};
  }

  StdpRule rule;
  float dt;
  GivenSynapses synapses;
  typename Side::StdpSide pre;
  typename Side::StdpSide post;
};

Op stdp_op() {
  Op op{"stdp", "spiking", "One tick of STDP: the weights, then the traces", synapse_parameters(),
        draw_learning};
  const StdpRule rule;
  op.parameters.insert(
      op.parameters.end(),
      {{"pre", "[inputs] which fired", {Dtype::U8}, {1}},
       {"post", "[neurons] which fired", {Dtype::U8}, {1}},
       optional_parameter("pre_traces", "[inputs], by default 0"),
       optional_parameter("post_traces", "[neurons], by default 0"),
       float_parameter("dt", "the time since the last tick", 1),
       float_parameter("potentiation", "gained when a neuron fires", rule.potentiation),
       float_parameter("depression", "lost when an input fires", rule.depression),
       float_parameter("pre_tau", "the time constant of the inputs' traces", rule.pre_tau),
       float_parameter("post_tau", "that of the neurons' traces", rule.post_tau),
       float_parameter("min_weight", "for a weight that changes", rule.min_weight),
       float_parameter("max_weight", "for a weight that changes", rule.max_weight)});
  op.oracle = [](const Values& in) {
    HostSide side;
    const Learning it(side, in);
    side.state<float>(
        "weights",
        {it.synapses.shape(), oracle::stdp(it.rule, it.dt, it.synapses.matrix, it.pre, it.post)});
    return std::move(side.results);
  };
  op.run = [](Harness& harness, const Values& in) {
    DeviceSide side{harness};
    const Learning it(side, in);
    const auto weights = harness.output<float>("weights", it.synapses.shape());
    Synapses synapses = it.synapses.prepare(harness);
    harness.call([&] { stdp(harness.stream(), it.rule, it.dt, synapses, it.pre, it.post); });
    synapses.copy_weights(harness.stream(), weights);
  };
  op.spec = [](const Values& in, const Values& out) {
    HostSide side;
    const Learning it(side, in);
    return spec::check_stdp(it.rule, it.dt, it.synapses.matrix,
                            {it.pre.spikes, it.pre.traces, floats(out, "pre_traces")},
                            {it.post.spikes, it.post.traces, floats(out, "post_traces")},
                            floats(out, "weights"));
  };
  op.workloads = learning_workloads();
  return op;
}

}  // namespace

void add_spiking_cases(OpList& list) {
  list.add(poisson_op());
  add_neuron_cases(list);
  list.add(current_op());
  add_window_cases(list);
  list.add(scale_op());
  list.add(rate_op());
  list.add(count_op());
  list.add(reset_op());
  list.add(stdp_op());
}

}  // namespace myelin::verify
