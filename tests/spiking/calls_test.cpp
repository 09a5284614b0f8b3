// The public calls: what they refuse, what they leave alone, and sizes that drawn cases lack.
#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>

#include "props/spiking/draws.hpp"
#include "support/catch.hpp"

namespace myelin::test {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr std::size_t kTwoTo31 = std::size_t{1} << 31;

void refuses(const std::string& words, const std::function<void()>& call) {
  INFO(words);
  const Error error = error_of(call);
  CHECK(error.reason() == Reason::InvalidInput);
  CHECK_THAT(error.what(), mentions(words));
}

/// Memory to cut arguments from, which no call may change.
class Untouched {
 public:
  View<float> floats(std::size_t first, std::size_t count) {
    return floats_.view().subview(first, count);
  }
  View<std::uint32_t> words(std::size_t first, std::size_t count) {
    return words_.view().subview(first, count);
  }
  bool is_intact() {
    stream.synchronize();
    return context().download(floats_) == Floats(64, 5) &&
           context().download(words_) == Words(64, 5);
  }

  Stream stream = context().create_stream();

 private:
  Buffer<float> floats_ = context().upload(Floats(64, 5));
  Buffer<std::uint32_t> words_ = context().upload(Words(64, 5));
};

TEST_CASE_METHOD(Untouched, "a bad run of neurons is refused by name, before any work") {
  const RunShape shape{2, 1, 3};
  const View<float> currents = floats(0, 6);
  const DeviceNeuronState state{floats(40, 2), words(0, 2), floats(42, 2), words(2, 1)};
  const DeviceSignal input{.spikes = words(3, 3)};
  const Synapses square(context(), OwnedMatrix{2, 2, Floats(4, 1)});
  const Synapses wide(context(), OwnedMatrix{2, 3, Floats(6, 1)});
  const auto step = [&](const DeviceLif& lif, const DeviceRecording& recording) {
    lif_step(stream, lif, currents, shape, state, recording);
  };
  const auto weighted = [&](const DeviceSignal& signal) {
    lif_step_weighted(stream, {}, square, signal, shape, state, {});
  };
  const auto recur = [&](const DeviceLif& lif, const Synapses& by, const DeviceNeuronState& from) {
    lif_step_recurrent(stream, lif, by, currents, shape, from, {});
  };

  refuses("lif_step: currents has 6 elements, but needs 8",
          [&] { lif_step(stream, {}, currents, {2, 1, 4}, state, {}); });
  refuses("state.membrane has 2", [&] { lif_step(stream, {}, currents, {2, 3}, state, {}); });
  refuses("limit", [&] { lif_step(stream, {}, currents, {2, 1, SIZE_MAX / 2}, state, {}); });
  // A short argument is not taken to overlap the one after it.
  refuses("currents has 2", [&] {
    lif_step(stream, {}, floats(0, 2), {2, 1, 3}, {floats(2, 2), state.refractory}, {});
  });
  refuses("threshold has 1", [&] { step({.threshold = floats(20, 1)}, {}); });
  refuses("threshold has 0", [&] { step({.threshold = floats(20, 0)}, {}); });
  CHECK_THROWS_AS(oracle::scale_signal(Floats(), {.values = Floats(2)}, {2}),
                  std::invalid_argument);
  refuses("no reset rule 3", [&] { step({.rule = {.reset = ResetRule{3}}}, {}); });
  refuses("recording.spikes has 2", [&] { step({}, {.spikes = words(10, 2)}); });
  refuses("overlaps currents", [&] { step({}, {.membranes = currents}); });
  refuses("overlaps decay", [&] { step({.decay = state.membrane}, {}); });
  refuses("overlaps", [&] { step({}, {.spikes = words(10, 3), .counts = words(12, 6)}); });

  refuses("but has 2", [&] { weighted({.spikes = input.spikes, .values = currents}); });
  refuses("but has 0", [&] { weighted({}); });
  refuses("input.counts has 3", [&] { weighted({.counts = input.spikes}); });
  refuses("the synapses have 2 neurons",
          [&] { lif_step_weighted(stream, {}, square, input, {1}, state, {}); });

  refuses("must be square", [&] { recur({}, wide, state); });
  refuses("multi_spike", [&] { recur({.rule = {.multi_spike = true}}, square, state); });
  refuses("state.spikes has 0", [&] { recur({}, square, {state.membrane, state.refractory}); });
  refuses("state.adaptation has 0", [&] {
    gif_step(stream, {}, square, input, {}, shape, {state.membrane, state.refractory}, {});
  });
  auto scratch = context().allocate<std::byte>(4);
  stream.use_workspace(scratch);
  refuses("the workspace has 4 bytes", [&] { recur({}, square, state); });
  CHECK(is_intact());

  Floats host(2, 5);
  Words resting(2);
  refuses("overlaps", [&] { lif_step(context(), {}, host, {2}, {host, resting}, {}); });
  refuses("state.refractory has 0", [&] { lif_step(context(), {}, Floats(2), {2}, {host}, {}); });
  CHECK(host == Floats(2, 5));
}

TEST_CASE_METHOD(Untouched, "a bad call on a signal or an image is refused too") {
  const View<float> x = floats(0, 8);
  const View<float> y = floats(8, 8);
  refuses("limit of 2^32", [&] { poisson_encode(stream, x, {1, 1, 2}, {0, ~0U}, words(0, 2)); });
  refuses("limit of 2^32", [&] { poisson_encode(stream, x, {1, 2}, {0, 0, ~0U}, words(0, 2)); });
  refuses("2^34", [&] { poisson_encode(stream, x, {8 * kTwoTo31 + 1}, {}, words(0, 2)); });
  refuses("spikes has 2", [&] { poisson_encode(stream, x, {1, 1, 3}, {}, words(0, 2)); });
  refuses("overlaps", [&] { scale_signal(stream, 2.0F, {.values = x}, {8}, floats(9, 8), y); });
  refuses("overlaps", [&] { spike_rate(stream, 0.5, {.values = x}, {8}, x); });
  refuses("not values", [&] { count_spikes(stream, {.values = x}, {8}, {}); });

  const auto pool = [&](const WindowAxis& axis, Pooling pooling = Pooling::Sum) {
    spike_pool2d(stream, {2, {2}, axis}, pooling, {.values = x}, 1, y);
  };
  refuses("at least 1", [&] { pool({.size = 2, .taps = 0}); });
  refuses("at least 1", [&] { pool({.size = 2, .stride = 0}); });
  refuses("at least 1", [&] { pool({.size = 2, .dilation = 0}); });
  refuses("2^31 - 1", [&] { pool({.size = 2, .pad_before = SIZE_MAX}); });
  refuses("2^31 - 1", [&] { pool({.size = kTwoTo31 / 4}); });
  refuses("pooled has 8", [&] { pool({.size = 2, .pad_after = 1}); });
  refuses("no pooling 2", [&] { pool({2}, Pooling{2}); });
  const auto convolve = [&](std::size_t groups, std::size_t weights) {
    spike_conv2d(stream, {{2, {2}, {2}}, 2, groups}, floats(16, weights), {.values = x}, 1, {}, y);
  };
  refuses("groups do not divide", [&] { convolve(0, 4); });
  refuses("groups do not divide", [&] { convolve(3, 4); });
  refuses("weights has 3", [&] { convolve(1, 3); });
  CHECK(is_intact());
}

TEST_CASE("bad synapses are refused, by the oracle too") {
  const auto bad = [](const std::string& words, const OwnedMatrix& matrix) {
    refuses(words, [&] { return Synapses(context(), matrix); });
    CHECK_THROWS_AS(oracle::synaptic_current(matrix, {}, 0), std::invalid_argument);
  };
  const Floats three(3, 1);
  bad("weights has 3", {2, 2, three});
  bad("2^31 - 1", {kTwoTo31, 1, three});
  bad("no row_starts", {1, 3, three, {}, {0, 1, 2}});
  bad("row_starts has 2", {2, 3, three, {0, 3}, {0, 1, 2}});
  bad("must be 0", {1, 3, three, {1, 3}, {0, 1, 2}});
  bad("falls after row 1", {2, 3, three, {0, 3, 2}, {0, 1, 2}});
  bad("columns has 3", {1, 4, three, {0, 4}, {0, 1, 2}});
  bad("the column 3", {1, 3, three, {0, 3}, {0, 1, 3}});
  bad("1 follows 1", {1, 3, three, {0, 3}, {0, 1, 1}});
  bad("weights has 3", {1, 4, three, {0, 4}, {0, 1, 2, 3}});
}

TEST_CASE("bad STDP parameters are refused, by the oracle too") {
  const OwnedMatrix matrix{1, 1, {1}};
  Synapses synapses(context(), matrix);
  const Words spike{1};
  Floats x{5};
  Floats y{5};
  const auto bad = [&](const std::string& words, const StdpRule& rule, float dt) {
    refuses(words, [&] { stdp(context(), rule, dt, synapses, {spike, x}, {spike, y}); });
    CHECK_THROWS_AS(oracle::stdp(rule, dt, matrix, {spike, x}, {spike, y}), std::invalid_argument);
  };
  for (const float dt : {-1.0F, kInfinity, kNan}) bad("dt must be", {}, dt);
  for (const float tau : {0.0F, 1e-40F, -1.0F, kNan}) {
    bad("pre_tau", {.pre_tau = tau}, 1);
    bad("post_tau", {.post_tau = tau}, 1);
  }
  for (const float limit : {-1.0F, kNan}) bad("at most max_weight", {.max_weight = limit}, 1);
  refuses("overlaps", [&] { stdp(context(), {}, 1, synapses, {spike, x}, {spike, x}); });
  refuses("post.spikes has 0", [&] { stdp(context(), {}, 1, synapses, {spike, x}, {{}, y}); });
  CHECK(Floats{x[0], y[0], synapses.weights(context())[0]} == Floats{5, 5, 1});
}

TEST_CASE("synapses that were moved from, or are another context's, are refused") {
  const OwnedSignal spike{.spikes = {1}};
  std::vector<Synapses> all;
  all.emplace_back(context(), OwnedMatrix{1, 1, {3}});
  all.emplace_back(context(), OwnedMatrix{1, 1, {4}, {0, 1}, {0}});
  Synapses taken = std::move(all[0]);
  CHECK(synaptic_current(context(), taken, spike, 1) == Floats{3});
  taken = std::move(all[1]);
  CHECK(synaptic_current(context(), taken, spike, 1) == Floats{4});
  for (Synapses& empty : all) {
    CHECK(empty.neurons() + empty.inputs() + empty.weight_count() == 0);
    refuses("moved from", [&] { synaptic_current(context(), empty, spike, 1); });
    refuses("moved from", [&] { empty.weights(context()); });
    refuses("moved from", [&] { stdp(context(), {}, 1, empty, {}, {}); });
  }
  refuses("another context's", [&] { synaptic_current(Context(Backend::Cpu), taken, spike, 1); });
}

TEST_CASE_METHOD(Untouched, "empty shapes take no time and write nothing") {
  const DeviceNeuronState state{floats(0, 2), words(0, 2), floats(2, 2), words(2, 1)};
  const DeviceRecording recording{words(8, 8), words(16, 8), floats(8, 8)};
  for (const RunShape& shape : {RunShape{0, 1, kTwoTo31}, RunShape{2, 0, kTwoTo31}, {2, 1, 0}}) {
    const std::size_t neurons = shape.neurons;
    const Synapses synapses(context(), OwnedMatrix{neurons, neurons, Floats(4)});
    lif_step(stream, {}, {}, shape, state, recording);
    lif_step_weighted(stream, {}, synapses, {}, shape, state, recording);
    lif_step_recurrent(stream, {}, synapses, {}, shape, state, recording);
    gif_step(stream, {}, synapses, {}, {}, shape, state, recording);
    synaptic_current(stream, synapses, {}, shape.batch * shape.ticks, {}, recording.membranes);
    poisson_encode(stream, floats(0, 2), shape, {}, recording.spikes);
    scale_signal(stream, 2.0F, {}, shape, {}, recording.membranes);
    spike_rate(stream, 0.5, {}, shape, state.membrane);
  }
  spike_pool2d(stream, {1, {2, 3}, {2}}, Pooling::Sum, {.values = floats(0, 4)}, 1, floats(8, 8));
  reset_membrane(stream, {});
  CHECK(is_intact());
}

TEST_CASE("a trace advances although the other side is empty") {
  for (const bool is_pre : {true, false}) {
    Synapses synapses(context(), OwnedMatrix{is_pre ? 0U : 2U, is_pre ? 2U : 0U});
    const Words spikes{2};
    Floats traces{3, 3, 3};
    const StdpSide side{spikes, traces};
    stdp(context(), {}, 0, synapses, is_pre ? side : StdpSide{}, is_pre ? StdpSide{} : side);
    CHECK(traces == Floats{3, 4, 3});
  }
}

TEST_CASE("every half widens exactly") {
  std::vector<std::uint16_t> halves;
  Floats expected;
  for (unsigned bits = 0; bits < 65536; ++bits) {
    const int exponent = static_cast<int>(bits / 1024 % 32);
    const auto fraction = static_cast<float>(bits % 1024);
    float magnitude = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
    if (exponent == 31) magnitude = fraction == 0 ? kInfinity : kNan;
    halves.push_back(static_cast<std::uint16_t>(bits));
    expected.push_back(bits < 32768 ? magnitude : -magnitude);
  }
  CHECK(difference(expected, widen_halves(halves)).empty());
}

TEST_CASE("a recurrent layer makes do with the stated workspace, wherever that starts") {
  const Layer layer{.model = Model::Recurrent,
                    .shape = {70, 2, 5},
                    .matrix = {70, 70, oracle::Random(1).uniforms(4900)},
                    .currents = oracle::Random(2).uniforms(700),
                    .uniform = {.threshold = 0.3F}};
  const Activity rest = layer.at_rest();
  const Synapses synapses(context(), layer.matrix);
  const auto currents = context().upload(layer.currents);
  auto membrane = context().upload(rest.membrane);
  auto refractory = context().upload(rest.refractory);
  auto spikes = context().upload(rest.last_spikes);
  const std::size_t bytes = spiking_workspace_bytes({70, 2});
  auto workspace = context().allocate<std::byte>(bytes + 1);
  Stream stream = context().create_stream();
  stream.use_workspace(workspace.view().subview(1, bytes));
  lif_step_recurrent(stream, {.threshold = 0.3F}, synapses, currents, layer.shape,
                     {membrane, refractory, {}, spikes}, {});
  stream.synchronize();
  CHECK(difference(layer.run_oracle(rest).membrane, context().download(membrane)).empty());
}

TEST_CASE("layers of several tiles have the oracle's bits, in any rounding mode of the caller") {
  const Model model = GENERATE(Model::Population, Model::Weighted, Model::Recurrent, Model::Gif);
  const bool is_sparse = GENERATE(false, true);
  constexpr std::size_t kNeurons = 600;
  verify::Choices choices(std::vector<std::uint64_t>{});
  Draws draws(choices);
  const Layer layer{
      .model = model,
      .shape = {kNeurons, 2, 2},
      .matrix = is_sparse ? draws.sparse(kNeurons, kNeurons, 20) : draws.matrix(kNeurons, kNeurons),
      .input = draws.signal(4, kNeurons),
      .currents = draws.floats(4 * kNeurons),
      .decays = draws.floats(kNeurons),
      .uniform = {.threshold = 2.0F, .rule = {.reset = ResetRule::Subtract}}};
  const Activity start = draws.state(layer);
  std::fesetround(FE_UPWARD);
  const Activity activity = layer.run(start);
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  CHECK(mode == FE_UPWARD);
  CHECK(difference(layer.run_oracle(start), activity).empty());
}

}  // namespace
}  // namespace myelin::test
