// The primitives' inputs: drawn ones, and the everyday ones that budgets are measured on.
#include <algorithm>
#include <bit>
#include <cmath>

#include <myelin/oracle/floats.hpp>
#include <myelin/primitives_types.hpp>

#include "bits/primitives_tiles.hpp"
#include "verify/cases/primitives.hpp"
#include "verify/text.hpp"

namespace myelin::verify {
namespace {

using bits::kPartWords;
using oracle::Random;
using Word = std::uint32_t;
using Words = std::vector<Word>;

constexpr std::size_t kTileWords = std::size_t{bits::kTileParts} * kPartWords;

/// As floats: the zeros, the ends of the subnormals and of the finite, and NaNs next to infinity
/// and far from it. The ends of both kinds of integer are among them.
constexpr std::array<Word, 16> kBoundaries{
    0x00000000, 0x80000000, 0x00000001, 0x807FFFFF, 0x007FFFFF, 0x00800000, 0x80800000, 0x7F7FFFFF,
    0xFF7FFFFF, 0x7F800000, 0xFF800000, 0x7F800001, 0xFF800001, 0x7FFFFFFF, 0xFFFFFFFE, 0xFFFFFFFF};

Words words_of(const Tensor& tensor) {
  Words words(tensor.size());
  std::ranges::copy(tensor.bytes(), std::as_writable_bytes(std::span(words)).begin());
  return words;
}

Tensor tensor_of(Dtype dtype, const Words& words) {
  Tensor tensor = Tensor::zeros(dtype, {words.size()});
  std::ranges::copy(std::as_bytes(std::span(words)), tensor.bytes().begin());
  return tensor;
}

std::size_t draw_capacity(Choices& choices) {
  const std::size_t small = choices.size({bits::kQuadWords, 32, bits::kRowWords}, kPartWords / 2);
  const std::size_t parts = choices.size({kPartWords / 2, kPartWords}, 3 * kPartWords + 1);
  const std::size_t tiles = choices.size({kTileWords}, 2 * kTileWords + 1);
  if (choices.one_in(12)) return tiles;
  return choices.one_in(2) ? parts : small;
}

/// Each item repeats the one before, but for one in `mean`.
void make_runs(Words& items, Random& random, std::uint64_t mean) {
  for (std::size_t i = 1; i < items.size(); ++i) {
    if (random.below(mean) != 0) items[i] = items[i - 1];
  }
}

/// Any array, often with many ties, runs and boundary values.
Words draw_items(Choices& choices, Dtype dtype, std::size_t count, bool adds) {
  Words items = words_of(choices.array(dtype, {count}));
  Random random(choices.below(1 << 20));
  if (choices.one_in(3)) items = words_of(everyday(dtype, {count}, random.next()));
  const auto sixty_fourths = choices.pick<std::uint64_t>({0, 0, 1, 16, 64, 64});
  const std::size_t first = choices.below(kBoundaries.size());
  const auto kinds = choices.pick<std::uint64_t>({1, 2, 5, kBoundaries.size()});
  const auto mean_run = choices.pick<std::uint64_t>({1, 1, 1, 2, 40, 1500});
  if (adds && !choices.one_in(6)) return items;
  for (Word& item : items) {
    if (random.below(64) < sixty_fourths)
      item = kBoundaries[(first + random.below(kinds)) % kBoundaries.size()];
  }
  make_runs(items, random, mean_run);
  return items;
}

/// One of the items, its neighbour, or a boundary value.
Word draw_near(Choices& choices, const Words& items) {
  const Word boundary = kBoundaries[choices.below(kBoundaries.size())];
  const std::size_t place = choices.below(items.size());
  const auto step = choices.pick<Word>({0, 0, 0, 1, ~0U});
  return items.empty() || choices.one_in(4) ? boundary : items[place] + step;
}

double value_of(Dtype dtype, Word word) {
  if (dtype == Dtype::F32) return oracle::flush(std::bit_cast<float>(word));
  return dtype == Dtype::U32 ? static_cast<double>(word) : static_cast<std::int32_t>(word);
}
Word word_of(Dtype dtype, double value) {
  if (dtype == Dtype::F32) return std::bit_cast<Word>(static_cast<float>(value));
  return static_cast<Word>(static_cast<std::int64_t>(value));
}

/// A range, with many of the items moved onto the edges of its bins or next to them.
Words draw_range(Choices& choices, Dtype dtype, std::size_t bins, Words& items) {
  Words range{draw_near(choices, items), draw_near(choices, items)};
  if (choices.one_in(3)) range[1] = range[0] + choices.pick<Word>({1, 7, 256, 1000, 0x1000001});
  const auto end = [&](std::size_t i) { return value_of(dtype, range[i]); };
  if (end(0) > end(1)) std::swap(range[0], range[1]);
  if (end(0) == end(1) || !std::isfinite(end(0)) || !std::isfinite(end(1)))
    range = {word_of(dtype, 0), word_of(dtype, choices.pick({41.0, 1.0, 1e9}))};
  Random random(choices.below(1 << 20));
  for (Word& item : items) {
    const double share = static_cast<double>(random.below(bins + 1)) / static_cast<double>(bins);
    const Word edge = word_of(dtype, std::lerp(end(0), end(1), share));
    if (random.below(4) != 0) item = edge + random.trit();
  }
  return range;
}

Words random_mask(Random& random, std::size_t count, std::uint64_t sixty_fourths) {
  Words mask(count);
  for (Word& flag : mask) flag = random.below(64) < sixty_fourths ? 1 : 0;
  return mask;
}

Values everyday_primitive(const PrimitiveForm& form, Dtype dtype, std::size_t count,
                          std::uint64_t seed) {
  Random random(seed);
  Words items = words_of(everyday(dtype, {count}, seed));
  Values values;
  const auto put = [&](const std::string& name, Dtype type, const Words& words) {
    values.tensors.emplace(name, tensor_of(type, words));
  };
  if (form.values) values.tensors.emplace("values", everyday(Dtype::U32, {count}, seed + 1));
  if (form.mask) put("mask", Dtype::U32, random_mask(random, count, 32));
  if (form.predicate) {
    values.words.emplace("test", "lt");
    put("operands", dtype, {items[0]});
  }
  if (form.bins) values.tensors.emplace("bins", Tensor::scalar(kMostHistogramBins));
  if (form.range) {
    const bool floats = dtype == Dtype::F32;
    put("range", dtype, {word_of(dtype, floats ? -0.9 : 1e8), word_of(dtype, floats ? 0.9 : 4e9)});
  } else if (form.bins) {
    for (Word& item : items) item %= kMostHistogramBins;
  }
  if (form.runs) make_runs(items, random, 8);
  put(form.items, dtype, items);
  return values;
}

}  // namespace

Values draw_primitive(Choices& choices, const PrimitiveForm& form) {
  const Dtype dtype = form.integers_only
                          ? choices.pick({Dtype::U32, Dtype::I32})
                          : choices.pick({Dtype::U32, Dtype::F32, Dtype::I32, Dtype::F32});
  const std::size_t capacity = draw_capacity(choices);
  Words items = draw_items(choices, dtype, capacity, form.adds);
  Random random(choices.below(1 << 20));
  Values values;
  const auto put = [&](const std::string& name, Dtype type, const Words& words) {
    values.tensors.emplace(name, tensor_of(type, words));
  };

  const auto resident = static_cast<Word>(
      choices.pick<std::size_t>({0, capacity, capacity + 1, 0xFFFFFFFF, choices.below(capacity),
                                 choices.below(capacity), choices.size({kPartWords}, capacity)}));
  put("length", Dtype::U32, choices.one_in(3) ? Words{resident} : Words{});
  if (form.values) put("values", Dtype::U32, draw_items(choices, Dtype::U32, capacity, false));
  if (form.layouts) values.words.emplace("layout", choices.pick({"arrays", "records"}));
  if (form.key_bits) {
    const std::size_t key_bits = choices.size({bits::kDigitBits}, kAllKeyBits);
    const bool narrow = dtype == Dtype::U32 && choices.one_in(2);
    values.tensors.emplace("key_bits", Tensor::scalar(narrow ? key_bits : kAllKeyBits));
  }
  if (form.mask) {
    Words mask = random_mask(random, capacity, choices.pick<std::uint64_t>({32, 32, 0, 1, 63, 64}));
    make_runs(mask, random, choices.pick<std::uint64_t>({1, 1, 700}));
    put("mask", Dtype::U32, mask);
  }
  if (form.predicate) {
    const std::string test = kComparisonWords[choices.below(kComparisonWords.size())];
    Words operands{draw_near(choices, items), draw_near(choices, items)};
    operands.resize(test == "within" ? 2 : 1);
    put("operands", dtype, operands);
    values.words.emplace("test", test);
    values.words.emplace("layout",
                         choices.pick({"array", "keys", dtype == Dtype::U32 ? "values" : "array"}));
  }
  if (form.bins) {
    const auto bins = choices.pick<std::size_t>(
        {1 + choices.below(8), 1 + choices.below(kMostHistogramBins), kMostHistogramBins});
    values.tensors.emplace("bins", Tensor::scalar(bins));
    if (form.range) {
      put("range", dtype, draw_range(choices, dtype, bins, items));
    } else if (!choices.one_in(4)) {
      for (Word& item : items) item = static_cast<Word>(item % (bins + 3)) - 1;
    }
  }
  put(form.items, dtype, items);
  return values;
}

std::vector<Workload> primitive_workloads(const PrimitiveForm& form) {
  std::vector<Workload> workloads;
  const auto add = [&](Workload::Use use, Dtype dtype, std::size_t count) {
    workloads.push_back({concat(count, ' ', to_string(dtype)), use, [=](std::uint64_t seed) {
                           return everyday_primitive(form, dtype, count, seed);
                         }});
  };
  for (const Dtype dtype : {Dtype::U32, Dtype::F32}) {
    if (dtype == Dtype::F32 && form.integers_only) break;
    add(Workload::Use::Counted, dtype, (form.key_bits ? 2 : 5) * kTileWords);
    // The oracles of a sort and of float bins take several times as long as the others.
    add(Workload::Use::Timed, dtype, std::size_t{1} << (form.key_bits || form.range ? 22 : 24));
  }
  workloads.push_back({"8192 of 40960", Workload::Use::Counted, [=](std::uint64_t seed) {
                         Values values = everyday_primitive(form, Dtype::U32, 5 * kTileWords, seed);
                         values.tensors.emplace("length", tensor_of(Dtype::U32, {kTileWords}));
                         return values;
                       }});
  return workloads;
}

}  // namespace myelin::verify
