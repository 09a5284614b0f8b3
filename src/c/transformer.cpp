#include <algorithm>

#include <myelin/transformer.hpp>

#include "c/boundary.hpp"

using namespace myelin;
using namespace myelin::c;

namespace {

MatmulShape native(const myelin_matmul_shape& shape) {
  return {shape.m, shape.k, shape.n, choice(shape.layout, MatmulLayout::NByK, "the layout")};
}

RopeShape native(const myelin_rope_shape& shape) {
  return {shape.tokens, shape.heads, shape.head_size,
          choice(shape.pairing, RopePairing::Interleaved, "the pairing")};
}

KvShape native(const myelin_kv_shape& shape) {
  return {shape.sequences, shape.capacity, shape.kv_heads, shape.head_size};
}

AttentionShape native(const myelin_attention_shape& shape) {
  return {native(shape.cache), shape.tokens, shape.heads};
}

}  // namespace

myelin_status myelin_matmul(myelin_stream* stream, myelin_f32_in a, myelin_f32_in b,
                            myelin_matmul_shape shape, myelin_f32_out c) {
  return on_stream(__func__, stream,
                   [&](Stream& on) { matmul(on, view(a), view(b), native(shape), view(c)); });
}

myelin_status myelin_rms_norm(myelin_stream* stream, myelin_f32_in x, myelin_f32_in weights,
                              size_t rows, size_t columns, float epsilon, myelin_f32_out y) {
  return on_stream(__func__, stream, [&](Stream& on) {
    rms_norm(on, view(x), view(weights), {rows, columns}, epsilon, view(y));
  });
}

myelin_status myelin_rope_frequencies(float theta, myelin_u64_out frequencies) {
  return guarded(__func__, [&] {
    const auto pairs = host(frequencies, "frequencies");
    std::ranges::copy(rope_frequencies(pairs.size(), theta), pairs.begin());
  });
}

myelin_status myelin_rope(myelin_stream* stream, myelin_f32_in x, myelin_u32_in positions,
                          myelin_u64_in frequencies, myelin_rope_shape shape, myelin_f32_out y) {
  return on_stream(__func__, stream, [&](Stream& on) {
    rope(on, view(x), view(positions), view(frequencies), native(shape), view(y));
  });
}

myelin_status myelin_silu(myelin_stream* stream, myelin_f32_in x, myelin_f32_out y) {
  return on_stream(__func__, stream, [&](Stream& on) { silu(on, view(x), view(y)); });
}

myelin_status myelin_add(myelin_stream* stream, myelin_f32_in a, myelin_f32_in b,
                         myelin_f32_out y) {
  return on_stream(__func__, stream, [&](Stream& on) { add(on, view(a), view(b), view(y)); });
}

myelin_status myelin_mul(myelin_stream* stream, myelin_f32_in a, myelin_f32_in b,
                         myelin_f32_out y) {
  return on_stream(__func__, stream, [&](Stream& on) { mul(on, view(a), view(b), view(y)); });
}

myelin_status myelin_kv_cache_write(myelin_stream* stream, myelin_f32_in k, myelin_f32_in v,
                                    myelin_u32_in lengths, myelin_kv_shape shape, size_t tokens,
                                    myelin_u16_out k_cache, myelin_u16_out v_cache) {
  return on_stream(__func__, stream, [&](Stream& on) {
    kv_cache_write(on, view(k), view(v), view(lengths), native(shape), tokens, view(k_cache),
                   view(v_cache));
  });
}

myelin_status myelin_kv_cache_read(myelin_stream* stream, myelin_u16_in k_cache,
                                   myelin_u16_in v_cache, myelin_u32_in lengths,
                                   myelin_kv_shape shape, size_t tokens, myelin_f32_out k,
                                   myelin_f32_out v) {
  return on_stream(__func__, stream, [&](Stream& on) {
    kv_cache_read(on, view(k_cache), view(v_cache), view(lengths), native(shape), tokens, view(k),
                  view(v));
  });
}

myelin_status myelin_attention(myelin_stream* stream, myelin_f32_in q, myelin_u16_in k_cache,
                               myelin_u16_in v_cache, myelin_u32_in lengths,
                               myelin_attention_shape shape, myelin_f32_out y) {
  return on_stream(__func__, stream, [&](Stream& on) {
    attention(on, view(q), view(k_cache), view(v_cache), view(lengths), native(shape), view(y));
  });
}

myelin_status myelin_transformer_workspace_bytes(myelin_attention_shape shape, size_t* bytes) {
  return give(__func__, bytes, [&] { return transformer_workspace_bytes(native(shape)); });
}
