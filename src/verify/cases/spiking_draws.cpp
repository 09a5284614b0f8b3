#include <bit>
#include <limits>

#include <myelin/oracle/floats.hpp>
#include <myelin/oracle/philox.hpp>
#include <myelin/philox_constants.hpp>
#include <myelin/spiking_types.hpp>

#include "bits/spiking_tiles.hpp"
#include "verify/cases/shapes.hpp"
#include "verify/cases/spiking_inputs.hpp"

namespace myelin::verify {
namespace {

using Word = std::uint32_t;
constexpr std::size_t kWord = bits::kSpikesPerWord;
constexpr std::size_t kBlock = bits::kElementwiseThreads;
constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kLeast = std::numeric_limits<float>::min();
constexpr float kSubnormal = 0x1p-127F;

std::uint64_t draw_seed(Choices& choices) { return choices.below(1 << 20); }

/// Mostly not 0, since an empty run shows little.
std::size_t draw_count(Choices& choices, std::size_t most) {
  const std::size_t count = 1 + choices.below(most);
  return choices.one_in(24) ? 0 : count;
}

/// The floats of one case. Neurons show most when their numbers are of one size, so that some fire
/// and some do not; exact ones meet the threshold, and tiny ones are flushed on the way.
class Floats {
 public:
  explicit Floats(Choices& choices)
      : choices_(choices), mood_(choices.pick({Exact, Rough, Rough, Rough, Tiny, Tiny, Wild})) {}

  /// Like a membrane, a current or a weight.
  Tensor amounts(const Shape& shape) {
    Tensor any = choices_.array(Dtype::F32, shape);
    if (choices_.one_in(12) || mood_ == Wild) return any;
    return made(shape, [&](oracle::Random& random) {
      const float quarters = oracle::mul(oracle::to_float(random.below(11)) - 4, 0.25F);
      if (mood_ == Exact) return quarters;
      if (mood_ == Rough) return oracle::fma(random.uniform(), 1.1F, 0.3F);
      // Subnormals too, which no arithmetic of the model gives.
      const auto magnitude =
          static_cast<Word>(random.below(2) == 0 ? random.below(8) << 22 : random.below(1 << 25));
      return std::bit_cast<float>(random.below(3) == 0 ? magnitude | 1U << 31 : magnitude);
    });
  }

  /// Like a decay or a gain.
  Tensor factors(const Shape& shape) {
    Tensor any = choices_.array(Dtype::F32, shape);
    if (choices_.one_in(2) && mood_ == Wild) return any;
    return made(shape, [&](oracle::Random& random) {
      const float half = oracle::mul(oracle::to_float(random.below(4)), 0.5F);
      const float rough = oracle::fma(random.uniform(), 0.45F, 0.7F);
      return mood_ == Exact || (mood_ == Tiny && random.below(2) == 0) ? half : rough;
    });
  }

  /// Spikes, counts or values, at a density that is drawn too.
  Tensor signal(const Shape& shape, std::initializer_list<Dtype> forms = {Dtype::U8, Dtype::U8,
                                                                          Dtype::F32, Dtype::U32}) {
    const Dtype form = choices_.pick(forms);
    Tensor active = spikes(shape);
    const bool any_count = choices_.one_in(3);
    Tensor signal = form == Dtype::U32 ? choices_.array(form, shape) : factors(shape);
    if (choices_.one_in(4) && form == Dtype::F32) signal = amounts(shape);
    if (form == Dtype::U8) return active;
    const auto& fired = active.values<std::uint8_t>();
    signal.visit([&]<class T>(std::span<T> values) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        if constexpr (std::is_integral_v<T>) values[i] = any_count ? values[i] : values[i] % 4;
        if (fired[i] == 0) values[i] = static_cast<T>(i % 3 == 0 ? kSubnormal : 0);
      }
    });
    return signal;
  }

  Tensor spikes(const Shape& shape) {
    const auto density = choices_.pick<std::uint64_t>({32, 32, 16, 16, 4, 1, 56, 64});
    return random_spikes(shape, density, draw_seed(choices_));
  }

 private:
  enum Mood { Exact, Rough, Tiny, Wild };

  template <class Make>
  Tensor made(const Shape& shape, const Make& make) {
    oracle::Random random(draw_seed(choices_));
    std::vector<float> values(Tensor::zeros(Dtype::U8, shape).size());
    for (float& value : values) value = make(random);
    return {shape, std::move(values)};
  }

  Choices& choices_;
  Mood mood_;
};

