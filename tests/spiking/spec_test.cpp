// The spec allows all that the oracle gives, and refuses results that are a little wrong.
#include <cmath>
#include <limits>

#include <myelin/spec/spiking.hpp>

#include "../spec/verdict.hpp"
#include "props/spiking/draws.hpp"
#include "support/catch.hpp"

namespace myelin::test {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

std::string judge(const Layer& layer, const Activity& before, const Activity& after) {
  const auto state = [](const Activity& of) -> BasicNeuronState<spec::ReadOnlyArray> {
    return {of.membrane, of.refractory, of.adaptation, of.last_spikes};
  };
  const spec::NeuronRun run{
      layer.shape, state(before), state(after), {after.spikes, after.counts, after.membranes}};
  if (layer.model == Model::Population) {
    return verdict(spec::check_lif_step(layer.lif(), layer.currents, run));
  }
  if (layer.model == Model::Weighted) {
    return verdict(spec::check_lif_step_weighted(layer.lif(), layer.matrix, layer.input, run));
  }
  if (layer.model == Model::Recurrent) {
    return verdict(spec::check_lif_step_recurrent(layer.lif(), layer.matrix, layer.currents, run));
  }
  return verdict(spec::check_gif_step(layer.gif, layer.matrix, layer.input, layer.currents, run));
}

/// What the spec of one layer says to the run of another, from rest.
std::string judge(const Layer& layer, const Layer& impostor) {
  return judge(layer, layer.at_rest(), impostor.run_oracle(layer.at_rest()));
}

Floats nudged(Floats values, std::size_t i, int places) {
  for (int step = 0; step < places; ++step) values[i] = std::nextafter(values[i], kInfinity);
  return values;
}

TEST_CASE("the oracle's runs are allowed") {
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    verify::Choices choices(seed);
    Draws draws(choices);
    const Layer layer = draws.layer();
    const Activity start = draws.state(layer);
    CAPTURE(seed);
    REQUIRE(judge(layer, start, layer.run_oracle(start)) == kAllowed);
  }
}

TEST_CASE("every part of a run is checked") {
  const Model model = GENERATE(Model::Population, Model::Weighted, Model::Recurrent, Model::Gif);
  const Layer layer{.model = model,
                    .shape = {2, 1, 4},
                    .matrix = {2, 2, {0.1F, 0.7F, 0.3F, -0.1F}},
                    .input = {.spikes = Words(4, 3)},
                    .currents = {0.7F, 0.1F, 0.7F, 0.1F, 0.7F, 0.1F, 0.7F, 0.1F}};
  const Activity right = layer.run_oracle(layer.at_rest());
  REQUIRE(judge(layer, layer.at_rest(), right) == kAllowed);
  const auto with = [&](const std::function<void(Activity&)>& fault) {
    Activity wrong = right;
    fault(wrong);
    return judge(layer, layer.at_rest(), wrong);
  };
  for (std::size_t i = 0; i < right.counts.size(); ++i) {
    const std::string place = "[" + std::to_string(i) + "]";
    CHECK_THAT(with([&](Activity& a) { a.membranes = nudged(a.membranes, i, 8); }),
               mentions("membranes" + place));
    CHECK_THAT(with([&](Activity& a) { a.counts[i] ^= 1; }), mentions("counts" + place));
    CHECK_THAT(with([&](Activity& a) { a.counts[i] = 2; }), mentions("counts" + place));
  }
  CHECK_THAT(with([](Activity& a) { a.spikes[1] ^= 1; }), mentions("spikes[1]"));
  CHECK_THAT(with([](Activity& a) { a.spikes[1] |= 4; }), mentions("spikes[1]"));
  CHECK_THAT(with([](Activity& a) { ++a.refractory[1]; }), mentions("refractory[1]"));
  CHECK_THAT(with([](Activity& a) { a.membrane = nudged(a.membrane, 1, 1); }),
             mentions("membrane[1]"));
  if (model == Model::Recurrent) {
    CHECK_THAT(with([](Activity& a) { a.last_spikes[0] ^= 2; }), mentions("state.spikes[0]"));
  }
  if (model == Model::Gif) {
    CHECK_THAT(with([](Activity& a) { a.adaptation = nudged(a.adaptation, 0, 1); }),
               mentions("adaptation[0]"));
  }
  CHECK_THROWS_AS(with([](Activity& a) { a.counts.clear(); }), std::invalid_argument);
}

