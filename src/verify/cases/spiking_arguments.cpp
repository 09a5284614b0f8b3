// How the spiking cases' tensors become the ops' arguments.
#include "verify/cases/spiking.hpp"

namespace myelin::verify {

Tensor packed_spikes(const Tensor& bytes, std::size_t rows, std::size_t width) {
  const std::size_t words = spike_words(width);
  std::vector<std::uint32_t> packed(rows * words, ~0U);
  const auto& fired = bytes.values<std::uint8_t>();
  for (std::size_t i = 0; i < fired.size(); ++i) {
    if (fired[i] == 0) packed[i / width * words + i % width / 32] ^= 1U << (i % width % 32);
  }
  return {{rows, words}, std::move(packed)};
}

Ticks::Ticks(const Tensor& array, std::size_t neurons)
    : shape{neurons}, leading_(array.shape().begin(), array.shape().end() - 1) {
  if (!leading_.empty()) shape.ticks = leading_[0];
  if (leading_.size() == 2) shape.batch = leading_[1];
  require_bounded(of_each(neurons));
}

Shape Ticks::of_each(std::size_t columns) const {
  Shape sides = leading_;
  sides.push_back(columns);
  return sides;
}

Shape Ticks::of_last(std::size_t columns) const {
  return leading_.size() == 2 ? Shape{shape.batch, columns} : Shape{columns};
}

Tensor Ticks::state(const Values& in, const std::string& name, std::size_t columns) const {
  if (in[name].size() == 0) return Tensor::zeros(in[name].dtype(), of_last(columns));
  require_shape(in, name, of_last(columns), "that of one tick");
  return in[name];
}

GivenSynapses::GivenSynapses(const Values& in)
    : matrix{rows_of(in["weights"]), columns_of(in["weights"]), floats(in, "weights")},
      given_(in["weights"]) {
  if (std::max(matrix.neurons, matrix.inputs) > kMostResultElements) {
    reject("a side of weights is past the limit of 2^30");
  }
  if (in["mask"].shape() == Shape{0}) return;
  require_shape(in, "mask", given_.shape(), "that of weights");
  const auto& mask = in["mask"].values<std::uint8_t>();
  row_starts_.push_back(0);
  for (std::size_t row = 0; row < matrix.neurons; ++row) {
    for (std::uint32_t column = 0; column < matrix.inputs; ++column) {
      if (mask[row * matrix.inputs + column] == 0) continue;
      weights_.push_back(matrix.weights[row * matrix.inputs + column]);
      columns_.push_back(column);
    }
    row_starts_.push_back(columns_.size());
  }
  matrix = {matrix.neurons, matrix.inputs, weights_, row_starts_, columns_};
}

Synapses GivenSynapses::prepare(Harness& harness) const {
  if (!row_starts_.empty()) return {harness.context(), matrix};
  return {harness.stream(), harness.input<float>("weights", given_), matrix.neurons, matrix.inputs};
}

Shape GivenSynapses::shape() const {
  return row_starts_.empty() ? given_.shape() : Shape{weights_.size()};
}

Parameter signal_parameter(const std::string& shape, std::vector<std::size_t> ranks) {
  return {"input",
          shape + ": f32 values, u32 counts, or u8 spikes that go in as bits",
          {Dtype::F32, Dtype::U32, Dtype::U8},
          std::move(ranks)};
}

Parameter optional_parameter(std::string name, std::string help, Dtype dtype) {
  return {std::move(name), std::move(help), {dtype}, {1, 2, 3}, Tensor::zeros(dtype, {0})};
}

Parameter float_parameter(std::string name, std::string help, float fallback) {
  return {std::move(name), std::move(help), {Dtype::F32}, {0}, float_scalar(fallback)};
}

Parameter count_parameter(std::string name, std::string help, std::uint64_t fallback) {
  return {std::move(name), std::move(help), {Dtype::U64}, {0}, Tensor::scalar(fallback)};
}

std::vector<Parameter> synapse_parameters() {
  return {{"weights", "[neurons, inputs]", {Dtype::F32}, {2}},
          optional_parameter("mask", "[neurons, inputs] which synapses exist, to make them sparse",
                             Dtype::U8)};
}

std::uint32_t word_argument(const Values& in, const std::string& name) {
  const std::size_t value = in.scalar(name);
  if (value >> 32 != 0) reject(name, " is ", value, ", but the limit is 2^32 - 1");
  return static_cast<std::uint32_t>(value);
}

}  // namespace myelin::verify