/// Sparse for a third of the cases.
void add_synapses(Values& values, Choices& choices, Floats& floats, std::size_t neurons,
                  std::size_t inputs) {
  values.tensors.emplace("weights", floats.amounts({neurons, inputs}));
  Tensor mask = floats.spikes({neurons, inputs});
  if (choices.one_in(3)) values.tensors.emplace("mask", std::move(mask));
}

struct LayerSizes {
  std::size_t neurons;
  std::size_t inputs;
  std::size_t batch;
  std::size_t ticks;
};

LayerSizes draw_layer(Choices& choices) {
  const std::size_t few = choices.size({4, kWord}, 2 * kWord + 1);
  const std::size_t more = choices.size({bits::kSparseRun, bits::kStagedRows}, 600);
  const std::size_t staged = bits::kFewestStagedInputs - 1 + choices.below(3);
  const std::size_t listed = bits::kListedInputs + choices.size({kWord}, 4 * kWord);
  const std::size_t inputs = choices.pick({few, few, few, few, few, more, more, staged, listed});
  const std::size_t room = 6000 / (inputs + kWord) + 2;
  const std::size_t neurons = choices.size({4, kWord}, std::min(room, 3 * kWord + 1));
  // Now and then there are enough tasks to take a narrow grid round its loop.
  const std::size_t batch = draw_count(choices, choices.one_in(5) && inputs == few ? 14 : 2);
  return {neurons, inputs, batch, draw_count(choices, 3)};
}

LayerSizes draw_sizes(Choices& choices, NeuronOp kind) {
  if (kind == NeuronOp::Population) {
    const std::size_t neurons = choices.size({kWord, bits::kPlainLifWords * kWord}, 200);
    const std::size_t batch = draw_count(choices, choices.one_in(5) ? 14 : 2);
    return {neurons, 0, batch, choices.size({3, bits::kTicksAhead}, 40 / (batch + 1))};
  }
  if (kind != NeuronOp::Recurrent) return draw_layer(choices);
  const std::size_t neurons = choices.size({kWord / 2, kWord}, 3 * kWord + 1);
  const std::size_t batch = draw_count(choices, choices.one_in(8) ? 9 : 2);
  return {neurons, neurons, batch, draw_count(choices, 5)};
}

void add_lif(Values& values, Choices& choices, Floats& floats, std::size_t neurons) {
  const auto shape = [&] { return choices.one_in(2) ? Shape{neurons} : Shape{}; };
  for (const char* name : {"decay", "gain"}) values.tensors.emplace(name, floats.factors(shape()));
  for (const char* name : {"threshold", "reset", "bias"}) {
    values.tensors.emplace(name, floats.amounts(shape()));
  }
  const float special = choices.pick({kInfinity, -kInfinity, kNan, -0.0F, kSubnormal, -kLeast});
  if (choices.one_in(10)) values.tensors.at("threshold") = float_scalar(special);
  if (choices.one_in(6)) values.tensors.erase("bias");
  values.words.emplace("fires", choices.pick({"at", "above"}));
  Tensor floor = floats.amounts({});
  if (choices.one_in(3)) values.tensors.emplace("floor", std::move(floor));
  values.words.emplace("rule", choices.pick({"value", "subtract", "snntorch"}));
  values.words.emplace("multi_spike", choices.pick({"no", "yes"}));
}

void add_gif(Values& values, Floats& floats) {
  for (const char* name : {"decay", "gain", "reset_share", "adaptation_decay", "adaptation_current",
                           "adaptation_threshold"}) {
    values.tensors.emplace(name, floats.factors({}));
  }
  values.tensors.emplace("threshold", floats.amounts({}));
}

Tensor draw_resting(Choices& choices, const Shape& shape) {
  std::vector<Word> ticks = choices.array(Dtype::U32, shape).values<Word>();
  oracle::Random random(draw_seed(choices));
  for (Word& each : ticks) {
    const std::uint64_t kind = random.below(16);
    if (kind != 15) each = kind < 12 ? 0 : kind - 11;
  }
  return {shape, std::move(ticks)};
}

}  // namespace

Tensor random_spikes(const Shape& shape, std::uint64_t sixty_fourths, std::uint64_t seed) {
  Tensor spikes = Tensor::zeros(Dtype::U8, shape);
  oracle::Random random(seed);
  for (std::byte& each : spikes.bytes()) each = std::byte{random.below(64) < sixty_fourths};
  return spikes;
}

