#include <myelin/spiking.hpp>

#include "c/boundary.hpp"

using namespace myelin;
using namespace myelin::c;

namespace {

RunShape native(myelin_run_shape shape) { return {shape.neurons, shape.batch, shape.ticks}; }

DeviceSignal native(const myelin_signal& signal) {
  return {view(signal.spikes), view(signal.counts), view(signal.values)};
}

DevicePerNeuron native(const myelin_per_neuron& given) {
  if (given.each.data == nullptr && given.each.size == 0) return given.all;
  return view(given.each);
}

DeviceLif native(const myelin_lif& lif) {
  const FiringRule rule{choice(lif.reset_rule, ResetRule::SnnTorch, "the reset rule"),
                        lif.refractory_ticks, lif.strict, lif.multi_spike, lif.floor};
  return {native(lif.decay), native(lif.threshold), native(lif.reset),
          native(lif.gain),  native(lif.bias),      rule};
}

/// Either way, since both languages name the fields alike.
template <class To, class From>
To gif_as(const From& gif) {
  return {gif.decay,
          gif.gain,
          gif.threshold,
          gif.reset_share,
          gif.adaptation_decay,
          gif.adaptation_current,
          gif.adaptation_threshold,
          gif.refractory_ticks};
}

template <class To, class From>
To rule_as(const From& rule) {
  return {rule.potentiation, rule.depression, rule.pre_tau,
          rule.post_tau,     rule.min_weight, rule.max_weight};
}

Gif native(const myelin_gif& gif) { return gif_as<Gif>(gif); }

DeviceNeuronState native(const myelin_neuron_state& state) {
  return {view(state.membrane), view(state.refractory), view(state.adaptation), view(state.spikes)};
}

DeviceRecording native(const myelin_recording& recording) {
  return {view(recording.spikes), view(recording.counts), view(recording.membranes)};
}

PoissonStream native(myelin_poisson_stream random) {
  return {random.seed, random.first_tick, random.first_sample};
}

DeviceStdpSide native(const myelin_stdp_side& side) {
  return {view(side.spikes), view(side.traces)};
}

WindowAxis native(const myelin_window_axis& axis) {
  return {axis.size, axis.taps, axis.stride, axis.pad_before, axis.pad_after, axis.dilation};
}

ImageWindows native(const myelin_image_windows& windows) {
  return {windows.channels, native(windows.y), native(windows.x)};
}

Convolution native(const myelin_convolution& convolution) {
  return {native(convolution.windows), convolution.filters, convolution.groups};
}

const Synapses& native(const myelin_synapses* synapses) {
  return object<const Synapses>(synapses, "the handle of the synapses");
}

}  // namespace

myelin_lif myelin_default_lif() {
  const Lif lif;
  return {.decay = {lif.decay.all, {}},
          .threshold = {lif.threshold.all, {}},
          .reset = {lif.reset.all, {}},
          .gain = {lif.gain.all, {}},
          .bias = {lif.bias.all, {}},
          .reset_rule = static_cast<myelin_reset_rule>(lif.rule.reset),
          .refractory_ticks = lif.rule.refractory_ticks,
          .floor = lif.rule.floor,
          .strict = lif.rule.strict,
          .multi_spike = lif.rule.multi_spike};
}

myelin_gif myelin_default_gif() { return gif_as<myelin_gif>(Gif()); }

myelin_stdp_rule myelin_default_stdp_rule() { return rule_as<myelin_stdp_rule>(StdpRule()); }

myelin_status myelin_synapses_from_host(const myelin_context* context, myelin_f32_in weights,
                                        size_t neurons, size_t inputs, myelin_u64_in row_starts,
                                        myelin_u32_in columns, myelin_synapses** synapses) {
  return create(__func__, synapses, [&] {
    return Synapses(native(context), {neurons, inputs, host(weights, "weights"),
                                      host(row_starts, "row_starts"), host(columns, "columns")});
  });
}

myelin_status myelin_synapses_from_device(myelin_stream* stream, myelin_f32_in weights,
                                          size_t neurons, size_t inputs,
                                          myelin_synapses** synapses) {
  return create(__func__, synapses,
                [&] { return Synapses(native(stream), view(weights), neurons, inputs); });
}

myelin_status myelin_synapses_copy_weights(myelin_stream* stream, const myelin_synapses* synapses,
                                           myelin_f32_out weights) {
  return on_stream(__func__, stream,
                   [&](Stream& on) { native(synapses).copy_weights(on, view(weights)); });
}

void myelin_synapses_destroy(myelin_synapses* synapses) { destroy<Synapses>(synapses); }

myelin_status myelin_poisson_encode(myelin_stream* stream, myelin_f32_in rates,
                                    myelin_run_shape shape, myelin_poisson_stream random,
                                    myelin_u32_out spikes) {
  return on_stream(__func__, stream, [&](Stream& on) {
    poisson_encode(on, view(rates), native(shape), native(random), view(spikes));
  });
}

