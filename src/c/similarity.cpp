#include <myelin/similarity.hpp>

#include "c/boundary.hpp"

using namespace myelin;
using namespace myelin::c;

namespace {

CosineShape native(myelin_cosine_shape shape) { return {shape.queries, shape.keys, shape.dim}; }

const CosineIndex& native(const myelin_cosine_index* index) {
  return object<const CosineIndex>(index, "the index");
}

std::filesystem::path path_of(const char* file) { return &required(file, "the file's name"); }

}  // namespace

myelin_status myelin_cosine_batched(myelin_stream* stream, myelin_f32_in queries,
                                    myelin_f32_in keys, myelin_cosine_shape shape,
                                    myelin_f32_out scores) {
  return on_stream(__func__, stream, [&](Stream& on) {
    cosine_batched(on, view(queries), view(keys), native(shape), view(scores));
  });
}

myelin_status myelin_cosine_top_k(myelin_stream* stream, myelin_f32_in queries, myelin_f32_in keys,
                                  myelin_cosine_shape shape, int64_t k, myelin_i32_out indices,
                                  myelin_f32_out scores, myelin_f32_out all_scores) {
  return on_stream(__func__, stream, [&](Stream& on) {
    cosine_top_k(on, view(queries), view(keys), native(shape), k, view(indices), view(scores),
                 view(all_scores));
  });
}

myelin_status myelin_cosine_index_from_host(const myelin_context* context, myelin_f32_in keys,
                                            size_t count, size_t dim, myelin_cosine_index** index) {
  return create(__func__, index,
                [&] { return CosineIndex(native(context), host(keys, "keys"), count, dim); });
}

myelin_status myelin_cosine_index_from_device(myelin_stream* stream, myelin_f32_in keys,
                                              size_t count, size_t dim,
                                              myelin_cosine_index** index) {
  return create(__func__, index,
                [&] { return CosineIndex(native(stream), view(keys), count, dim); });
}

myelin_status myelin_cosine_index_save(const myelin_context* context,
                                       const myelin_cosine_index* index, const char* file) {
  return guarded(__func__, [&] { native(index).save(native(context), path_of(file)); });
}

myelin_status myelin_cosine_index_load(const myelin_context* context, const char* file,
                                       myelin_cosine_index** index) {
  return create(__func__, index, [&] { return CosineIndex::load(native(context), path_of(file)); });
}

myelin_status myelin_cosine_index_size(const myelin_cosine_index* index, size_t* count,
                                       size_t* dim) {
  return guarded(__func__, [&] {
    required(count, "count") = native(index).count();
    required(dim, "dim") = native(index).dim();
  });
}

void myelin_cosine_index_destroy(myelin_cosine_index* index) { destroy<CosineIndex>(index); }

myelin_status myelin_cosine_top_k_indexed(myelin_stream* stream, const myelin_cosine_index* index,
                                          myelin_f32_in queries, size_t query_count, int64_t k,
                                          myelin_i32_out indices, myelin_f32_out scores,
                                          myelin_f32_out all_scores) {
  return on_stream(__func__, stream, [&](Stream& on) {
    cosine_top_k(on, native(index), view(queries), query_count, k, view(indices), view(scores),
                 view(all_scores));
  });
}

myelin_status myelin_cosine_bounds(myelin_stream* stream, const myelin_cosine_index* index,
                                   myelin_f32_in queries, size_t query_count,
                                   myelin_f32_out bounds) {
  return on_stream(__func__, stream, [&](Stream& on) {
    cosine_bounds(on, native(index), view(queries), query_count, view(bounds));
  });
}

myelin_status myelin_cosine_workspace_bytes(myelin_cosine_shape shape, int64_t k, size_t* bytes) {
  return give(__func__, bytes, [&] { return cosine_workspace_bytes(native(shape), k); });
}
