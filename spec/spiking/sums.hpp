// Signals and synapses as the spec reads them, and the sums that they make.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <myelin/spec/spiking.hpp>

#include "spec/enclosure.hpp"

namespace myelin::spec {

/// ticks x batch, or 0 if there are no neurons.
std::size_t rows_of(const RunShape& shape);

/// Whether a float was left alone. Any NaN counts as any other.
bool is_kept(float result, float before);

inline bool bit_of(std::span<const std::uint32_t> words, std::size_t i) {
  return (words[i / 32] & (1U << i % 32)) != 0;
}

void require_signal(const Signal& signal, std::size_t rows, std::size_t width);
std::vector<float> row_of(const Signal& signal, std::size_t row, std::size_t width);

/// One for each neuron.
std::vector<float> spelled_out(const char* name, const PerNeuron& parameter, std::size_t neurons);

/// Dense and sparse synapses alike, as runs of the weights.
class Wiring {
 public:
  explicit Wiring(const SynapseMatrix& matrix);

  /// Neuron i has the weights from start(i) to start(i + 1).
  std::size_t start(std::size_t neuron) const;
  std::size_t input_of(std::size_t neuron, std::size_t weight) const;
  Enclosure sum(std::size_t neuron, std::span<const float> inputs) const;

 private:
  SynapseMatrix matrix_;
};

/// Enclosure::multiply_by drops what lies below 2^-151. This much more bound makes up for it.
Enclosure room_for_fine_bits();

/// total = fma(a, b, total).
void add_product(Enclosure& total, float a, float b);

}  // namespace myelin::spec