TEST_CASE("no firing rule passes for another") {
  using enum ResetRule;
  const std::vector<FiringRule> rules{{ToValue, 0},
                                      {ToValue, 1},
                                      {ToValue, 0, true},
                                      {ToValue, 0, false, true},
                                      {ToValue, 0, false, false, -1},
                                      {Subtract, 0},
                                      {Subtract, 0, true},
                                      {Subtract, 0, false, true},
                                      {SnnTorch, 0}};
  const auto under = [&](std::size_t rule) {
    return Layer{.shape = {1, 1, 5},
                 .currents = {1, 3.5, 0, 0, -9},
                 .uniform = {.decay = 1.0F, .rule = rules[rule]}};
  };
  for (std::size_t i = 0; i < rules.size(); ++i) {
    for (std::size_t j = 0; j < rules.size(); ++j) {
      CAPTURE(i, j);
      CHECK((judge(under(i), under(j)) == kAllowed) == (i == j));
    }
  }
}

TEST_CASE("of several spikes at once, only the right number is allowed") {
  const auto allowed = [](float current, float threshold) {
    const Layer layer{.shape = {1},
                      .currents = {current},
                      .uniform = {.threshold = threshold, .rule = {.multi_spike = true}}};
    Activity claim = layer.run_oracle(layer.at_rest());
    Words counts;
    for (const std::uint32_t count : {1U, 2U, 3U, 4U, kMostSpikesAtOnce, kMostSpikesAtOnce + 1}) {
      claim.counts = {count};
      if (judge(layer, layer.at_rest(), claim) == kAllowed) counts.push_back(count);
    }
    return counts;
  };
  CHECK(allowed(3, 1) == Words{3});
  CHECK(allowed(1.9F, 1) == Words{1});
  CHECK(allowed(3, -1) == Words{1});
  CHECK(allowed(0, 0) == Words{1});
  CHECK(allowed(3, 0) == Words{kMostSpikesAtOnce});
  CHECK(allowed(kInfinity, 1) == Words{kMostSpikesAtOnce});
  // The exact quotient is below 3, and rounds up to it.
  CHECK(allowed(2.1F, 0.7F).back() == 3);
}

TEST_CASE("a sum is held to its bound, which is 0 where nothing rounds") {
  const auto sum_of = [](const Floats& weights, float claimed) {
    const OwnedMatrix matrix{1, weights.size(), weights};
    return verdict(
        spec::check_synaptic_current(matrix, OwnedSignal{.spikes = {~0U}}, 1, {}, Floats{claimed}));
  };
  CHECK(sum_of({1, 2}, 3) == kAllowed);
  CHECK_THAT(sum_of({1, 2}, std::nextafter(3.0F, 0.0F)), mentions("within 0 of 3"));
  // Each tie rounds down, so the oracle lands at the very end of the bound.
  const Floats ties{1, 0x1p-24F, 0x1p-24F};
  CHECK(oracle::synaptic_current(OwnedMatrix{1, 3, ties}, OwnedSignal{.spikes = {7}}, 1)[0] == 1);
  CHECK(sum_of(ties, 1) == kAllowed);
  CHECK(sum_of(ties, std::nextafter(1.0F, 0.0F)) != kAllowed);
  CHECK(sum_of({3e38F, 3e38F, -3e38F}, kInfinity) == kAllowed);
  CHECK(sum_of({3e38F, 3e38F, -3e38F}, 3e38F) != kAllowed);
}

TEST_CASE("each element of a convolution and of a pool is checked") {
  const ImageWindows windows{2, {3, 3, 2, 1, 1}, {2, 2, 1, 0, 1}};
  const Convolution convolution{windows, 4, 2};
  const OwnedSignal image{.counts = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}};
  const Floats weights = oracle::Random(1).uniforms(weight_count(convolution));
  const Floats bias{1, 2, 3, 4};
  const auto convolved = [&](const Floats& claimed) {
    return verdict(spec::check_spike_conv2d(convolution, weights, image, 1, bias, claimed));
  };
  const Floats currents = oracle::spike_conv2d(convolution, weights, image, 1, bias);
  CHECK(convolved(currents) == kAllowed);
  for (std::size_t i = 0; i < currents.size(); ++i) {
    Floats wrong = currents;
    wrong[i] += 1e-5F;
    CHECK(convolved(wrong) != kAllowed);
  }
  for (const Pooling pooling : {Pooling::Sum, Pooling::Average}) {
    const Floats pooled = oracle::spike_pool2d(windows, pooling, image, 1);
    CHECK(!spec::check_spike_pool2d(windows, pooling, image, 1, pooled));
    for (std::size_t i = 0; i < pooled.size(); ++i) {
      CHECK(spec::check_spike_pool2d(windows, pooling, image, 1, nudged(pooled, i, 1)));
    }
  }
}

