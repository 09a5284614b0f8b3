// The ops that make a signal, or take each of its elements alone.
#include <myelin/oracle/floats.hpp>
#include <myelin/oracle/philox.hpp>
#include <myelin/oracle/spiking.hpp>
#include <myelin/philox_constants.hpp>

#include "oracle/sizes.hpp"
#include "oracle/spiking/arrays.hpp"

namespace myelin::oracle {

bool poisson_fires(float rate, std::uint32_t draw) {
  // Doubles hold both sides exactly, in any mode of the FPU.
  return less(0, rate) && static_cast<double>(draw) < static_cast<double>(rate) * 0x1p32;
}

std::vector<std::uint32_t> poisson_encode(std::span<const float> rates, const RunShape& shape,
                                          const PoissonStream& random) {
  constexpr std::uint64_t kCounterValues = std::uint64_t{1} << 32;
  require(shape.ticks <= kCounterValues - random.first_tick, "a run ends before tick 2^32");
  require(shape.batch <= kCounterValues - random.first_sample, "a batch ends before sample 2^32");
  require(shape.neurons <= 4 * kCounterValues, "the limit is 2^34 neurons");
  require_size("rates", rates.size(), shape.batch, shape.neurons);
  const std::size_t words = spike_words(shape.neurons);
  std::vector<std::uint32_t> spikes(checked_product("spikes", rows_of(shape), words));
  for (std::size_t row = 0; row < rows_of(shape); ++row) {
    const std::size_t sample = row % shape.batch;
    std::array<std::uint32_t, 4> counter{
        0, static_cast<std::uint32_t>(random.first_tick + row / shape.batch),
        static_cast<std::uint32_t>(random.first_sample + sample), detail::kPoissonDraws};
    std::array<std::uint32_t, 4> draws{};
    std::vector<std::uint32_t> counts(shape.neurons);
    for (std::size_t i = 0; i < shape.neurons; ++i) {
      counter[0] = static_cast<std::uint32_t>(i / 4);
      if (i % 4 == 0) draws = philox(random.seed, counter);
      counts[i] = poisson_fires(rates[sample * shape.neurons + i], draws[i % 4]) ? 1 : 0;
    }
    store_spikes(counts, std::span(spikes).subspan(row * words));
  }
  return spikes;
}

std::vector<float> scale_signal(const PerNeuron& scale, const Signal& input, const RunShape& shape,
                                std::span<const float> addend) {
  const std::size_t rows = rows_of(shape);
  require_per_neuron("scale", scale, shape.neurons);
  require_signal(input, rows, shape.neurons);
  if (!addend.empty()) require_size("addend", addend.size(), rows, shape.neurons);
  std::vector<float> scaled(rows * shape.neurons);
  for (std::size_t row = 0; row < rows; ++row) {
    const std::vector<float> x = values_in_row(input, row, shape.neurons);
    for (std::size_t i = 0; i < x.size(); ++i) {
      const std::size_t place = row * x.size() + i;
      const float factor = of_neuron(scale, i);
      scaled[place] = addend.empty() ? mul(factor, x[i]) : fma(factor, x[i], addend[place]);
    }
  }
  return scaled;
}

void spike_rate(float alpha, const Signal& input, const RunShape& shape, std::span<float> rates) {
  require_signal(input, rows_of(shape), shape.neurons);
  require_size("rates", rates.size(), shape.batch, shape.neurons);
  for (std::size_t row = 0; row < rows_of(shape); ++row) {
    const std::vector<float> x = values_in_row(input, row, shape.neurons);
    for (std::size_t i = 0; i < x.size(); ++i) {
      float& rate = rates[row % shape.batch * x.size() + i];
      rate = fma(alpha, rate, mul(add(1.0F, -alpha), x[i]));
    }
  }
}

void count_spikes(const Signal& input, const RunShape& shape, std::span<std::uint64_t> totals) {
  require(input.values.empty(), "only spikes and counts can be counted");
  require_signal(input, rows_of(shape), shape.neurons);
  require_size("totals", totals.size(), shape.batch, shape.neurons);
  for (std::size_t row = 0; row < rows_of(shape); ++row) {
    for (std::size_t i = 0; i < shape.neurons; ++i) {
      std::uint64_t& total = totals[row % shape.batch * shape.neurons + i];
      if (!input.counts.empty()) {
        total += input.counts[row * shape.neurons + i];
      } else if (spike_at(input.spikes.subspan(row * spike_words(shape.neurons)), i)) {
        ++total;
      }
    }
  }
}

}  // namespace myelin::oracle
