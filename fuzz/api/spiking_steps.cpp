#include <optional>

#include <myelin/oracle/spiking.hpp>
#include <myelin/spiking.hpp>

#include "call.hpp"
#include "steps.hpp"

namespace myelin::fuzz {
namespace {

using Floats = std::vector<float>;

RunShape draw_shape(Session& session) {
  return {session.size(32, 70), session.size(2, 3), session.size(2, 4)};
}

/// An array that the call changes in place. `after` is for the oracle to change.
template <class T>
struct State {
  State(Call& call, std::size_t needed) : count(needed) {
    if (call.is_on_host()) {
      own.values = after = call.input<T>(needed).values;
      return;
    }
    own = call.output<T>(needed);
    if (own.region.block == nullptr) return;
    after.resize(needed);
    std::memcpy(after.data(), own.region.model(), own.region.bytes);
  }
  void expect(Call& call) {
    own.values.resize(count);
    after.resize(count);
    call.expect(own, count, [&] { return after; });
  }

  std::size_t count;
  Output<T> own;
  std::vector<T> after;
};

/// Now and then it has two forms.
struct DrawnSignal {
  DrawnSignal(Session& session, Call& call, std::size_t rows, std::size_t width) {
    const std::uint64_t form = session.choices.below(3);
    if (form == 0) spikes = call.input<std::uint32_t>(times(rows, spike_words(width)));
    if (form == 1) counts = call.input<std::uint32_t>(times(rows, width));
    if (form == 2) values = call.input<float>(times(rows, width));
    if (spikes.view.empty() || !session.choices.one_in(8)) return;
    values = call.optional_input<float>(times(rows, width));
    if (!values.view.empty()) call.must_refuse("a signal in two forms");
  }
  DeviceSignal on_device() const { return {spikes.view, counts.view, values.view}; }
  Signal on_host() const { return {spikes.values, counts.values, values.values}; }

  Input<std::uint32_t> spikes;
  Input<std::uint32_t> counts;
  Input<float> values;
};

/// Dense, or with one weight for each neuron and now and then a flaw in its rows.
struct DrawnSynapses {
  DrawnSynapses(Session& session, const Call& call, std::size_t neurons, std::size_t inputs) {
    const bool is_huge = std::max(neurons, inputs) > kMostElements;
    const bool is_sparse = !is_huge && inputs != 0 && session.choices.one_in(2);
    for (std::size_t i = 0; is_sparse && i <= neurons; ++i) {
      row_starts.push_back(i);
      columns.push_back(static_cast<std::uint32_t>(7 * i % inputs));
    }
    const bool is_flawed = is_sparse && neurons != 0 && session.choices.one_in(8);
    if (is_flawed) {
      const std::size_t row = session.choices.below(neurons);
      if (session.choices.one_in(2)) {
        columns[row] = static_cast<std::uint32_t>(inputs);
      } else {
        row_starts[row] = session.huge_size();
      }
    }
    const std::size_t count = is_huge ? 0 : neurons * (is_sparse ? 1 : inputs);
    weights = session.choices.array(verify::Dtype::F32, {count}).values<float>();
    matrix = {neurons, inputs, weights, row_starts, columns};
    require(is_refused(session, [&] { ready.emplace(call.context(), matrix); }) ==
                (is_huge || is_flawed),
            "just the bad synapses are refused");
  }

  Floats weights;
  std::vector<std::uint64_t> row_starts;
  std::vector<std::uint32_t> columns;
  SynapseMatrix matrix;
  std::optional<Synapses> ready;
};

/// The arguments that all runs of neurons share.
struct Neurons {
  Neurons(Session& session, Call& call, const RunShape& shape)
      : rows(times(shape.ticks, shape.batch)),
        rule{static_cast<ResetRule>(session.choices.pick({0, 1, 2, 0, 1, 2, 0, 1, 2, 3, -1})),
             session.choices.pick({0U, 2U}), session.choices.one_in(2), session.choices.one_in(4)},
        decays(call.optional_input<float>(shape.neurons)),
        membrane(call, times(shape.batch, shape.neurons)),
        refractory(call, membrane.count),
        words(times(rows, spike_words(shape.neurons))),
        spikes(call.optional_output<std::uint32_t>(words)) {
    if (rule.reset < ResetRule::ToValue || rule.reset > ResetRule::SnnTorch)
      call.must_refuse("no reset rule");
    if (call.gives(spikes)) recorded.resize(std::min(words, kMostElements));
    spikes.values = recorded;
  }
  DeviceLif lif_on_device() const { return {.decay = decays.view, .rule = rule}; }
  Lif lif() const { return {.decay = decays.values, .rule = rule}; }
  void expect(Call& call) {
    membrane.expect(call);
    refractory.expect(call);
    call.expect(spikes, recorded.size(), [&] { return recorded; });
  }