Values draw_rates(Choices& choices) {
  const std::size_t neurons = choices.size({4, kWord, 128, bits::kEncodedRun}, 1100);
  const std::size_t batch = draw_count(choices, 3);
  const std::size_t ticks = draw_count(choices, choices.one_in(4) ? 9 : 2);
  const std::uint64_t seed = choices.array(Dtype::U64, {}).values<std::uint64_t>()[0];
  const auto start = [&](std::size_t count) {
    return choices.pick<Word>({0, 1, 77777, static_cast<Word>(-count)});
  };
  const Word first_tick = start(ticks);
  const Word first_sample = start(batch);

  // Many rates lie on or beside the first tick's draw, where rounding decides.
  std::vector<float> rates = choices.array(Dtype::F32, {batch, neurons}).values<float>();
  oracle::Random random(draw_seed(choices));
  for (std::size_t i = 0; i < rates.size(); ++i) {
    const auto neuron = static_cast<Word>(i % neurons);
    const Word draw =
        oracle::philox(seed, {neuron / 4, first_tick, first_sample + static_cast<Word>(i / neurons),
                              detail::kPoissonDraws})[neuron % 4];
    const float near = oracle::mul(oracle::to_float(draw), 0x1p-32F);
    const std::uint64_t kind = random.below(6);
    if (kind < 3)
      rates[i] = std::bit_cast<float>(std::bit_cast<Word>(near) + static_cast<Word>(kind) - 1);
    if (kind == 3) rates[i] = oracle::fma(random.uniform(), 0.5F, 0.5F);
  }
  return {{{"rates", {{batch, neurons}, std::move(rates)}},
           {"ticks", Tensor::scalar(ticks)},
           {"seed", Tensor::scalar(seed)},
           {"first_tick", Tensor::scalar(first_tick)},
           {"first_sample", Tensor::scalar(first_sample)}}};
}

Values draw_neurons(Choices& choices, NeuronOp kind) {
  using enum NeuronOp;
  const auto [neurons, inputs, batch, ticks] = draw_sizes(choices, kind);
  Floats floats(choices);
  Values values{
      {{"membrane", floats.amounts({batch, neurons})},
       {"refractory", draw_resting(choices, {batch, neurons})},
       {"refractory_ticks", Tensor::scalar(choices.pick<Word>({0, 0, 0, 1, 1, 2, 3, ~0U}))}},
      {{"record",
        choices.pick({"all", "all", "all", "spikes", "counts", "membranes", "nothing"})}}};
  if (kind != Population) add_synapses(values, choices, floats, neurons, inputs);
  if (kind == Weighted || kind == Adapting) {
    values.tensors.emplace("input", floats.signal({ticks, batch, inputs}));
  }
  if (kind != Weighted) {
    const bool has_none = kind != Population && choices.one_in(4);
    values.tensors.emplace("currents", floats.amounts({ticks, batch, has_none ? 0 : neurons}));
  }
  if (kind == Adapting) {
    values.tensors.emplace("adaptation", floats.amounts({batch, neurons}));
    add_gif(values, floats);
    return values;
  }
  add_lif(values, choices, floats, neurons);
  if (kind == Recurrent) {
    values.words.erase("multi_spike");
    values.tensors.emplace("last_spikes", choices.array(Dtype::U32, {batch, spike_words(neurons)}));
  }
  if (kind == Population && choices.one_in(2)) {
    values.tensors.erase("floor");
    values.words = {{"fires", values.word("fires")},
                    {"record", choices.pick({"spikes", "spikes", "spikes", "nothing"})}};
  }
  return values;
}

Values draw_currents(Choices& choices) {
  const auto [neurons, inputs, batch, ticks] = draw_layer(choices);
  Floats floats(choices);
  Values values{{{"input", floats.signal({ticks * batch, inputs})}}};
  add_synapses(values, choices, floats, neurons, inputs);
  if (choices.one_in(2)) values.tensors.emplace("bias", floats.amounts({neurons}));
  return values;
}

