// A whole learning step in a CUDA graph, whose state carries over from one launch to the next.
#include <cuda_runtime_api.h>

#include <myelin/network.hpp>

#include "props/spiking/layer.hpp"
#include "support/catch.hpp"

namespace myelin::test {
namespace {

constexpr std::size_t kNeurons = 81;
constexpr RunShape kRun{kNeurons, 1, 4};
constexpr ImageWindows kWindows{1, {9, 3, 1, 1, 1}, {9, 3, 1, 1, 1}};
constexpr StdpRule kRule{.min_weight = -1};

TEST_CASE("every op is captured without allocating or waiting, and replays on its own state") {
  const Floats chances(kNeurons, 0.4F);
  const Floats taps(9, 0.2F);
  Layer layer{.model = Model::Recurrent,
              .shape = kRun,
              .matrix = {kNeurons, kNeurons, oracle::Random(1).uniforms(kNeurons * kNeurons)}};
  Activity expected = layer.at_rest();
  Floats pre(kNeurons);
  Floats post(kNeurons);
  Floats rates(kNeurons);
  std::vector<std::uint64_t> totals(kNeurons);

  Synapses synapses(context(), layer.matrix);
  const auto on_chances = context().upload(chances);
  const auto on_taps = context().upload(taps);
  auto input = context().allocate<std::uint32_t>(kRun.ticks * spike_words(kNeurons));
  auto spikes = context().allocate<std::uint32_t>(input.size());
  auto currents = context().allocate<float>(kRun.ticks * kNeurons);
  auto pooled = context().allocate<float>(currents.size());
  auto membrane = context().upload(expected.membrane);
  auto refractory = context().upload(expected.refractory);
  auto last = context().upload(expected.last_spikes);
  auto on_pre = context().upload(pre);
  auto on_post = context().upload(post);
  auto on_rates = context().upload(rates);
  auto on_totals = context().upload(totals);
  auto weights = context().allocate<float>(synapses.weight_count());
  Stream stream = context().create_stream();
  auto* const handle = static_cast<cudaStream_t>(stream.native_handle());
  stream.reserve_workspace(spiking_workspace_bytes(kRun));

  // In this mode any allocation or wait, by anybody, spoils the capture.
  REQUIRE(cudaStreamBeginCapture(handle, cudaStreamCaptureModeGlobal) == cudaSuccess);
  CHECK_THAT(error_of([&] { return Synapses(stream, on_taps, 3, 3); }).what(),
             mentions("before the graph capture"));
  poisson_encode(stream, on_chances, kRun, {7}, input);
  spike_conv2d(stream, {kWindows, 1}, on_taps, {.spikes = input}, kRun.ticks, {}, currents);
  spike_pool2d(stream, kWindows, Pooling::Average, {.spikes = input}, kRun.ticks, pooled);
  scale_signal(stream, -0.5F, {.values = pooled}, kRun, currents, currents);
  reset_membrane(stream, membrane, 0.25F);
  lif_step(stream, {}, pooled, kRun, {membrane, refractory}, {});
  lif_step_recurrent(stream, {}, synapses, currents, kRun, {membrane, refractory, {}, last},
                     {.spikes = spikes});
  stdp(stream, kRule, 1, synapses, {input, on_pre}, {last, on_post});
  synapses.copy_weights(stream, weights);
  spike_rate(stream, 0.9F, {.spikes = spikes}, kRun, on_rates);
  count_spikes(stream, {.spikes = spikes}, kRun, on_totals);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  REQUIRE(cudaStreamEndCapture(handle, &graph) == cudaSuccess);
  REQUIRE(cudaGraphInstantiate(&replay, graph, 0) == cudaSuccess);

  const OwnedSignal encoded{.spikes = oracle::poisson_encode(chances, kRun, {7})};
  const Floats means = oracle::spike_pool2d(kWindows, Pooling::Average, encoded, kRun.ticks);
  layer.currents =
      oracle::scale_signal(-0.5F, {.values = means}, kRun,
                           oracle::spike_conv2d({kWindows, 1}, taps, encoded, kRun.ticks));
  for (int launch = 0; launch < 3; ++launch) {
    expected.spikes.clear();
    oracle::reset_membrane(expected.membrane, 0.25F);
    oracle::lif_step({}, means, kRun, expected.state(), {});
    expected = layer.run_oracle(expected);
    layer.matrix.weights =
        oracle::stdp(kRule, 1, layer.matrix, {encoded.spikes, pre}, {expected.last_spikes, post});
    oracle::spike_rate(0.9F, {.spikes = expected.spikes}, kRun, rates);
    oracle::count_spikes({.spikes = expected.spikes}, kRun, totals);

    REQUIRE(cudaGraphLaunch(replay, handle) == cudaSuccess);
    stream.synchronize();
    CHECK(expected.last_spikes != Words(last.size()));
    CHECK(difference(expected.spikes, context().download(spikes)).empty());
    CHECK(difference(expected.membrane, context().download(membrane)).empty());
    CHECK(difference(layer.matrix.weights, context().download(weights)).empty());
    CHECK(difference(rates, context().download(on_rates)).empty());
    CHECK(difference(totals, context().download(on_totals)).empty());
  }
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
}

#ifdef MYELIN_NIR_FIXTURE
TEST_CASE("a network with every type of node is captured, and each replay goes on from the last") {
  constexpr std::size_t kTicks = 3;
  const SpikingModel model(MYELIN_NIR_FIXTURE);
  const NetworkOptions options{.dt = 0x1p-13, .chunk_ticks = 2};
  const std::size_t node = model.index_of("cuba");
  const Floats input(kTicks * model.nodes()[model.inputs()[0]].size, 1);
  Floats expected(kTicks * model.nodes()[node].size);
  Network plain(Context(Backend::Cpu), model, options);
  Network captured(context(), model, options);
  const auto on_input = context().upload(input);
  auto membranes = context().allocate<float>(expected.size());
  Stream stream = context().create_stream();
  auto* const handle = static_cast<cudaStream_t>(stream.native_handle());
  stream.reserve_workspace(captured.workspace_bytes());

  REQUIRE(cudaStreamBeginCapture(handle, cudaStreamCaptureModeGlobal) == cudaSuccess);
  captured.run(stream, {{.values = on_input}}, kTicks, {{.node = node, .membranes = membranes}});
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  REQUIRE(cudaStreamEndCapture(handle, &graph) == cudaSuccess);
  REQUIRE(cudaGraphInstantiate(&replay, graph, 0) == cudaSuccess);
  // Under this steady input, a third launch would repeat the second.
  for (int launch = 0; launch < 2; ++launch) {
    const Floats before = expected;
    plain.run({{.values = input}}, kTicks, {{.node = node, .membranes = expected}});
    REQUIRE(cudaGraphLaunch(replay, handle) == cudaSuccess);
    stream.synchronize();
    CHECK(expected != before);
    CHECK(difference(expected, context().download(membranes)).empty());
  }
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
}
#endif

}  // namespace
}  // namespace myelin::test