TEST_CASE("the ops with one right answer refuse its neighbours") {
  const RunShape shape{2, 1, 2};
  const OwnedSignal input{.counts = {1, 0, 0x1000001, 3}};
  const Floats before{0.3F, 0.7F};

  const Floats scaled = oracle::scale_signal(before, input, shape);
  CHECK(!spec::check_scale_signal(before, input, shape, {}, scaled));
  CHECK(spec::check_scale_signal(before, input, shape, {}, nudged(scaled, 2, 1)));
  CHECK(spec::check_scale_signal(before, input, shape, Floats(4, 1), scaled));

  Floats rates = before;
  oracle::spike_rate(0.95F, input, shape, rates);
  CHECK(!spec::check_spike_rate(0.95F, input, shape, before, rates));
  CHECK(spec::check_spike_rate(0.95F, input, shape, before, nudged(rates, 1, 1)));

  using Totals = std::vector<std::uint64_t>;
  CHECK(!spec::check_count_spikes(input, shape, Totals{0, ~0ULL}, Totals{0x1000002, 2}));
  CHECK(spec::check_count_spikes(input, shape, Totals{0, ~0ULL}, Totals{0x1000001, 2}));

  CHECK(!spec::check_reset_membrane(1e-40F, Floats{0}));
  CHECK(spec::check_reset_membrane(1e-40F, Floats{0, 1e-40F}));

  const Words spikes = oracle::poisson_encode(before, shape, {5, 6, 7});
  CHECK(!spec::check_poisson_encode(before, shape, {5, 6, 7}, spikes));
  for (const std::uint32_t bit : {1, 2, 4}) {
    CHECK(spec::check_poisson_encode(before, shape, {5, 6, 7}, Words{spikes[0], spikes[1] ^ bit}));
  }
}

TEST_CASE("STDP is held to the true decay, and may clamp no weight at rest") {
  const OwnedMatrix matrix{2, 2, {1, 0.5, 1.999F, -1}};
  const Words spikes{1};
  const Floats before{0.5, 0.25};
  Floats x = before;
  Floats y = before;
  const Floats weights = oracle::stdp({}, 1, matrix, {spikes, x}, {spikes, y});
  const auto with = [&](const Floats& pre, const Floats& post, const Floats& claimed) {
    return verdict(
        spec::check_stdp({}, 1, matrix, {spikes, before, pre}, {spikes, before, post}, claimed));
  };
  CHECK(with(x, y, weights) == kAllowed);
  CHECK_THAT(with(nudged(x, 1, 3), y, weights), mentions("pre.traces[1]"));
  CHECK_THAT(with(x, nudged(y, 0, 2), weights), mentions("post.traces[0]"));
  for (std::size_t i = 0; i < weights.size(); ++i) {
    CHECK_THAT(with(x, y, nudged(weights, i, 1)), mentions("weights[" + std::to_string(i)));
  }
  CHECK_THAT(with(x, y, {weights[0], weights[1], weights[2], 0}), mentions("weights[3]"));
}

TEST_CASE("the oracle's traces are allowed, down to where their decay is flushed") {
  oracle::Random random(1);
  const OwnedMatrix no_neurons{0, 32};
  for (int step = 0; step < 1200; ++step) {
    const float dt =
        step < 1100 ? static_cast<float>(step) * 0.3F : std::abs(random.finite_boundary());
    const StdpRule rule{.pre_tau = step % 50 == 0 ? kInfinity : 3};
    const Words spikes{0xFF};
    const Floats before = random.boundaries(32);
    Floats after = before;
    oracle::stdp(rule, dt, no_neurons, {spikes, after}, {});
    REQUIRE(verdict(spec::check_stdp(rule, dt, no_neurons, {spikes, before, after}, {}, {})) ==
            kAllowed);
  }
}

}  // namespace
}  // namespace myelin::test
