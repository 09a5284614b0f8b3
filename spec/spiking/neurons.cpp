// Runs of neurons. Each tick starts from the claimed membrane of the last, and encloses the new
// one. The claimed spikes must suit some value in that enclosure, and then decide the reset.
#include <algorithm>
#include <cmath>
#include <limits>

#include "spec/reals.hpp"
#include "spec/sizes.hpp"
#include "spec/spiking/sums.hpp"
#include "spec/text.hpp"

namespace myelin::spec {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

/// On which sides of a limit a value can lie.
struct Sides {
  bool below;
  bool above;
};

Sides sides_of(Enclosure value, const Enclosure& negated_limit) {
  value.add(negated_limit);
  value.multiply_by(kInfinity);
  return {value.allows(-kInfinity), value.allows(kInfinity)};
}

Sides sides_of(const Enclosure& value, float limit) {
  return sides_of(value, Enclosure::of(-limit));
}

struct Threshold {
  float value;
  bool strict;

  bool is_passed_by(float v) const {
    if (kind_of(v) == Kind::Nan || kind_of(value) == Kind::Nan) return false;
    return strict ? rank_of(v) > rank_of(value) : rank_of(v) >= rank_of(value);
  }

  bool can_be_met_by(const Enclosure& v) const { return v.allows(rank_of(value) == 0 ? 0 : value); }

  /// Whether some value of v passes it, or with `passes` false, whether some value does not.
  bool allows(const Enclosure& v, bool passes) const {
    if (kind_of(value) == Kind::Nan) return !passes;
    const Sides sides = sides_of(v, value);
    if (passes ? sides.above : sides.below || v.allows(kNan)) return true;
    return passes != strict && can_be_met_by(v);
  }

  /// Whether v, which can pass it, can hold this many of it.
  bool allows_multiple(const Enclosure& v, std::uint32_t count) const {
    if (count > kMostSpikesAtOnce) return false;
    if (std::signbit(value) || kind_of(value) != Kind::Finite) return count == 1;
    if (rank_of(value) == 0) {
      if (count == 1) return !strict && can_be_met_by(v);
      return count == kMostSpikesAtOnce && sides_of(v, 0).above;
    }
    // The quotient is rounded, so it may reach a whole number from 2^-24 of that below it.
    const Exact held = value_of(value) * count;
    const Exact least = held - (held >> (kPrecision - 1));
    return (count == 1 || sides_of(v, Enclosure(-least)).above) &&
           (count == kMostSpikesAtOnce || sides_of(v, Enclosure(-held - value_of(value))).below);
  }
};

/// What a run claims of one neuron in one tick, and where that is in the recording.
struct Claim {
  std::size_t index;
  float before;
  float after;
  std::uint32_t spikes;

  Violation wrong_spikes(const std::string& due) const {
    return violation("counts", index, std::to_string(spikes), due);
  }
  Violation wrong_spikes(const Enclosure& v, float threshold) const {
    return wrong_spikes("what a threshold of " + show(threshold) + " makes of a membrane that is " +
                        v.describe());
  }
  Violation wrong_membrane(const std::string& due) const {
    return violation("membranes", index, show(after), due);
  }
};

class LifNeurons {
 public:
  LifNeurons(const Lif& lif, std::size_t neurons)
      : decay_(spelled_out("decay", lif.decay, neurons)),
        threshold_(spelled_out("threshold", lif.threshold, neurons)),
        reset_(spelled_out("reset", lif.reset, neurons)),
        gain_(spelled_out("gain", lif.gain, neurons)),
        bias_(spelled_out("bias", lif.bias, neurons)),
        rule_(lif.rule) {}

  std::uint32_t refractory_ticks() const { return rule_.refractory_ticks; }

  std::optional<Violation> check_rest(std::size_t i, const Claim& claim) const {
    if (rule_.reset == ResetRule::ToValue) {
      if (!is_value(claim.after, reset_[i])) return claim.wrong_membrane(show(reset_[i]));
    } else if (!is_kept(claim.after, claim.before)) {
      return claim.wrong_membrane(show(claim.before));
    }
    return std::nullopt;
  }

