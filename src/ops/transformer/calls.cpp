#include <myelin/transformer.hpp>

#include <algorithm>

#include <myelin/oracle/floats.hpp>
#include <myelin/oracle/transformer.hpp>

#include "ops/call.hpp"
#include "runtime/ops/transformer.hpp"

namespace myelin {
namespace {

using detail::Argument;
using detail::argument;
using detail::element_count;
using detail::HostCall;
using detail::refuse;
using detail::StreamCall;
using Floats = std::span<const float>;
using Halves = std::span<const std::uint16_t>;
using Lengths = std::span<const std::uint32_t>;

constexpr const char* kMatmul = "matmul";
constexpr const char* kRmsNorm = "rms_norm";
constexpr const char* kRope = "rope";
constexpr const char* kWrite = "kv_cache_write";
constexpr const char* kRead = "kv_cache_read";
constexpr const char* kAttention = "attention";

/// Kernels count these in an int.
constexpr int kHeadBits = 16;
constexpr int kPositionBits = 30;

void require_at_most(const char* op, const char* name, std::size_t size, int bits) {
  if (size > std::size_t{1} << bits)
    refuse(op, ": ", name, " is ", size, ", but the limit is 2^", bits);
}

std::size_t head_elements(const char* op, const char* name, std::size_t heads, std::size_t size) {
  require_at_most(op, name, heads, kHeadBits);
  require_at_most(op, "head_size", size, kHeadBits);
  return heads * size;
}

float rounded(std::size_t count) { return oracle::to_float(static_cast<std::int64_t>(count)); }

/// An input that `y` may take the place of.
Argument replaceable(const char* op, const char* name, View<const float> input, View<float> y,
                     std::size_t count) {
  detail::require_size(op, name, input.size(), count);
  return argument(name, input, input.data() == y.data() ? 0 : count);
}

struct MatmulSizes {
  explicit MatmulSizes(const MatmulShape& shape)
      : a(element_count(kMatmul, "a", shape.m, shape.k)),
        b(element_count(kMatmul, "b", shape.k, shape.n)),
        c(element_count(kMatmul, "c", shape.m, shape.n)) {
    if (shape.layout != MatmulLayout::KByN && shape.layout != MatmulLayout::NByK) {
      refuse(kMatmul, ": there is no layout ", static_cast<int>(shape.layout));
    }
  }

  std::size_t a;
  std::size_t b;
  std::size_t c;
};

std::size_t rope_elements(const RopeShape& shape, std::size_t pairs) {
  if (shape.pairing != RopePairing::Halves && shape.pairing != RopePairing::Interleaved) {
    refuse(kRope, ": there is no pairing ", static_cast<int>(shape.pairing));
  }
  if (pairs > shape.head_size / 2) {
    refuse(kRope, ": a head of ", shape.head_size, " elements cannot hold ", pairs, " pairs");
  }
  return element_count(kRope, "x", shape.tokens,
                       head_elements(kRope, "heads", shape.heads, shape.head_size));
}

struct CacheSizes {
  CacheSizes(const char* op, const KvShape& shape, std::size_t tokens) {
    require_at_most(op, "capacity", shape.capacity, kPositionBits);
    require_at_most(op, "tokens", tokens, kPositionBits);
    const std::size_t width = head_elements(op, "kv_heads", shape.kv_heads, shape.head_size);
    cache = element_count(op, "a cache", shape.sequences, shape.capacity * width);
    fresh = element_count(op, "the tokens", shape.sequences, tokens * width);
  }

