#include <myelin/ternary.hpp>

#include "c/boundary.hpp"

using namespace myelin;
using namespace myelin::c;

namespace {

TernaryShape native(myelin_ternary_shape shape) {
  return {shape.rows, shape.columns, shape.group_size};
}

const TernaryWeights& native(const myelin_ternary_weights* weights) {
  return object<const TernaryWeights>(weights, "the handle of the weights");
}

TernaryMode mode_of(myelin_ternary_mode mode) {
  return choice(mode, TernaryMode::ChainSkipZeros, "the mode");
}

}  // namespace

myelin_status myelin_pack_binary(myelin_stream* stream, myelin_u8_in values, myelin_u32_out words) {
  return on_stream(__func__, stream,
                   [&](Stream& on) { pack_binary(on, view(values), view(words)); });
}

myelin_status myelin_unpack_binary(myelin_stream* stream, myelin_u32_in words, size_t count,
                                   myelin_u8_out values) {
  return on_stream(__func__, stream,
                   [&](Stream& on) { unpack_binary(on, view(words), count, view(values)); });
}

myelin_status myelin_pack_ternary(myelin_stream* stream, myelin_i8_in values, size_t rows,
                                  size_t columns, myelin_u32_out words) {
  return on_stream(__func__, stream,
                   [&](Stream& on) { pack_ternary(on, view(values), rows, columns, view(words)); });
}

myelin_status myelin_unpack_ternary(myelin_stream* stream, myelin_u32_in words, size_t rows,
                                    size_t columns, myelin_i8_out values) {
  return on_stream(__func__, stream, [&](Stream& on) {
    unpack_ternary(on, view(words), rows, columns, view(values));
  });
}

myelin_status myelin_ternary_quantize(myelin_stream* stream, myelin_f32_in weights,
                                      myelin_ternary_shape shape, myelin_u32_out words,
                                      myelin_f32_out scales) {
  return on_stream(__func__, stream, [&](Stream& on) {
    ternary_quantize(on, view(weights), native(shape), view(words), view(scales));
  });
}

myelin_status myelin_ternary_weights_from_host(const myelin_context* context,
                                               myelin_ternary_shape shape, myelin_u32_in words,
                                               myelin_f32_in scales,
                                               myelin_ternary_weights** weights) {
  return create(__func__, weights, [&] {
    const auto packed = host(words, "words");
    const auto factors = host(scales, "scales");
    return TernaryWeights(
        native(context),
        {native(shape), {packed.begin(), packed.end()}, {factors.begin(), factors.end()}});
  });
}

myelin_status myelin_ternary_weights_from_device(myelin_stream* stream, myelin_ternary_shape shape,
                                                 myelin_u32_in words, myelin_f32_in scales,
                                                 myelin_ternary_weights** weights) {
  return create(__func__, weights, [&] {
    return TernaryWeights(native(stream), native(shape), view(words), view(scales));
  });
}

void myelin_ternary_weights_destroy(myelin_ternary_weights* weights) {
  destroy<TernaryWeights>(weights);
}

myelin_status myelin_ternary_gemv(myelin_stream* stream, const myelin_ternary_weights* weights,
                                  myelin_f32_in x, myelin_f32_out y, myelin_ternary_mode mode) {
  return on_stream(__func__, stream, [&](Stream& on) {
    ternary_gemv(on, native(weights), view(x), view(y), mode_of(mode));
  });
}

myelin_status myelin_ternary_gemm(myelin_stream* stream, const myelin_ternary_weights* weights,
                                  myelin_f32_in x, size_t batch, myelin_f32_out y,
                                  myelin_ternary_mode mode) {
  return on_stream(__func__, stream, [&](Stream& on) {
    ternary_gemm(on, native(weights), view(x), batch, view(y), mode_of(mode));
  });
}

myelin_status myelin_ternary_gemv_i8(myelin_stream* stream, const myelin_ternary_weights* weights,
                                     myelin_i8_in x, myelin_f32_in x_scales, myelin_f32_out y,
                                     myelin_ternary_mode mode) {
  return on_stream(__func__, stream, [&](Stream& on) {
    ternary_gemv(on, native(weights), view(x), view(x_scales), view(y), mode_of(mode));
  });
}

myelin_status myelin_ternary_gemm_i8(myelin_stream* stream, const myelin_ternary_weights* weights,
                                     myelin_i8_in x, myelin_f32_in x_scales, size_t batch,
                                     myelin_f32_out y, myelin_ternary_mode mode) {
  return on_stream(__func__, stream, [&](Stream& on) {
    ternary_gemm(on, native(weights), view(x), view(x_scales), batch, view(y), mode_of(mode));
  });
}

myelin_status myelin_ternary_workspace_bytes(myelin_ternary_shape shape, size_t batch,
                                             size_t* bytes) {
  return give(__func__, bytes, [&] { return ternary_workspace_bytes(native(shape), batch); });
}
