// LIF neurons with given currents. A warp keeps a few words of them through all the ticks, so the
// currents are all that it reads.
#include <array>

#include "cu/common/memory.cuh"
#include "cu/spiking/neuron.cuh"

namespace myelin::cu {
namespace {

using bits::kTicksAhead;

/// Half the usual, so that the registers of a multiprocessor hold several blocks.
constexpr unsigned kThreads = kBlockThreads / 2;

/// The place of a warp's neurons. `row` counts the rows of the currents and the recordings.
struct Run {
  const ops::LifStep& op;
  std::size_t words;
  std::size_t first_word;
  std::size_t row;

  __device__ std::size_t start() const { return row * op.shape.neurons + first_word * kWarpSize; }
  __device__ std::size_t stride() const { return op.shape.batch * op.shape.neurons; }
  /// How many exist, of the neurons of so many words.
  __device__ unsigned count(unsigned most_words) const {
    return static_cast<unsigned>(
        min(op.shape.neurons - first_word * kWarpSize, std::size_t{most_words} * kWarpSize));
  }
  __device__ void record_spikes(unsigned tick, unsigned word, std::uint32_t spikes) const {
    if (op.recording.spikes == nullptr || first_word + word >= words) return;
    // Nothing here reads them, so they may leave the cache first.
    asm volatile(
        "st.global.cs.u32 [%0], %1;" ::"l"(
            op.recording.spikes + (row + tick * op.shape.batch) * words + first_word + word),
        "r"(spikes)
        : "memory");
  }
};

/// A lane's `Count` neighbouring neurons. Those that do not exist never fire.
template <unsigned Count>
class Neurons {
 public:
  static constexpr unsigned kWords = Count;

  __device__ explicit Neurons(const Run& run) : count_(run.count(kWords)) {
    // The state comes from far, so none of it waits for a constant.
    for_each_neuron([&](unsigned i, unsigned offset) {
      membranes_[i].load(run.op.state, run.start() + offset);
    });
    for_each_neuron([&](unsigned i, unsigned offset) {
      constants_[i].load(run.op.lif, run.first_word * kWarpSize + offset);
    });
  }

  __device__ void save(const Run& run) const {
    for_each_neuron([&](unsigned i, unsigned offset) {
      membranes_[i].save(run.op.state, run.start() + offset);
    });
  }

 protected:
  /// A neuron past the last reads that one's current, which spares every load a test.
  __device__ unsigned current_offset(unsigned i) const {
    return min(lane_index() * Count + i, count_ - 1);
  }

  unsigned count_;
  Membrane membranes_[Count];
  LifConstants constants_[Count];

 private:
  template <class Body>
  __device__ void for_each_neuron(const Body& body) const {
#pragma unroll
    for (unsigned i = 0; i < Count; ++i) {
      if (const unsigned offset = lane_index() * Count + i; offset < count_) body(i, offset);
    }
  }
};

/// Any rule, and any recording.
class AnyNeurons : public Neurons<1> {
 public:
  static constexpr unsigned kResidentBlocks = 8;
  using Neurons::Neurons;

  __device__ float load(const float* row) const { return __ldg(row + current_offset(0)); }

  template <std::size_t Ticks>
  __device__ void advance(const Run& run, const std::array<float, Ticks>& currents) {
    // Each tick's word goes to a lane of its own, so one store writes them all.
    std::uint32_t own_word = 0;
    std::size_t at = run.start() + lane_index();
#pragma unroll
    for (unsigned tick = 0; tick < Ticks; ++tick, at += run.stride()) {
      const std::uint32_t spikes =
          step_lif(membranes_[0], constants_[0], run.op.lif.rule, currents[tick]);
      if (lane_index() < count_) record(run.op.recording, at, spikes, membranes_[0].v);
      const std::uint32_t word = __ballot_sync(kAllLanes, spikes != 0);
      if (lane_index() == tick) own_word = word;
    }
    if (lane_index() < Ticks) run.record_spikes(lane_index(), 0, own_word);
  }
};

/// These follow step_plain_lif, and record only their spikes. A lane loads its quad's currents of a
/// tick at once if they are `Aligned`.
template <bool Aligned>
class PlainNeurons : public Neurons<bits::kPlainLifWords> {
 public:
  static constexpr unsigned kResidentBlocks = 4;
  using Neurons::Neurons;

  __device__ uint4 load(const float* row) const {
    if (Aligned) return load_once(row + current_offset(kQuad - 1) - (kQuad - 1));
    const auto one = [&](unsigned i) { return __float_as_uint(__ldg(row + current_offset(i))); };
    return {one(0), one(1), one(2), one(3)};
  }

