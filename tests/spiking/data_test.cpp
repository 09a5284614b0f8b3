// Published weights and traces, through the ops alone.
#include <algorithm>
#include <bit>
#include <cmath>
#include <fstream>

#include "props/spiking/layer.hpp"
#include "support/catch.hpp"

namespace myelin::test {
namespace {

constexpr std::size_t kNeurons = 16;

/// Spikenaut's numbers: Q8.8, in hex.
Floats read_codes(const char* name, std::size_t count) {
  std::ifstream file(data_folder() / "snn" / name);
  Floats values;
  for (std::uint16_t code = 0; file >> std::hex >> code;) {
    values.push_back(static_cast<float>(static_cast<std::int16_t>(code)) / 256);
  }
  REQUIRE(values.size() == count);
  return values;
}

/// From rest, and compared with the oracle at every tick.
Activity run(const Layer& layer) {
  const Activity activity = layer.run(layer.at_rest());
  CHECK(difference(layer.run_oracle(layer.at_rest()), activity).empty());
  return activity;
}

using Totals = std::vector<std::uint64_t>;

Totals totals_of(const Words& spikes, std::size_t ticks) {
  Totals totals(kNeurons);
  count_spikes(context(), {.spikes = spikes}, {kNeurons, 1, ticks}, totals);
  return totals;
}

Totals all_but_6_to_9(std::uint64_t spikes) {
  Totals totals(kNeurons, spikes);
  std::fill_n(totals.begin() + 6, 4, 0);
  return totals;
}

TEST_CASE("Spikenaut's weights under the default neuron give 396 spikes") {
  constexpr std::size_t kTicks = 128;
  Floats rates{0.35F, 0.5F, 0.3F, 0.6F, 0.45F};
  rates.resize(kNeurons);
  oracle::Random random(68);
  Words fired(kTicks * kNeurons);
  for (std::size_t i = 0; i < fired.size(); ++i) fired[i] = random.unit() < rates[i % kNeurons];
  const Layer layer{.model = Model::Weighted,
                    .shape = {kNeurons, 1, kTicks},
                    .matrix = {kNeurons, kNeurons, read_codes("parameters_weights.mem", 256)},
                    .input = {.spikes = spikes_of(fired, kNeurons)}};
  CHECK(totals_of(layer.input.spikes, kTicks) ==
        Totals{43, 66, 34, 85, 63, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});

  const Activity activity = run(layer);
  CHECK(totals_of(activity.spikes, kTicks) == all_but_6_to_9(33));
  CHECK(std::bit_cast<std::uint32_t>(activity.membrane[6]) == 0xC13C79BF);
  CHECK(std::bit_cast<std::uint32_t>(activity.membrane[9]) == 0xC09ADDE9);
}

TEST_CASE("Spikenaut's own dynamics give 576 spikes") {
  constexpr std::size_t kTicks = 96;
  constexpr std::size_t kInputs = kNeurons + 1;
  Layer layer{.model = Model::Weighted,
              .shape = {kNeurons, 1, kTicks},
              .matrix = {kNeurons, kInputs},
              .decays = read_codes("parameters_decay.mem", kNeurons),
              .thresholds = read_codes("parameters.mem", kNeurons),
              .uniform = {.rule = {.refractory_ticks = 0}}};
  const Floats weights = read_codes("parameters_weights.mem", 256);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    layer.matrix.weights.push_back(weights[i]);
    if (i % kNeurons == kNeurons - 1) layer.matrix.weights.push_back(i / kNeurons < 12 ? 0 : 0.05F);
  }
  Floats levels{0.8F, 0.5F, 0.3F, 0.6F, 0.45F};
  levels.resize(kNeurons);
  for (std::size_t tick = 0; tick < kTicks; ++tick) {
    for (std::size_t j = 0; j < kNeurons; ++j) {
      layer.input.values.push_back((tick + j) % 4 == 0 ? levels[j] / 2 : levels[j]);
    }
    layer.input.values.push_back(1);
  }
  const Activity activity = run(layer);
  const Totals totals = totals_of(activity.spikes, kTicks);
  CHECK(totals == all_but_6_to_9(48));

  const Floats by_neuron = read_codes("parameters_output_weights.mem", 3 * kNeurons);
  OwnedMatrix readout{3, kNeurons, by_neuron};
  for (std::size_t i = 0; i < by_neuron.size(); ++i) {
    readout.weights[i % 3 * kNeurons + i / 3] = by_neuron[i];
  }
  const OwnedSignal counts{.counts = {totals.begin(), totals.end()}};
  CHECK(synaptic_current(context(), Synapses(context(), readout), counts, 1) ==
        Floats{143.625, 102, 20.625});
}

TEST_CASE("one LIF neuron follows Norse's trace") {
  std::ifstream file(data_folder() / "snn" / "lif_norse.csv");
  Layer layer{
      .shape = {1, 1, 1000},
      .uniform = {
          .decay = 0.96F, .threshold = 0.1F, .gain = 0.04F, .rule = {.refractory_ticks = 0}}};
  std::vector<double> voltages;
  Words spikes;
  char comma = 0;
  for (double input = 0, voltage = 0, spike = 0;
       file >> input >> comma >> voltage >> comma >> spike;) {
    layer.currents.push_back(static_cast<float>(input));
    voltages.push_back(voltage);
    spikes.push_back(static_cast<std::uint32_t>(spike));
  }
  REQUIRE(spikes.size() == layer.shape.ticks);
  const Activity activity = run(layer);
  CHECK(spike_ticks(activity) == std::vector<std::size_t>{460, 510, 710, 760});
  CHECK(difference(spikes, activity.spikes).empty());
  CHECK(std::ranges::equal(voltages, activity.membranes,
                           [](double a, double b) { return std::abs(a - b) <= 1e-6; }));
}

}  // namespace
}  // namespace myelin::test
