// The spiking kernels' sizes, which the cases draw shapes from. None of them changes a result.
#pragma once

#include "bits/spikes.hpp"
#include "bits/tiles.hpp"

namespace myelin::bits {

/// A warp of the encoder takes this many neurons.
inline constexpr unsigned kEncodedRun = 512;

/// A warp of plain LIF neurons takes this many words of them.
inline constexpr unsigned kPlainLifWords = 4;
/// The currents of this many ticks are on their way at once.
inline constexpr unsigned kTicksAhead = 8;

/// A block lists the spikes of this many inputs at once, and stages this many rows of weights.
inline constexpr unsigned kListedInputs = kElementwiseThreads * kSpikesPerWord;
inline constexpr unsigned kStagedRows = 256;
/// Staging pays from this many inputs.
inline constexpr unsigned kFewestStagedInputs = 1024;
/// A warp reads this many sparse synapses at once.
inline constexpr unsigned kSparseRun = 128;

/// A block of a convolution takes this many filters, and stages this many of their taps.
inline constexpr unsigned kFilterTile = 16;
inline constexpr unsigned kStagedTaps = kElementwiseThreads;

/// A warp of dense STDP takes one input's weights to this many neurons.
inline constexpr unsigned kLearningRun = 32 * kSpikesPerWord;

}  // namespace myelin::bits
