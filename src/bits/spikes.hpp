// Where a neuron's spike lies in a row, and how the blocks of a recurrent layer pass spikes on.
#pragma once

#include <cstdint>

#include "bits/portable.hpp"

namespace myelin::bits {

inline constexpr unsigned kSpikesPerWord = 32;

template <class W>
MYELIN_PORTABLE W spike_word(W neuron) {
  return neuron >> W{5};
}

/// 1 or 0, from the word that holds the neuron.
template <class W>
MYELIN_PORTABLE W spike_in(W word, W neuron) {
  return (word >> (neuron & W{31})) & W{1};
}

/// The bits of a word that belong to its first `count` neurons, for a count of 1 to 32.
template <class W>
MYELIN_PORTABLE W first_spikes(W count) {
  return W{0xFFFFFFFF} >> (W{32} - count);
}

/// Half `half` of a word of spikes, under the low bits of its tick. One store thus carries both the
/// spikes and the news that they are ready, and needs no fence.
template <class W>
MYELIN_PORTABLE W stamped_half(W word, W half, W tick) {
  return ((word >> (half << W{4})) & W{0xFFFF}) | (tick << W{16});
}

/// 0 if the half is of this tick.
template <class W>
MYELIN_PORTABLE W stamp_mismatch(W stamped, W tick) {
  return (stamped ^ (tick << W{16})) >> W{16};
}

template <class W>
MYELIN_PORTABLE W joined_halves(W low, W high) {
  return (low & W{0xFFFF}) | (high << W{16});
}

}  // namespace myelin::bits
