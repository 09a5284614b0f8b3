// The transformer family's inputs. A drawn one is long on one or two of its axes, and short on the
// others, so that it reaches every edge of the kernels' tiles and is still quick to simulate.
#include <limits>

#include <myelin/oracle/floats.hpp>
#include <myelin/oracle/transformer.hpp>

#include "bits/tiles.hpp"
#include "bits/transformer_tiles.hpp"
#include "verify/cases/transformer.hpp"

namespace myelin::verify {
namespace {

using bits::kPanelColumns;
using bits::kPanelDepth;
using detail::kAttentionTile;
using detail::kMatmulChunk;
using enum Workload::Use;

constexpr std::size_t kQuad = 4;
constexpr std::size_t kBlockElements = kQuad * bits::kElementwiseThreads;

std::size_t few(Choices& choices, std::size_t most) { return 1 + choices.below(most); }

/// Often rounded up to a multiple of `unit`, which wide loads need.
std::size_t often_whole(Choices& choices, std::size_t size, std::size_t unit) {
  return choices.one_in(2) ? (size + unit - 1) / unit * unit : size;
}

/// Any array, or often a dense one, in which a wrong index or order of summation shows.
Tensor draw_floats(Choices& choices, const Shape& shape, float stretch = 1) {
  std::vector<float> values = choices.array(Dtype::F32, shape).values<float>();
  const std::uint64_t seed = choices.below(1 << 20);
  if (choices.one_in(2)) values = everyday(Dtype::F32, shape, seed).values<float>();
  if (stretch != 1) {
    for (float& value : values) value = oracle::mul(value, stretch);
  }
  return {shape, std::move(values)};
}

using Shapes = std::vector<std::pair<std::string, Shape>>;

/// Everyday floats of these shapes, beside the `given` arguments.
Workload workload(std::string name, Workload::Use use, const Shapes& shapes,
                  const Values& given = {}, const Shapes& halves = {}) {
  return {std::move(name), use, [=](std::uint64_t seed) {
            Values values = given;
            for (const auto& named : shapes) {
              values.tensors.emplace(named.first, everyday(Dtype::F32, named.second, seed++));
            }
            for (const auto& named : halves) {
              const Tensor wide = everyday(Dtype::F32, named.second, seed++);
              values.tensors.emplace(named.first,
                                     Tensor(named.second, oracle::to_halves(wide.values<float>())));
            }
            return values;
          }};
}

Tensor words(std::vector<std::uint32_t> values) {
  const Shape shape{values.size()};
  return {shape, std::move(values)};
}

Values draw_matmul(Choices& choices) {
  std::size_t m = choices.size({1, bits::kThinBlockRows}, bits::kThinBlockRows + 2);
  std::size_t k = choices.size({kQuad, kPanelDepth}, 2 * kPanelDepth + 5);
  std::size_t n = choices.size({kQuad}, 9);
  const std::size_t side = choices.size({kPanelColumns / 2, kPanelColumns}, 2 * kPanelColumns + 9);
  const std::size_t depth = choices.size({kMatmulChunk / 2, kMatmulChunk}, 2 * kMatmulChunk + 9);
  const std::size_t other = choices.size({kPanelColumns}, 2 * kPanelColumns + 9);
  const std::size_t rounds = (bits::kThinBlockWarps + choices.below(3)) * kMatmulChunk + 1;
  if (choices.one_in(3)) k = depth;
  if (choices.one_in(3)) n = side;
  if (choices.one_in(4)) m = k > kMatmulChunk && n > kPanelColumns ? m : other;
  if (choices.one_in(5)) m = 1;
  if (choices.one_in(6) && m * n < 30) k = rounds;
  k = often_whole(choices, k, kQuad);
  n = often_whole(choices, n, kQuad);
  const bool transposed = choices.one_in(2);
  return {{{"a", draw_floats(choices, {m, k})},
           {"b", draw_floats(choices, transposed ? Shape{n, k} : Shape{k, n})}},
          {{"layout", transposed ? "nk" : "kn"}}};
}

Values draw_rms_norm(Choices& choices) {
  const std::size_t narrow = choices.size({kQuad, bits::kNormNarrowColumns / 2}, 400);
  const std::size_t wide = choices.size({bits::kNormWarpColumns}, 2 * bits::kNormWarpColumns);
  const std::size_t longest = bits::kNormBlockColumns + choices.size({kBlockElements}, 2100);
  const std::size_t columns = often_whole(
      choices, choices.pick({narrow, narrow, narrow, narrow, wide, wide, longest}), kQuad);
  const std::size_t rows = choices.size({1, 8}, 1 + 2400 / (columns + 64));
  const float epsilon = choices.pick({1e-5F, 1e-5F, 0.0F, 0.5F, 0x1p-127F, 0x1p-126F, 0x1p127F});
  return {{{"x", draw_floats(choices, {rows, columns})},
           {"weights", draw_floats(choices, {columns})},
           {"epsilon", float_scalar(epsilon)}}};
}

Values draw_rope(Choices& choices) {
  const std::size_t pairs = often_whole(choices, 1 + choices.size({kQuad}, 17), kQuad);
  const auto rest = choices.pick<std::size_t>({0, 0, 0, kQuad, 2 * kQuad, 1, 6});
  const std::size_t heads = choices.size({1, 2}, 6);
  const std::size_t tokens = choices.one_in(8) ? 280 / (pairs + 1) : few(choices, 4);
  const auto reach = choices.pick<std::uint64_t>({4, 5000, 2000000, std::uint64_t{1} << 32});
  oracle::Random random(choices.below(1 << 20));
  std::vector<std::uint32_t> positions(tokens);
  for (std::uint32_t& position : positions) position = random.below(reach);
  const float theta =
      choices.pick({10000.0F, 500000.0F, 1.0F, 1.5F, 100.0F, std::numeric_limits<float>::max()});
  return {{{"x", draw_floats(choices, {tokens, heads, 2 * pairs + rest})},
           {"positions", words(std::move(positions))},
           {"theta", float_scalar(theta)},
           {"rotated", Tensor::scalar(rest == 0 ? 0 : 2 * pairs)}},
          {{"pairing", choices.pick({"halves", "interleaved"})}}};
}

/// Mostly within the capacity and past the padding.
Tensor draw_lengths(Choices& choices, const KvShape& shape) {
  std::vector<std::uint32_t> lengths(shape.sequences);
  for (std::uint32_t& length : lengths) {
    const std::size_t any = choices.below(shape.capacity + 3);
    const std::size_t edge = choices.size({kPanelDepth, kAttentionTile}, shape.capacity);
    const std::size_t full = shape.capacity;
    length = choices.pick({full, full, full, any, any, edge});
    if (choices.one_in(32)) length = std::numeric_limits<std::uint32_t>::max();
  }
  return words(std::move(lengths));
}

Shape shape_of(const KvShape& shape, std::size_t tokens) {
  return {shape.sequences, tokens, shape.kv_heads, shape.head_size};
}

/// Floats that lie on and beside the halves of f16's last places, over all of its range.
Tensor draw_near_halves(Choices& choices, const Shape& shape) {
  std::vector<float> values = draw_floats(choices, shape).values<float>();
  oracle::Random random(choices.below(1 << 20));
  if (choices.one_in(2)) return {shape, std::move(values)};
  for (float& value : values) {
    const auto sides = static_cast<std::int64_t>(random.below(4097) << 12);
    const auto nudged = sides + static_cast<std::int64_t>(random.below(3)) - 1;
    const int exponent = static_cast<int>(random.below(44)) - 50;
    value =
        oracle::scaled_fma(oracle::to_float(nudged), random.below(2) == 0 ? 1 : -1, exponent, 0);
  }
  return {shape, std::move(values)};
}

Values draw_transfer(Choices& choices, bool writes) {
  const KvShape shape{choices.size({1}, 4), choices.size({kQuad}, 8), few(choices, 3),
                      often_whole(choices, choices.size({kQuad, 64}, 70), kQuad)};
  const std::size_t tokens = choices.size({1, kQuad}, 6);
  Values values{{{"k_cache", choices.array(Dtype::U16, shape_of(shape, shape.capacity))},
                 {"v_cache", choices.array(Dtype::U16, shape_of(shape, shape.capacity))},
                 {"lengths", draw_lengths(choices, shape)}}};
  if (!writes) values.tensors.emplace("tokens", Tensor::scalar(tokens));
  for (const char* name : {"k", "v"}) {
    if (writes) values.tensors.emplace(name, draw_near_halves(choices, shape_of(shape, tokens)));
  }
  return values;
}

Values draw_attention(Choices& choices) {
  KvShape cache{1, few(choices, kPanelDepth + 4), 1, few(choices, 10)};
  std::size_t tokens = choices.pick({1, 1, 2});
  std::size_t group = few(choices, 2);
  const std::size_t context = choices.size({kAttentionTile}, 2 * kAttentionTile + 9);
  const std::size_t wide = choices.size({kPanelDepth, kPanelColumns}, 2 * kPanelColumns + 9);
  const std::size_t prompt = choices.size({bits::kMostDecodedTokens, kPanelDepth}, 36);
  if (choices.one_in(4)) cache.sequences = choices.size({1}, 3);
  if (choices.one_in(4)) cache.kv_heads = 2;
  if (choices.one_in(4)) group = few(choices, 10);
  if (choices.one_in(4)) tokens = prompt;
  cache.capacity += tokens / 2;
  // The spec's time follows the product of all six sizes.
  const auto affords = [&](std::size_t keys, std::size_t size) {
    return cache.sequences * cache.kv_heads * group * tokens * keys * size < 60000;
  };
  if (choices.one_in(3) && affords(context, cache.head_size)) cache.capacity = context;
  if (choices.one_in(3) && affords(cache.capacity, wide)) cache.head_size = wide;
  cache.head_size = often_whole(choices, cache.head_size, 2 * kQuad);
  const Shape queries{cache.sequences, tokens, cache.kv_heads * group, cache.head_size};
  const float stretch = choices.pick({1.0F, 1.0F, 8.0F, 100.0F});
  return {{{"q", draw_floats(choices, queries, stretch)},
           {"k_cache", draw_floats(choices, shape_of(cache, cache.capacity))},
           {"v_cache", draw_floats(choices, shape_of(cache, cache.capacity))},
           {"lengths", draw_lengths(choices, cache)}}};
}

/// Caches that are full, and these arrays.
Workload cache_workload(Workload::Use use, const AttentionShape& shape,
                        const std::vector<std::string>& arrays) {
  const KvShape& cache = shape.cache;
  Shapes shapes;
  for (const std::string& name : arrays) {
    shapes.emplace_back(name, Shape{cache.sequences, shape.tokens, shape.heads, cache.head_size});
  }
  Values given{{{"lengths", words(std::vector<std::uint32_t>(cache.sequences, cache.capacity))}}};
  if (arrays.empty()) given.tensors.emplace("tokens", Tensor::scalar(shape.tokens));
  const Shape stored = shape_of(cache, cache.capacity);
  return workload(concat(cache.sequences, 'x', shape.tokens, " of ", cache.capacity, ' ',
                         shape.heads, '/', cache.kv_heads, 'x', cache.head_size),
                  use, shapes, given, {{"k_cache", stored}, {"v_cache", stored}});
}

Inputs transfer_inputs(const std::vector<std::string>& arrays) {
  return {[=](Choices& choices) { return draw_transfer(choices, !arrays.empty()); },
          {cache_workload(Counted, {{2, 8, 2, 64}, 4, 2}, arrays),
           cache_workload(Timed, {{4, 2048, 8, 128}, 2048, 8}, arrays)}};
}

}  // namespace

Inputs matmul_inputs() {
  Inputs inputs{draw_matmul, {}};
  const auto add = [&](Workload::Use use, std::size_t m, std::size_t k, std::size_t n) {
    for (const bool transposed : {false, true}) {
      const char* layout = transposed ? "nk" : "kn";
      inputs.workloads.push_back(
          workload(concat(m, 'x', k, 'x', n, ' ', layout), use,
                   {{"a", {m, k}}, {"b", transposed ? Shape{n, k} : Shape{k, n}}},
                   {{}, {{"layout", layout}}}));
    }
  };
  add(Counted, 8, 160, 64);
  add(Counted, 72, 16, 64);
  add(Counted, 1, 256, 32);
  add(Timed, 1, 4096, 4096);
  add(Timed, 8, 4096, 4096);
  add(Timed, 1536, 128, 1408);
  return inputs;
}

Inputs rms_norm_inputs() {
  const auto at = [](Workload::Use use, std::size_t rows, std::size_t columns) {
    return workload(concat(rows, 'x', columns), use,
                    {{"x", {rows, columns}}, {"weights", {columns}}});
  };
  return {draw_rms_norm,
          {at(Counted, 8, 128), at(Counted, 8, 512), at(Counted, 2, 4096), at(Counted, 1, 8200),
           at(Timed, 4096, 4096), at(Timed, 16384, 576)}};
}

Inputs rope_inputs() {
  const auto at = [](Workload::Use use, std::size_t tokens, std::size_t heads,
                     const char* pairing) {
    return workload(concat(tokens, 'x', heads, "x128 ", pairing), use,
                    {{"x", {tokens, heads, 128}}},
                    {{{"positions", everyday(Dtype::U32, {tokens}, 1)}}, {{"pairing", pairing}}});
  };
  return {draw_rope,
          {at(Counted, 4, 8, "halves"), at(Counted, 4, 8, "interleaved"),
           at(Timed, 4096, 32, "halves")}};
}

Inputs elementwise_inputs(const std::vector<std::string>& names) {
  const auto draw = [=](Choices& choices) {
    const std::size_t small = choices.size({kQuad, 32 * kQuad}, 200);
    const std::size_t large = choices.size({kBlockElements}, 3 * kBlockElements + 1);
    const std::size_t count = choices.one_in(3) ? large : small;
    const float stretch = choices.pick({1.0F, 1.0F, 10.0F, 100.0F});
    Values values;
    for (const std::string& name : names) {
      values.tensors.emplace(name, draw_floats(choices, {count}, stretch));
    }
    return values;
  };
  const auto at = [&](Workload::Use use, std::size_t count) {
    Shapes shapes;
    for (const std::string& name : names) shapes.emplace_back(name, Shape{count});
    return workload(concat(count), use, shapes);
  };
  return {draw, {at(Counted, 4096), at(Timed, std::size_t{1} << 24)}};
}

Inputs kv_cache_write_inputs() { return transfer_inputs({"k", "v"}); }
Inputs kv_cache_read_inputs() { return transfer_inputs({}); }

Inputs attention_inputs() {
  return {draw_attention,
          {cache_workload(Counted, {{1, 160, 1, 64}, 1, 4}, {"q"}),
           cache_workload(Counted, {{1, 1100, 1, 8}, 1, 10}, {"q"}),
           cache_workload(Counted, {{1, 16, 1, 144}, 16, 1}, {"q"}),
           cache_workload(Counted, {{1, 176, 1, 8}, 24, 3}, {"q"}),
           cache_workload(Timed, {{4, 4096, 8, 128}, 1, 32}, {"q"}),
           cache_workload(Timed, {{1, 512, 3, 64}, 512, 9}, {"q"})}};
}

}  // namespace myelin::verify
