// torch_spiking.py times the peers, under the same names. The ops change their state, so each row
// checks one more call, from a state that it knows.
#include <algorithm>
#include <array>
#include <bit>

#include <myelin/oracle.hpp>
#include <myelin/spiking.hpp>

#include "bench/gpu.hpp"

namespace myelin::bench {
namespace {

using Floats = std::vector<float>;
using Words = std::vector<std::uint32_t>;

/// Currents within this of 0 make 2% of the default neurons fire on a tick.
constexpr float kDrive = 0.6F;
constexpr float kFiring = 0.02F;
/// The oracle checks the last so many neurons of a large run.
constexpr std::size_t kChecked = 256;

Floats around(float middle, float reach, std::size_t count, std::uint64_t seed) {
  gpu_context();
  Floats values = oracle::Random(seed).uniforms(count);
  for (float& value : values) value = middle + reach * value;
  return values;
}

template <class T>
std::vector<T> last_columns(const std::vector<T>& rows, std::size_t width, std::size_t count) {
  std::vector<T> part;
  for (std::size_t end = width; end <= rows.size(); end += width) {
    part.insert(part.end(), rows.data() + end - count, rows.data() + end);
  }
  return part;
}

struct Population {
  explicit Population(std::size_t neurons)
      : membrane(gpu_context().upload(Floats(neurons))),
        refractory(gpu_context().upload(Words(neurons))),
        spikes(gpu_context().upload(Words(spike_words(neurons)))) {}
  DeviceNeuronState state() {
    return {.membrane = membrane, .refractory = refractory, .spikes = spikes};
  }

