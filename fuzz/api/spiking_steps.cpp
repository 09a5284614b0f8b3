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
        decays(call.input<float>(shape.neurons)),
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

/// A layer behind synapses, which now and then have another number of neurons than the shape.
struct Layer {
  Layer(Session& session, const char* op)
      : shape(draw_shape(session)),
        inputs(session.size(32, 70)),
        call(session, op, {shape.neurons, inputs, shape.batch, shape.ticks}),
        synapses(session, call, session.choices.one_in(16) ? session.size(32, 70) : shape.neurons,
                 inputs) {
    if (synapses.matrix.neurons != shape.neurons) call.must_refuse("synapses of another layer");
  }
  /// With no inputs and no recording, nothing but time limits the ticks.
  bool can_be_tried() const {
    return synapses.ready && (inputs != 0 || shape.ticks <= kMostElements);
  }

  RunShape shape;
  std::size_t inputs;
  Call call;
  DrawnSynapses synapses;
};

bool has_work(const RunShape& shape) {
  return shape.neurons != 0 && shape.batch != 0 && shape.ticks != 0;
}

void step_weighted_layer(Session& session) {
  Layer layer(session, "lif_step_weighted");
  if (!layer.can_be_tried()) return;
  Call& call = layer.call;
  Neurons n(session, call, layer.shape);
  const DrawnSignal input(session, call, n.rows, layer.inputs);
  const auto on_stream = [&] {
    lif_step_weighted(call.stream(), n.lif_on_device(), *layer.synapses.ready, input.on_device(),
                      layer.shape, {n.membrane.own.view, n.refractory.own.view}, {n.spikes.view});
  };
  const auto on_host = [&] {
    lif_step_weighted(call.context(), n.lif(), *layer.synapses.ready, input.on_host(), layer.shape,
                      {n.membrane.own.values, n.refractory.own.values}, {n.spikes.values});
  };
  if (!call.run(on_stream, on_host)) return;
  if (has_work(layer.shape)) {
    oracle::lif_step_weighted(n.lif(), layer.synapses.matrix, input.on_host(), layer.shape,
                              {n.membrane.after, n.refractory.after}, {n.recorded});
  }
  n.expect(call);
  session.settle();
}

