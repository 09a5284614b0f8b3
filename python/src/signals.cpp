// The spiking ops that have no neurons: synapses, encoders and signals.
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "spiking.hpp"

namespace myelin::python {

InputSignal signal_of(Call& call, const char* name, nb::handle input, std::size_t least_rank) {
  InputSignal signal;
  if (nb::isinstance<Spikes>(input)) {
    const auto& [array, neurons] = nb::cast<const Spikes&>(input);
    const auto words = call.input<Word>(name, array, Form::ranks(1));
    if (const std::size_t count = rows_of(neurons, 0); words.columns() != spike_words(count)) {
      call.refuse("a row of ", name, " has ", words.columns(), " words, but ", count,
                  " neurons take ", spike_words(count));
    }
    signal = {{.spikes = words}, with_tail(words.shape, neurons)};
  } else if (call.holds<float>(name, input)) {
    const auto values = call.input<float>(name, input, Form::any());
    signal = {{.values = values}, values.shape};
  } else if (call.holds<Word>(name, input) || call.holds<std::int32_t>(name, input)) {
    const auto counts = call.counts(name, input, Form::any());
    signal = {{.counts = counts}, counts.shape};
  } else {
    call.refuse_dtype(name, input, "float32 values, uint32 counts, or myelin.Spikes");
  }
  // A row of bits is one row of the op, and so must have just its axes.
  const bool has_other_rows =
      nb::isinstance<Spikes>(input) && nb::cast<const Spikes&>(input).neurons.size() != least_rank;
  if (signal.shape.size() < least_rank || has_other_rows) {
    call.refuse(name, " has the shape ", describe(signal.shape), ", but a sample must have ",
                least_rank, least_rank == 1 ? " axis" : " axes");
  }
  return signal;
}

DevicePerNeuron per_neuron(Call& call, const char* name, nb::handle value, std::size_t neurons) {
  if (float all = 0; !nb::hasattr(value, "__dlpack__") && nb::try_cast(value, all)) return all;
  return View<const float>(call.input<float>(name, value, Form::of({neurons})));
}

void require_inputs(const Call& call, const InputSignal& input, const Synapses& synapses) {
  if (input.shape.back() != synapses.inputs()) {
    call.refuse("input has the shape ", describe(input.shape), ", but the synapses have ",
                synapses.inputs(), " inputs");
  }
}

RunShape run_of(const Call& call, const char* name, const Shape& drive, const Shape& state) {
  const bool has_ticks = drive.size() == state.size() + 1;
  if (drive.size() - (has_ticks ? 1 : 0) != state.size() ||
      !std::equal(state.begin(), state.end() - 1, drive.begin() + (has_ticks ? 1 : 0))) {
    call.refuse(name, " has the shape ", describe(drive), ", which is neither one tick nor ",
                "several of a state of the shape ", describe(state));
  }
  return {state.back(), rows_of(state), has_ticks ? drive[0] : 1};
}

namespace {

/// One number for all, or one for each.
using Sizes = std::variant<std::size_t, Shape>;

constexpr std::array<Choice<Pooling>, 2> kPoolings{
    {{"sum", Pooling::Sum}, {"average", Pooling::Average}}};

Shape listed(const Sizes& sizes) {
  const auto* const one = std::get_if<std::size_t>(&sizes);
  return one != nullptr ? Shape{*one} : std::get<Shape>(sizes);
}

/// `count` numbers, from so many or from fewer that each stand for their neighbours.
Shape spread(const Call& call, const char* name, const Sizes& sizes, std::size_t count) {
  const Shape given = listed(sizes);
  if (given.empty() || count % given.size() != 0)
    call.refuse(name, " has ", given.size(), " numbers, but takes 1",
                count == 2 ? " or 2" : ", 2 or 4");
  Shape all(count);
  for (std::size_t i = 0; i < count; ++i) all[i] = given[i * given.size() / count];
  if (std::ranges::max(all) > INT32_MAX) call.refuse(name, " must be below 2^31");
  return all;
}

ImageWindows windows_of(const Call& call, const Shape& input, const Sizes& taps,
                        const Sizes& stride, const Sizes& padding, const Sizes& dilation) {
  const Shape sides = spread(call, "taps", taps, 2);
  const Shape steps = spread(call, "stride", stride, 2);
  const Shape pads = spread(call, "padding", padding, 4);
  const Shape gaps = spread(call, "dilation", dilation, 2);
  const auto axis = [&](std::size_t i) {
    if (std::min({sides[i], steps[i], gaps[i]}) == 0)
      call.refuse("taps, stride and dilation must be at least 1");
    return WindowAxis{
        input[input.size() - 2 + i], sides[i], steps[i], pads[2 * i], pads[2 * i + 1], gaps[i]};
  };
  return {input.end()[-3], axis(0), axis(1)};
}

/// For a state that a signal of the same neurons drives.
RunShape own_run(const Call& call, const InputSignal& input, const Shape& state) {
  if (input.shape.back() != state.back())
    call.refuse("input has ", input.shape.back(), " neurons, but the state has ", state.back());
  return run_of(call, "input", input.shape, state);
}

void make_synapses(Layer* made, const Array& weights, const Place* place) {
  Call call("Synapses", place);
  const auto in = call.input<float>("weights", weights, Form::rank(2));
  new (made)
      Layer(prepare(call, [&](Stream& on) { return Synapses(on, in, in.rows(), in.columns()); }));
}

Layer sparse_synapses(const Array& weights, const Array& row_starts, const Array& columns,
                      std::size_t inputs, const Place* place) {
  Call call("Synapses.sparse", place);
  const auto values = call.host<float>("weights", weights, Form::rank(1));
  const auto starts = call.host<std::uint64_t>("row_starts", row_starts, Form::rank(1));
  const auto places = call.host<Word>("columns", columns, Form::of(values.shape));
  if (starts.empty()) call.refuse("row_starts is empty, but must begin with 0");
  const SynapseMatrix matrix{starts.size() - 1, inputs, values.span(), starts.span(),
                             places.span()};
  const Context& context = call.place().context;
  return prepare(call, [&](Stream&) { return Synapses(context, matrix); });
}

Varying weights_of(const Layer& layer, const Arrays& out) {
  Call call("Synapses.weights", &layer.place, out);
  const auto weights = call.output<float>("out", {layer.object.weight_count()});
  return call.run<Varying>([&](Stream& on) { layer.object.copy_weights(on, weights); });
}

Like encode(Call& call, const Like& rates, std::size_t ticks, std::uint64_t seed, Word first_tick,
            Word first_sample) {
  const auto in = call.input<float>("rates", rates, Form::ranks(1, 2));
  Shape shape = with_tail(in.shape, {spike_words(in.columns())});
  shape.insert(shape.begin(), ticks);
  const auto spikes = call.output<Word>("out", shape);
  return call.run([&](Stream& on) {
    poisson_encode(on, in, {in.columns(), in.rows(), ticks}, {seed, first_tick, first_sample},
                   spikes);
  });
}

Varying current(Call& call, const Layer& layer, const Input& input, const Optional& bias) {
  const Synapses& synapses = call.use(layer);
  const InputSignal in = signal_of(call, "input", input, 1);
  require_inputs(call, in, synapses);
  const auto added = call.optional<float>("bias", bias, Form::of({synapses.neurons()}));
  const auto currents = call.output<float>("out", with_tail(in.shape, {synapses.neurons()}));
  return call.run<Varying>(
      [&](Stream& on) { synaptic_current(on, synapses, in, rows_of(in.shape), added, currents); });
}

Varying convolve(Call& call, const Input& input, const Array& weights, const Optional& bias,
                 std::size_t groups, const Sizes& stride, const Sizes& padding,
                 const Sizes& dilation) {
  const InputSignal in = signal_of(call, "input", input, 3);
  const auto filters = call.input<float>("weights", weights, Form::rank(4));
  const ImageWindows windows = windows_of(call, in.shape, Shape{filters.shape[2], filters.shape[3]},
                                          stride, padding, dilation);
  if (groups == 0 || windows.channels % groups != 0 ||
      windows.channels / groups != filters.shape[1]) {
    call.refuse("input has ", windows.channels, " channels, but the weights take ", groups,
                " groups of ", filters.shape[1]);
  }
  const Convolution convolution{windows, filters.shape[0], groups};
  const auto added = call.optional<float>("bias", bias, Form::of({convolution.filters}));
  const auto currents = call.output<float>(
      "out",
      with_tail(in.shape, {convolution.filters, windows.y.outputs(), windows.x.outputs()}, 3));
  return call.run<Varying>([&](Stream& on) {
    spike_conv2d(on, convolution, filters, in, rows_of(in.shape, 3), added, currents);
  });
}

Varying pool(Call& call, const Input& input, const Sizes& taps, std::string_view pooling_name,
             const Sizes& stride, const Sizes& padding, const Sizes& dilation) {
  const Pooling pooling = call.choose("pooling", pooling_name, kPoolings);
  const InputSignal in = signal_of(call, "input", input, 3);
  const ImageWindows windows = windows_of(call, in.shape, taps, stride, padding, dilation);
  const auto pooled =
      call.output<float>("out", with_tail(in.shape, {windows.y.outputs(), windows.x.outputs()}, 2));
  return call.run<Varying>(
      [&](Stream& on) { spike_pool2d(on, windows, pooling, in, rows_of(in.shape, 3), pooled); });
}

Varying scaled(Call& call, const Input& input, const NumberOrArray& scale, const Optional& addend) {
  const InputSignal in = signal_of(call, "input", input, 1);
  const RunShape shape{in.shape.back(), rows_of(in.shape)};
  const DevicePerNeuron factor = per_neuron(call, "scale", scale, shape.neurons);
  const auto added = call.optional<float>("addend", addend, Form::of(in.shape));
  const auto y = call.output<float>("out", in.shape);
  return call.run<Varying>([&](Stream& on) { scale_signal(on, factor, in, shape, added, y); });
}

void update_rates(Call& call, const Input& input, float alpha, const Array& rates) {
  const InputSignal in = signal_of(call, "input", input, 1);
  const auto state = call.state<float>("rates", rates, Form::ranks(1, 2));
  const RunShape shape = own_run(call, in, state.shape);
  call.run([&](Stream& on) { spike_rate(on, alpha, in, shape, state); });
}

void update_totals(Call& call, const Input& input, const Array& totals) {
  const InputSignal in = signal_of(call, "input", input, 1);
  const auto state = call.state<std::uint64_t>("totals", totals, Form::ranks(1, 2));
  const RunShape shape = own_run(call, in, state.shape);
  call.run([&](Stream& on) { count_spikes(on, in, shape, state); });
}

}  // namespace

void bind_signals(nb::module_& module) {
  nb::class_<Spikes>(module, "Spikes",
                     "Marks uint32 words as spikes, with neuron i at bit i % 32 of word i // 32.\n"
                     "An input without this mark holds float32 values or uint32 counts.")
      .def(
          "__init__",
          [](Spikes* made, const Array& words, const Sizes& neurons) {
            new (made) Spikes{words, listed(neurons)};
          },
          "words"_a, "neurons"_a,
          "`neurons` is how many a row of words holds, or its (channels, height, width).");
  nb::class_<Layer>(module, "Synapses",
                    "Weights, laid out so that only those of inputs that fired are read.")
      .def("__init__", make_synapses, "weights"_a, nb::kw_only(), "context"_a = nb::none(),
           "Copies float32 [neurons, inputs].")
      .def_static("sparse", sparse_synapses, "weights"_a, "row_starts"_a, "columns"_a, "inputs"_a,
                  nb::kw_only(), "context"_a = nb::none(),
                  "Copies a CSR matrix on the CPU: 64-bit row_starts, and 32-bit columns that rise "
                  "in a row.")
      .def("weights", weights_of, nb::kw_only(), "out"_a = nb::none(),
           "The weights as they are now, flat and in their first order. They are NumPy's, unless\n"
           "`out` is given. For NumPy, first synchronize a GPU's stream that changes them.")
      .def_prop_ro(
          "neurons", [](const Layer& self) { return self.object.neurons(); }, "The rows.")
      .def_prop_ro(
          "inputs", [](const Layer& self) { return self.object.inputs(); }, "The columns.");

  def_op(module, "poisson_encode", encode,
         "Spikes as bits, [ticks, ..., words], with the probabilities in rates[..., neurons].",
         "rates"_a, nb::kw_only(), "ticks"_a = 1, "seed"_a = 0, "first_tick"_a = 0,
         "first_sample"_a = 0);
  def_op(module, "synaptic_current", current,
         "weights * input[..., inputs] + bias, over the inputs that are not zero.", "synapses"_a,
         "input"_a, nb::kw_only(), "bias"_a = nb::none());
  def_op(
      module, "spike_conv2d", convolve,
      "The cross-correlation of input[..., channels, height, width] with weights as in PyTorch.\n"
      "`padding` may also be (top, bottom, left, right).",
      "input"_a, "weights"_a, nb::kw_only(), "bias"_a = nb::none(), "groups"_a = 1, "stride"_a = 1,
      "padding"_a = 0, "dilation"_a = 1);
  def_op(module, "spike_pool2d", pool,
         "The sum or the average of each window of input[..., channels, height, width].", "input"_a,
         "taps"_a, nb::kw_only(), "pooling"_a = "sum", "stride"_a = 1, "padding"_a = 0,
         "dilation"_a = 1);
  def_op(module, "scale_signal", scaled,
         "scale * input + addend, which also turns spikes into floats. `scale` may be [neurons].",
         "input"_a, nb::kw_only(), "scale"_a = 1.0, "addend"_a = nb::none());
  def_op(module, "spike_rate", update_rates,
         "On each tick, rates = alpha * rates + (1 - alpha) * input, in place.", "input"_a,
         "alpha"_a, "rates"_a, nb::kw_only());
  def_op(module, "count_spikes", update_totals,
         "Adds the spikes or counts of all the ticks to 64-bit totals, in place.", "input"_a,
         "totals"_a, nb::kw_only());
}

}  // namespace myelin::python
