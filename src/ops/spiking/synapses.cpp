// Preparing synapses, reading them back, and STDP.
#include <algorithm>

#include <myelin/oracle/elementary.hpp>
#include <myelin/oracle/floats.hpp>

#include "formats/half.hpp"
#include "ops/spiking/call.hpp"

namespace myelin {
namespace {

using detail::refuse;
using detail::SpikingCall;

constexpr const char* kSynapses = "Synapses";
constexpr const char* kCopy = "Synapses::copy_weights";
constexpr const char* kStdp = "stdp";

std::size_t dense_count(std::size_t neurons, std::size_t inputs) {
  detail::require_index(kSynapses, "neurons", neurons);
  detail::require_index(kSynapses, "inputs", inputs);
  detail::element_count(kSynapses, "the padded matrix", spike_words(neurons) * 32, inputs);
  return neurons * inputs;
}

/// Kernels trust the rows, so they are checked here, once.
std::size_t sparse_count(const SynapseMatrix& matrix) {
  detail::require_index(kSynapses, "neurons", matrix.neurons);
  detail::require_index(kSynapses, "inputs", matrix.inputs);
  const auto starts = matrix.row_starts;
  detail::require_size(kSynapses, "row_starts", starts.size(), matrix.neurons + 1);
  if (starts[0] != 0) refuse(kSynapses, ": row_starts[0] is ", starts[0], ", but must be 0");
  for (std::size_t row = 0; row < matrix.neurons; ++row) {
    if (starts[row + 1] < starts[row]) refuse(kSynapses, ": row_starts falls after row ", row);
    detail::require_size(kSynapses, "columns", matrix.columns.size(), starts[row + 1]);
    for (std::size_t at = starts[row]; at < starts[row + 1]; ++at) {
      const std::uint32_t column = matrix.columns[at];
      if (column >= matrix.inputs) {
        refuse(kSynapses, ": row ", row, " has the column ", column, ", but there are ",
               matrix.inputs, " inputs");
      }
      if (at > starts[row] && column <= matrix.columns[at - 1]) {
        refuse(kSynapses, ": the columns of row ", row, " must rise, but ", column, " follows ",
               matrix.columns[at - 1]);
      }
    }
  }
  detail::require_size(kSynapses, "weights", matrix.weights.size(), starts[matrix.neurons]);
  return starts[matrix.neurons];
}

template <class Where, class Array>
void copy_weights_to(Where& where, const Synapses& from, Array weights) {
  SpikingCall call(kCopy, where);
  const ops::Synapses synapses = call.synapses(from);
  const std::size_t count = from.weight_count();
  float* const to = call.output("weights", weights, count);
  // A matrix of one row is its own transpose.
  call.finish(count != 0,
              synapses.row_starts != nullptr
                  ? ops::TransposeWeights{synapses.weights, 1, count, 1, to, count}
                  : ops::TransposeWeights{synapses.weights, synapses.pitch(), from.inputs(),
                                          from.neurons(), to, from.inputs()});
}

float trace_decay(float dt, const char* name, float tau) {
  if (!oracle::less(0, tau)) refuse(kStdp, ": ", name, " must be above 0");
  return oracle::exp(-oracle::div(dt, tau));
}

template <class Where, template <class> class Array>
void run_stdp(Where& where, StdpRule rule, float dt, Synapses& synapses,
              const BasicStdpSide<Array>& pre, const BasicStdpSide<Array>& post) {
  SpikingCall call(kStdp, where);
  if (!oracle::is_finite(dt) || oracle::less(dt, 0)) {
    refuse(kStdp, ": dt must be finite, and not negative");
  }
  if (oracle::is_nan(rule.min_weight) || oracle::is_nan(rule.max_weight) ||
      oracle::less(rule.max_weight, rule.min_weight)) {
    refuse(kStdp, ": min_weight must be at most max_weight");
  }
  rule.min_weight = oracle::flush(rule.min_weight);
  rule.max_weight = oracle::flush(rule.max_weight);
  const std::size_t inputs = synapses.inputs();
  const std::size_t neurons = synapses.neurons();
  call.finish(inputs + neurons != 0,
              ops::Stdp{rule,
                        trace_decay(dt, "pre_tau", rule.pre_tau),
                        trace_decay(dt, "post_tau", rule.post_tau),
                        call.synapses(synapses),
                        {call.bind("pre.spikes", pre.spikes, spike_words(inputs)),
                         call.bind("pre.traces", pre.traces, inputs)},
                        {call.bind("post.spikes", post.spikes, spike_words(neurons)),
                         call.bind("post.traces", post.traces, neurons)}});
}

}  // namespace

ops::Synapses SynapsesAccess::on_device(const Synapses& synapses) {
  const Synapses::Parts& parts = synapses.parts_;
  return {static_cast<std::uint32_t>(parts.neurons), static_cast<std::uint32_t>(parts.inputs),
          static_cast<float*>(parts.weights.memory.get()), parts.row_starts.data(),
          parts.columns.data()};
}

Synapses::Synapses(const Context& context, const SynapseMatrix& matrix) {
  detail::HostCall call(kSynapses, context);
  Stream& stream = call.stream();
  if (matrix.row_starts.empty()) {
    if (!matrix.columns.empty()) refuse(kSynapses, ": there are columns, but no row_starts");
    const auto weights =
        call.input("weights", matrix.weights, dense_count(matrix.neurons, matrix.inputs));
    *this = Synapses(stream, weights, matrix.neurons, matrix.inputs);
    stream.synchronize();
    return;
  }
  const std::size_t count = sparse_count(matrix);
  parts_ = {matrix.neurons,
            matrix.inputs,
            count,
            detail::allocate_on(detail::Access::state(stream).device, count * sizeof(float)),
            call.input("row_starts", matrix.row_starts, matrix.neurons + 1),
            call.input("columns", matrix.columns, count)};
  stream.upload(matrix.weights.first(count),
                View<float>(static_cast<float*>(parts_.weights.memory.get()), count));
  stream.synchronize();
}

Synapses::Synapses(Stream& stream, View<const float> weights, std::size_t neurons,
                   std::size_t inputs) {
  const detail::StreamCall call(kSynapses, stream);
  const std::size_t count = dense_count(neurons, inputs);
  call.check({detail::argument("weights", weights, count)});
  if (call.is_capturing()) {
    refuse(kSynapses, ": this allocates, so do it before the graph capture begins");
  }
  parts_ = {neurons, inputs, count};
  const std::size_t pitch = SynapsesAccess::on_device(*this).pitch();
  parts_.weights = detail::allocate_on(call.device(), inputs * pitch * sizeof(float));
  if (count == 0) return;
  call.run(ops::TransposeWeights{weights.data(), inputs, neurons, inputs,
                                 static_cast<float*>(parts_.weights.memory.get()), pitch});
}

Synapses::Synapses(Synapses&& other) noexcept : parts_(std::exchange(other.parts_, {})) {}

Synapses& Synapses::operator=(Synapses&& other) noexcept {
  parts_ = std::exchange(other.parts_, {});
  return *this;
}

std::vector<float> Synapses::weights(const Context& context) const {
  std::vector<float> result;
  copy_weights_to(context, *this, &result);
  return result;
}

void Synapses::copy_weights(Stream& stream, View<float> weights) const {
  copy_weights_to(stream, *this, weights);
}

std::vector<float> widen_halves(std::span<const std::uint16_t> halves) {
  std::vector<float> floats(halves.size());
  std::ranges::transform(halves, floats.begin(), formats::half_to_float);
  return floats;
}

void stdp(const Context& context, const StdpRule& rule, float dt, Synapses& synapses,
          const StdpSide& pre, const StdpSide& post) {
  run_stdp(context, rule, dt, synapses, pre, post);
}

void stdp(Stream& stream, const StdpRule& rule, float dt, Synapses& synapses,
          const DeviceStdpSide& pre, const DeviceStdpSide& post) {
  run_stdp(stream, rule, dt, synapses, pre, post);
}

}  // namespace myelin
