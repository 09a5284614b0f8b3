// Philox against its published vectors, and the statistics of the Poisson encoder.
#include <array>
#include <cmath>
#include <map>

#include "bits/philox.hpp"
#include "props/spiking/layer.hpp"
#include "support/catch.hpp"

namespace myelin::test {
namespace {

TEST_CASE("both statements of Philox4x32-10 give Random123's known answers") {
  using Block = std::array<std::uint32_t, 4>;
  const auto gives = [](std::uint64_t seed, const Block& counter, const Block& answer) {
    const auto [x, y, z, w] = bits::philox(seed, {counter[0], counter[1], counter[2], counter[3]});
    CHECK(Block{x, y, z, w} == answer);
    CHECK(oracle::philox(seed, counter) == answer);
  };
  gives(0, {}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  gives(~0ULL, {~0U, ~0U, ~0U, ~0U}, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  gives(0x299f31d0a4093822, {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
        {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

constexpr std::size_t kNeurons = 4096;
constexpr std::size_t kTicks = 256;
constexpr std::size_t kTrials = kNeurons * kTicks;
constexpr std::uint32_t kSeed = 42;
/// A standard normal score lies further from 0 once in 100,000 times.
constexpr double kCriticalScore = 4.417;

/// 0 or 1, by tick and then neuron.
using Trains = std::vector<std::uint8_t>;
using Encoder = Trains (*)(float rate, std::uint32_t seed);

Trains with_philox(float rate, std::uint32_t seed) {
  const Words spikes =
      poisson_encode(context(), Floats(kNeurons, rate), {kNeurons, 1, kTicks}, {seed});
  Trains trains(kTrials);
  for (std::size_t i = 0; i < kTrials; ++i) trains[i] = (spikes[i / 32] >> i % 32) % 2;
  return trains;
}

/// What is often used instead: two steps of an LCG from seed ^ neuron, and a new seed each tick.
Trains with_lcg(float rate, std::uint32_t seed) {
  const auto next = [](std::uint32_t state) { return 1664525 * state + 1013904223; };
  Trains trains(kTrials);
  for (std::uint32_t i = 0; i < kTrials; ++i) {
    const std::uint32_t draw = next(next((seed + i / kNeurons) ^ i % kNeurons));
    trains[i] = static_cast<float>(draw >> 8) * 0x1p-24F < rate ? 1 : 0;
  }
  return trains;
}

/// Of the spread of counts that should each be binomial with these trials.
double variance_score(const std::vector<double>& counts, double trials, double p) {
  const double variance = trials * p * (1 - p);
  double squares = 0;
  for (const double count : counts) squares += std::pow(count - trials * p, 2) / variance - 1;
  const double kurtosis = (1 - 6 * p * (1 - p)) / variance;
  return squares / std::sqrt(static_cast<double>(counts.size()) * (2 + kurtosis));
}

/// Of the correlation between each element of `a` and the one `lag` further on in `b`.
double correlation_score(const Trains& a, const Trains& b, std::size_t lag, double p) {
  const std::uint8_t* const one = a.data();
  const std::uint8_t* const other = b.data() + lag;
  double sum = 0;
  for (std::size_t i = 0; i + lag < kTrials; ++i) sum += (one[i] - p) * (other[i] - p);
  return sum / (p * (1 - p) * std::sqrt(static_cast<double>(kTrials - lag)));
}

/// Each is close to standard normal if all spikes are independent and have the chance `rate`.
std::map<std::string, double> scores_of(Encoder encode, float rate) {
  const double p = rate;
  const Trains trains = encode(rate, kSeed);
  std::vector<double> of_neuron(kNeurons);
  std::vector<double> of_tick(kTicks);
  double total = 0;
  for (std::size_t i = 0; i < kTrials; ++i) {
    of_neuron[i % kNeurons] += trains[i];
    of_tick[i / kNeurons] += trains[i];
    total += trains[i];
  }
  return {{"rate", (total - kTrials * p) / std::sqrt(kTrials * p * (1 - p))},
          {"variance of a neuron's count", variance_score(of_neuron, kTicks, p)},
          {"variance of a tick's count", variance_score(of_tick, kNeurons, p)},
          {"next neuron", correlation_score(trains, trains, 1, p)},
          {"next counter", correlation_score(trains, trains, 4, p)},
          {"next word", correlation_score(trains, trains, 32, p)},
          {"next tick", correlation_score(trains, trains, kNeurons, p)},
          {"next seed", correlation_score(trains, encode(rate, kSeed + 1), 0, p)}};
}

TEST_CASE("the encoder has the rate, variance and independence of fair trials") {
  for (const float rate : {0.02F, 0.5F, 0.9F}) {
    for (const auto& [name, score] : scores_of(with_philox, rate)) {
      INFO(name << " at the rate " << rate);
      CHECK(std::abs(score) < kCriticalScore);
    }
  }
}

TEST_CASE("an LCG seeded by neuron and tick has the right rate, and fails every other test") {
  const Trains example = with_lcg(0.5, 42);
  CHECK(Trains(example.begin(), example.begin() + 8) == Trains{1, 1, 0, 0, 1, 0, 1, 1});
  for (const auto& [name, score] : scores_of(with_lcg, 0.5)) {
    INFO(name << " scores " << score);
    CHECK((std::abs(score) < kCriticalScore) == (name == "rate"));
  }
}

TEST_CASE("a rate that is 1% too high fails the test of the rate") {
  const Encoder eager = [](float rate, std::uint32_t seed) {
    return with_philox(rate * 1.01F, seed);
  };
  CHECK(scores_of(eager, 0.5).at("rate") > kCriticalScore);
}

}  // namespace
}  // namespace myelin::test