  std::optional<Violation> check_tick(std::size_t i, const Claim& claim, Enclosure v) const {
    const Threshold threshold{threshold_[i], rule_.strict};
    const bool is_early =
        rule_.reset == ResetRule::SnnTorch && threshold.is_passed_by(claim.before);
    v.multiply_by(gain_[i]);
    add_product(v, 1, bias_[i]);
    add_product(v, decay_[i], claim.before);
    if (is_early) add_product(v, -1, threshold.value);
    if (!allows_spikes(v, threshold, claim.spikes)) return claim.wrong_spikes(v, threshold.value);

    const std::int64_t owed = std::int64_t{is_early} - claim.spikes;
    if (rule_.reset == ResetRule::ToValue && owed != 0) {
      v = Enclosure::of(reset_[i]);
    } else if (owed != 0) {
      add_product(v, static_cast<float>(owed), threshold.value);
    }
    if (is_value(claim.after, rule_.floor) && sides_of(v, rule_.floor).below) return std::nullopt;
    if (!v.allows(claim.after)) return claim.wrong_membrane(v.describe());
    if (Threshold{claim.after, true}.is_passed_by(rule_.floor)) {
      return claim.wrong_membrane("at least the floor, " + show(rule_.floor));
    }
    // With nothing subtracted, the claimed membrane is the very one that was tested.
    if (owed == 0 && threshold.is_passed_by(claim.after) != (claim.spikes != 0)) {
      return claim.wrong_spikes(Enclosure::of(claim.after), threshold.value);
    }
    return std::nullopt;
  }

 private:
  bool allows_spikes(const Enclosure& v, const Threshold& threshold, std::uint32_t spikes) const {
    if (!threshold.allows(v, spikes != 0)) return false;
    return spikes == 0 || (rule_.multi_spike ? threshold.allows_multiple(v, spikes) : spikes == 1);
  }

  std::vector<float> decay_;
  std::vector<float> threshold_;
  std::vector<float> reset_;
  std::vector<float> gain_;
  std::vector<float> bias_;
  FiringRule rule_;
};

/// The adaptation follows from the claimed spikes alone, so it has one right answer.
class GifNeurons {
 public:
  GifNeurons(const Gif& gif, std::span<const float> currents, std::span<const float> adaptation)
      : gif_(gif), currents_(currents), adaptation_(adaptation.begin(), adaptation.end()) {}

  std::uint32_t refractory_ticks() const { return gif_.refractory_ticks; }
  const std::vector<float>& adaptation() const { return adaptation_; }

  std::optional<Violation> check_rest(std::size_t /*neuron*/, const Claim& claim) {
    decayed_adaptation(claim);
    if (is_value(claim.after, 0)) return std::nullopt;
    return claim.wrong_membrane("0");
  }

  std::optional<Violation> check_tick(std::size_t /*neuron*/, const Claim& claim, Enclosure v) {
    float& a = decayed_adaptation(claim);
    v.multiply_by(gif_.gain);
    v.round();
    add_product(v, 1, nearest_fma(gif_.decay, claim.before, 0));
    add_product(v, -1, nearest_fma(gif_.adaptation_current, a, 0));
    if (!currents_.empty()) add_product(v, 1, currents_[claim.index]);
    const float rise = nearest_fma(gif_.adaptation_threshold, a, 0);
    const Threshold theta{nearest_fma(1, rise, gif_.threshold), false};
    if (claim.spikes > 1 || !theta.allows(v, claim.spikes == 1)) {
      return claim.wrong_spikes(v, theta.value);
    }
    if (claim.spikes == 1) {
      add_product(v, -1, nearest_fma(gif_.reset_share, theta.value, 0));
      a = nearest_fma(1, a, 1);
    }
    if (!v.allows(claim.after)) return claim.wrong_membrane(v.describe());
    if (claim.spikes == 1 || !theta.is_passed_by(claim.after)) return std::nullopt;
    return claim.wrong_spikes(Enclosure::of(claim.after), theta.value);
  }

 private:
  float& decayed_adaptation(const Claim& claim) {
    float& a = adaptation_[claim.index % adaptation_.size()];
    a = nearest_fma(gif_.adaptation_decay, a, 0);
    return a;
  }

