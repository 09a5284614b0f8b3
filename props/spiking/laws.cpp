// What the spiking family promises beyond the oracle's bits. Each law is put to the backend.
#include <algorithm>
#include <cmath>

#include "props/property.hpp"
#include "props/spiking/draws.hpp"
#include "support/catch.hpp"

namespace myelin::test {
namespace {

void holds(const std::string& name, const std::function<std::string(Draws&)>& law) {
  props::holds(name, [&](verify::Choices& choices) {
    Draws draws(choices);
    return law(draws);
  });
}

/// The rates and totals that a run of a signal leaves.
struct Summary {
  Summary(std::size_t count, float rate) : rates(count, rate), totals(count, 7) {}

  void add(const OwnedSignal& signal, const RunShape& shape) {
    spike_rate(context(), 0.95F, signal, shape, rates);
    if (signal.values.empty()) count_spikes(context(), signal, shape, totals);
  }

  Floats rates;
  std::vector<std::uint64_t> totals;
};

/// The same weights, with `hole` where there is none.
OwnedMatrix as_dense(const OwnedMatrix& sparse, float hole) {
  OwnedMatrix dense{sparse.neurons, sparse.inputs, Floats(sparse.neurons * sparse.inputs, hole)};
  for (std::size_t i = 0; i < sparse.neurons; ++i) {
    for (std::size_t k = sparse.row_starts[i]; k < sparse.row_starts[i + 1]; ++k) {
      dense.weights[i * sparse.inputs + sparse.columns[k]] = sparse.weights[k];
    }
  }
  return dense;
}

/// A convolution's weights, with a row for each element of its result.
OwnedMatrix unrolled(const Convolution& convolution, const Floats& weights) {
  const auto& [channels, y, x] = convolution.windows;
  const std::size_t plane = y.outputs() * x.outputs();
  const std::size_t depth = channels / convolution.groups;
  const std::size_t taps = depth * y.taps * x.taps;
  OwnedMatrix matrix{convolution.filters * plane, image_size(convolution.windows), {}, {0}};
  for (std::size_t i = 0; i < matrix.neurons; ++i) {
    const std::size_t filter = i / plane;
    const std::size_t group = filter * convolution.groups / convolution.filters;
    for (std::size_t tap = 0; tap < taps; ++tap) {
      const std::size_t channel = group * depth + tap / x.taps / y.taps;
      const std::size_t line =
          i % plane / x.outputs() * y.stride + tap / x.taps % y.taps * y.dilation - y.pad_before;
      const std::size_t column =
          i % x.outputs() * x.stride + tap % x.taps * x.dilation - x.pad_before;
      if (line >= y.size || column >= x.size) continue;
      matrix.columns.push_back((channel * y.size + line) * x.size + column);
      matrix.weights.push_back(weights[filter * taps + tap]);
    }
    matrix.row_starts.push_back(matrix.columns.size());
  }
  return matrix;
}

/// One tick of STDP, with traces of its own.
struct Lesson {
  Lesson(Draws& draws, const OwnedMatrix& matrix)
      : pre(draws.spikes(1, matrix.inputs)),
        post(draws.spikes(1, matrix.neurons)),
        pre_traces(draws.floats(matrix.inputs)),
        post_traces(draws.floats(matrix.neurons)) {}

  void teach(Synapses& synapses, const StdpRule& rule) const {
    Floats x = pre_traces;
    Floats y = post_traces;
    stdp(context(), rule, 1, synapses, {pre, x}, {post, y});
  }