void step_adapting_layer(Session& session) {
  Layer layer(session, "gif_step");
  if (!layer.can_be_tried()) return;
  Call& call = layer.call;
  const RunShape& shape = layer.shape;
  const std::size_t rows = times(shape.ticks, shape.batch);
  const Gif gif{.threshold = session.choices.pick({0.65F, 0.0F, -1.0F, NAN}),
                .refractory_ticks = session.choices.pick({0U, 2U})};
  State<float> membrane(call, times(shape.batch, shape.neurons));
  State<std::uint32_t> refractory(call, membrane.count);
  State<float> adaptation(call, membrane.count);
  const DrawnSignal input(session, call, rows, layer.inputs);
  const auto currents = call.optional_input<float>(times(rows, shape.neurons));
  const auto on_stream = [&] {
    gif_step(call.stream(), gif, *layer.synapses.ready, input.on_device(), currents.view, shape,
             {membrane.own.view, refractory.own.view, adaptation.own.view}, {});
  };
  const auto on_host = [&] {
    gif_step(call.context(), gif, *layer.synapses.ready, input.on_host(), currents.values, shape,
             {membrane.own.values, refractory.own.values, adaptation.own.values}, {});
  };
  if (!call.run(on_stream, on_host)) return;
  if (has_work(shape)) {
    oracle::gif_step(gif, layer.synapses.matrix, input.on_host(), currents.values, shape,
                     {membrane.after, refractory.after, adaptation.after}, {});
  }
  membrane.expect(call);
  refractory.expect(call);
  adaptation.expect(call);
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

void pool(Session& session) {
  const std::size_t rows = session.size(2, 3);
  const std::size_t channels = session.size(2, 4);
  const WindowAxis y{session.size(4, 6), session.size(2, 3), session.size(2, 3),
                     session.size(2, 2)};
  const ImageWindows windows{channels, y, {3, 2}};
  const auto pooling = static_cast<Pooling>(session.choices.pick({0, 1, 0, 1, 0, 1, 2, -1}));
  Call call(session, "spike_pool2d", {rows, channels, y.size, y.taps, y.stride, y.pad_before});
  const bool is_sound = y.taps != 0 && y.stride != 0;
  if (!is_sound) call.must_refuse("a window that cannot be");
  if (pooling != Pooling::Sum && pooling != Pooling::Average) call.must_refuse("no pooling");
  const std::size_t count = is_sound ? times(times(rows, channels), times(y.outputs(), 2)) : 0;
  const DrawnSignal input(session, call, rows, times(channels, times(y.size, 3)));
  auto pooled = call.output<float>(count);
  const auto on_stream = [&] {
    spike_pool2d(call.stream(), windows, pooling, input.on_device(), rows, pooled.view);
  };
  const auto on_host = [&] {
    pooled.values = spike_pool2d(call.context(), windows, pooling, input.on_host(), rows);
  };
  if (!call.run(on_stream, on_host)) return;
  call.expect(pooled, count,
              [&] { return oracle::spike_pool2d(windows, pooling, input.on_host(), rows); });
}

void scale(Session& session) {
  const RunShape shape = draw_shape(session);
  Call call(session, "scale_signal", {shape.neurons, shape.batch, shape.ticks});
  const std::size_t rows = times(shape.ticks, shape.batch);
  const std::size_t count = times(rows, shape.neurons);
  const auto scales = call.input<float>(shape.neurons);
  const DrawnSignal input(session, call, rows, shape.neurons);
  auto scaled = call.output<float>(count);
  Input<float> addend;
  if (scaled.region.block != nullptr && session.choices.one_in(3)) {
    addend = {scaled.view, Floats(count)};
    std::memcpy(addend.values.data(), scaled.region.model(), scaled.region.bytes);
  } else {
    addend = call.optional_input<float>(count);
    // In place by chance, which `call` would take for an overlap.
    if (!addend.view.empty() && addend.view.data() == scaled.view.data()) return;
  }
  const auto on_stream = [&] {
    scale_signal(call.stream(), scales.view, input.on_device(), shape, addend.view, scaled.view);
  };
  const auto on_host = [&] {
    scaled.values =
        scale_signal(call.context(), scales.values, input.on_host(), shape, addend.values);
  };
  if (!call.run(on_stream, on_host)) return;
  call.expect(scaled, count, [&] {
    return oracle::scale_signal(scales.values, input.on_host(), shape, addend.values);
  });
}

void follow_rates(Session& session) {
  const RunShape shape = draw_shape(session);
  Call call(session, "spike_rate", {shape.neurons, shape.batch, shape.ticks});
  const float alpha = session.choices.pick({0.9F, 0.0F, 1.0F, -2.0F, INFINITY, NAN});
  const DrawnSignal input(session, call, times(shape.ticks, shape.batch), shape.neurons);
  State<float> rates(call, times(shape.batch, shape.neurons));
  if (!call.run(
          [&] { spike_rate(call.stream(), alpha, input.on_device(), shape, rates.own.view); },
          [&] { spike_rate(call.context(), alpha, input.on_host(), shape, rates.own.values); })) {
    return;
  }
  if (has_work(shape)) oracle::spike_rate(alpha, input.on_host(), shape, rates.after);
  rates.expect(call);
}

void total_up(Session& session) {
  const RunShape shape = draw_shape(session);
  Call call(session, "count_spikes", {shape.neurons, shape.batch, shape.ticks});
  const DrawnSignal input(session, call, times(shape.ticks, shape.batch), shape.neurons);
  if (!input.values.view.empty()) call.must_refuse("values, which are no spikes");
  State<std::uint64_t> totals(call, times(shape.batch, shape.neurons));
  if (!call.run([&] { count_spikes(call.stream(), input.on_device(), shape, totals.own.view); },
                [&] { count_spikes(call.context(), input.on_host(), shape, totals.own.values); })) {
    return;
  }
  if (has_work(shape)) oracle::count_spikes(input.on_host(), shape, totals.after);
  totals.expect(call);
}

void reset(Session& session) {
  const std::size_t about = std::min(session.size(32, 70), kMostElements);
  Call call(session, "reset_membrane", {about});
  const float value = session.choices.pick({0.0F, -0.0F, -65.0F, 1e-40F, NAN});
  State<float> membrane(call, about);
  // It takes all that it is given, so no buffer is too short or too long for it.
  if (std::max(membrane.own.view.size(), membrane.own.values.size()) < about) return;
  const auto on_stream = [&] {
    reset_membrane(call.stream(), membrane.own.view.subview(0, about), value);
  };
  const auto on_host = [&] {
    reset_membrane(call.context(), std::span(membrane.own.values).first(about), value);
  };
  if (!call.run(on_stream, on_host)) return;
  oracle::reset_membrane(membrane.after, value);
  membrane.expect(call);
}

}  // namespace

std::vector<Step> spiking_steps() {
  return {{"population", step_population},
          {"recurrent layer", step_recurrent_layer},
          {"synaptic current", sum_synapses},
          {"STDP", learn},
          {"Poisson", encode},
          {"convolve", convolve},
          {"weighted layer", step_weighted_layer},
          {"adapting layer", step_adapting_layer},
          {"pool", pool},
          {"scale", scale},
          {"rates", follow_rates},
          {"totals", total_up},
          {"reset", reset}};
}

}  // namespace myelin::fuzz
