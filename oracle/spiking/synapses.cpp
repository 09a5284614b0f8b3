// What synapses pass on, and how they learn.
#include <myelin/oracle/elementary.hpp>
#include <myelin/oracle/floats.hpp>
#include <myelin/oracle/spiking.hpp>

#include "oracle/sizes.hpp"
#include "oracle/spiking/arrays.hpp"

namespace myelin::oracle {
namespace {

void require_side(const StdpSide& side, std::size_t neurons) {
  require_size("spikes", side.spikes.size(), 1, spike_words(neurons));
  require_size("traces", side.traces.size(), 1, neurons);
}

void advance_traces(const StdpSide& side, std::size_t neurons, float dt, float tau) {
  const float decay = exp(-div(dt, tau));
  for (std::size_t i = 0; i < neurons; ++i) {
    side.traces[i] = fma(decay, side.traces[i], spike_at(side.spikes, i) ? 1.0F : 0.0F);
  }
}

}  // namespace

std::vector<float> synaptic_sums(const SynapseMatrix& synapses, const Signal& input,
                                 std::size_t row) {
  const std::vector<float> x = values_in_row(input, row, synapses.inputs);
  std::vector<char> silent(x.size());
  for (std::size_t j = 0; j < x.size(); ++j) silent[j] = is_silent(x[j]) ? 1 : 0;
  std::vector<float> sums(synapses.neurons, 0.0F);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    for_each_synapse(synapses, i, [&](std::size_t j, std::size_t place) {
      if (silent[j] == 0) sums[i] = fma(synapses.weights[place], x[j], sums[i]);
    });
  }
  return sums;
}

std::vector<float> synaptic_current(const SynapseMatrix& synapses, const Signal& input,
                                    std::size_t rows, std::span<const float> bias) {
  require_synapses(synapses);
  require_signal(input, rows, synapses.inputs);
  if (!bias.empty()) require_size("bias", bias.size(), 1, synapses.neurons);
  std::vector<float> currents(checked_product("currents", rows, synapses.neurons));
  for (std::size_t row = 0; row < rows && !currents.empty(); ++row) {
    const std::vector<float> sums = synaptic_sums(synapses, input, row);
    for (std::size_t i = 0; i < sums.size(); ++i) {
      currents[row * sums.size() + i] = bias.empty() ? sums[i] : add(sums[i], bias[i]);
    }
  }
  return currents;
}

std::vector<float> stdp(const StdpRule& rule, float dt, const SynapseMatrix& synapses,
                        const StdpSide& pre, const StdpSide& post) {
  const std::span<const float> before = synapses.weights.first(require_synapses(synapses));
  require_side(pre, synapses.inputs);
  require_side(post, synapses.neurons);
  require(is_finite(dt) && !less(dt, 0), "dt must be finite and not negative");
  require(less(0, rule.pre_tau) && less(0, rule.post_tau), "each tau must be above 0");
  require(!is_nan(rule.min_weight) && !is_nan(rule.max_weight) &&
              !less(rule.max_weight, rule.min_weight),
          "min_weight must be at most max_weight");

  advance_traces(pre, synapses.inputs, dt, rule.pre_tau);
  advance_traces(post, synapses.neurons, dt, rule.post_tau);
  std::vector<float> weights(before.begin(), before.end());
  for (std::size_t i = 0; i < synapses.neurons; ++i) {
    for_each_synapse(synapses, i, [&](std::size_t j, std::size_t place) {
      const bool post_fired = spike_at(post.spikes, i);
      const bool pre_fired = spike_at(pre.spikes, j);
      if (!post_fired && !pre_fired) return;
      const float w = weights[place];
      float u = w;
      if (post_fired) u = fma(rule.potentiation, pre.traces[j], u);
      if (pre_fired) u = fma(-rule.depression, post.traces[i], u);
      if (!is_nan(u) && !less(u, w) && !less(w, u)) return;
      if (less(u, rule.min_weight)) u = rule.min_weight;
      if (less(rule.max_weight, u)) u = rule.max_weight;
      weights[place] = flush(u);
    });
  }
  return weights;
}

}  // namespace myelin::oracle
