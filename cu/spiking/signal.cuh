// How the spiking kernels read their arguments.
#pragma once

#include "bits/spiking_tiles.hpp"
#include "cu/common/grid.cuh"
#include "cu/spiking/launch.hpp"

namespace myelin::cu {

static_assert(bits::kSpikesPerWord == kWarpSize);

inline constexpr unsigned kBlockWarps = kBlockThreads / kWarpSize;

__device__ inline float parameter(const ops::PerNeuron& of, std::size_t neuron) {
  return of.each != nullptr ? of.each[neuron] : of.all;
}

__device__ inline bool has_fired(const std::uint32_t* spikes, std::uint32_t neuron) {
  return bits::spike_in(spikes[bits::spike_word(neuron)], neuron) != 0;
}

/// The bits of a row's word that stand for neurons. The word exists.
__device__ inline std::uint32_t real_spikes(std::uint32_t word, std::uint32_t neurons) {
  return bits::first_spikes(min(neurons - word * kWarpSize, kWarpSize));
}

/// Takes the lowest bit out of a mask, and gives its place.
__device__ inline unsigned take_first(std::uint32_t& mask) {
  const auto place = static_cast<unsigned>(__ffs(static_cast<int>(mask)) - 1);
  mask &= mask - 1;
  return place;
}

/// A signal of any form. The form is the same for a whole grid, so testing it costs little.
class SignalRows {
 public:
  SignalRows(const ops::Signal& signal, std::size_t width)
      : words_(signal.spikes), pitch_(spike_words(width)) {
    if (signal.spikes != nullptr) return;
    form_ = signal.counts != nullptr ? Form::Counts : Form::Values;
    words_ = form_ == Form::Counts ? signal.counts
                                   : reinterpret_cast<const std::uint32_t*>(signal.values);
    pitch_ = width;
  }

  __device__ const std::uint32_t* row(std::size_t index) const { return words_ + index * pitch_; }

  /// For many reads, since nvcc would work the address out again for each.
  __device__ const std::uint32_t* kept_row(std::size_t index) const {
    const std::uint32_t* address = row(index);
    asm("" : "+l"(address));
    return address;
  }

  /// The word that holds element `i`.
  template <class Index>
  __device__ std::uint32_t word(const std::uint32_t* of_row, Index i) const {
    return __ldg(of_row + (form_ == Form::Spikes ? bits::spike_word(i) : i));
  }
  /// A spike, a count, or the bits of a value. All are 0 in a word of 0.
  __device__ std::uint32_t element_in(std::uint32_t word, std::uint32_t i) const {
    return form_ == Form::Spikes ? bits::spike_in(word, i) : word;
  }
  __device__ float value_of(std::uint32_t element) const {
    return form_ == Form::Values ? __uint_as_float(element) : __uint2float_rn(element);
  }

  template <class Index>
  __device__ std::uint32_t element(const std::uint32_t* of_row, Index i) const {
    return element_in(word(of_row, i), static_cast<std::uint32_t>(i));
  }
  template <class Index>
  __device__ float value(const std::uint32_t* of_row, Index i) const {
    return value_of(element(of_row, i));
  }

 private:
  enum class Form : std::uint32_t { Spikes, Counts, Values };

  const std::uint32_t* words_;
  std::size_t pitch_;
  Form form_ = Form::Spikes;
};

}  // namespace myelin::cu
