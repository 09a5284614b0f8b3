// The ops that make a signal, or take each of its elements alone. Each has one right answer.
#include <array>

#include <myelin/philox_constants.hpp>

#include "spec/reals.hpp"
#include "spec/sizes.hpp"
#include "spec/spiking/sums.hpp"
#include "spec/text.hpp"

namespace myelin::spec {
namespace {

/// Philox4x32-10 as a Feistel network: each half is multiplied, and feeds the other.
std::array<std::uint32_t, 4> random_words(std::uint64_t seed, std::array<std::uint32_t, 4> words) {
  constexpr std::array kMultipliers{detail::kPhiloxMultiplier0, detail::kPhiloxMultiplier1};
  constexpr std::array kKeySteps{detail::kPhiloxKeyStep0, detail::kPhiloxKeyStep1};
  for (std::uint32_t round = 0; round < detail::kPhiloxRounds; ++round) {
    const std::array<std::uint32_t, 4> old = words;
    for (std::size_t half = 0; half < 2; ++half) {
      const std::uint64_t key = (seed >> (32 * half)) + std::uint64_t{round} * kKeySteps[half];
      const std::uint64_t product = std::uint64_t{kMultipliers[1 - half]} * old[2 - 2 * half];
      words[2 * half] = static_cast<std::uint32_t>((product >> 32) ^ old[2 * half + 1] ^ key);
      words[2 * half + 1] = static_cast<std::uint32_t>(product);
    }
  }
  return words;
}

/// How many of the 2^32 random words lie below rate * 2^32.
std::uint64_t firing_words(float rate) {
  if (kind_of(rate) == Kind::Nan || rank_of(rate) <= 0) return 0;
  if (rank_of(rate) >= rank_of(1)) return std::uint64_t{1} << 32;
  return ((value_of(rate) - 1) >> (-32 - kUnitExponent)).convert_to<std::uint64_t>() + 1;
}

}  // namespace

std::optional<Violation> check_poisson_encode(std::span<const float> rates, const RunShape& shape,
                                              const PoissonStream& random,
                                              std::span<const std::uint32_t> spikes) {
  const std::size_t words = spike_words(shape.neurons);
  require_input({"rates", rates.size(), shape.batch, shape.neurons});
  require_output({"spikes", spikes.size(), rows_of(shape), words});
  for (std::size_t w = 0; w < spikes.size(); ++w) {
    const std::size_t tick = w / words / shape.batch;
    const std::size_t sample = w / words % shape.batch;
    std::array<std::uint32_t, 4> draws{};
    std::uint32_t due = 0;
    for (std::size_t bit = 0, i = w % words * 32; bit < 32 && i < shape.neurons; ++bit, ++i) {
      if (i % 4 == 0) {
        draws = random_words(random.seed, {static_cast<std::uint32_t>(i / 4),
                                           static_cast<std::uint32_t>(random.first_tick + tick),
                                           static_cast<std::uint32_t>(random.first_sample + sample),
                                           detail::kPoissonDraws});
      }
      if (draws[i % 4] < firing_words(rates[sample * shape.neurons + i])) due |= 1U << bit;
    }
    if (spikes[w] != due) return violation("spikes", w, hex(spikes[w]), hex(due));
  }
  return std::nullopt;
}

std::optional<Violation> check_scale_signal(const PerNeuron& scale, const Signal& input,
                                            const RunShape& shape, std::span<const float> addend,
                                            std::span<const float> scaled) {
  const std::size_t rows = rows_of(shape);
  require_signal(input, rows, shape.neurons);
  if (!addend.empty()) require_input({"addend", addend.size(), rows, shape.neurons});
  require_output({"scaled", scaled.size(), rows, shape.neurons});
  const std::vector<float> scales = spelled_out("scale", scale, shape.neurons);
  for (std::size_t row = 0, k = 0; row < rows; ++row) {
    const std::vector<float> x = row_of(input, row, shape.neurons);
    for (std::size_t i = 0; i < x.size(); ++i, ++k) {
      const float due = nearest_fma(scales[i], x[i], addend.empty() ? 0 : addend[k]);
      if (!is_value(scaled[k], due)) return violation("scaled", k, show(scaled[k]), show(due));
    }
  }
  return std::nullopt;
}

std::optional<Violation> check_spike_rate(float alpha, const Signal& input, const RunShape& shape,
                                          std::span<const float> before,
                                          std::span<const float> after) {
  require_signal(input, rows_of(shape), shape.neurons);
  require_input({"the rates before", before.size(), shape.batch, shape.neurons});
  require_output({"rates", after.size(), shape.batch, shape.neurons});
  const float rest = nearest_fma(-1, alpha, 1);
  std::vector<float> due(before.data(), before.data() + after.size());
  for (std::size_t row = 0, k = 0; row < rows_of(shape); ++row) {
    for (const float x : row_of(input, row, shape.neurons)) {
      float& rate = due[k++ % due.size()];
      rate = nearest_fma(alpha, rate, nearest_fma(rest, x, 0));
    }
  }
  for (std::size_t i = 0; i < due.size(); ++i) {
    if (shape.ticks == 0 ? !is_kept(after[i], due[i]) : !is_value(after[i], due[i])) {
      return violation("rates", i, show(after[i]), show(due[i]));
    }
  }
  return std::nullopt;
}

std::optional<Violation> check_count_spikes(const Signal& input, const RunShape& shape,
                                            std::span<const std::uint64_t> before,
                                            std::span<const std::uint64_t> after) {
  if (!input.values.empty()) throw std::invalid_argument("floats cannot be counted");
  require_signal(input, rows_of(shape), shape.neurons);
  require_input({"the totals before", before.size(), shape.batch, shape.neurons});
  require_output({"totals", after.size(), shape.batch, shape.neurons});
  for (std::size_t k = 0; k < after.size(); ++k) {
    const std::size_t i = k % shape.neurons;
    std::uint64_t due = before[k];
    for (std::size_t row = k / shape.neurons; row < rows_of(shape); row += shape.batch) {
      due += input.spikes.empty() ? input.counts[row * shape.neurons + i]
                                  : bit_of(input.spikes, row * spike_words(shape.neurons) * 32 + i);
    }
    if (after[k] != due) {
      return violation("totals", k, std::to_string(after[k]), std::to_string(due));
    }
  }
  return std::nullopt;
}

}  // namespace myelin::spec
