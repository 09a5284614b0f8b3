// Offsets past 2^31 elements, and a long context. This needs 32 GiB, so it runs on a GPU alone.
#include <myelin/transformer.hpp>

#include "support/backend.hpp"
#include "support/catch.hpp"
#include "support/difference.hpp"

namespace myelin {
namespace {

using test::context;
using test::difference;
using Floats = std::vector<float>;
using Words = std::vector<std::uint32_t>;

TEST_CASE("the last tokens of more than 2^31 elements are right") {
  constexpr std::size_t kBefore = std::size_t{1} << 31;
  constexpr std::size_t kLast = 2048;
  constexpr std::size_t kParts = kBefore / kLast + 1;
  if (context().capabilities().memory_bytes < std::size_t{32} << 30)
    test::skip("the device has less than 32 GiB");
  auto x = context().allocate<float>(kBefore + kLast);
  auto y = context().allocate<float>(x.size());
  Stream stream = context().create_stream();
  const Floats last = oracle::Random(1).uniforms(kLast);
  const Floats zeros(kBefore / 128);
  stream.upload(zeros, x.view().subview(0, zeros.size()));
  for (std::size_t filled = zeros.size(); filled < kBefore; filled *= 2) {
    silu(stream, x.view().subview(0, filled), x.view().subview(filled, filled));
  }
  const auto tail = x.view().subview(kBefore, kLast);
  stream.upload(last, tail);
  const auto y_ends_in = [&](const Floats& due) {
    stream.synchronize();
    return difference(due, context().download(y.view().subview(kBefore, kLast))).empty();
  };

  silu(stream, x, y);
  CHECK(y_ends_in(oracle::silu(last)));
  for (const std::size_t columns : {std::size_t{128}, std::size_t{1024}, kLast}) {
    rms_norm(stream, x, tail, {x.size() / columns, columns}, 1, y);
    CHECK(y_ends_in(oracle::rms_norm(last, last, {kLast / columns, columns}, 1)));
  }
  const auto frequencies = rope_frequencies(32, 10000);
  const auto turns = context().upload(frequencies);
  const auto sixteens = context().upload(Words(kParts, 16));
  rope(stream, x, sixteens, turns, {kParts, 32, 64}, y);
  CHECK(y_ends_in(oracle::rope(last, Words{16}, frequencies, {1, 32, 64})));

  matmul(stream, x, tail, {x.size() / 32, 32, 32}, y);
  CHECK(y_ends_in(oracle::matmul(last, last, {kLast / 32, 32, 32})));
  matmul(stream, tail, x, {1, 1, x.size()}, y);
  CHECK(y_ends_in(oracle::matmul(last, last, {1, 1, kLast})));
  matmul(stream, tail, x, {1, 32, x.size() / 32, MatmulLayout::NByK},
         y.view().subview(kBefore - kBefore / 32, x.size() / 32));
  stream.synchronize();
  CHECK(difference(oracle::matmul(last, last, {1, 32, kLast / 32, MatmulLayout::NByK}),
                   context().download(y.view().subview(kBefore, kLast / 32)))
            .empty());

  auto k = context().allocate<std::uint16_t>(x.size());
  auto v = context().allocate<std::uint16_t>(x.size());
  kv_cache_write(stream, x, x, sixteens, {kParts, 16, 1, 128}, 16, k, v);
  const auto halves = oracle::to_halves(last);
  // A prefill of all 16 tokens, and decoding of the last as 16 heads.
  for (const std::size_t tokens : {16, 1}) {
    attention(stream, x, k, v, sixteens, {{kParts, 16, 1, 128}, tokens, 16 / tokens}, y);
    CHECK(y_ends_in(oracle::attention(last, halves, halves, Words{16},
                                      {{1, 16, 1, 128}, tokens, 16 / tokens})));
  }
  kv_cache_read(stream, k, v, sixteens, {kParts, 16, 1, 128}, 16, x, y);
  CHECK(y_ends_in(oracle::kv_cache_read(halves, halves, Words{16}, {1, 16, 1, 128}, 16).v));
}

TEST_CASE("a context of 100,000 has the oracle's bits, decoded and in a prefill") {
  constexpr std::uint32_t kContext = 100000;
  const auto cache = oracle::to_halves(oracle::Random(2).uniforms(std::size_t{kContext} * 8));
  for (const std::size_t tokens : {1, 9}) {
    const AttentionShape shape{{1, kContext, 1, 8}, tokens, 1};
    const Floats q = oracle::Random(3).uniforms(tokens * 8);
    CHECK(difference(oracle::attention(q, cache, cache, Words{kContext}, shape),
                     attention(context(), q, cache, cache, Words{kContext}, shape))
              .empty());
  }
}

}  // namespace
}  // namespace myelin