  Gif gif_;
  std::span<const float> currents_;
  std::vector<float> adaptation_;
};

void require_run(const NeuronRun& run) {
  const RunShape& shape = run.shape;
  const std::size_t rows = rows_of(shape);
  require_input({"the membrane before", run.before.membrane.size(), shape.batch, shape.neurons});
  require_input({"refractory before", run.before.refractory.size(), shape.batch, shape.neurons});
  require_output({"membrane", run.after.membrane.size(), shape.batch, shape.neurons});
  require_output({"refractory", run.after.refractory.size(), shape.batch, shape.neurons});
  require_output({"counts", run.recording.counts.size(), rows, shape.neurons});
  require_output({"membranes", run.recording.membranes.size(), rows, shape.neurons});
  if (run.recording.spikes.empty()) return;
  require_output({"spikes", run.recording.spikes.size(), rows, spike_words(shape.neurons)});
}

void require_layer(const SynapseMatrix& synapses, std::span<const float> currents,
                   const RunShape& shape) {
  if (synapses.neurons != shape.neurons) {
    throw std::invalid_argument("the synapses are for another number of neurons");
  }
  if (!currents.empty())
    require_input({"currents", currents.size(), rows_of(shape), shape.neurons});
}

/// Whether `words` are the rows of `counts` as bits, with none past the last neuron.
std::optional<Violation> check_bits(const char* name, std::span<const std::uint32_t> counts,
                                    std::size_t neurons, std::span<const std::uint32_t> words) {
  const std::size_t per_row = spike_words(neurons);
  for (std::size_t w = 0; w < words.size(); ++w) {
    const std::size_t first = w % per_row * 32;
    std::uint32_t due = 0;
    for (std::size_t i = std::min(first + 32, neurons); i > first; --i) {
      due = 2 * due + std::min(counts[w / per_row * neurons + i - 1], 1U);
    }
    if (words[w] != due) return violation(name, w, hex(words[w]), hex(due));
  }
  return std::nullopt;
}

/// inputs_of(row) is what current_of(inputs, neuron, index) needs to enclose a neuron's current.
template <class Neurons, class InputsOf, class CurrentOf>
std::optional<Violation> check_run(Neurons& neurons, const NeuronRun& run,
                                   const InputsOf& inputs_of, const CurrentOf& current_of) {
  const std::size_t width = run.shape.neurons;
  const std::size_t count = run.after.membrane.size();
  std::vector<float> membrane(run.before.membrane.data(), run.before.membrane.data() + count);
  std::vector<std::uint32_t> resting(run.before.refractory.data(),
                                     run.before.refractory.data() + count);
  for (std::size_t row = 0; row < rows_of(run.shape); ++row) {
    const std::vector<float> inputs = inputs_of(row);
    for (std::size_t i = 0; i < width; ++i) {
      const std::size_t index = row * width + i;
      const std::size_t own = index % count;
      const Claim claim{index, membrane[own], run.recording.membranes[index],
                        run.recording.counts[index]};
      if (resting[own] != 0) {
        if (claim.spikes != 0) return claim.wrong_spikes("0, since the neuron rests");
        if (auto found = neurons.check_rest(i, claim)) return found;
        --resting[own];
      } else if (auto found = neurons.check_tick(i, claim, current_of(inputs, i, index))) {
        return found;
      }
      if (claim.spikes != 0) resting[own] = neurons.refractory_ticks();
      membrane[own] = claim.after;
    }
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (!is_kept(run.after.membrane[i], membrane[i])) {
      return violation("membrane", i, show(run.after.membrane[i]), show(membrane[i]));
    }
    if (run.after.refractory[i] != resting[i]) {
      return violation("refractory", i, std::to_string(run.after.refractory[i]),
                       std::to_string(resting[i]));
    }
  }
  return check_bits("spikes", run.recording.counts, width, run.recording.spikes);
}

template <class Neurons>
std::optional<Violation> check_layer(Neurons& neurons, const SynapseMatrix& synapses,
                                     const Signal& input, const NeuronRun& run) {
  const Wiring wiring(synapses);
  require_signal(input, rows_of(run.shape), synapses.inputs);
  return check_run(
      neurons, run, [&](std::size_t row) { return row_of(input, row, synapses.inputs); },
      [&](std::span<const float> x, std::size_t i, std::size_t) { return wiring.sum(i, x); });
}

std::optional<Violation> check_last_spikes(const NeuronRun& run) {
  const std::span<const std::uint32_t> after = run.after.spikes;
  if (run.shape.ticks != 0) {
    return check_bits("state.spikes", run.recording.counts.last(run.after.membrane.size()),
                      run.shape.neurons, after);
  }
  for (std::size_t w = 0; w < after.size(); ++w) {
    const std::uint32_t due = run.before.spikes[w];
    if (after[w] != due) return violation("state.spikes", w, hex(after[w]), hex(due));
  }
  return std::nullopt;
}

}  // namespace

