#include "backends/webgpu/launch.hpp"
#include "runtime/ops/transformer.hpp"

namespace myelin::webgpu {
namespace {

constexpr std::size_t kMostThinRows = 8;

void matmul(const Job& job, const ops::Matmul& op) {
  const auto [m, k, n, layout] = op.shape;
  const bool transposed = layout == MatmulLayout::NByK;
  const bool thin = m <= kMostThinRows && !job.is_plain;
  job.launch(
      {.file = thin ? "transformer/thin_matmul" : "transformer/matmul",
       .arrays = {reads("a", op.a, m * k), reads("b", op.b, k * n), writes("c", op.c, m * n)},
       .parameters = {{"m", m},
                      {"k", k},
                      {"n", n},
                      {"term_stride", transposed ? 1 : n},
                      {"column_stride", transposed ? k : 1}},
       .groups = thin ? m * ceil_div(n, 16) : ceil_div(m, 64) * ceil_div(n, 64)});
}

void rms_norm(const Job& job, const ops::RmsNorm& op) {
  const auto [rows, columns] = op.shape;
  const bool quads = columns % 4 == 0;
  job.launch({.file = "transformer/rms_norm",
              .arrays = {reads("x", op.x, rows * columns).in_quads(quads),
                         reads("weights", op.weights, columns).in_quads(quads),
                         writes("y", op.y, rows * columns).in_quads(quads)},
              .parameters = {{"columns", columns}, {"count", op.count}, {"epsilon", op.epsilon}},
              .groups = rows});
}

void rope(const Job& job, const ops::Rope& op) {
  const auto [tokens, heads, head_size, pairing] = op.shape;
  const std::size_t count = tokens * heads * head_size;
  job.launch({.file = "transformer/rope",
              .arrays = {reads("x", op.x, count), reads("positions", op.positions, tokens),
                         reads("frequencies", op.frequencies, op.pairs), writes("y", op.y, count)},
              .parameters = {{"all_heads", tokens * heads},
                             {"heads", heads},
                             {"head_size", head_size},
                             {"pairs", op.pairs},
                             {"interleaved", pairing == RopePairing::Interleaved}},
              .groups = ceil_div(tokens * heads * (head_size - op.pairs), kThreads)});
}

void silu(const Job& job, const ops::Silu& op) {
  job.launch({.file = "transformer/silu",
              .arrays = {reads("a", op.a, op.count), writes("y", op.y, op.count)},
              .parameters = {{"count", op.count}},
              .groups = ceil_div(op.count, 4 * kThreads)});
}

template <ops::Function F>
void arithmetic(const Job& job, const ops::Elementwise<F>& op) {
  job.launch(
      {.file = "transformer/arithmetic",
       .arrays = {reads("a", op.a, op.count).in_quads(), reads("b", op.b, op.count).in_quads(),
                  writes("y", op.y, op.count).in_quads()},
       .parameters = {{"count", op.count}},
       .constants = {{"kMultiplies", F == ops::Function::Mul}},
       .groups = ceil_div(op.count, 4 * kThreads)});
}

std::size_t width_of(const KvShape& shape) { return shape.kv_heads * shape.head_size; }
std::size_t size_of(const KvShape& shape) {
  return shape.sequences * shape.capacity * width_of(shape);
}

/// A const array is read, and another written.
template <class T>
Array passes(const char* name, T* data, std::size_t count) {
  if constexpr (std::is_const_v<T>) {
    return reads(name, data, count);
  } else {
    return writes(name, data, count);
  }
}

template <class Op>
void transfer(const Job& job, const Op& op) {
  const std::size_t count = op.shape.sequences * op.tokens * width_of(op.shape);
  const bool fills = std::same_as<Op, ops::KvCacheWrite>;
  job.launch({.file = fills ? "transformer/cache_write" : "transformer/cache_read",
              .arrays = {passes("k", op.fresh.k, count), passes("v", op.fresh.v, count),
                         passes("k_cache", op.cache.k, size_of(op.shape)),
                         passes("v_cache", op.cache.v, size_of(op.shape)),
                         reads("lengths", op.lengths, op.shape.sequences)},
              .parameters = {{"count", count},
                             {"tokens", op.tokens},
                             {"capacity", op.shape.capacity},
                             {"width", width_of(op.shape)}},
              .groups = ceil_div(count, kThreads)});
}

void attention(const Job& job, const ops::Attention& op) {
  const KvShape& cache = op.shape.cache;
  const std::size_t heads = cache.sequences * op.shape.tokens * op.shape.heads;
  job.launch({.file = "transformer/attention",
              .arrays = {reads("q", op.q, heads * cache.head_size),
                         reads("k_cache", op.cache.k, size_of(cache)),
                         reads("v_cache", op.cache.v, size_of(cache)),
                         reads("lengths", op.lengths, cache.sequences),
                         writes("y", op.y, heads * cache.head_size)},
              .parameters = {{"tokens", op.shape.tokens},
                             {"capacity", cache.capacity},
                             {"width", width_of(cache)},
                             {"heads", op.shape.heads},
                             {"head_size", cache.head_size},
                             {"shared_by", op.group},
                             {"scale", op.scale}},
              .groups = heads});
}

}  // namespace

void add_transformer(detail::OpTable& table) {
  add_op<ops::Matmul, matmul>(table);
  add_op<ops::RmsNorm, rms_norm>(table);
  add_op<ops::Rope, rope>(table);
  add_op<ops::Silu, silu>(table);
  add_op<ops::Add, arithmetic>(table);
  add_op<ops::Mul, arithmetic>(table);
  add_op<ops::KvCacheWrite, transfer>(table);
  add_op<ops::KvCacheRead, transfer>(table);
  add_op<ops::Attention, attention>(table);
}

}  // namespace myelin::webgpu