  std::size_t rows;
  FiringRule rule;
  Input<float> decays;
  State<float> membrane;
  State<std::uint32_t> refractory;
  std::size_t words;
  Output<std::uint32_t> spikes;
  std::vector<std::uint32_t> recorded;
};

void step_population(Session& session) {
  const RunShape shape = draw_shape(session);
  Call call(session, "lif_step", {shape.neurons, shape.batch, shape.ticks});
  Neurons n(session, call, shape);
  const auto currents = call.input<float>(times(n.rows, shape.neurons));
  const auto on_stream = [&] {
    lif_step(call.stream(), n.lif_on_device(), currents.view, shape,
             {n.membrane.own.view, n.refractory.own.view}, {n.spikes.view});
  };
  const auto on_host = [&] {
    lif_step(call.context(), n.lif(), currents.values, shape,
             {n.membrane.own.values, n.refractory.own.values}, {n.spikes.values});
  };
  if (!call.run(on_stream, on_host)) return;
  oracle::lif_step(n.lif(), currents.values, shape, {n.membrane.after, n.refractory.after},
                   {n.recorded});
  n.expect(call);
}

void step_recurrent_layer(Session& session) {
  const RunShape shape = draw_shape(session);
  Call call(session, "lif_step_recurrent", {shape.neurons, shape.batch, shape.ticks});
  const std::size_t inputs = session.choices.one_in(16) ? session.size(32, 70) : shape.neurons;
  const DrawnSynapses synapses(session, call, shape.neurons, inputs);
  if (!synapses.ready) return;
  is_refused(session, [&] { call.uses_workspace(spiking_workspace_bytes(shape)); });
  Neurons n(session, call, shape);
  State<std::uint32_t> last(call, times(shape.batch, spike_words(shape.neurons)));
  const auto currents = call.optional_input<float>(times(n.rows, shape.neurons));
  if (n.rule.multi_spike || inputs != shape.neurons) call.must_refuse("what cannot be fed back");
  const auto on_stream = [&] {
    lif_step_recurrent(call.stream(), n.lif_on_device(), *synapses.ready, currents.view, shape,
                       {n.membrane.own.view, n.refractory.own.view, {}, last.own.view},
                       {n.spikes.view});
  };
  const auto on_host = [&] {
    lif_step_recurrent(call.context(), n.lif(), *synapses.ready, currents.values, shape,
                       {n.membrane.own.values, n.refractory.own.values, {}, last.own.values},
                       {n.spikes.values});
  };
  // With no currents and no recording, nothing but time limits the ticks.
  if (shape.ticks > kMostElements || !call.run(on_stream, on_host)) return;
  oracle::lif_step_recurrent(n.lif(), synapses.matrix, currents.values, shape,
                             {n.membrane.after, n.refractory.after, {}, last.after}, {n.recorded});
  n.expect(call);
  last.expect(call);
  session.settle();
}

void sum_synapses(Session& session) {
  const RunShape shape = draw_shape(session);
  const std::size_t inputs = session.size(32, 70);
  Call call(session, "synaptic_current", {shape.neurons, inputs, shape.batch});
  const DrawnSynapses synapses(session, call, shape.neurons, inputs);
  if (!synapses.ready) return;
  const std::size_t rows = shape.batch;
  const DrawnSignal input(session, call, rows, inputs);
  const auto bias = call.optional_input<float>(shape.neurons);
  auto currents = call.output<float>(times(rows, shape.neurons));
  const auto on_stream = [&] {
    synaptic_current(call.stream(), *synapses.ready, input.on_device(), rows, bias.view,
                     currents.view);
  };
  const auto on_host = [&] {
    currents.values =
        synaptic_current(call.context(), *synapses.ready, input.on_host(), rows, bias.values);
  };
  if (!call.run(on_stream, on_host)) return;
  call.expect(currents, times(rows, shape.neurons), [&] {
    return oracle::synaptic_current(synapses.matrix, input.on_host(), rows, bias.values);
  });
  session.settle();
}

void learn(Session& session) {
  const std::size_t neurons = session.size(32, 70);
  const std::size_t inputs = session.size(32, 70);
  Call call(session, "stdp", {neurons, inputs});
  DrawnSynapses synapses(session, call, neurons, inputs);
  if (!synapses.ready) return;
  const float dt = session.choices.pick({1.0F, 0.0F, 0.1F, 5e3F, 2.0F, 3.0F, -1.0F, NAN});
  const StdpRule rule{.post_tau = session.choices.pick({20.0F, 1.0F, 3.0F, INFINITY, 0.0F}),
                      .min_weight = session.choices.pick({0.0F, -1.0F, 2.0F, -INFINITY, 3.0F})};
  if (!(dt >= 0) || rule.post_tau == 0 || rule.min_weight > 2) call.must_refuse("a bad rule");
  const auto pre = call.input<std::uint32_t>(spike_words(inputs));
  const auto post = call.input<std::uint32_t>(spike_words(neurons));
  State<float> x(call, inputs);
  State<float> y(call, neurons);
  const auto on_stream = [&] {
    stdp(call.stream(), rule, dt, *synapses.ready, {pre.view, x.own.view}, {post.view, y.own.view});
  };
  const auto on_host = [&] {
    stdp(call.context(), rule, dt, *synapses.ready, {pre.values, x.own.values},
         {post.values, y.own.values});
  };
  if (!call.run(on_stream, on_host)) return;
  const Floats weights =
      oracle::stdp(rule, dt, synapses.matrix, {pre.values, x.after}, {post.values, y.after});
  x.expect(call);
  y.expect(call);
  session.settle();
  require(!oracle::compare(weights, synapses.ready->weights(call.context())), "the oracle's bits");
}

void encode(Session& session) {
  const RunShape shape = draw_shape(session);
  Call call(session, "poisson_encode", {shape.neurons, shape.batch, shape.ticks});
  const PoissonStream random{68, session.choices.pick({0U, 9U, 0xFFFFFFFEU})};
  if (shape.ticks > (std::size_t{1} << 32) - random.first_tick) call.must_refuse("a tick of 2^32");
  const std::size_t words = times(times(shape.ticks, shape.batch), spike_words(shape.neurons));
  const auto rates = call.input<float>(times(shape.batch, shape.neurons));
  auto spikes = call.output<std::uint32_t>(words);
  if (call.run(
          [&] { poisson_encode(call.stream(), rates.view, shape, random, spikes.view); },
          [&] { spikes.values = poisson_encode(call.context(), rates.values, shape, random); })) {
    call.expect(spikes, words, [&] { return oracle::poisson_encode(rates.values, shape, random); });
  }
}

void convolve(Session& session) {
  const std::size_t rows = session.size(2, 3);
  const std::size_t channels = session.size(2, 4);
  const std::size_t filters = session.size(2, 4);
  const WindowAxis y{session.size(4, 6), session.size(2, 3), session.size(2, 3),
                     session.size(2, 2)};
  const Convolution convolution{{channels, y, {3, 2}}, filters, session.choices.pick({1U, 2U, 0U})};
  const std::size_t groups = convolution.groups;
  Call call(session, "spike_conv2d",
            {rows, channels, filters, y.size, y.taps, y.stride, y.pad_before});
  const bool is_sound =
      y.taps != 0 && y.stride != 0 && groups != 0 && (channels | filters) % groups == 0;
  if (!is_sound) call.must_refuse("a window or groups that cannot be");
  const std::size_t count = is_sound ? times(times(rows, filters), times(y.outputs(), 2)) : 0;
  const auto weights =
      call.input<float>(is_sound ? times(times(filters, channels / groups), times(y.taps, 2)) : 0);
  const DrawnSignal input(session, call, rows, times(channels, times(y.size, 3)));
  auto currents = call.output<float>(count);
  const auto on_stream = [&] {
    spike_conv2d(call.stream(), convolution, weights.view, input.on_device(), rows, {},
                 currents.view);
  };
  const auto on_host = [&] {
    currents.values =
        spike_conv2d(call.context(), convolution, weights.values, input.on_host(), rows);
  };
  if (!call.run(on_stream, on_host)) return;
  call.expect(currents, count, [&] {
    return oracle::spike_conv2d(convolution, weights.values, input.on_host(), rows);
  });
}

}  // namespace

std::vector<Step> spiking_steps() {
  return {{"population", step_population},
          {"recurrent layer", step_recurrent_layer},
          {"synaptic current", sum_synapses},
          {"STDP", learn},
          {"Poisson", encode},
          {"convolve", convolve}};
}

}  // namespace myelin::fuzz
