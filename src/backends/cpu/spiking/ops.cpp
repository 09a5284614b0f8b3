// The ops that take each element of a signal alone, and the family's table.
#include "backends/cpu/spiking/tiles.hpp"
#include "bits/philox.hpp"

namespace myelin::cpu {
namespace {

/// A random word takes about as long as moving this many bytes.
constexpr std::size_t kDrawCost = 32;

void poisson_encode(const Job& job, const ops::PoissonEncode& op) {
  const RunShape& shape = op.shape;
  const auto run = [&]<class Math>(Math, const Tile& tile) {
    const std::size_t sample = tile.row % shape.batch;
    const PoissonStream random = op.random;
    const bits::PhiloxWords counter{
        static_cast<std::uint32_t>(tile.first / 4),
        static_cast<std::uint32_t>(random.first_tick + tile.row / shape.batch),
        static_cast<std::uint32_t>(random.first_sample + sample), detail::kPoissonDraws};
    TileOf<std::uint32_t> draws;
    for (std::size_t i = 0; 4 * i < tile.count; ++i) {
      bits::PhiloxWords words = counter;
      words.x += static_cast<std::uint32_t>(i);
      words = bits::philox(random.seed, words);
      draws[4 * i] = words.x;
      draws[4 * i + 1] = words.y;
      draws[4 * i + 2] = words.z;
      draws[4 * i + 3] = words.w;
    }
    const float* const rates = op.rates + sample * shape.neurons + tile.first;
    std::uint32_t* const spikes = op.spikes + tile.row * spike_words(shape.neurons);
    for (std::size_t first = 0; first < tile.count; first += kSpikesPerWord) {
      spikes[bits::spike_word(tile.first + first)] =
          spike_word_of(neurons_in_word(first, tile.count), [&](std::size_t i) {
            const double limit = Math::mul(rates[first + i], 0x1p32F);
            return draws[first + i] < limit;
          });
    }
  };
  for_each_tile(job, shape.ticks * shape.batch, shape.neurons, kDrawCost, run);
}

void scale_signal(const Job& job, const ops::ScaleSignal& op) {
  const TileParameter scale(op.scale);
  // Adding -0 changes nothing.
  const TileParameter no_addend({.all = -0.0F});
  const auto run = [&]<class Math>(Math, const Tile& tile) {
    TileOf<float> x;
    SignalRow(op.input, tile.row, op.neurons).read(tile, x);
    const std::size_t place = tile.row * op.neurons + tile.first;
    const float* const scales = scale.of(tile);
    const float* const addends = op.addend != nullptr ? op.addend + place : no_addend.of(tile);
    for (std::size_t i = 0; i < tile.count; ++i) {
      x[i] = with_gpu_nan(Math::fma(scales[i], x[i], addends[i]));
    }
    std::copy_n(x.data(), tile.count, op.scaled + place);
  };
  for_each_tile(job, op.rows, op.neurons, 3 * sizeof(float), run);
}

void spike_rate(const Job& job, const ops::SpikeRate& op) {
  const RunShape& shape = op.shape;
  const auto run = [&]<class Math>(Math, const Tile& tile) {
    const float alpha = op.alpha;
    const float rest = Math::add(1, -alpha);
    float* const rates = op.rates + tile.row * shape.neurons + tile.first;
    for (std::size_t row = tile.row; row < shape.ticks * shape.batch; row += shape.batch) {
      TileOf<float> x;
      SignalRow(op.input, row, shape.neurons).read(tile, x);
      for (std::size_t i = 0; i < tile.count; ++i) {
        rates[i] = with_gpu_nan(Math::fma(alpha, rates[i], Math::mul(rest, x[i])));
      }
    }
  };
  for_each_tile(job, shape.batch, shape.neurons, shape.ticks * sizeof(float), run);
}

void count_spikes(const Job& job, const ops::CountSpikes& op) {
  const RunShape shape = op.shape;
  const auto run = [&](auto /*math*/, const Tile& tile) {
    std::uint64_t* const totals = op.totals + tile.row * shape.neurons + tile.first;
    const std::size_t count = tile.count;
    for (std::size_t row = tile.row; row < shape.ticks * shape.batch; row += shape.batch) {
      TileOf<std::uint32_t> counts;
      SignalRow(op.input, row, shape.neurons).read(tile, counts);
      for (std::size_t i = 0; i < count; ++i) totals[i] += counts[i];
    }
  };
  for_each_tile(job, shape.batch, shape.neurons, shape.ticks * sizeof(std::uint32_t), run);
}

void reset_membrane(const Job& job, const ops::ResetMembrane& op) {
  job.pool.for_ranges(op.count, sizeof(float), [&](std::size_t begin, std::size_t end) {
    std::fill(op.membrane + begin, op.membrane + end, op.value);
  });
}

}  // namespace

void add_spiking(detail::OpTable& table) {
  add_op<ops::PoissonEncode, poisson_encode>(table).variants = kPortableVariant;
  add_op<ops::ScaleSignal, scale_signal>(table).variants = kPortableVariant;
  add_op<ops::SpikeRate, spike_rate>(table).variants = kPortableVariant;
  add_op<ops::CountSpikes, count_spikes>(table).variants = kPortableVariant;
  add_op<ops::ResetMembrane, reset_membrane>(table);
  add_spiking_layers(table);
  add_spiking_images(table);
  add_spiking_synapses(table);
}

}  // namespace myelin::cpu