  Words pre;
  Words post;
  Floats pre_traces;
  Floats post_traces;
};

TEST_CASE("T ticks at once equal T single ticks", "[spiking]") {
  holds("ticks", [](Draws& draws) {
    const Layer layer = draws.layer();
    const Activity start = draws.state(layer);
    Activity stepped = start;
    for (std::size_t tick = 0; tick < layer.shape.ticks; ++tick) {
      stepped = layer.part({tick, 1, 0, layer.shape.batch}).run(stepped);
    }
    return difference(stepped, layer.run(start));
  });
}

TEST_CASE("a run split in two equals the whole", "[spiking]") {
  holds("split", [](Draws& draws) {
    const Layer layer = draws.layer();
    const auto [neurons, batch, ticks] = layer.shape;
    const std::size_t cut = draws.choices.below(ticks + 1);
    const Part head{0, cut, 0, batch};
    const Part tail{cut, ticks - cut, 0, batch};
    const Activity start = draws.state(layer);

    const OwnedSignal signal = draws.signal(ticks * batch, neurons);
    Summary whole(batch * neurons, 0.5);
    Summary split = whole;
    whole.add(signal, layer.shape);
    for (const Part& part : {head, tail}) {
      split.add(signal.part(part, batch, neurons), {neurons, batch, part.ticks});
    }
    return difference(layer.run(start), layer.part(tail).run(layer.part(head).run(start))) +
           difference(whole.rates, split.rates) + difference(whole.totals, split.totals);
  });
}

TEST_CASE("a sample has the same bits alone as in any batch", "[spiking]") {
  holds("batch", [](Draws& draws) {
    const Layer layer = draws.layer();
    const std::size_t sample = draws.choices.below(layer.shape.batch);
    const Activity start = draws.state(layer);
    const Layer alone = layer.part({0, layer.shape.ticks, sample, 1});
    return difference(layer.run(start).of_sample(sample, layer.shape),
                      alone.run(start.of_sample(sample, layer.shape)));
  });
}

TEST_CASE("any part of a Poisson run can be drawn alone", "[spiking][portable]") {
  holds("Poisson", [](Draws& draws) {
    verify::Choices& choices = draws.choices;
    const auto [neurons, batch, ticks] = draws.shape();
    const Floats rates = draws.floats(batch * neurons);
    const PoissonStream random{choices.below(1U << 31) << 20, choices.pick({0U, 0xFFFFFFFBU}),
                               choices.pick({0U, 0xFFFFFFFDU})};
    const auto tick = static_cast<std::uint32_t>(choices.below(ticks));
    const auto sample = static_cast<std::uint32_t>(choices.below(batch));
    const Part part{tick, ticks - tick, sample, 1};
    const Words whole = poisson_encode(context(), rates, {neurons, batch, ticks}, random);
    return difference(
        part.of(whole, batch, spike_words(neurons)),
        poisson_encode(context(), std::span(rates).subspan(sample * neurons),
                       {neurons, 1, part.ticks},
                       {random.seed, random.first_tick + tick, random.first_sample + sample}));
  });
}

TEST_CASE("spikes, counts and floats of one signal agree", "[spiking]") {
  holds("forms", [](Draws& draws) {
    const Convolution convolution = draws.convolution();
    const std::size_t width = image_size(convolution.windows);
    const RunShape shape{width, 2, 2};
    const bool has_bits = !draws.choices.one_in(3);
    const Words counts = draws.counts(4 * width, has_bits ? 1 : draws.choices.pick({3U, ~0U}));
    const Floats weights = draws.floats(weight_count(convolution));
    const Synapses synapses(context(), draws.matrix(5, width));
    const auto results = [&](const OwnedSignal& signal) {
      Summary summary(2 * width, 0.5);
      summary.add(signal, shape);
      Floats all = summary.rates;
      for (const Floats& more :
           {synaptic_current(context(), synapses, signal, 4),
            spike_conv2d(context(), convolution, weights, signal, 4),
            spike_pool2d(context(), convolution.windows, Pooling::Average, signal, 4),
            scale_signal(context(), -0.3F, signal, shape)}) {
        all.insert(all.end(), more.begin(), more.end());
      }
      return std::pair(all, summary.totals);
    };
    const auto [expected, totals] = results({.counts = counts});
    std::string problem =
        difference(expected, results({.values = {counts.begin(), counts.end()}}).first);
    if (!has_bits) return problem;
    const auto [of_bits, totals_of_bits] = results({.spikes = spikes_of(counts, width)});
    return problem + difference(expected, of_bits) + difference(totals, totals_of_bits);
  });
}

TEST_CASE("sparse synapses equal dense ones", "[spiking]") {
  holds("sparse", [](Draws& draws) {
    Layer sparse = draws.layer(draws.choices.pick({Model::Weighted, Model::Recurrent, Model::Gif}));
    // A weight of -0 changes no sum of spikes or counts. No weight is so idle under any float.
    const std::uint64_t odds = sparse.input.values.empty() ? 3 : 1;
    sparse.matrix = draws.sparse(sparse.matrix.neurons, sparse.matrix.inputs, odds);
    Layer dense = sparse;
    dense.matrix = as_dense(sparse.matrix, -0.0F);
    const Activity start = draws.state(sparse);
    return difference(dense.run(start), sparse.run(start));
  });
}

TEST_CASE("a convolution equals the synapses that it stands for", "[spiking]") {
  holds("unrolled", [](Draws& draws) {
    const Convolution convolution = draws.convolution();
    const Floats weights = draws.floats(weight_count(convolution));
    const OwnedSignal images = draws.signal(2, image_size(convolution.windows));
    const Synapses synapses(context(), unrolled(convolution, weights));
    return difference(synaptic_current(context(), synapses, images, 2),
                      spike_conv2d(context(), convolution, weights, images, 2));
  });
}

TEST_CASE("a weighted layer equals its synaptic current, then its neurons", "[spiking]") {
  holds("weighted", [](Draws& draws) {
    const Layer layer = draws.layer(Model::Weighted);
    Layer neurons = layer;
    neurons.model = Model::Population;
    neurons.currents = synaptic_current(context(), Synapses(context(), layer.matrix), layer.input,
                                        layer.shape.ticks * layer.shape.batch);
    const Activity start = draws.state(layer);
    return difference(neurons.run(start), layer.run(start));
  });
}

TEST_CASE("a recurrent layer equals the loop that feeds its spikes back", "[spiking]") {
  holds("recurrent", [](Draws& draws) {
    const Layer layer = draws.layer(Model::Recurrent);
    const Synapses synapses(context(), layer.matrix);
    const Activity start = draws.state(layer);
    Activity now = start;
    for (std::size_t tick = 0; tick < layer.shape.ticks; ++tick) {
      Layer neurons = layer.part({tick, 1, 0, layer.shape.batch});
      const Floats sums =
          synaptic_current(context(), synapses, {.spikes = now.last_spikes}, layer.shape.batch);
      neurons.model = Model::Population;
      neurons.currents =
          scale_signal(context(), 1.0F, {.values = sums}, neurons.shape, neurons.currents);
      now = neurons.run(now, synapses);
      std::ranges::copy(std::span(now.spikes).last(now.last_spikes.size()),
                        now.last_spikes.begin());
    }
    return difference(now, layer.run(start, synapses));
  });
}

TEST_CASE("a layer sees the weights that STDP left in place", "[spiking]") {
  holds("in place", [](Draws& draws) {
    Layer layer = draws.layer(draws.choices.pick({Model::Weighted, Model::Recurrent, Model::Gif}));
    const StdpRule rule{.potentiation = 0.3F, .depression = 0.4F, .min_weight = -0.5F};
    Lesson lesson(draws, layer.matrix);
    Synapses synapses(context(), layer.matrix);
    lesson.teach(synapses, rule);
    layer.matrix.weights = oracle::stdp(rule, 1, layer.matrix, {lesson.pre, lesson.pre_traces},
                                        {lesson.post, lesson.post_traces});
    const Activity start = draws.state(layer);
    return difference(layer.matrix.weights, synapses.weights(context())) +
           difference(layer.run(start), layer.run(start, synapses));
  });
}

TEST_CASE("inhibitory weights outlast silence, and spikes if the limits allow", "[spiking]") {
  holds("inhibitory", [](Draws& draws) -> std::string {
    OwnedMatrix matrix = draws.matrix(draws.choices.size({32}, 70), draws.choices.size({32}, 70));
    std::ranges::fill(matrix.weights, -1.0F);
    Lesson lesson(draws, matrix);
    std::ranges::fill(lesson.pre_traces, 0.5F);
    std::ranges::fill(lesson.post_traces, 0.5F);
    Synapses allowed(context(), matrix);
    lesson.teach(allowed, {.min_weight = -2});
    for (const float weight : allowed.weights(context())) {
      if (!(std::abs(weight + 1) < 0.02F)) return "a weight became " + std::to_string(weight);
    }
    std::ranges::fill(lesson.pre, 0);
    std::ranges::fill(lesson.post, 0);
    Synapses silent(context(), matrix);
    lesson.teach(silent, {});
    return difference(matrix.weights, silent.weights(context()));
  });
}

}  // namespace
}  // namespace myelin::test
