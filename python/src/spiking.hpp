// The arguments that the spiking ops share.
#pragma once

#include "binding.hpp"

namespace myelin::python {

using Layer = Prepared<Synapses>;

/// myelin.Spikes.
struct Spikes {
  Array words;
  Shape neurons;
};

class Input : public nb::object {
 public:
  NB_OBJECT_DEFAULT(Input, object, "myelin._arrays.Array | myelin._core.Spikes", is_anything)
};

class NumberOrArray : public nb::object {
 public:
  NB_OBJECT_DEFAULT(NumberOrArray, object, "float | myelin._arrays.Array", is_anything)
};

inline constexpr std::array<Choice<ResetRule>, 3> kResetRules{{{"value", ResetRule::ToValue},
                                                               {"subtract", ResetRule::Subtract},
                                                               {"snntorch", ResetRule::SnnTorch}}};

struct InputSignal : DeviceSignal {
  /// With an element for each neuron, also where those are bits.
  Shape shape;
};

InputSignal signal_of(Call& call, const char* name, nb::handle input, std::size_t least_rank);
DevicePerNeuron per_neuron(Call& call, const char* name, nb::handle value, std::size_t neurons);
void require_inputs(const Call& call, const InputSignal& input, const Synapses& synapses);

/// A state is [neurons] or [batch, neurons]. What drives it has the same axes before its last, and
/// before those may have one of ticks.
RunShape run_of(const Call& call, const char* name, const Shape& drive, const Shape& state);

/// Binds a float of a rule as a keyword, with the default of C++.
template <class Rule>
nb::arg_v defaulted(const char* name, float Rule::* field) {
  return nb::arg(name) = std::stod(detail::concat(Rule().*field));
}

}  // namespace myelin::python
