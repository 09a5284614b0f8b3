// The library's calls, as a user links them. tests/cli/test_snn.py checks the equations.
#include <cstring>

#include <myelin/network.hpp>
#include <myelin/oracle/inputs.hpp>

#include "support/backend.hpp"
#include "support/catch.hpp"

namespace myelin {
namespace {

using test::context;
using test::error_of;
using test::mentions;
using Floats = std::vector<float>;

constexpr std::size_t kTicks = 6;
constexpr std::size_t kBatch = 2;
constexpr std::size_t kInputs = 120;
constexpr std::size_t kOutputs = 5;

const SpikingModel& model() {
  static const SpikingModel shared(MYELIN_FIXTURES "/every_node.nir");
  return shared;
}

Network network(std::size_t chunk_ticks, const Context& on = context()) {
  return {on, model(), {.batch = kBatch, .dt = 0x1p-13, .chunk_ticks = chunk_ticks}};
}

/// Zeros and ones.
Floats some_input() {
  Floats values = oracle::Random(1).uniforms(kTicks * kBatch * kInputs);
  for (float& value : values) value = value > 0 ? 1 : 0;
  return values;
}

/// What the last spiking layer did, which every state of the graph has a part in.
struct Trace {
  Floats spikes = Floats(kTicks * kBatch * kOutputs);
  Floats membranes = spikes;
  std::vector<std::uint64_t> totals = std::vector<std::uint64_t>(kBatch * kOutputs);

  Probe from_tick(std::size_t first) {
    const std::size_t skipped = first * kBatch * kOutputs;
    return {model().index_of("cuba"), std::span(spikes).subspan(skipped),
            std::span(membranes).subspan(skipped), totals};
  }
  bool operator==(const Trace& other) const {
    return spikes == other.spikes && totals == other.totals &&
           std::memcmp(membranes.data(), other.membranes.data(), 4 * membranes.size()) == 0;
  }
};

Trace trace_of(Network& runner, const Signal& input) {
  Trace trace;
  runner.run({input}, kTicks, {trace.from_tick(0)});
  return trace;
}

const Trace& whole_on_cpu() {
  static const Trace whole = [] {
    Network runner = network(0, Context(Backend::Cpu));
    const Floats input = some_input();
    return trace_of(runner, {.values = input});
  }();
  return whole;
}

TEST_CASE("a model lists its nodes in the order in which they run") {
  const auto& nodes = model().nodes();
  CHECK(model().inputs() == std::vector<std::size_t>{0});
  CHECK(model().outputs() == std::vector{model().index_of("level"), model().index_of("output")});
  CHECK(nodes[0].size == kInputs);
  CHECK(nodes[model().index_of("ring.lif")].delayed_sources ==
        std::vector{model().index_of("ring.back")});
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const std::size_t source : nodes[i].sources) CHECK(source < i);
  }
  CHECK(model().shortest_time_constant() == 0x1p-12);
  CHECK(Network(context(), model()).options().dt == 1e-4);
}

TEST_CASE("a run in two calls equals the whole, and a reset starts it again") {
  const Floats input = some_input();
  Network runner = network(2);
  Trace trace;
  runner.run({{.values = input}}, 3, {trace.from_tick(0)});
  runner.run({{}}, 0, {});
  runner.run({{.values = std::span(input).subspan(3 * kBatch * kInputs)}}, 3, {trace.from_tick(3)});
  CHECK(trace == whole_on_cpu());
  CHECK(trace.totals != Trace().totals);

  CHECK_FALSE(trace_of(runner, {.values = input}) == whole_on_cpu());
  runner.reset();
  const std::vector<std::uint32_t> counts(input.begin(), input.end());
  CHECK(trace_of(runner, {.counts = counts}) == whole_on_cpu());
}

