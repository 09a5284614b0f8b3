// The calls that make, scale or sum up a signal, neuron by neuron.
#include <myelin/oracle/floats.hpp>

#include "ops/spiking/call.hpp"

namespace myelin {
namespace {

using detail::refuse;
using detail::SpikingCall;

template <class Where, class Floats, class Result>
void encode(Where& where, Floats rates, const RunShape& shape, const PoissonStream& random,
            Result spikes) {
  constexpr std::size_t kCounters = std::size_t{1} << 32;
  SpikingCall call("poisson_encode", where);
  const std::size_t words = call.rows(shape) * spike_words(shape.neurons);
  if (shape.neurons > 4 * kCounters) {
    refuse(call.op(), ": there are ", shape.neurons, " neurons, but the limit is 2^34");
  }
  if (random.first_tick + shape.ticks > kCounters) {
    refuse(call.op(), ": first_tick + ticks is past the limit of 2^32");
  }
  if (random.first_sample + shape.batch > kCounters) {
    refuse(call.op(), ": first_sample + batch is past the limit of 2^32");
  }
  call.finish(words != 0, ops::PoissonEncode{call.bind("rates", rates, shape.batch * shape.neurons),
                                             shape, random, call.output("spikes", spikes, words)});
}

template <class Where, template <class> class Array, class Floats, class Result>
void scale_rows(Where& where, const BasicPerNeuron<Array>& scale, const BasicSignal<Array>& input,
                const RunShape& shape, Floats addend, Result scaled, bool in_place) {
  SpikingCall call("scale_signal", where);
  const std::size_t rows = call.rows(shape);
  const std::size_t count = rows * shape.neurons;
  if (in_place) detail::require_size(call.op(), "addend", addend.size(), count);
  ops::ScaleSignal op{call.per_neuron("scale", scale, shape.neurons),
                      call.signal(input, rows, shape.neurons),
                      shape.neurons,
                      rows,
                      call.optional("addend", addend, in_place ? 0 : count),
                      call.output("scaled", scaled, count)};
  if (in_place) op.addend = op.scaled;
  call.finish(count != 0, op);
}

template <class Where, template <class> class Array, class Floats>
void filter(Where& where, float alpha, const BasicSignal<Array>& input, const RunShape& shape,
            Floats rates) {
  SpikingCall call("spike_rate", where);
  const std::size_t rows = call.rows(shape);
  call.finish(rows * shape.neurons != 0,
              ops::SpikeRate{alpha, call.signal(input, rows, shape.neurons), shape,
                             call.bind("rates", rates, shape.batch * shape.neurons)});
}

template <class Where, template <class> class Array, class Totals>
void count(Where& where, const BasicSignal<Array>& input, const RunShape& shape, Totals totals) {
  SpikingCall call("count_spikes", where);
  if (!input.values.empty()) refuse(call.op(), ": input must be spikes or counts, not values");
  const std::size_t rows = call.rows(shape);
  call.finish(rows * shape.neurons != 0,
              ops::CountSpikes{call.signal(input, rows, shape.neurons), shape,
                               call.bind("totals", totals, shape.batch * shape.neurons)});
}

template <class Where, class Floats>
void reset(Where& where, Floats membrane, float value) {
  SpikingCall call("reset_membrane", where);
  const std::size_t size = detail::element_count(call.op(), "membrane", 1, membrane.size());
  call.finish(size != 0, ops::ResetMembrane{call.output("membrane", membrane, size), size,
                                            oracle::flush(value)});
}

}  // namespace

std::vector<std::uint32_t> poisson_encode(const Context& context, std::span<const float> rates,
                                          const RunShape& shape, const PoissonStream& random) {
  std::vector<std::uint32_t> spikes;
  encode(context, rates, shape, random, &spikes);
  return spikes;
}
void poisson_encode(Stream& stream, View<const float> rates, const RunShape& shape,
                    const PoissonStream& random, View<std::uint32_t> spikes) {
  encode(stream, rates, shape, random, spikes);
}

std::vector<float> scale_signal(const Context& context, const PerNeuron& scale, const Signal& input,
                                const RunShape& shape, std::span<const float> addend) {
  std::vector<float> scaled;
  scale_rows(context, scale, input, shape, addend, &scaled, false);
  return scaled;
}
void scale_signal(Stream& stream, const DevicePerNeuron& scale, const DeviceSignal& input,
                  const RunShape& shape, View<const float> addend, View<float> scaled) {
  scale_rows(stream, scale, input, shape, addend, scaled,
             !addend.empty() && addend.data() == scaled.data());
}

void spike_rate(const Context& context, float alpha, const Signal& input, const RunShape& shape,
                std::span<float> rates) {
  filter(context, alpha, input, shape, rates);
}
void spike_rate(Stream& stream, float alpha, const DeviceSignal& input, const RunShape& shape,
                View<float> rates) {
  filter(stream, alpha, input, shape, rates);
}

void count_spikes(const Context& context, const Signal& input, const RunShape& shape,
                  std::span<std::uint64_t> totals) {
  count(context, input, shape, totals);
}
void count_spikes(Stream& stream, const DeviceSignal& input, const RunShape& shape,
                  View<std::uint64_t> totals) {
  count(stream, input, shape, totals);
}

void reset_membrane(const Context& context, std::span<float> membrane, float value) {
  reset(context, membrane, value);
}
void reset_membrane(Stream& stream, View<float> membrane, float value) {
  reset(stream, membrane, value);
}

}  // namespace myelin
