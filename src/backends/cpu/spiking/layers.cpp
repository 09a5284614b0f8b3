// Populations and layers. A thread takes a tile of one sample through all its ticks, unless the
// layer is recurrent.
#include "backends/cpu/spiking/neurons.hpp"

namespace myelin::cpu {
namespace {

using Model = ops::LayerStep::Model;

/// A neuron's tick takes about as long as moving this many bytes.
constexpr std::size_t kTickCost = 16;

void lif_step(const Job& job, const ops::LifStep& op) {
  const LifParameters lif(op.lif);
  const RunShape& shape = op.shape;
  const auto run = [&]<class Math>(Math, const Tile& tile) {
    NeuronTile<Math> neurons(op.state, tile, shape.neurons);
    for (std::size_t row = tile.row; row < shape.ticks * shape.batch; row += shape.batch) {
      neurons.tick(lif, op.currents + neurons.place(row));
      neurons.record(op.recording, row);
    }
    neurons.store(op.state);
  };
  for_each_tile(job, shape.batch, shape.neurons, shape.ticks * kTickCost, run);
}

template <class Math>
void sum_inputs(const ops::Synapses& synapses, const SignalRow& input, const Tile& tile,
                TileOf<float>& sums) {
  if (synapses.row_starts == nullptr) {
    std::fill_n(sums.data(), tile.count, 0.0F);
    input.for_each_active(0, synapses.inputs, [&](std::size_t j) {
      const float x = input.at(j);
      const float* const weights = synapses.weights + j * synapses.pitch() + tile.first;
      for (std::size_t i = 0; i < tile.count; ++i) sums[i] = Math::fma(weights[i], x, sums[i]);
    });
    return;
  }
  const std::uint64_t* const starts = synapses.row_starts + tile.first;
  for (std::size_t i = 0; i < tile.count; ++i) {
    float sum = 0;
    for (std::size_t k = starts[i]; k < starts[i + 1]; ++k) {
      const float x = input.at(synapses.columns[k]);
      if (!is_silent(x)) sum = Math::fma(synapses.weights[k], x, sum);
    }
    sums[i] = sum;
  }
}

/// Of one neuron's tick, if about a quarter of the inputs fire.
std::size_t cost_of(const ops::Synapses& synapses) {
  if (synapses.row_starts == nullptr) return kTickCost + synapses.inputs;
  return kTickCost * (1 + synapses.row_starts[synapses.neurons] / synapses.neurons);
}

void synaptic_current(const Job& job, const ops::LayerStep& op) {
  const TileParameter bias(op.lif.bias);
  const auto run = [&]<class Math>(Math, const Tile& tile) {
    TileOf<float> sums;
    sum_inputs<Math>(op.synapses, {op.input, tile.row, op.synapses.inputs}, tile, sums);
    const float* const biases = bias.of(tile);
    float* const currents = op.recording.membranes + tile.row * op.shape.neurons + tile.first;
    for (std::size_t i = 0; i < tile.count; ++i) {
      currents[i] = with_gpu_nan(Math::add(sums[i], biases[i]));
    }
  };
  for_each_tile(job, op.shape.batch, op.shape.neurons, cost_of(op.synapses), run);
}

/// Runs the ticks from `begin` to `end`. A recurrent layer has one, whose spikes go to `next`.
void run_ticks(const Job& job, const ops::LayerStep& op, const LifParameters& lif,
               std::size_t begin, std::size_t end, std::uint32_t* next) {
  // Adding -0 changes nothing.
  static const TileParameter no_currents({.all = -0.0F});
  const RunShape& shape = op.shape;
  const auto run = [&]<class Math>(Math, const Tile& tile) {
    NeuronTile<Math> neurons(op.state, tile, shape.neurons);
    TileOf<float> sums;
    for (std::size_t tick = begin; tick < end; ++tick) {
      const std::size_t row = tick * shape.batch + tile.row;
      const SignalRow input = op.is_recurrent()
                                  ? SignalRow({.spikes = op.state.spikes}, tile.row, shape.neurons)
                                  : SignalRow(op.input, row, op.synapses.inputs);
      sum_inputs<Math>(op.synapses, input, tile, sums);
      const float* const currents =
          op.currents != nullptr ? op.currents + neurons.place(row) : no_currents.of(tile);
      if (op.model == Model::Gif) {
        neurons.tick(op.gif, sums.data(), currents);
      } else {
        for (std::size_t i = 0; i < tile.count; ++i) sums[i] = Math::add(sums[i], currents[i]);
        neurons.tick(lif, sums.data());
      }
      neurons.record(op.recording, row);
    }
    if (op.is_recurrent()) neurons.store_spikes(next, tile.row);
    neurons.store(op.state);
  };
  for_each_tile(job, shape.batch, shape.neurons, (end - begin) * cost_of(op.synapses), run);
}

void layer_step(const Job& job, const ops::LayerStep& op) {
  if (op.model == Model::None) {
    synaptic_current(job, op);
    return;
  }
  const LifParameters lif(op.lif);
  if (!op.is_recurrent()) {
    run_ticks(job, op, lif, 0, op.shape.ticks, nullptr);
    return;
  }
  auto* const next = reinterpret_cast<std::uint32_t*>(job.workspace);
  for (std::size_t tick = 0; tick < op.shape.ticks; ++tick) {
    run_ticks(job, op, lif, tick, tick + 1, next);
    std::copy_n(next, op.shape.batch * spike_words(op.shape.neurons), op.state.spikes);
  }
}

}  // namespace

void add_spiking_layers(detail::OpTable& table) {
  add_op<ops::LifStep, lif_step>(table).variants = kPortableVariant;
  detail::OpEntry& layer = add_op<ops::LayerStep, layer_step>(table);
  layer.variants = kPortableVariant;
  layer.needs_workspace = [](const void* op, int /*variant*/) {
    return static_cast<const ops::LayerStep*>(op)->is_recurrent();
  };
}

}  // namespace myelin::cpu
