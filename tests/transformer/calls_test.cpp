// The public calls, on each backend: edge cases, work in place, and refusals.
#include <cmath>
#include <limits>

#include <myelin/transformer.hpp>

#include "support/backend.hpp"
#include "support/catch.hpp"
#include "support/difference.hpp"

namespace myelin {
namespace {

using oracle::to_halves;
using test::context;
using test::difference;
using Floats = std::vector<float>;
using Halves = std::vector<std::uint16_t>;
using Words = std::vector<std::uint32_t>;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

Floats repeated(const Floats& values, std::size_t times) {
  Floats all;
  while (times-- > 0) all.insert(all.end(), values.begin(), values.end());
  return all;
}

TEST_CASE("rms_norm takes each of its arrays at any alignment") {
  const std::size_t moved = GENERATE(0, 1, 2);
  const auto placed = [&](std::size_t which, Floats values) {
    values.insert(values.begin(), which == moved ? 1 : 4, 0);
    return context().upload(values);
  };
  auto x = placed(0, repeated({1, -1, 1, -1, 4, -2}, 6));
  auto weights = placed(1, Floats(12, 1));
  auto y = placed(2, Floats(36));
  const auto last = [](Buffer<float>& buffer, std::size_t count) {
    return buffer.view().subview(buffer.size() - count, count);
  };
  Stream stream = context().create_stream();
  rms_norm(stream, last(x, 36), last(weights, 12), {3, 12}, 0, last(y, 36));
  stream.synchronize();
  CHECK(context().download(last(y, 36)) == repeated({0.5, -0.5, 0.5, -0.5, 2, -1}, 6));
}

TEST_CASE("a row of rms_norm has the same bits alone, and first or last of many") {
  constexpr std::size_t kColumns = 4096;
  const Floats ones(kColumns, 1);
  Floats row = ones;
  row[0] = 4096;
  const Floats alone = rms_norm(context(), row, ones, {1, kColumns}, 0);
  CHECK(std::abs(alone[0] - 63.99219) < 2e-5);
  for (const std::size_t rows : {255, 256, 257}) {
    Floats x(rows * kColumns, 1);
    x[0] = x[x.size() - kColumns] = 4096;
    const Floats y = rms_norm(context(), x, ones, {rows, kColumns}, 0);
    CHECK(difference(alone, {y.begin(), y.begin() + kColumns}).empty());
    CHECK(difference(alone, {y.end() - kColumns, y.end()}).empty());
  }
}

TEST_CASE("infinities, NaN and zeros do as documented") {
  CHECK(difference({-0.0F, kInfinity, kNan, kNan, -0.0F, 200},
                   silu(context(), Floats{-0.0F, kInfinity, -kInfinity, kNan, -200, 200}))
            .empty());
  CHECK(difference(
            {kNan, kNan, kNan, 0, 0, -0.0F},
            rms_norm(context(), Floats{0, 0, kInfinity, 1, 1e30F, -1}, Floats{1, 1}, {3, 2}, 0))
            .empty());
  CHECK(matmul(context(), {}, {}, {2, 0, 3}) == Floats(6));

  // A score of -inf has no weight, even in a whole tile of them, and one of +inf gives NaN.
  Floats keys(130, -kInfinity);
  keys.back() = -30000;
  Floats values(130, 1);
  values.back() = 7;
  const auto attend = [&](float query, std::uint32_t length) {
    return attention(context(), Floats{query}, to_halves(keys), to_halves(values), Words{length},
                     {{1, 130, 1, 1}, 1, 1})[0];
  };
  CHECK(attend(1, 130) == 7);
  CHECK(attend(1, 129) == 0);
  CHECK(std::isnan(attend(-1, 130)));
}

TEST_CASE("a result may take its input's place") {
  const std::size_t columns = GENERATE(24, 1030, 8200);
  const Floats x = oracle::Random(1).uniforms(2 * columns);
  const Floats other = oracle::Random(2).uniforms(x.size());
  const auto frequencies = rope_frequencies(columns / 3, 100);
  const Words positions{5, 1000000};
  const RopeShape shape{2, 1, columns, GENERATE(RopePairing::Halves, RopePairing::Interleaved)};
  auto y = context().upload(x);
  const auto others = context().upload(other);
  const auto turns = context().upload(frequencies);
  const auto places = context().upload(positions);
  Stream stream = context().create_stream();
  rms_norm(stream, y, others, {2, columns}, 0, y);
  rope(stream, y, places, turns, shape, y);
  silu(stream, y, y);
  add(stream, others, y, y);
  mul(stream, y, y, y);
  stream.synchronize();
  const Floats normed = oracle::rms_norm(x, other, {2, columns}, 0);
  const Floats sum = oracle::elementwise_add(
      other, oracle::silu(oracle::rope(normed, positions, frequencies, shape)));
  CHECK(difference(oracle::elementwise_mul(sum, sum), context().download(y)).empty());
}

TEST_CASE("attention never reads what was not written to its caches") {
  const std::size_t tokens = GENERATE(3, 11);
  const AttentionShape shape{{2, 200, 1, GENERATE(6U, 8U)}, tokens, 2};
  const std::size_t size = shape.cache.head_size;
  const Words lengths{static_cast<std::uint32_t>(tokens), 2};
  const Floats q = oracle::Random(3).uniforms(4 * tokens * size);
  const auto queries = context().upload(q);
  const auto ends = context().upload(lengths);
  auto k = context().allocate<std::uint16_t>(400 * size);
  auto v = context().allocate<std::uint16_t>(k.size());
  auto y = context().allocate<float>(q.size());
  Stream stream = context().create_stream();
  kv_cache_write(stream, queries, queries, ends, shape.cache, tokens, k, v);
  attention(stream, queries, k, v, ends, shape, y);
  stream.synchronize();

  KeysAndValues<Halves> cache{Halves(k.size()), Halves(k.size())};
  oracle::kv_cache_write(q, q, lengths, shape.cache, tokens, cache.k, cache.v);
  CHECK(difference(oracle::attention(q, cache.k, cache.v, lengths, shape), context().download(y))
            .empty());
}

TEST_CASE("bad calls are refused with their cause") {
  const auto refuses = [](const char* cause, const auto& call) {
    const Error error = test::error_of(call);
    CHECK(error.kind() == Error::Kind::InvalidInput);
    CHECK_THAT(error.what(), test::mentions(cause));
  };
  const Floats x(12);
  Halves cache(12);
  Halves other(12);
  const Words one{1};
  auto buffer = context().allocate<float>(13);
  const auto front = buffer.view().subview(0, 12);
  const auto back = buffer.view().subview(1, 12);
  Stream stream = context().create_stream();
  const Context& on = context();
  constexpr std::size_t kHuge = std::size_t{1} << 40;

  refuses("b has 12 elements, but needs 15", [&] { matmul(on, x, x, {4, 3, 5}); });
  refuses("limit is 2^54", [&] { matmul(on, x, x, {kHuge, 0, kHuge}); });
  refuses("c overlaps a", [&] { matmul(stream, front, front, {2, 2, 2}, front); });
  refuses("y overlaps x", [&] { silu(stream, front, back); });
  refuses("y overlaps weights", [&] { rms_norm(stream, front, front, {1, 12}, 0, front); });
  refuses("x has 1 elements",
          [&] { rms_norm(stream, front.subview(0, 1), back, {2, 1}, 0, front); });
  refuses("epsilon", [&] { rms_norm(on, x, x, {1, 12}, -1); });
  refuses("b has 1 elements", [&] { add(on, x, Floats{1}); });
  refuses("theta", [&] { rope_frequencies(2, kNan); });
  refuses("cannot hold 7 pairs", [&] { rope(on, x, one, rope_frequencies(7, 2), {1, 1, 12}); });
  refuses("3 heads cannot share 2",
          [&] { attention(on, x, cache, cache, one, {{1, 1, 2, 2}, 1, 3}); });
  refuses("lengths[0] is 3, but the capacity is 2",
          [&] { kv_cache_write(on, x, x, Words{3}, {1, 2, 1, 6}, 1, cache, other); });
  refuses("k_cache overlaps v_cache",
          [&] { kv_cache_write(on, x, x, one, {1, 2, 1, 6}, 1, cache, cache); });
  refuses("limit is 2^30", [&] { kv_cache_read(on, cache, cache, one, {1, kHuge, 0, 0}, 1); });
  refuses("limit is 2^16", [&] { transformer_workspace_bytes({{1, 1, 1, 65537}, 1, 1}); });
  refuses("the workspace", [&] { transformer_workspace_bytes({{kHuge, 1 << 30, 1, 1}, 1, 1}); });
}

}  // namespace
}  // namespace myelin