  Buffer<float> membrane;
  Buffer<std::uint32_t> refractory;
  Buffer<std::uint32_t> spikes;
};

/// Holds the last neurons' spikes to those that these currents of theirs give from rest.
void require_spikes(const Floats& currents, const RunShape& shape, const Words& spikes) {
  Floats membrane(kChecked);
  Words refractory(kChecked);
  Words due(shape.ticks * spike_words(kChecked));
  oracle::lif_step({}, currents, {kChecked, 1, shape.ticks}, {membrane, refractory}, {due});
  require_bits(due, last_columns(spikes, spike_words(shape.neurons), spike_words(kChecked)));
}

Timing time_poisson(std::size_t neurons) {
  const Floats rates = around(0.5F, 0.5F, neurons, 1);
  const std::size_t bytes = neurons * sizeof(float) + neurons / 8;
  const auto inputs = device_copies(rates, copies_past_cache(bytes));
  auto spikes = gpu_context().allocate<std::uint32_t>(spike_words(neurons));
  Stream stream = gpu_context().create_stream();
  const Timing timing = time_in_graph(stream, bytes, inputs.size(), [&](std::size_t copy) {
    poisson_encode(stream, inputs[copy], {neurons}, {}, spikes);
  });
  require_bits(oracle::poisson_encode(rates, {neurons}, {}), spikes);
  return timing;
}

Timing time_lif(const RunShape& shape) {
  const Floats currents = around(0, kDrive, shape.ticks * shape.neurons, 1);
  const auto input = gpu_context().upload(currents);
  auto spikes = gpu_context().allocate<std::uint32_t>(shape.ticks * spike_words(shape.neurons));
  Population neurons(shape.neurons);
  Stream stream = gpu_context().create_stream();
  const auto run = [&](std::size_t) {
    lif_step(stream, {}, input, shape, neurons.state(), {spikes});
  };
  // Two words of state are read and written for each neuron.
  const std::size_t words = currents.size() + spikes.size() + 4 * shape.neurons;
  const Timing timing = time_in_graph(stream, words * sizeof(float), 1, run);

  neurons = Population(shape.neurons);
  run(0);
  stream.synchronize();
  require_spikes(last_columns(currents, shape.neurons, kChecked), shape,
                 gpu_context().download(spikes));
  return timing;
}

Timing time_recurrent(const RunShape& shape) {
  const std::size_t n = shape.neurons;
  const std::size_t words = spike_words(n);
  const Floats weights = around(0, 0.005F, n * n, 2);
  const Floats currents = around(0, kDrive, shape.ticks * n, 1);
  const Synapses synapses(gpu_context(), {n, n, weights});
  const auto input = gpu_context().upload(currents);
  auto spikes = gpu_context().allocate<std::uint32_t>(shape.ticks * words);
  Population neurons(n);
  Stream stream = gpu_context().create_stream();
  stream.reserve_workspace(spiking_workspace_bytes(shape));
  const auto run = [&](std::size_t) {
    lif_step_recurrent(stream, {}, synapses, input, shape, neurons.state(), {spikes});
  };
  Timing timing = time_in_graph(stream, 0, 1, run);

  neurons = Population(n);
  run(0);
  stream.synchronize();
  const Words fired = gpu_context().download(spikes);
  Words before(words);
  before.insert(before.end(), fired.begin(), fired.end());
  Floats drive = oracle::synaptic_current({kChecked, n, std::span(weights).last(kChecked * n)},
                                          {.spikes = before}, shape.ticks);
  const Floats external = last_columns(currents, n, kChecked);
  std::ranges::transform(drive, external, drive.begin(), oracle::add);
  require_spikes(drive, shape, fired);

  std::size_t count = 0;
  for (const std::uint32_t word : fired) count += static_cast<std::size_t>(std::popcount(word));
  const float share = static_cast<float>(count) / static_cast<float>(currents.size());
  if (share < 0.9F * kFiring) throw std::runtime_error("too few fired: " + std::to_string(share));
  timing.bytes = (count * n + currents.size()) * sizeof(float);
  return timing;
}

Timing time_stdp(std::size_t n) {
  // A call touches about a fifth of the sectors, so it takes more copies to pass the cache.
  const std::size_t copies = copies_past_cache(n * n * sizeof(float) / 5);
  const Floats weights = around(1, 0.5F, n * n, 1);
  Floats pre_traces = around(0.5F, 0.5F, n, 2);
  Floats post_traces = around(0.5F, 0.5F, n, 3);
  const Words pre = oracle::poisson_encode(Floats(n, kFiring), {n}, {4});
  const Words post = oracle::poisson_encode(Floats(n, kFiring), {n}, {5});
  const Context& context = gpu_context();
  std::vector<Synapses> synapses;
  while (synapses.size() < copies) synapses.emplace_back(context, SynapseMatrix{n, n, weights});
  const std::array spikes{context.upload(pre), context.upload(post)};
  std::array traces{context.upload(pre_traces), context.upload(post_traces)};
  Stream stream = context.create_stream();
  const auto run = [&](std::size_t copy) {
    stdp(stream, {}, 1, synapses[copy], {spikes[0], traces[0]}, {spikes[1], traces[1]});
  };
  const auto changed = static_cast<std::size_t>(2 * kFiring * static_cast<float>(n * n));
  const Timing timing = time_in_graph(stream, 2 * changed * sizeof(float), copies, run);

  synapses[0] = Synapses(context, {n, n, weights});
  traces = {context.upload(pre_traces), context.upload(post_traces)};
  run(0);
  stream.synchronize();
  require_bits(oracle::stdp({}, 1, {n, n, weights}, {pre, pre_traces}, {post, post_traces}),
               synapses[0].weights(context));
  return timing;
}

}  // namespace

void add_spiking_rows() {
  add_row("spiking/poisson/16777216/myelin", [] { return time_poisson(std::size_t{1} << 24); });
  add_row("spiking/lif/1048576x256/myelin", [] { return time_lif({1 << 20, 1, 256}); });
  add_row("spiking/recurrent/4096x1000/myelin", [] { return time_recurrent({4096, 1, 1000}); });
  add_row("spiking/recurrent/16384x1000/myelin", [] { return time_recurrent({16384, 1, 1000}); });
  add_row("spiking/stdp/4096x4096/myelin", [] { return time_stdp(4096); });
}

}  // namespace myelin::bench
