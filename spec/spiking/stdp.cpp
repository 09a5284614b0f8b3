// A trace is held to the true exponential. Given the claimed traces, a weight has one right answer.
#include "spec/reals.hpp"
#include "spec/sizes.hpp"
#include "spec/spiking/sums.hpp"
#include "spec/text.hpp"

namespace myelin::spec {
namespace {

/// e^-q with q = dt / tau. Rounding q costs q units of 2^-24, and myelin's exp 1.29 more.
Enclosure trace_decay(float dt, float tau) {
  if (kind_of(dt) != Kind::Finite || rank_of(dt) < 0 || kind_of(tau) == Kind::Nan ||
      rank_of(tau) <= 0) {
    throw std::invalid_argument("dt must be finite and not negative, and each tau above 0");
  }
  if (rank_of(dt) == 0 || kind_of(tau) == Kind::PlusInfinity) return Enclosure::of(1);
  const Exact q = times(value_of(dt), reciprocal(value_of(tau)));
  const Exact decay = exp_of(-q);
  if (decay.is_zero()) return Enclosure();
  const Exact bound = whole_bound(times(decay, q + value_of(1.29F)));
  const bool can_flush = decay - bound < power_of_two(kMinExponent);
  Enclosure enclosure(decay, can_flush ? decay : bound);
  enclosure.add(room_for_fine_bits());
  return enclosure;
}

std::optional<Violation> check_traces(const char* name, const StdpTraces& side, std::size_t count,
                                      const Enclosure& decay) {
  require_input({"spikes", side.spikes.size(), 1, spike_words(count)});
  require_input({"the traces before", side.before.size(), 1, count});
  require_output({name, side.after.size(), 1, count});
  for (std::size_t i = 0; i < count; ++i) {
    Enclosure trace = decay;
    trace.multiply_by(side.before[i]);
    add_product(trace, 1, bit_of(side.spikes, i) ? 1 : 0);
    if (!trace.allows(side.after[i])) {
      return violation(name, i, show(side.after[i]), trace.describe());
    }
  }
  return std::nullopt;
}

float within_limits(const StdpRule& rule, float weight) {
  if (kind_of(weight) == Kind::Nan) return weight;
  if (rank_of(weight) < rank_of(rule.min_weight)) return rule.min_weight;
  return rank_of(weight) > rank_of(rule.max_weight) ? rule.max_weight : weight;
}

}  // namespace

std::optional<Violation> check_stdp(const StdpRule& rule, float dt, const SynapseMatrix& synapses,
                                    const StdpTraces& pre, const StdpTraces& post,
                                    std::span<const float> weights) {
  const Wiring wiring(synapses);
  require_output({"weights", weights.size(), 1, wiring.start(synapses.neurons)});
  const Enclosure pre_decay = trace_decay(dt, rule.pre_tau);
  const Enclosure post_decay = trace_decay(dt, rule.post_tau);
  if (auto found = check_traces("pre.traces", pre, synapses.inputs, pre_decay)) return found;
  if (auto found = check_traces("post.traces", post, synapses.neurons, post_decay)) return found;

  for (std::size_t i = 0; i < synapses.neurons; ++i) {
    for (std::size_t k = wiring.start(i); k < wiring.start(i + 1); ++k) {
      const std::size_t j = wiring.input_of(i, k);
      const float before = synapses.weights[k];
      float moved = before;
      if (bit_of(post.spikes, i)) moved = nearest_fma(rule.potentiation, pre.after[j], moved);
      if (bit_of(pre.spikes, j)) moved = nearest_fma(-rule.depression, post.after[i], moved);
      const bool stays = rank_of(moved) == rank_of(before);
      const float due = stays ? before : within_limits(rule, moved);
      if (stays ? !is_kept(weights[k], due) : !is_value(weights[k], due)) {
        return violation("weights", k, show(weights[k]), show(due));
      }
    }
  }
  return std::nullopt;
}

}  // namespace myelin::spec
