// A token's bits are the same alone or in any batch, and in a prefill or decoded one at a time.
// Each law is put to the backend, with shapes that take its two sides to different kernels.
#include <myelin/oracle/transformer.hpp>
#include <myelin/routing.hpp>
#include <myelin/transformer.hpp>
#include <myelin/verify.hpp>

#include "props/property.hpp"
#include "support/backend.hpp"
#include "support/catch.hpp"
#include "support/difference.hpp"

namespace myelin::props {
namespace {

using test::context;
using test::difference;
using verify::Choices;
using Floats = std::vector<float>;
using Halves = std::vector<std::uint16_t>;
using Words = std::vector<std::uint32_t>;

/// Any array, or half the time a dense one, whose bits depend on the order of a sum.
Floats draw(Choices& choices, std::size_t rows, std::size_t columns) {
  const verify::Tensor any = choices.array(verify::Dtype::F32, {rows, columns});
  const std::uint64_t seed = choices.below(1 << 20);
  return choices.one_in(2) ? any.values<float>() : oracle::Random(seed).uniforms(rows * columns);
}

template <class T>
std::vector<T> rows_of(const std::vector<T>& values, std::size_t width, std::size_t first,
                       std::size_t count = 1) {
  return {values.data() + first * width, values.data() + (first + count) * width};
}

TEST_CASE("a row of a product is the same alone, and in either layout", "[transformer][portable]") {
  holds("matmul", [](Choices& choices) {
    const MatmulShape shape{choices.pick<std::size_t>({2, 9, 65}), choices.size({16, 128}, 260),
                            1 + choices.below(5)};
    const Floats a = draw(choices, shape.m, shape.k);
    const Floats b = draw(choices, shape.k, shape.n);
    Floats turned(b.size());
    for (std::size_t i = 0; i < b.size(); ++i) turned[i % shape.n * shape.k + i / shape.n] = b[i];
    const std::size_t row = choices.below(shape.m);
    return difference(rows_of(matmul(context(), a, b, shape), shape.n, row),
                      matmul(context(), rows_of(a, shape.k, row), turned,
                             {1, shape.k, shape.n, MatmulLayout::NByK}));
  });
}

TEST_CASE("a token's norm, rotation and activation are the same alone", "[transformer][portable]") {
  holds("tokens", [](Choices& choices) {
    const std::size_t size = 2 + choices.size({8, 512}, 600);
    const std::size_t width = 2 * size;
    const std::size_t tokens = 1 + choices.below(1 + 1200 / (width + 100));
    const Floats x = draw(choices, tokens, width);
    const Floats weights = draw(choices, 1, width);
    const Words positions = choices.array(verify::Dtype::U32, {tokens}).values<std::uint32_t>();
    const auto frequencies = rope_frequencies(size / 2, 10000);
    const auto pairing = choices.pick({RopePairing::Halves, RopePairing::Interleaved});
    const auto layers = [&](const Floats& rows, const Words& places) {
      const std::size_t count = places.size();
      return std::vector{rms_norm(context(), rows, weights, {count, width}, 1e-5F),
                         rope(context(), rows, places, frequencies, {count, 2, size, pairing}),
                         softmax(context(), rows, {count, width}),
                         add(context(), mul(context(), silu(context(), rows), rows), rows)};
    };
    const std::size_t token = choices.below(tokens);
    const auto together = layers(x, positions);
    const auto alone = layers(rows_of(x, width, token), {positions[token]});
    std::string wrong;
    for (std::size_t i = 0; i < alone.size(); ++i) {
      wrong += difference(rows_of(together[i], width, token), alone[i]);
    }
    return wrong;
  });
}

/// Two sequences, of which the second may be shorter than the call's tokens.
struct Prompts {
  explicit Prompts(Choices& choices) {
    const std::size_t tokens = 9 + choices.below(4);
    const auto length = choices.pick<std::size_t>({tokens, 20, 133});
    shape = {{2, length + choices.below(2), 1, 1 + choices.below(8)}, tokens, 1 + choices.below(2)};
    lengths = {static_cast<std::uint32_t>(length),
               static_cast<std::uint32_t>(choices.below(tokens + 1))};
    q = draw(choices, 2 * tokens, query_width());
    k = draw(choices, 2 * shape.cache.capacity, shape.cache.head_size);
    v = draw(choices, 2 * shape.cache.capacity, shape.cache.head_size);
  }

  std::size_t query_width() const { return shape.heads * shape.cache.head_size; }
  Floats prefill() const {
    return attention(context(), q, oracle::to_halves(k), oracle::to_halves(v), lengths, shape);
  }

  AttentionShape shape;
  Words lengths;
  Floats q;
  Floats k;
  Floats v;
};

TEST_CASE("a sequence decoded alone, a token at a time, has the bits of a batch's prefill",
          "[transformer][portable]") {
  holds("decode", [](Choices& choices) {
    const Prompts in(choices);
    const Floats together = in.prefill();
    const std::size_t sequence = choices.below(2);
    const std::size_t size = in.shape.cache.head_size;
    const std::uint32_t length = in.lengths[sequence];
    const KvShape own{1, length + choices.below(3), 1, size};
    // What the cache holds past the length is NaN, and must not matter.
    KeysAndValues<Halves> cache{Halves(own.capacity * size, 0xFFFF),
                                Halves(own.capacity * size, 0xFFFF)};
    std::uint32_t written = 0;
    std::string wrong;
    for (std::uint32_t end = length - std::min<std::uint32_t>(length, 7) + 1; end <= length;
         ++end) {
      const std::size_t first = sequence * in.shape.cache.capacity + written;
      kv_cache_write(context(), rows_of(in.k, size, first, end - written),
                     rows_of(in.v, size, first, end - written), Words{end}, own, end - written,
                     cache.k, cache.v);
      written = end;
      const std::size_t token = (sequence + 1) * in.shape.tokens - 1 - (length - end);
      wrong += difference(rows_of(together, in.query_width(), token),
                          attention(context(), rows_of(in.q, in.query_width(), token), cache.k,
                                    cache.v, Words{end}, {own, 1, in.shape.heads}));
    }
    return wrong;
  });
}

TEST_CASE("a later token cannot change an earlier one, even with an infinity",
          "[transformer][portable]") {
  holds("causal", [](Choices& choices) {
    Prompts in(choices);
    const Floats before = in.prefill();
    const std::size_t last = (in.lengths[0] - 1) * in.shape.cache.head_size;
    in.k[last] = in.v[last] = 1e30F;
    const auto earlier = [&](const Floats& y) {
      return rows_of(y, in.query_width(), 0, in.shape.tokens - 1);
    };
    return difference(earlier(before), earlier(in.prefill()));
  });
}

}  // namespace
}  // namespace myelin::props
