// Worked examples and edge cases, with answers that were not computed by myelin.
#include <bit>
#include <cmath>
#include <limits>
#include <set>

#include "props/spiking/layer.hpp"
#include "support/catch.hpp"

namespace myelin::test {
namespace {

using Ticks = std::vector<std::size_t>;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

Floats floats_of(const Words& bits) {
  Floats values;
  for (const std::uint32_t word : bits) values.push_back(std::bit_cast<float>(word));
  return values;
}

Floats first(Floats values, std::size_t count) {
  values.resize(count);
  return values;
}

/// From rest. The oracle must agree.
Activity run(const Layer& layer) {
  const Activity activity = layer.run(layer.at_rest());
  CHECK(difference(layer.run_oracle(layer.at_rest()), activity).empty());
  return activity;
}

Activity drive(const Floats& currents, const Lif& lif = {}) {
  return run({.shape = {1, 1, currents.size()}, .currents = currents, .uniform = lif});
}

TEST_CASE("a LIF neuron under a steady current") {
  const Activity activity = drive(Floats(20, 0.3F));
  CHECK(first(activity.membranes, 4) ==
        floats_of({0x3E99999A, 0x3F0E147B, 0x3F459169, 0x3F74BB9A}));
  CHECK(spike_ticks(activity) == Ticks{4, 11, 18});
}

TEST_CASE("a LIF neuron fires at its threshold, and ignores input while it rests") {
  const Floats at(7, 1.0F);
  const Floats just_below(7, std::bit_cast<float>(0x3F7FFFFF));
  CHECK(spike_ticks(drive(at)) == Ticks{0, 3, 6});
  CHECK(spike_ticks(drive(just_below)) == Ticks{1, 5});
  CHECK(spike_ticks(drive(at, {.rule = {.strict = true}})) == Ticks{1, 5});
}

TEST_CASE("a NaN membrane never fires and stays NaN, and one far below 0 is not raised") {
  const Activity spoiled = drive({kNan, 5, kInfinity});
  CHECK(spike_ticks(spoiled).empty());
  CHECK(difference(Floats(3, kNan), spoiled.membranes).empty());
  CHECK(drive({-1e30F}).membrane == Floats{-1e30F});
}

TEST_CASE("the reset rules part once the membrane passes twice the threshold") {
  const auto with = [](FiringRule rule) {
    rule.refractory_ticks = 0;
    return drive({3.5, 0, 0, -9}, {.decay = 1.0F, .reset = 0.25F, .rule = rule});
  };
  CHECK(with({.reset = ResetRule::ToValue}).membranes == Floats{0.25, 0.25, 0.25, -8.75});
  const Activity plain = with({.reset = ResetRule::Subtract});
  CHECK(plain.counts == Words{1, 1, 1, 0});
  CHECK(plain.membranes == Floats{2.5, 1.5, 0.5, -8.5});
  const Activity early = with({.reset = ResetRule::SnnTorch});
  CHECK(early.counts == Words{1, 1, 0, 0});
  CHECK(early.membranes == Floats{2.5, 1.5, 1.5, -7.5});
  const Activity many = with({.reset = ResetRule::Subtract, .multi_spike = true, .floor = -1});
  CHECK(many.counts == Words{3, 0, 0, 0});
  CHECK(many.spikes == Words{1, 0, 0, 0});
  CHECK(many.membranes == Floats{0.5, 0.5, 0.5, -1});
  CHECK(drive({kInfinity}, {.rule = {.multi_spike = true}}).counts == Words{kMostSpikesAtOnce});
}

TEST_CASE("a GIF neuron under a steady input") {
  const Layer layer{.model = Model::Gif,
                    .shape = {1, 1, 30},
                    .matrix = {1, 1, widen_halves(std::vector<std::uint16_t>{0x3800})},
                    .input = {.spikes = Words(30, 1)}};
  const Activity activity = run(layer);
  CHECK(first(activity.membranes, 5) == Floats{0.375, 0.49250004F, 0, 0, 0.33347079F});
  CHECK(spike_ticks(activity) == Ticks{1, 6, 12, 18, 25});
  Floats adaptations;
  for (std::size_t ticks = 1; ticks <= 5; ++ticks) {
    adaptations.push_back(run(layer.part({0, ticks, 0, 1})).adaptation[0]);
  }
  CHECK(adaptations == Floats{0, 1, 0.94F, 0.8836F, 0.83058399F});
}

TEST_CASE("the rate of a spike, a pause and a spike") {
  Floats rate{0};
  Floats exact{0};
  Floats rates;
  for (const std::uint32_t spike : {1, 0, 1}) {
    spike_rate(context(), 0.95F, {.spikes = {&spike, 1}}, {1}, rate);
    oracle::spike_rate(0.95F, {.spikes = {&spike, 1}}, {1}, exact);
    rates.push_back(rate[0]);
  }
  CHECK(rates == floats_of({0x3D4CCCD0, 0x3D428F5F, 0x3DC2D0E8}));
  CHECK(exact == rate);
}

/// The weight and both traces after some ticks, on which bit 0 is the input and bit 1 the neuron.
Floats taught(float weight, const Words& ticks, const StdpRule& rule = {}) {
  OwnedMatrix matrix{1, 1, {weight}};
  Synapses synapses(context(), matrix);
  Floats traces(4);
  const auto trace = [&](std::size_t i) { return std::span(traces).subspan(i, 1); };
  for (const std::uint32_t tick : ticks) {
    const Words pre{tick % 2};
    const Words post{tick / 2};
    stdp(context(), rule, 1, synapses, {pre, trace(0)}, {post, trace(1)});
    matrix.weights = oracle::stdp(rule, 1, matrix, {pre, trace(2)}, {post, trace(3)});
  }
  const Floats learned{synapses.weights(context())[0], traces[0], traces[1]};
  CHECK(learned == Floats{matrix.weights[0], traces[2], traces[3]});
  return learned;
}

TEST_CASE("STDP rewards an input that comes first") {
  // e^-0.05 is all but halfway between this float and the next, which is the nearer.
  const auto decay = std::bit_cast<float>(0x3F7383C5);
  CHECK(taught(1, {1, 2}) == Floats{1.0095123F, decay, 1});
  CHECK(taught(1, {2, 1}) == Floats{0.98858523F, 1, decay});
  CHECK(taught(1, {3}) == Floats{0.99799997F, 1, 1});
}

TEST_CASE("STDP clamps only a weight that it changes") {
  CHECK(taught(1.999F, {1, 2})[0] == 2);
  CHECK(taught(-1, {0, 1})[0] == -1);
  CHECK(taught(-1, {1, 2})[0] == 0);
  CHECK(taught(-1, {1, 2}, {.min_weight = -2})[0] == -0.99048769F);
}

TEST_CASE("a silent input hides a weight of NaN, and no input at all is a current of 0") {
  const Synapses synapses(context(), OwnedMatrix{1, 3, {kNan, 2, kInfinity}});
  CHECK(synaptic_current(context(), synapses, OwnedSignal{.values = {-0.0F, 3, 1e-40F}}, 1) ==
        Floats{6});
  const Layer alone{.model = Model::Weighted,
                    .shape = {2, 1, 2},
                    .matrix = {2, 0},
                    .uniform = {.decay = 1.0F, .bias = 0.25F}};
  CHECK(run(alone).membranes == Floats{0.25, 0.25, 0.5, 0.5});
}

TEST_CASE("a convolution does not flip its filter, and an average counts the padding") {
  const OwnedSignal image{.counts = {1, 2, 3, 4, 5, 6}};
  const ImageWindows windows{1, {.size = 2, .taps = 2}, {.size = 3, .taps = 2, .pad_before = 1}};
  CHECK(spike_conv2d(context(), {windows, 1}, Floats{1, 10, 100, 1000}, image, 1, Floats{0.5}) ==
        Floats{4010.5, 5421.5, 6532.5});
  CHECK(spike_pool2d(context(), windows, Pooling::Sum, image, 1) == Floats{5, 12, 16});
  CHECK(spike_pool2d(context(), windows, Pooling::Average, image, 1) == Floats{1.25, 3, 4});
}

TEST_CASE("a rate of 0 or NaN never fires and 1 always does, even on the extreme draws") {
  struct Draw {
    std::uint32_t tick;
    std::uint32_t neuron;
    std::uint32_t word;
  };
  // Found by a search of seed 0.
  const Draw draw =
      GENERATE(Draw{920591648, 2, 0}, Draw{1845697957, 1, 1}, Draw{105672652, 2, 0xFFFFFFFF});
  REQUIRE(oracle::philox(0, {0, draw.tick, 0, 0})[draw.neuron] == draw.word);
  const auto fires = [&](float rate) {
    const Words spikes = poisson_encode(context(), Floats(4, rate), {4}, {0, draw.tick});
    const bool fired = (spikes[0] >> draw.neuron) % 2 == 1;
    CHECK(oracle::poisson_fires(rate, draw.word) == fired);
    return fired;
  };
  for (const float rate : {0.0F, -0.0F, 1e-40F, -1.0F, -kInfinity, kNan}) CHECK(!fires(rate));
  for (const float rate : {1.0F, 2.0F, kInfinity}) CHECK(fires(rate));
  CHECK(fires(1e-30F) == (draw.word == 0));
  CHECK(fires(0x1p-32F) == (draw.word == 0));
  CHECK(fires(0x1.000002p-32F) == (draw.word <= 1));
  CHECK(fires(0x1.fffffep-1F) == (draw.word <= 1));
}

TEST_CASE("the encoder draws Philox's published words") {
  // The top 24 bits of the vector for a key and a counter of zeros.
  const Floats below{0x6627e8p-24F, 0xe169c5p-24F, 0xbc57acp-24F, 0x9b00dbp-24F};
  Floats above = below;
  for (float& rate : above) rate += 0x1p-24F;
  CHECK(poisson_encode(context(), below, {4}, {}) == Words{0});
  CHECK(poisson_encode(context(), above, {4}, {}) == Words{15});
}

TEST_CASE("no two Poisson trains are equal or alike, with one call a tick") {
  constexpr std::size_t kNeurons = 4096;
  constexpr std::uint32_t kTicks = 256;
  const Floats rates(kNeurons, 0.5);
  std::vector<std::string> trains(kNeurons, std::string(kTicks, 0));
  for (std::uint32_t tick = 0; tick < kTicks; ++tick) {
    const Words spikes = poisson_encode(context(), rates, {kNeurons}, {68, tick});
    for (std::size_t i = 0; i < kNeurons; ++i) {
      trains[i][tick] = static_cast<char>((spikes[i / 32] >> i % 32) % 2);
    }
  }
  CHECK(std::set(trains.begin(), trains.end()).size() == kNeurons);
  for (const auto& [across, later] :
       {std::pair{1, 0}, {4, 0}, {32, 0}, {256, 0}, {0, 1}, {-1, 1}}) {
    double pairs = 0;
    double alike = 0;
    for (std::size_t i = across < 0 ? 1 : 0; i < kNeurons && i + across < kNeurons; ++i) {
      const char* const one = trains[i].data();
      const char* const other = trains[i + across].data() + later;
      for (std::size_t tick = 0; tick + later < kTicks; ++tick) alike += one[tick] == other[tick];
      pairs += kTicks - later;
    }
    CAPTURE(across, later);
    CHECK(std::abs(alike / pairs - 0.5) <= 0.003);
  }
}

}  // namespace
}  // namespace myelin::test