TEST_CASE("a run on a stream takes spikes, and needs no more workspace than it says") {
  const Floats input = some_input();
  std::vector<std::uint32_t> bits(kTicks * kBatch * spike_words(kInputs));
  for (std::size_t i = 0; i < input.size(); ++i) {
    const std::size_t neuron = i % kInputs;
    if (input[i] != 0) bits[i / kInputs * spike_words(kInputs) + neuron / 32] |= 1U << neuron % 32;
  }
  const Trace empty;
  const auto spikes_in = context().upload(bits);
  auto spikes = context().upload(empty.spikes);
  auto membranes = context().upload(empty.membranes);
  auto totals = context().upload(empty.totals);

  Network runner = network(4);
  auto workspace = context().allocate<std::byte>(runner.workspace_bytes() + 1);
  Stream stream = context().create_stream();
  stream.use_workspace(workspace);
  runner.reset(stream);
  runner.run(stream, {{.spikes = spikes_in}}, kTicks,
             {{model().index_of("cuba"), spikes, membranes, totals}});
  stream.synchronize();
  CHECK(Trace{context().download(spikes), context().download(membranes),
              context().download(totals)} == whole_on_cpu());
}

TEST_CASE("a bad call is refused before it changes any state") {
  const Floats input = some_input();
  const Signal signal{.values = input};
  Floats floats(kTicks * kBatch * kInputs);
  std::vector<std::uint64_t> totals(floats.size());
  Network runner = network(2);
  const auto refusal = [&](const std::vector<Signal>& inputs, const std::vector<Probe>& probes,
                           std::size_t ticks = kTicks) {
    return std::string(error_of([&] { runner.run(inputs, ticks, probes); }).what());
  };
  CHECK_THAT(refusal({}, {}), mentions("the model has 1 Input, but the run has 0"));
  CHECK_THAT(refusal({{}}, {}), mentions("must have one of spikes, counts and values"));
  CHECK_THAT(refusal({signal}, {}, kTicks + 1), mentions("must be [7, 2, 120], but has 1440"));
  CHECK_THAT(refusal({signal}, {}, std::size_t{1} << 63), mentions("but has 1440"));
  CHECK_THAT(refusal({signal}, {{.node = 99}}), mentions("there is no node 99"));
  CHECK_THAT(refusal({signal}, {{}, {}}), mentions("'input' has two probes"));
  CHECK_THAT(refusal({signal}, {{.output = std::span(floats).first(9)}}), mentions("but has 9"));
  CHECK_THAT(refusal({signal}, {{.membranes = floats}}), mentions("'input' has no membrane"));
  CHECK_THAT(refusal({signal}, {{.totals = totals}}), mentions("gives no spikes"));
  Stream foreign = Context(Backend::Cpu).create_stream();
  CHECK(error_of([&] { runner.reset(foreign); }).kind() == Error::Kind::InvalidInput);
  CHECK(trace_of(runner, signal) == whole_on_cpu());
}

TEST_CASE("bad options and names are refused") {
  const auto refusal = [](const NetworkOptions& options) {
    return std::string(error_of([&] { return Network(context(), model(), options); }).what());
  };
  CHECK_THAT(refusal({.batch = 0}), mentions("the batch is empty"));
  CHECK_THAT(refusal({.batch = std::size_t{1} << 60}), mentions("more than 2^54"));
  CHECK_THAT(refusal({.dt = 0}), mentions("dt must be finite and above 0"));
  CHECK_THAT(refusal({.dt = 1e38}), mentions("'spike': with this time step"));
  CHECK_THAT(refusal({.floor = std::numeric_limits<float>::quiet_NaN()}), mentions("is NaN"));
  CHECK_THAT(error_of([] { model().index_of("ring"); }).what(), mentions("has no node 'ring'"));
  CHECK_THAT(error_of([] { return SpikingModel(MYELIN_FIXTURES "/none.nir"); }).what(),
             mentions("none.nir: cannot read it"));
}

}  // namespace
}  // namespace myelin