Values draw_images(Choices& choices, bool pools) {
  const auto numbers = [&](std::size_t count, std::uint64_t least, std::uint64_t choices_each) {
    std::vector<std::uint64_t> drawn(count);
    for (std::uint64_t& each : drawn) each = least + choices.below(choices_each);
    return Tensor({count}, std::move(drawn));
  };
  const Tensor taps = numbers(2, 1, 4);
  const std::size_t height = taps.values<std::uint64_t>()[0];
  const std::size_t width = taps.values<std::uint64_t>()[1];
  const bool is_deep = !pools && choices.one_in(6);
  const std::size_t depth =
      is_deep ? bits::kStagedTaps / (height * width) + choices.below(3) : draw_count(choices, 3);
  const std::size_t groups = pools ? 1 : choices.pick({1, 1, 2, 3});
  const std::size_t side = is_deep ? 3 : choices.pick({5, 5, 9});
  const std::size_t rows = draw_count(choices, side == 9 ? 12 / groups : 2);
  const std::size_t lines = height + choices.below(side) - (choices.one_in(8) ? height : 0);

  Floats floats(choices);
  Values values{{{"input", floats.signal({rows, depth * groups, lines, width + choices.below(side)},
                                         {Dtype::U8, Dtype::F32, Dtype::F32, Dtype::U32})},
                 {"stride", numbers(2, 1, choices.pick({1, 3}))},
                 {"padding", numbers(4, 0, 3)},
                 {"dilation", numbers(2, 1, 2)}}};
  if (pools) {
    values.tensors.emplace("taps", taps);
    values.words.emplace("pooling", choices.pick({"sum", "average"}));
    if (choices.one_in(3)) values.tensors.at("input") = floats.amounts(values["input"].shape());
    return values;
  }
  const std::size_t most = is_deep || side == 9 ? 3 : 2 * bits::kFilterTile + 1;
  const std::size_t filters = groups * choices.size({4, bits::kFilterTile}, most);
  values.tensors.emplace("weights", floats.amounts({filters, depth, height, width}));
  values.tensors.emplace("groups", Tensor::scalar(groups));
  if (choices.one_in(2)) values.tensors.emplace("bias", floats.amounts({filters}));
  return values;
}

Values draw_signal(Choices& choices, SignalOp kind) {
  const std::size_t neurons = choices.size({kWord, kBlock}, kBlock + kWord);
  const std::size_t batch = draw_count(choices, 4);
  const Shape shape{draw_count(choices, kind == SignalOp::Scale ? 2 : 9), batch, neurons};
  Floats floats(choices);
  if (kind == SignalOp::Count) {
    return {{{"input", floats.signal(shape, {Dtype::U8, Dtype::U32})},
             {"totals", choices.array(Dtype::U64, {batch, neurons})}}};
  }
  Values values{{{"input", floats.signal(shape, {Dtype::U8, Dtype::F32, Dtype::F32, Dtype::U32})}}};
  if (kind == SignalOp::Rate) {
    values.tensors.emplace("alpha", floats.factors({}));
    values.tensors.emplace("rates", floats.amounts({batch, neurons}));
  } else {
    values.tensors.emplace("scale", floats.amounts(choices.one_in(2) ? Shape{neurons} : Shape{}));
    if (!choices.one_in(3)) values.tensors.emplace("addend", floats.amounts(shape));
  }
  return values;
}

Values draw_membranes(Choices& choices) {
  return {{{"membrane", choices.array(Dtype::F32, {choices.size({kWord, kBlock}, 4 * kBlock)})},
           {"value", float_scalar(choices.pick({0.0F, -0.0F, -65.0F, -kSubnormal, kNan}))}}};
}

Values draw_learning(Choices& choices) {
  const std::size_t few = choices.size({4, kWord}, 2 * kWord + 1);
  const std::size_t many = choices.size({kBlock, bits::kLearningRun}, bits::kLearningRun + kBlock);
  const std::size_t other = choices.size({4, kWord}, 2 * kWord + 1);
  const std::size_t narrow = draw_count(choices, 4);
  const auto [neurons, inputs] = choices.pick<std::pair<std::size_t, std::size_t>>(
      {{few, other}, {few, other}, {many, narrow}, {many, narrow}, {narrow, many}});
  Floats floats(choices);
  Values values{{{"pre", floats.spikes({inputs})},
                 {"post", floats.spikes({neurons})},
                 {"pre_traces", floats.amounts({inputs})},
                 {"post_traces", floats.amounts({neurons})},
                 {"dt", float_scalar(choices.pick({1.0F, 1.0F, 0.0F, 7.3F, 3000.0F}))},
                 {"pre_tau", float_scalar(choices.pick({20.0F, 3.0F, kInfinity}))},
                 {"post_tau", float_scalar(choices.pick({20.0F, 11.0F, 0.4F}))}}};
  add_synapses(values, choices, floats, neurons, inputs);
  for (const char* name : {"potentiation", "depression"}) {
    values.tensors.emplace(name, choices.one_in(3) ? floats.amounts({}) : floats.factors({}));
  }
  values.tensors.emplace(
      "min_weight",
      float_scalar(choices.pick({0.0F, -0.5F, -0.5F, -0.0F, -kSubnormal, -kInfinity})));
  values.tensors.emplace("max_weight",
                         float_scalar(choices.pick({2.0F, 1.0F, 0.75F, 0.0F, -0.0F, kInfinity})));
  return values;
}

}  // namespace myelin::verify
