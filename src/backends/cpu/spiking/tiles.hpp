// The spiking family's unit of work on the CPU: a run of neurons in one row, and its signals.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "backends/cpu/loops.hpp"
#include "bits/spikes.hpp"
#include "runtime/ops/spiking.hpp"

namespace myelin::cpu {

using bits::kSpikesPerWord;

/// Whole words, so that no two threads write to one word of spikes.
inline constexpr std::size_t kTileNeurons = 8 * kSpikesPerWord;

template <class T>
using TileOf = std::array<T, kTileNeurons>;

struct Tile {
  std::size_t row;
  std::size_t first;
  std::size_t count;
};

/// Calls body(math, tile) over rows x neurons. `cost` is that of one neuron.
template <class Body>
void for_each_tile(const Job& job, std::size_t rows, std::size_t neurons, std::size_t cost,
                   const Body& body) {
  const std::size_t tiles = ceil_div(neurons, kTileNeurons);
  for_each(job, rows * tiles, cost * std::min(neurons, kTileNeurons),
           [&](auto math, std::size_t i) {
             const std::size_t first = i % tiles * kTileNeurons;
             body(math, Tile{i / tiles, first, std::min(kTileNeurons, neurons - first)});
           });
}

/// Lets a loop read a parameter from an array, whether or not it was given as one.
class TileParameter {
 public:
  explicit TileParameter(const ops::PerNeuron& given) : each_(given.each) {
    if (each_ == nullptr) all_.fill(given.all);
  }
  const float* of(const Tile& tile) const {
    return each_ != nullptr ? each_ + tile.first : all_.data();
  }

 private:
  const float* each_;
  TileOf<float> all_;
};

inline bool is_silent(float x) { return (std::bit_cast<std::uint32_t>(x) & 0x7F800000) == 0; }

inline bool has_spike(const std::uint32_t* row, std::size_t neuron) {
  return bits::spike_in(row[bits::spike_word(neuron)], static_cast<std::uint32_t>(neuron)) != 0;
}

/// A word with fired(i) for each of its first `count` neurons.
template <class Fired>
std::uint32_t spike_word_of(std::uint32_t count, const Fired& fired) {
  std::uint32_t word = 0;
  for (std::uint32_t i = 0; i < count; ++i) word |= static_cast<std::uint32_t>(fired(i)) << i;
  return word;
}

/// How many of the neurons from `first` to `end` fit in one word.
inline std::uint32_t neurons_in_word(std::size_t first, std::size_t end) {
  return static_cast<std::uint32_t>(std::min<std::size_t>(kSpikesPerWord, end - first));
}

class SignalRow {
 public:
  SignalRow(const ops::Signal& signal, std::size_t row, std::size_t width) {
    if (signal.spikes != nullptr) spikes_ = signal.spikes + row * spike_words(width);
    if (signal.counts != nullptr) counts_ = signal.counts + row * width;
    if (signal.values != nullptr) values_ = signal.values + row * width;
  }

  float at(std::size_t i) const {
    if (spikes_ != nullptr) return choose(has_spike(spikes_, i), 1.0F, 0.0F);
    return counts_ != nullptr ? static_cast<float>(counts_[i]) : values_[i];
  }

  /// The row holds spikes or counts.
  void read(const Tile& tile, TileOf<std::uint32_t>& counts) const {
    if (counts_ != nullptr) {
      std::copy_n(counts_ + tile.first, tile.count, counts.data());
      return;
    }
    for (std::size_t first = 0; first < tile.count; first += kSpikesPerWord) {
      const std::uint32_t word = spikes_[bits::spike_word(tile.first + first)];
      for (std::uint32_t i = 0; i < kSpikesPerWord; ++i)
        counts[first + i] = bits::spike_in(word, i);
    }
  }

  void read(const Tile& tile, TileOf<float>& values) const {
    if (values_ != nullptr) {
      std::copy_n(values_ + tile.first, tile.count, values.data());
      return;
    }
    TileOf<std::uint32_t> counts;
    read(tile, counts);
    for (std::size_t i = 0; i < tile.count; ++i) values[i] = static_cast<float>(counts[i]);
  }

  /// Calls visit(i) for each element of [begin, end) that is not zero, in rising order.
  template <class Visit>
  void for_each_active(std::size_t begin, std::size_t end, const Visit& visit) const {
    for (std::size_t first = begin - begin % kSpikesPerWord; first < end; first += kSpikesPerWord) {
      std::uint32_t active = active_word(first, neurons_in_word(first, end));
      if (first < begin) active &= ~bits::first_spikes(neurons_in_word(first, begin));
      for (; active != 0; active &= active - 1) visit(first + std::countr_zero(active));
    }
  }

 private:
  std::uint32_t active_word(std::size_t first, std::uint32_t count) const {
    if (spikes_ != nullptr) return spikes_[bits::spike_word(first)] & bits::first_spikes(count);
    if (counts_ != nullptr) {
      return spike_word_of(count, [&](std::size_t i) { return counts_[first + i] != 0; });
    }
    return spike_word_of(count, [&](std::size_t i) { return !is_silent(values_[first + i]); });
  }

  const std::uint32_t* spikes_ = nullptr;
  const std::uint32_t* counts_ = nullptr;
  const float* values_ = nullptr;
};

void add_spiking_layers(detail::OpTable& table);
void add_spiking_images(detail::OpTable& table);
void add_spiking_synapses(detail::OpTable& table);

}  // namespace myelin::cpu
