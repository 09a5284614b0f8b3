// One tile of neurons through its ticks. The loops have no branches, so that they vectorise.
#pragma once

#include "backends/cpu/spiking/tiles.hpp"

namespace myelin::cpu {

struct LifParameters {
  explicit LifParameters(const ops::Lif& lif)
      : decay(lif.decay),
        threshold(lif.threshold),
        reset(lif.reset),
        gain(lif.gain),
        bias(lif.bias),
        rule(lif.rule) {}

  TileParameter decay;
  TileParameter threshold;
  TileParameter reset;
  TileParameter gain;
  TileParameter bias;
  FiringRule rule;
};

/// Works on a copy of the state, which the compiler can tell apart from every other array.
template <class Math>
class NeuronTile {
 public:
  NeuronTile(const ops::NeuronState& state, const Tile& tile, std::size_t neurons)
      : tile_(tile), neurons_(neurons) {
    std::copy_n(state.membrane + place(tile.row), tile.count, membrane_.data());
    std::copy_n(state.refractory + place(tile.row), tile.count, resting_.data());
    if (state.adaptation != nullptr) {
      std::copy_n(state.adaptation + place(tile.row), tile.count, adaptation_.data());
    }
  }

  void store(const ops::NeuronState& state) const {
    std::copy_n(membrane_.data(), tile_.count, state.membrane + place(tile_.row));
    std::copy_n(resting_.data(), tile_.count, state.refractory + place(tile_.row));
    if (state.adaptation != nullptr) {
      std::copy_n(adaptation_.data(), tile_.count, state.adaptation + place(tile_.row));
    }
  }

  /// Where the tile starts in a row of an array that has an element for each neuron.
  std::size_t place(std::size_t row) const { return row * neurons_ + tile_.first; }

  void tick(const LifParameters& lif, const float* currents) {
    const float* const decays = lif.decay.of(tile_);
    const float* const thresholds = lif.threshold.of(tile_);
    const float* const resets = lif.reset.of(tile_);
    const float* const gains = lif.gain.of(tile_);
    const float* const biases = lif.bias.of(tile_);
    const FiringRule rule = lif.rule;
    const std::uint32_t to_value = rule.reset == ResetRule::ToValue;
    const std::uint32_t takes_early = rule.reset == ResetRule::SnnTorch;
    const std::uint32_t fires_at_ties = !rule.strict;
    const float most = rule.multi_spike ? kMostSpikesAtOnce : 1;
    const float floor = flushed(rule.floor);

    for (std::size_t i = 0; i < tile_.count; ++i) {
      const float threshold = thresholds[i];
      const float reset = flushed(resets[i]);
      const auto over = [&](float v) -> std::uint32_t {
        return Math::less(threshold, v) | (fires_at_ties & Math::at_most(threshold, v));
      };
      const float before = membrane_[i];
      const std::uint32_t taken = takes_early & over(before);
      float v = Math::fma(decays[i], before, Math::fma(gains[i], currents[i], biases[i]));
      v = choose(taken, Math::add(v, -threshold), v);

      float ratio = Math::div(v, threshold);
      ratio = choose(Math::less(1, ratio), ratio, 1.0F);
      ratio = choose(Math::less(ratio, most), ratio, most);
      const std::int32_t spikes = choose(over(v), static_cast<std::int32_t>(ratio), 0);
      const std::int32_t owed = static_cast<std::int32_t>(taken) - spikes;
      const float lowered = choose(owed != 0, Math::fma(static_cast<float>(owed), threshold, v), v);
      v = choose(to_value, choose(spikes != 0, reset, v), lowered);
      v = choose(Math::less(v, floor), floor, v);

      const bool rests = resting_[i] != 0;
      membrane_[i] = choose(rests, choose(to_value, reset, before), with_gpu_nan(v));
      resting_[i] = choose(rests, resting_[i] - 1, choose(spikes != 0, rule.refractory_ticks, 0U));
      counts_[i] = choose(rests, 0, spikes);
    }
  }

  void tick(const Gif& given, const float* sums, const float* currents) {
    const Gif gif = given;
    for (std::size_t i = 0; i < tile_.count; ++i) {
      const float a = Math::mul(gif.adaptation_decay, adaptation_[i]);
      float v = Math::add(Math::mul(gif.decay, membrane_[i]), Math::mul(gif.gain, sums[i]));
      v = Math::add(Math::add(v, -Math::mul(gif.adaptation_current, a)), currents[i]);
      const float theta = Math::add(gif.threshold, Math::mul(gif.adaptation_threshold, a));
      const bool rests = resting_[i] != 0;
      const std::uint32_t fires = choose(rests, 0U, std::uint32_t{Math::at_most(theta, v)});
      v = choose(fires, Math::add(v, -Math::mul(gif.reset_share, theta)), v);

      membrane_[i] = choose(rests, 0.0F, with_gpu_nan(v));
      adaptation_[i] = with_gpu_nan(choose(fires, Math::add(a, 1), a));
      resting_[i] = choose(rests, resting_[i] - 1, choose(fires, gif.refractory_ticks, 0U));
      counts_[i] = fires;
    }
  }

  void record(const ops::Recording& recording, std::size_t row) const {
    if (recording.spikes != nullptr) store_spikes(recording.spikes, row);
    if (recording.counts != nullptr) {
      std::copy_n(counts_.data(), tile_.count, recording.counts + place(row));
    }
    if (recording.membranes != nullptr) {
      std::copy_n(membrane_.data(), tile_.count, recording.membranes + place(row));
    }
  }

  void store_spikes(std::uint32_t* spikes, std::size_t row) const {
    for (std::size_t first = 0; first < tile_.count; first += kSpikesPerWord) {
      spikes[row * spike_words(neurons_) + bits::spike_word(tile_.first + first)] =
          spike_word_of(neurons_in_word(first, tile_.count),
                        [&](std::size_t i) { return counts_[first + i] != 0; });
    }
  }

 private:
  static float flushed(float x) {
    return choose(is_silent(x), std::copysign(0.0F, x), with_gpu_nan(x));
  }

  Tile tile_;
  std::size_t neurons_;
  TileOf<float> membrane_;
  TileOf<float> adaptation_;
  TileOf<std::uint32_t> resting_;
  TileOf<std::uint32_t> counts_;
};

}  // namespace myelin::cpu