myelin_status myelin_lif_step(myelin_stream* stream, myelin_lif lif, myelin_f32_in currents,
                              myelin_run_shape shape, myelin_neuron_state state,
                              myelin_recording recording) {
  return on_stream(__func__, stream, [&](Stream& on) {
    lif_step(on, native(lif), view(currents), native(shape), native(state), native(recording));
  });
}

myelin_status myelin_lif_step_weighted(myelin_stream* stream, myelin_lif lif,
                                       const myelin_synapses* synapses, myelin_signal input,
                                       myelin_run_shape shape, myelin_neuron_state state,
                                       myelin_recording recording) {
  return on_stream(__func__, stream, [&](Stream& on) {
    lif_step_weighted(on, native(lif), native(synapses), native(input), native(shape),
                      native(state), native(recording));
  });
}

myelin_status myelin_lif_step_recurrent(myelin_stream* stream, myelin_lif lif,
                                        const myelin_synapses* synapses, myelin_f32_in currents,
                                        myelin_run_shape shape, myelin_neuron_state state,
                                        myelin_recording recording) {
  return on_stream(__func__, stream, [&](Stream& on) {
    lif_step_recurrent(on, native(lif), native(synapses), view(currents), native(shape),
                       native(state), native(recording));
  });
}

myelin_status myelin_gif_step(myelin_stream* stream, myelin_gif gif,
                              const myelin_synapses* synapses, myelin_signal input,
                              myelin_f32_in currents, myelin_run_shape shape,
                              myelin_neuron_state state, myelin_recording recording) {
  return on_stream(__func__, stream, [&](Stream& on) {
    gif_step(on, native(gif), native(synapses), native(input), view(currents), native(shape),
             native(state), native(recording));
  });
}

myelin_status myelin_synaptic_current(myelin_stream* stream, const myelin_synapses* synapses,
                                      myelin_signal input, size_t rows, myelin_f32_in bias,
                                      myelin_f32_out currents) {
  return on_stream(__func__, stream, [&](Stream& on) {
    synaptic_current(on, native(synapses), native(input), rows, view(bias), view(currents));
  });
}

myelin_status myelin_spike_conv2d(myelin_stream* stream, myelin_convolution convolution,
                                  myelin_f32_in weights, myelin_signal input, size_t rows,
                                  myelin_f32_in bias, myelin_f32_out currents) {
  return on_stream(__func__, stream, [&](Stream& on) {
    spike_conv2d(on, native(convolution), view(weights), native(input), rows, view(bias),
                 view(currents));
  });
}

myelin_status myelin_spike_pool2d(myelin_stream* stream, myelin_image_windows windows,
                                  myelin_pooling pooling, myelin_signal input, size_t rows,
                                  myelin_f32_out pooled) {
  return on_stream(__func__, stream, [&](Stream& on) {
    spike_pool2d(on, native(windows), choice(pooling, Pooling::Average, "the pooling"),
                 native(input), rows, view(pooled));
  });
}

myelin_status myelin_scale_signal(myelin_stream* stream, myelin_per_neuron scale,
                                  myelin_signal input, myelin_run_shape shape, myelin_f32_in addend,
                                  myelin_f32_out scaled) {
  return on_stream(__func__, stream, [&](Stream& on) {
    scale_signal(on, native(scale), native(input), native(shape), view(addend), view(scaled));
  });
}

myelin_status myelin_spike_rate(myelin_stream* stream, float alpha, myelin_signal input,
                                myelin_run_shape shape, myelin_f32_out rates) {
  return on_stream(__func__, stream, [&](Stream& on) {
    spike_rate(on, alpha, native(input), native(shape), view(rates));
  });
}

myelin_status myelin_count_spikes(myelin_stream* stream, myelin_signal input,
                                  myelin_run_shape shape, myelin_u64_out totals) {
  return on_stream(__func__, stream, [&](Stream& on) {
    count_spikes(on, native(input), native(shape), view(totals));
  });
}

myelin_status myelin_reset_membrane(myelin_stream* stream, myelin_f32_out membrane, float value) {
  return on_stream(__func__, stream,
                   [&](Stream& on) { reset_membrane(on, view(membrane), value); });
}

myelin_status myelin_stdp(myelin_stream* stream, myelin_stdp_rule rule, float dt,
                          myelin_synapses* synapses, myelin_stdp_side pre, myelin_stdp_side post) {
  return on_stream(__func__, stream, [&](Stream& on) {
    stdp(on, rule_as<StdpRule>(rule), dt, object<Synapses>(synapses, "the handle of the synapses"),
         native(pre), native(post));
  });
}

myelin_status myelin_spiking_workspace_bytes(myelin_run_shape shape, size_t* bytes) {
  return give(__func__, bytes, [&] { return spiking_workspace_bytes(native(shape)); });
}
