#include <myelin/oracle/floats.hpp>

#include "verify/cases/shapes.hpp"
#include "verify/cases/spiking_inputs.hpp"

namespace myelin::verify {
namespace {

using enum Workload::Use;

/// About 2%.
Tensor rare_spikes(const Shape& shape, std::uint64_t seed) { return random_spikes(shape, 1, seed); }

/// Uniform within `reach` of `middle`.
Tensor around(float middle, float reach, const Shape& shape, std::uint64_t seed) {
  std::vector<float> values = everyday(Dtype::F32, shape, seed).values<float>();
  for (float& value : values) value = oracle::fma(value, reach, middle);
  return {shape, std::move(values)};
}

void add_synapses(Values& values, std::size_t neurons, std::size_t inputs, bool sparse,
                  std::uint64_t seed) {
  values.tensors.emplace("weights", around(0, 0.01F, {neurons, inputs}, seed + 1));
  if (sparse) values.tensors.emplace("mask", random_spikes({neurons, inputs}, 4, seed + 2));
}

std::string layer_name(std::size_t neurons, std::size_t inputs, bool sparse) {
  return concat(neurons, 'x', inputs, sparse ? " sparse" : "");
}

}  // namespace

std::vector<Workload> rate_workloads() {
  const auto at = [](Workload::Use use, std::size_t neurons) {
    return Workload{concat(neurons), use, [=](std::uint64_t seed) {
                      return Values{{{"rates", around(0.5F, 0.5F, {neurons}, seed)}}};
                    }};
  };
  return {at(Counted, 8192), at(Timed, std::size_t{1} << 24)};
}

std::vector<Workload> neuron_workloads(NeuronOp kind) {
  using enum NeuronOp;
  const auto at = [=](Workload::Use use, std::size_t neurons, std::size_t inputs, std::size_t ticks,
                      bool sparse = false, const char* record = "spikes") {
    const auto make = [=](std::uint64_t seed) {
      Values values{{}, {{"record", record}}};
      if (kind != Population) add_synapses(values, neurons, inputs, sparse, seed);
      // With the default neuron, about 2% fire.
      if (kind != Weighted)
        values.tensors.emplace("currents", around(0, 0.6F, {ticks, neurons}, seed));
      if (kind == Weighted || kind == Adapting) {
        values.tensors.emplace("input", rare_spikes({ticks, inputs}, seed + 3));
      }
      return values;
    };
    return Workload{
        concat(kind == Population ? concat(neurons) : layer_name(neurons, inputs, sparse), " t",
               ticks, ' ', record),
        use, make};
  };
  if (kind == Population) {
    return {at(Counted, 1024, 0, 32), at(Counted, 256, 0, 32, false, "all"),
            at(Timed, 1 << 20, 0, 32), at(Timed, 1 << 20, 0, 16, false, "all")};
  }
  if (kind == Recurrent) {
    return {at(Counted, 64, 64, 16), at(Counted, 128, 128, 8, true), at(Timed, 4096, 4096, 100),
            at(Timed, 4096, 4096, 100, true)};
  }
  return {at(Counted, 64, 2048, 4), at(Counted, 128, 128, 4), at(Timed, 4096, 4096, 100)};
}

std::vector<Workload> current_workloads() {
  const auto at = [](Workload::Use use, std::size_t neurons, std::size_t inputs, std::size_t rows,
                     bool sparse) {
    return Workload{concat(layer_name(neurons, inputs, sparse), " r", rows), use,
                    [=](std::uint64_t seed) {
                      Values values{{{"input", rare_spikes({rows, inputs}, seed)}}};
                      add_synapses(values, neurons, inputs, sparse, seed);
                      return values;
                    }};
  };
  return {at(Counted, 128, 128, 8, false), at(Counted, 64, 2048, 2, true),
          at(Timed, 256, 128, 16384, false), at(Timed, 4096, 4096, 64, false),
          at(Timed, 4096, 4096, 64, true)};
}

std::vector<Workload> image_workloads(bool pools) {
  const auto at = [=](Workload::Use use, std::size_t rows) {
    return Workload{concat(rows, "x16x16x16"), use, [=](std::uint64_t seed) {
                      Values values{{{"input", rare_spikes({rows, 16, 16, 16}, seed)}}};
                      if (pools) {
                        values.tensors.emplace("taps", Tensor::scalar(2));
                        values.tensors.emplace("stride", Tensor::scalar(2));
                      } else {
                        values.tensors.emplace("weights", around(0, 1, {16, 16, 3, 3}, seed + 1));
                        values.tensors.emplace("padding", Tensor::scalar(1));
                      }
                      return values;
                    }};
  };
  return {at(Counted, 1), at(Timed, 1024)};
}

std::vector<Workload> signal_workloads(SignalOp kind) {
  const auto at = [=](Workload::Use use, std::size_t ticks, std::size_t neurons) {
    return Workload{concat(neurons, " t", ticks), use, [=](std::uint64_t seed) {
                      Values values{{{"input", rare_spikes({ticks, neurons}, seed)}}};
                      if (kind == SignalOp::Rate)
                        values.tensors.emplace("alpha", float_scalar(0.95F));
                      return values;
                    }};
  };
  return {at(Counted, 8, 1024), at(Timed, 32, 1 << 20)};
}

std::vector<Workload> membrane_workloads() {
  const auto at = [](Workload::Use use, std::size_t neurons) {
    return Workload{concat(neurons), use, [=](std::uint64_t seed) {
                      return Values{{{"membrane", everyday(Dtype::F32, {neurons}, seed)}}};
                    }};
  };
  return {at(Counted, 4096), at(Timed, std::size_t{1} << 24)};
}

std::vector<Workload> learning_workloads() {
  const auto at = [](Workload::Use use, std::size_t neurons, std::size_t inputs, bool sparse) {
    return Workload{layer_name(neurons, inputs, sparse), use, [=](std::uint64_t seed) {
                      Values values{{{"pre", rare_spikes({inputs}, seed + 3)},
                                     {"post", rare_spikes({neurons}, seed + 4)},
                                     {"pre_traces", around(0.5F, 0.5F, {inputs}, seed + 5)},
                                     {"post_traces", around(0.5F, 0.5F, {neurons}, seed + 6)},
                                     {"min_weight", float_scalar(-2)}}};
                      add_synapses(values, neurons, inputs, sparse, seed);
                      return values;
                    }};
  };
  return {at(Counted, 1280, 128, false), at(Counted, 128, 1024, true), at(Timed, 4096, 4096, false),
          at(Timed, 4096, 4096, true)};
}

}  // namespace myelin::verify