  std::size_t cache;
  std::size_t fresh;
};

std::size_t query_elements(const char* op, const AttentionShape& shape) {
  const KvShape& cache = shape.cache;
  if (shape.heads != 0 && (cache.kv_heads == 0 || shape.heads % cache.kv_heads != 0)) {
    refuse(op, ": ", shape.heads, " heads cannot share ", cache.kv_heads, " kv_heads evenly");
  }
  require_at_most(op, "capacity", cache.capacity, kPositionBits);
  require_at_most(op, "tokens", shape.tokens, kPositionBits);
  return element_count(op, "q", cache.sequences,
                       shape.tokens * head_elements(op, "heads", shape.heads, cache.head_size));
}

/// What decoding takes, with these tokens or the most that are decoded.
std::size_t decoding_bytes(const char* op, AttentionShape shape) {
  shape.tokens = std::min<std::size_t>(shape.tokens, bits::kMostDecodedTokens);
  const std::size_t queries = query_elements(op, shape);
  element_count(op, "the workspace", queries,
                ceil_div(shape.cache.capacity, detail::kAttentionTile));
  return queries == 0 ? 0 : ops::AttentionWorkspace(shape).bytes;
}

Buffer<std::uint32_t> upload_lengths(HostCall& call, const char* op, Lengths lengths,
                                     const KvShape& shape) {
  detail::require_size(op, "lengths", lengths.size(), shape.sequences);
  for (std::size_t i = 0; i < shape.sequences; ++i) {
    if (lengths[i] > shape.capacity) {
      refuse(op, ": lengths[", i, "] is ", lengths[i], ", but the capacity is ", shape.capacity);
    }
  }
  return call.input("lengths", lengths, shape.sequences);
}

template <class Op>
void run_pairs(const char* op, Stream& stream, View<const float> a, View<const float> b,
               View<float> y) {
  const StreamCall call(op, stream);
  const std::size_t count = element_count(op, "a", 1, a.size());
  call.check({replaceable(op, "a", a, y, count), replaceable(op, "b", b, y, count),
              argument("y", y, count)});
  if (count != 0) call.run(Op{a.data(), b.data(), count, y.data()});
}

template <class Op>
std::vector<float> run_pairs(const char* op, const Context& context, Floats a, Floats b) {
  HostCall call(op, context);
  auto values = call.input("a", a, a.size());
  const auto others = call.input("b", b, a.size());
  run_pairs<Op>(op, call.stream(), values, others, values);
  return call.result(values);
}

}  // namespace

void matmul(Stream& stream, View<const float> a, View<const float> b, const MatmulShape& shape,
            View<float> c) {
  const StreamCall call(kMatmul, stream);
  const MatmulSizes sizes(shape);
  call.check({argument("a", a, sizes.a), argument("b", b, sizes.b), argument("c", c, sizes.c)});
  if (sizes.c != 0) call.run(ops::Matmul{a.data(), b.data(), shape, c.data()});
}

void rms_norm(Stream& stream, View<const float> x, View<const float> weights,
              const NormShape& shape, float epsilon, View<float> y) {
  const StreamCall call(kRmsNorm, stream);
  const std::size_t count = element_count(kRmsNorm, "x", shape.rows, shape.columns);
  if (!oracle::is_finite(epsilon) || oracle::less(epsilon, 0.0F)) {
    refuse(kRmsNorm, ": epsilon must be finite and not negative");
  }
  call.check({replaceable(kRmsNorm, "x", x, y, count), argument("weights", weights, shape.columns),
              argument("y", y, count)});
  if (count == 0) return;
  call.run(
      ops::RmsNorm{x.data(), weights.data(), shape, rounded(shape.columns), epsilon, y.data()});
}

std::vector<std::uint64_t> rope_frequencies(std::size_t pairs, float theta) {
  constexpr const char* kOp = "rope_frequencies";
  require_at_most(kOp, "pairs", pairs, kHeadBits - 1);
  if (!oracle::is_finite(theta) || oracle::less(theta, 1.0F)) {
    refuse(kOp, ": theta must be finite and at least 1");
  }
  return oracle::rope_frequencies(pairs, theta);
}

void rope(Stream& stream, View<const float> x, View<const std::uint32_t> positions,
          View<const std::uint64_t> frequencies, const RopeShape& shape, View<float> y) {
  const StreamCall call(kRope, stream);
  const std::size_t pairs = frequencies.size();
  const std::size_t count = rope_elements(shape, pairs);
  call.check({replaceable(kRope, "x", x, y, count), argument("positions", positions, shape.tokens),
              argument("frequencies", frequencies, pairs), argument("y", y, count)});
  if (count == 0) return;
  call.run(ops::Rope{x.data(), positions.data(), frequencies.data(), pairs, shape, y.data()});
}

void silu(Stream& stream, View<const float> x, View<float> y) {
  const StreamCall call("silu", stream);
  const std::size_t count = element_count("silu", "x", 1, x.size());
  call.check({replaceable("silu", "x", x, y, count), argument("y", y, count)});
  if (count != 0) call.run(ops::Silu{x.data(), nullptr, count, y.data()});
}

void add(Stream& stream, View<const float> a, View<const float> b, View<float> y) {
  run_pairs<ops::Add>("add", stream, a, b, y);
}

void mul(Stream& stream, View<const float> a, View<const float> b, View<float> y) {
  run_pairs<ops::Mul>("mul", stream, a, b, y);
}

void kv_cache_write(Stream& stream, View<const float> k, View<const float> v,
                    View<const std::uint32_t> lengths, const KvShape& shape, std::size_t tokens,
                    View<std::uint16_t> k_cache, View<std::uint16_t> v_cache) {
  const StreamCall call(kWrite, stream);
  const CacheSizes sizes(kWrite, shape, tokens);
  call.check({argument("k", k, sizes.fresh), argument("v", v, sizes.fresh),
              argument("lengths", lengths, shape.sequences),
              argument("k_cache", k_cache, sizes.cache),
              argument("v_cache", v_cache, sizes.cache)});
  if (sizes.fresh == 0) return;
  call.run(ops::KvCacheWrite{
      {{k.data(), v.data()}, {k_cache.data(), v_cache.data()}, lengths.data(), shape, tokens}});
}

void kv_cache_read(Stream& stream, View<const std::uint16_t> k_cache,
                   View<const std::uint16_t> v_cache, View<const std::uint32_t> lengths,
                   const KvShape& shape, std::size_t tokens, View<float> k, View<float> v) {
  const StreamCall call(kRead, stream);
  const CacheSizes sizes(kRead, shape, tokens);
  call.check({argument("k_cache", k_cache, sizes.cache), argument("v_cache", v_cache, sizes.cache),
              argument("lengths", lengths, shape.sequences), argument("k", k, sizes.fresh),
              argument("v", v, sizes.fresh)});
  if (sizes.fresh == 0) return;
  call.run(ops::KvCacheRead{
      {{k.data(), v.data()}, {k_cache.data(), v_cache.data()}, lengths.data(), shape, tokens}});
}

void attention(Stream& stream, View<const float> q, View<const std::uint16_t> k_cache,
               View<const std::uint16_t> v_cache, View<const std::uint32_t> lengths,
               const AttentionShape& shape, View<float> y) {
  const StreamCall call(kAttention, stream);
  const std::size_t count = query_elements(kAttention, shape);
  const CacheSizes sizes(kAttention, shape.cache, shape.tokens);
  call.check({argument("q", q, count), argument("k_cache", k_cache, sizes.cache),
              argument("v_cache", v_cache, sizes.cache),
              argument("lengths", lengths, shape.cache.sequences), argument("y", y, count)});
  if (count == 0) return;
  const auto group = static_cast<unsigned>(shape.heads / shape.cache.kv_heads);
  const float scale = oracle::div(1.0F, oracle::sqrt(rounded(shape.cache.head_size)));
  call.run(ops::Attention{q.data(),
                          {k_cache.data(), v_cache.data()},
                          lengths.data(),
                          shape,
                          group,
                          scale,
                          y.data()},
           decoding_bytes(kAttention, shape));
}

std::size_t transformer_workspace_bytes(const AttentionShape& shape) {
  // The rest lets a lent workspace start anywhere.
  return decoding_bytes("transformer_workspace_bytes", shape) + detail::kDeviceAlignment - 1;
}

std::vector<float> matmul(const Context& context, Floats a, Floats b, const MatmulShape& shape) {
  HostCall call(kMatmul, context);
  const MatmulSizes sizes(shape);
  const auto left = call.input("a", a, sizes.a);
  const auto right = call.input("b", b, sizes.b);
  auto c = context.allocate<float>(sizes.c);
  matmul(call.stream(), left, right, shape, c);
  return call.result(c);
}

std::vector<float> rms_norm(const Context& context, Floats x, Floats weights,
                            const NormShape& shape, float epsilon) {
  HostCall call(kRmsNorm, context);
  auto values = call.input("x", x, element_count(kRmsNorm, "x", shape.rows, shape.columns));
  const auto scales = call.input("weights", weights, shape.columns);
  rms_norm(call.stream(), values, scales, shape, epsilon, values);
  return call.result(values);
}

std::vector<float> rope(const Context& context, Floats x, std::span<const std::uint32_t> positions,
                        std::span<const std::uint64_t> frequencies, const RopeShape& shape) {
  HostCall call(kRope, context);
  auto values = call.input("x", x, rope_elements(shape, frequencies.size()));
  const auto places = call.input("positions", positions, shape.tokens);
  const auto turns = call.input("frequencies", frequencies, frequencies.size());
  rope(call.stream(), values, places, turns, shape, values);
  return call.result(values);
}

std::vector<float> silu(const Context& context, Floats x) {
  HostCall call("silu", context);
  auto values = call.input("x", x, x.size());
  silu(call.stream(), values, values);
  return call.result(values);
}

std::vector<float> add(const Context& context, Floats a, Floats b) {
  return run_pairs<ops::Add>("add", context, a, b);
}

std::vector<float> mul(const Context& context, Floats a, Floats b) {
  return run_pairs<ops::Mul>("mul", context, a, b);
}

void kv_cache_write(const Context& context, Floats k, Floats v, Lengths lengths,
                    const KvShape& shape, std::size_t tokens, std::span<std::uint16_t> k_cache,
                    std::span<std::uint16_t> v_cache) {
  HostCall call(kWrite, context);
  const CacheSizes sizes(kWrite, shape, tokens);
  const auto keys = call.input("k", k, sizes.fresh);
  const auto values = call.input("v", v, sizes.fresh);
  const auto ends = upload_lengths(call, kWrite, lengths, shape);
  auto cached_keys = call.input<std::uint16_t>("k_cache", k_cache, sizes.cache);
  auto cached_values = call.input<std::uint16_t>("v_cache", v_cache, sizes.cache);
  const std::less<> is_before;
  if (is_before(k_cache.data(), v_cache.data() + sizes.cache) &&
      is_before(v_cache.data(), k_cache.data() + sizes.cache)) {
    refuse(kWrite, ": k_cache overlaps v_cache");
  }
  kv_cache_write(call.stream(), keys, values, ends, shape, tokens, cached_keys, cached_values);
  const KeysAndValues<std::vector<std::uint16_t>> written{call.result(cached_keys),
                                                          call.result(cached_values)};
  std::ranges::copy(written.k, k_cache.begin());
  std::ranges::copy(written.v, v_cache.begin());
}

KeysAndValues<std::vector<float>> kv_cache_read(const Context& context, Halves k_cache,
                                                Halves v_cache, Lengths lengths,
                                                const KvShape& shape, std::size_t tokens) {
  HostCall call(kRead, context);
  const CacheSizes sizes(kRead, shape, tokens);
  const auto keys = call.input("k_cache", k_cache, sizes.cache);
  const auto values = call.input("v_cache", v_cache, sizes.cache);
  const auto ends = upload_lengths(call, kRead, lengths, shape);
  auto k = context.allocate<float>(sizes.fresh);
  auto v = context.allocate<float>(sizes.fresh);
  kv_cache_read(call.stream(), keys, values, ends, shape, tokens, k, v);
  return {call.result(k), call.result(v)};
}

std::vector<float> attention(const Context& context, Floats q, Halves k_cache, Halves v_cache,
                             Lengths lengths, const AttentionShape& shape) {
  HostCall call(kAttention, context);
  const auto queries = call.input("q", q, query_elements(kAttention, shape));
  const CacheSizes sizes(kAttention, shape.cache, shape.tokens);
  const auto keys = call.input("k_cache", k_cache, sizes.cache);
  const auto values = call.input("v_cache", v_cache, sizes.cache);
  const auto ends = upload_lengths(call, kAttention, lengths, shape.cache);
  auto y = context.allocate<float>(queries.size());
  attention(call.stream(), queries, keys, values, ends, shape, y);
  return call.result(y);
}

}  // namespace myelin
