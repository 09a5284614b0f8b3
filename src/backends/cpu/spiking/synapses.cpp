// The ops that write weights.
#include "backends/cpu/spiking/tiles.hpp"

namespace myelin::cpu {
namespace {

void transpose_weights(const Job& job, const ops::TransposeWeights& op) {
  // A band of columns is one cache line of each row that it reads.
  constexpr std::size_t kBand = 16;
  const auto run = [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin * kBand; first < end * kBand; first += kBand) {
      const std::size_t last = std::min(first + kBand, op.columns);
      for (std::size_t r = 0; r < op.to_pitch; ++r) {
        for (std::size_t c = first; c < last; ++c) {
          op.to[c * op.to_pitch + r] = r < op.rows ? op.from[r * op.from_pitch + c] : 0.0F;
        }
      }
    }
  };
  job.pool.for_ranges(ceil_div(op.columns, kBand), 2 * kBand * op.to_pitch * sizeof(float), run);
}

void advance_traces(const Job& job, const ops::StdpSide& side, std::size_t neurons, float decay) {
  for_each_tile(job, 1, neurons, 2 * sizeof(float), [&]<class Math>(Math, const Tile& tile) {
    TileOf<float> spikes;
    SignalRow({.spikes = side.spikes}, 0, neurons).read(tile, spikes);
    float* const traces = side.traces + tile.first;
    for (std::size_t i = 0; i < tile.count; ++i) {
      traces[i] = with_gpu_nan(Math::fma(decay, traces[i], spikes[i]));
    }
  });
}

/// What one side of a synapse did in this tick, and its new trace.
struct End {
  bool fired;
  float trace;
};

/// At least one end fired.
template <class Math>
float learned(const StdpRule& rule, float w, End pre, End post) {
  float u = choose(post.fired, Math::fma(rule.potentiation, pre.trace, w), w);
  u = choose(pre.fired, Math::fma(-rule.depression, post.trace, u), u);
  const std::uint32_t is_same = Math::at_most(u, w) & std::uint32_t{Math::at_most(w, u)};
  u = choose(Math::less(u, rule.min_weight), rule.min_weight, u);
  u = choose(Math::less(rule.max_weight, u), rule.max_weight, u);
  return choose(is_same, w, with_gpu_nan(u));
}

/// An input that fired changes its whole row, and any other only the neurons that fired.
template <class Math>
void learn_from_input(const ops::Stdp& op, std::size_t input) {
  const StdpRule rule = op.rule;
  const std::size_t neurons = op.synapses.neurons;
  const SignalRow post({.spikes = op.post.spikes}, 0, neurons);
  const float trace = op.pre.traces[input];
  const float* const post_traces = op.post.traces;
  float* const weights = op.synapses.weights + input * op.synapses.pitch();
  if (!has_spike(op.pre.spikes, input)) {
    post.for_each_active(0, neurons, [&](std::size_t i) {
      weights[i] = learned<Math>(rule, weights[i], {false, trace}, {true, post_traces[i]});
    });
    return;
  }
  for (std::size_t first = 0; first < neurons; first += kTileNeurons) {
    const Tile tile{0, first, std::min(kTileNeurons, neurons - first)};
    TileOf<std::uint32_t> fired;
    post.read(tile, fired);
    for (std::size_t i = first; i < first + tile.count; ++i) {
      weights[i] =
          learned<Math>(rule, weights[i], {true, trace}, {fired[i - first] != 0, post_traces[i]});
    }
  }
}

template <class Math>
void learn_at_neuron(const ops::Stdp& op, std::size_t neuron) {
  const ops::Synapses& synapses = op.synapses;
  const End post{has_spike(op.post.spikes, neuron), op.post.traces[neuron]};
  for (std::size_t k = synapses.row_starts[neuron]; k < synapses.row_starts[neuron + 1]; ++k) {
    const std::size_t input = synapses.columns[k];
    const End pre{has_spike(op.pre.spikes, input), op.pre.traces[input]};
    float& weight = synapses.weights[k];
    if (pre.fired || post.fired) weight = learned<Math>(op.rule, weight, pre, post);
  }
}

/// The weights need only the new traces, so those go first.
void stdp(const Job& job, const ops::Stdp& op) {
  const ops::Synapses& synapses = op.synapses;
  advance_traces(job, op.pre, synapses.inputs, op.pre_decay);
  advance_traces(job, op.post, synapses.neurons, op.post_decay);
  if (synapses.inputs == 0 || synapses.neurons == 0) return;
  if (synapses.row_starts == nullptr) {
    for_each(job, synapses.inputs, synapses.pitch(),
             [&]<class Math>(Math, std::size_t input) { learn_from_input<Math>(op, input); });
    return;
  }
  const std::size_t per_neuron = 1 + synapses.row_starts[synapses.neurons] / synapses.neurons;
  for_each(job, synapses.neurons, 4 * sizeof(float) * per_neuron,
           [&]<class Math>(Math, std::size_t neuron) { learn_at_neuron<Math>(op, neuron); });
}

}  // namespace

void add_spiking_synapses(detail::OpTable& table) {
  add_op<ops::TransposeWeights, transpose_weights>(table);
  add_op<ops::Stdp, stdp>(table).variants = kPortableVariant;
}

}  // namespace myelin::cpu