  template <std::size_t Ticks>
  __device__ void advance(const Run& run, const std::array<uint4, Ticks>& currents) {
    std::uint32_t fired = 0;
#pragma unroll
    for (unsigned bit = 0; bit < Ticks * kQuad; ++bit) {
      const unsigned i = bit % kQuad;
      const float current = __uint_as_float(component(currents[bit / kQuad], i));
      if (step_plain_lif(membranes_[i], constants_[i], run.op.lif.rule, current))
        fired += 1U << bit;
    }
    const std::uint32_t word = transposed(fired);
    const unsigned tick = lane_index() % kWordLanes;
    if (tick < Ticks) run.record_spikes(tick, lane_index() / kWordLanes, word);
  }

 private:
  static constexpr unsigned kQuad = 4;
  static constexpr unsigned kWordLanes = kWarpSize / kQuad;
  static_assert(kWords == kQuad && kTicksAhead <= kWordLanes);

  /// Each of eight lanes gives its quad's spikes of eight ticks, and gets one tick's of all quads.
  __device__ static std::uint32_t transposed(std::uint32_t quads) {
#pragma unroll
    for (unsigned distance = 1; distance < kWordLanes; distance *= 2) {
      const unsigned shift = distance * kQuad;
      const std::uint32_t lower = kAllLanes / ((1U << shift) + 1);
      const std::uint32_t theirs = __shfl_xor_sync(kAllLanes, quads, static_cast<int>(distance));
      quads = (lane_index() & distance) == 0 ? (quads & lower) | (theirs & lower) << shift
                                             : (quads & ~lower) | (theirs & ~lower) >> shift;
    }
    return quads;
  }
};

/// The currents of so many ticks, from that of `from` on, which it moves past them.
template <std::size_t Ticks, class Kind>
__device__ auto load_ticks(const Kind& neurons, const float*& from, std::size_t stride) {
  std::array<decltype(neurons.load(from)), Ticks> currents;
#pragma unroll
  for (std::size_t tick = 0; tick < Ticks; ++tick, from += stride) {
    currents[tick] = neurons.load(from);
  }
  return currents;
}

template <class Kind>
__global__ void __launch_bounds__(kThreads, Kind::kResidentBlocks)
    lif_kernel(const __grid_constant__ ops::LifStep op, std::size_t words, std::size_t runs) {
  for (std::size_t task = warp_index(); task < op.shape.batch * runs; task += warp_count()) {
    const Run first{op, words, task % runs * Kind::kWords, task / runs};
    Kind neurons(first);
    Run run = first;
    const float* from = op.currents + run.start();
    // The next lap's currents are on their way while the neurons take this one's.
    if (std::size_t laps = op.shape.ticks / kTicksAhead; laps != 0) {
      auto next = load_ticks<kTicksAhead>(neurons, from, run.stride());
#pragma unroll 1
      for (; laps != 0; --laps, run.row += kTicksAhead * op.shape.batch) {
        const auto currents = next;
        if (laps != 1) next = load_ticks<kTicksAhead>(neurons, from, run.stride());
        neurons.advance(run, currents);
      }
    }
#pragma unroll 1
    for (unsigned left = op.shape.ticks % kTicksAhead; left != 0; --left) {
      neurons.advance(run, load_ticks<1>(neurons, from, run.stride()));
      run.row += op.shape.batch;
    }
    neurons.save(first);
  }
}

template <class Kind>
void launch_lif(const Launch& on, const ops::LifStep& op) {
  const std::size_t words = spike_words(op.shape.neurons);
  const std::size_t runs = ceil_div(words, Kind::kWords);
  const unsigned grid = grid_for(on, op.shape.batch * runs * kWarpSize, kThreads);
  lif_kernel<Kind><<<grid, kThreads, 0, on.stream>>>(op, words, runs);
}

}  // namespace

void launch(const Launch& on, const ops::LifStep& op) {
  const FiringRule& rule = op.lif.rule;
  const bool plain = rule.reset == ResetRule::ToValue && !rule.multi_spike &&
                     rule.floor == FiringRule().floor && op.recording.counts == nullptr &&
                     op.recording.membranes == nullptr;
  // In a row of one word, most of a plain warp's neurons would not exist.
  if (!plain || op.shape.neurons <= kWarpSize) {
    launch_lif<AnyNeurons>(on, op);
  } else if (is_vector_aligned(op.currents) && op.shape.neurons % bits::kPlainLifWords == 0) {
    launch_lif<PlainNeurons<true>>(on, op);
  } else {
    launch_lif<PlainNeurons<false>>(on, op);
  }
}

void list_population_kernels(KernelList& kernels) {
  kernels.push_back(kernel("lif_plain", lif_kernel<PlainNeurons<true>>));
  kernels.push_back(kernel("lif_plain_unaligned", lif_kernel<PlainNeurons<false>>));
  kernels.push_back(kernel("lif", lif_kernel<AnyNeurons>));
}

}  // namespace myelin::cu