std::optional<Violation> check_lif_step(const Lif& lif, std::span<const float> currents,
                                        const NeuronRun& run) {
  require_run(run);
  require_input({"currents", currents.size(), rows_of(run.shape), run.shape.neurons});
  const LifNeurons neurons(lif, run.shape.neurons);
  return check_run(
      neurons, run, [](std::size_t) { return std::vector<float>(); },
      [&](std::span<const float>, std::size_t, std::size_t index) {
        return Enclosure::of(currents[index]);
      });
}

std::optional<Violation> check_lif_step_weighted(const Lif& lif, const SynapseMatrix& synapses,
                                                 const Signal& input, const NeuronRun& run) {
  require_run(run);
  require_layer(synapses, {}, run.shape);
  const LifNeurons neurons(lif, run.shape.neurons);
  return check_layer(neurons, synapses, input, run);
}

std::optional<Violation> check_lif_step_recurrent(const Lif& lif, const SynapseMatrix& synapses,
                                                  std::span<const float> currents,
                                                  const NeuronRun& run) {
  const std::size_t width = run.shape.neurons;
  const std::size_t batch = run.shape.batch;
  require_run(run);
  require_layer(synapses, currents, run.shape);
  if (synapses.inputs != width || lif.rule.multi_spike) {
    throw std::invalid_argument("a recurrent layer has square synapses, and no multi_spike");
  }
  require_input({"the spikes before", run.before.spikes.size(), batch, spike_words(width)});
  require_output({"state.spikes", run.after.spikes.size(), batch, spike_words(width)});
  const Wiring wiring(synapses);
  const LifNeurons neurons(lif, width);
  const auto last_spikes = [&](std::size_t row) {
    return row < batch ? row_of({.spikes = run.before.spikes}, row, width)
                       : row_of({.counts = run.recording.counts}, row - batch, width);
  };
  const auto current = [&](std::span<const float> spikes, std::size_t i, std::size_t index) {
    Enclosure sum = wiring.sum(i, spikes);
    if (!currents.empty()) add_product(sum, 1, currents[index]);
    return sum;
  };
  if (auto found = check_run(neurons, run, last_spikes, current)) return found;
  return check_last_spikes(run);
}

std::optional<Violation> check_gif_step(const Gif& gif, const SynapseMatrix& synapses,
                                        const Signal& input, std::span<const float> currents,
                                        const NeuronRun& run) {
  const RunShape& shape = run.shape;
  const std::span<const float> after = run.after.adaptation;
  require_run(run);
  require_layer(synapses, currents, shape);
  require_input({"adaptation before", run.before.adaptation.size(), shape.batch, shape.neurons});
  require_output({"adaptation", after.size(), shape.batch, shape.neurons});
  GifNeurons neurons(gif, currents, run.before.adaptation.first(after.size()));
  if (auto found = check_layer(neurons, synapses, input, run)) return found;
  for (std::size_t i = 0; i < after.size(); ++i) {
    const float due = neurons.adaptation()[i];
    if (shape.ticks == 0 ? !is_kept(after[i], due) : !is_value(after[i], due)) {
      return violation("adaptation", i, show(after[i]), show(due));
    }
  }
  return std::nullopt;
}

std::optional<Violation> check_reset_membrane(float value, std::span<const float> membrane) {
  for (std::size_t i = 0; i < membrane.size(); ++i) {
    if (!is_value(membrane[i], value)) {
      return violation("membrane", i, show(membrane[i]), show(value));
    }
  }
  return std::nullopt;
}

}  // namespace myelin::spec
