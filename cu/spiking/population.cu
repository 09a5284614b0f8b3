// LIF neurons with given currents. A warp keeps a few words of them through all the ticks, so the
// currents are all that it reads.
#include "cu/spiking/neuron.cuh"

namespace myelin::cu {
namespace {

using bits::kTicksAhead;

template <bool Plain>
constexpr unsigned kWords = Plain ? bits::kPlainLifWords : 1;

/// A warp's neurons. `Plain` ones follow step_plain_lif, and record only their spikes.
template <bool Plain>
class Neurons {
 public:
  static constexpr unsigned kOwn = kWords<Plain>;

  __device__ Neurons(const ops::LifStep& op, std::size_t sample, std::size_t first_word)
      : op_(op), row_(sample), first_word_(first_word) {
    const std::size_t first = first_word * kWarpSize;
    count_ = static_cast<unsigned>(min(op.shape.neurons - first, std::size_t{kOwn * kWarpSize}));
    for_each_neuron([&](unsigned i, unsigned offset) {
      membranes_[i].load(op.state, start_of(sample) + offset);
      constants_[i].load(op.lif, first + offset);
    });
  }

  template <unsigned Ticks>
  __device__ void advance(std::size_t words) {
    const std::size_t stride = op_.shape.batch * op_.shape.neurons;
    float currents[Ticks][kOwn];
#pragma unroll
    for (unsigned i = 0; i < kOwn; ++i) {
      // A lane past the last neuron reads that one's current, which spares every load a test.
      const float* from = op_.currents + start_of(row_) + min(offset_of(i), count_ - 1);
#pragma unroll
      for (unsigned tick = 0; tick < Ticks; ++tick, from += stride) currents[tick][i] = __ldg(from);
    }

    // Each word of spikes goes to a lane of its own, so one store writes them all.
    std::uint32_t own_word = 0;
    std::size_t at = start_of(row_) + lane_index();
#pragma unroll
    for (unsigned tick = 0; tick < Ticks; ++tick, at += stride) {
#pragma unroll
      for (unsigned i = 0; i < kOwn; ++i) {
        const std::uint32_t word = __ballot_sync(kAllLanes, step(i, currents[tick][i], at));
        if (lane_index() == tick * kOwn + i) own_word = word;
      }
    }
    const std::size_t word = first_word_ + lane_index() % kOwn;
    if (op_.recording.spikes != nullptr && lane_index() < Ticks * kOwn && word < words) {
      op_.recording.spikes[(row_ + lane_index() / kOwn * op_.shape.batch) * words + word] =
          own_word;
    }
    row_ += Ticks * op_.shape.batch;
  }

  __device__ void save(std::size_t sample) const {
    for_each_neuron([&](unsigned i, unsigned offset) {
      membranes_[i].save(op_.state, start_of(sample) + offset);
    });
  }

 private:
  __device__ static unsigned offset_of(unsigned i) { return i * kWarpSize + lane_index(); }
  __device__ std::size_t start_of(std::size_t row) const {
    return row * op_.shape.neurons + first_word_ * kWarpSize;
  }

  template <class Body>
  __device__ void for_each_neuron(const Body& body) const {
#pragma unroll
    for (unsigned i = 0; i < kOwn; ++i) {
      if (offset_of(i) < count_) body(i, offset_of(i));
    }
  }

  __device__ bool step(unsigned i, float current, std::size_t at) {
    if (Plain) return step_plain_lif(membranes_[i], constants_[i], op_.lif.rule, current);
    const std::uint32_t spikes = step_lif(membranes_[i], constants_[i], op_.lif.rule, current);
    if (lane_index() < count_) record(op_.recording, at, spikes, membranes_[i].v);
    return spikes != 0;
  }

  const ops::LifStep& op_;
  std::size_t row_;
  std::size_t first_word_;
  unsigned count_;
  Membrane membranes_[kOwn];
  LifConstants constants_[kOwn];
};

template <bool Plain>
__global__ void __launch_bounds__(kBlockThreads, 4)
    lif_kernel(const __grid_constant__ ops::LifStep op, std::size_t words, std::size_t runs) {
  for (std::size_t task = warp_index(); task < op.shape.batch * runs; task += warp_count()) {
    Neurons<Plain> neurons(op, task / runs, task % runs * kWords<Plain>);
    std::size_t left = op.shape.ticks;
#pragma unroll 1
    for (; left >= kTicksAhead; left -= kTicksAhead) neurons.template advance<kTicksAhead>(words);
#pragma unroll 1
    for (; left != 0; --left) neurons.template advance<1>(words);
    neurons.save(task / runs);
  }
}

template <bool Plain>
void launch_lif(const Launch& on, const ops::LifStep& op) {
  const std::size_t words = spike_words(op.shape.neurons);
  const std::size_t runs = ceil_div(words, kWords<Plain>);
  const unsigned grid = grid_for(on, op.shape.batch * runs * kWarpSize);
  lif_kernel<Plain><<<grid, kBlockThreads, 0, on.stream>>>(op, words, runs);
}

}  // namespace

void launch(const Launch& on, const ops::LifStep& op) {
  const FiringRule& rule = op.lif.rule;
  const bool plain = rule.reset == ResetRule::ToValue && !rule.multi_spike &&
                     rule.floor == FiringRule().floor && op.recording.counts == nullptr &&
                     op.recording.membranes == nullptr;
  // In a row of one word, most of a plain warp's neurons would not exist.
  plain&& op.shape.neurons > kWarpSize ? launch_lif<true>(on, op) : launch_lif<false>(on, op);
}

void list_population_kernels(KernelList& kernels) {
  kernels.push_back(kernel("lif_plain", lif_kernel<true>));
  kernels.push_back(kernel("lif", lif_kernel<false>));
}

}  // namespace myelin::cu
