// No CUDA library has these ops, so torch_routing.py times the peers, under the same names.
// The oracle would take seconds for a matrix, so it checks one row and the cpu backend all.
#include <myelin/oracle.hpp>
#include <myelin/routing.hpp>

#include "bench/gpu.hpp"

namespace myelin::bench {
namespace {

using Floats = std::vector<float>;
constexpr float kScale = 0.22F;

/// Uniform in [-4, 4).
Floats logits(std::size_t count, std::uint64_t seed) {
  gpu_context();
  Floats values = oracle::Random(seed).uniforms(count);
  for (float& value : values) value *= 4;
  return values;
}

Stream stream_for(const ScoreShape& shape) {
  Stream stream = gpu_context().create_stream();
  stream.reserve_workspace(routing_workspace_bytes(shape));
  return stream;
}

/// A row or a few would stay in the cache however many copies took turns.
std::size_t copies_of(std::size_t bytes) {
  return std::min<std::size_t>(copies_past_cache(bytes), 256);
}

Timing time_softmax(const ScoreShape& shape) {
  const Floats x = logits(shape.rows * shape.columns, 1);
  const std::size_t bytes = 2 * x.size() * sizeof(float);
  const auto inputs = device_copies(x, copies_of(bytes));
  auto outputs = device_copies(Floats(x.size()), inputs.size());
  Stream stream = stream_for(shape);
  const Timing timing = time_in_graph(stream, bytes, inputs.size(), [&](std::size_t copy) {
    softmax(stream, inputs[copy], shape, outputs[copy]);
  });
  require_bits(softmax(cpu_context(), x, shape), outputs.back());
  const Floats y = oracle::softmax(x, {1, shape.columns});
  require_bits(y, gpu_context().download(outputs.back().view().subview(0, y.size())));
  return timing;
}

Timing time_fused(const ScoreShape& shape, std::size_t k) {
  const Floats scores = logits(shape.rows * shape.columns, 1);
  const Floats state = logits(shape.rows, 2);
  const Floats adaptation = logits(shape.rows, 3);
  const Context& context = gpu_context();
  const std::size_t bytes = (scores.size() + shape.rows * (2 * k + 3)) * sizeof(float);
  const auto inputs = device_copies(scores, copies_of(bytes));
  const auto states = context.upload(state);
  const auto adaptations = context.upload(adaptation);
  auto indices = context.allocate<std::int32_t>(shape.rows * k);
  auto probabilities = context.allocate<float>(shape.rows * k);
  auto entropies = context.allocate<float>(shape.rows);
  auto totals = context.allocate<float>(3);
  auto winner = context.allocate<std::uint32_t>(1);
  const auto total = [&](std::size_t i) { return totals.view().subview(i, 1); };
  const RoutingOutputs outputs{indices,  probabilities, entropies, total(0),
                               total(1), winner,        total(2)};

  Stream stream = stream_for(shape);
  const Timing timing = time_in_graph(stream, bytes, inputs.size(), [&](std::size_t copy) {
    fused_routing(stream, inputs[copy], shape, k, states, adaptations, kScale, outputs);
  });
  const Routes first = oracle::routing_top_k(scores, {1, shape.columns}, k);
  require_bits(first.probabilities, context.download(probabilities.view().subview(0, k)));
  const FusedRouting due =
      fused_routing(cpu_context(), scores, shape, k, state, adaptation, kScale);
  require_bits(due.routes.indices, indices);
  require_bits(due.routes.probabilities, probabilities);
  require_bits(due.entropy.rows, entropies);
  require_bits({due.entropy.total.sum, due.entropy.total.max, due.winner.score}, totals);
  require_bits({due.winner.index}, winner);
  return timing;
}

Timing time_dvdt(std::size_t count) {
  const Floats previous = logits(count, 1);
  const Floats now = logits(count, 2);
  const std::size_t bytes = 2 * count * sizeof(float);
  const auto befores = device_copies(previous, copies_of(bytes));
  const auto afters = device_copies(now, befores.size());
  auto totals = gpu_context().allocate<float>(2);
  Stream stream = stream_for({});
  const Timing timing = time_in_graph(stream, bytes, befores.size(), [&](std::size_t copy) {
    membrane_dvdt(stream, befores[copy], afters[copy], kScale, totals.view().subview(0, 1),
                  totals.view().subview(1, 1));
  });
  const SumAndMax due = oracle::membrane_dvdt(previous, now, kScale);
  require_bits({due.sum, due.max}, totals);
  return timing;
}

std::string name_of(const ScoreShape& shape) {
  return std::to_string(shape.rows) + "x" + std::to_string(shape.columns);
}

}  // namespace

void add_routing_rows() {
  for (const auto& [shape, k] : {std::pair<ScoreShape, std::size_t>{{4096, 1024}, 8},
                                 {{4096, 1024}, 2},
                                 {{65536, 8}, 2},
                                 {{16384, 64}, 8},
                                 {{16384, 256}, 8},
                                 {{64, 131072}, 50}}) {
    add_row("routing/" + name_of(shape) + "/k" + std::to_string(k) + "/myelin",
            [shape = shape, k = k] { return time_fused(shape, k); });
  }
  for (const ScoreShape shape :
       {ScoreShape{4096, 1024}, {4096, 4096}, {512, 32000}, {64, 131072}, {1, 131072}}) {
    add_row("softmax/" + name_of(shape) + "/myelin", [shape] { return time_softmax(shape); });
  }
  add_row("dvdt/16777216/myelin", [] { return time_dvdt(std::size_t{1} << 24); });
}

}  // namespace myelin::bench
