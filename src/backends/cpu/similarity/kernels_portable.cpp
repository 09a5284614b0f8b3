#include <myelin/oracle/floats.hpp>
#include <myelin/oracle/similarity.hpp>

#include "backends/cpu/similarity/kernels.hpp"

namespace myelin::cpu {
namespace {

float dot(const float* a, const float* b, std::size_t dim) {
  return oracle::cosine_dot({a, dim}, {b, dim});
}

float norm(const float* vector, std::size_t dim) { return oracle::sqrt(dot(vector, vector, dim)); }

void norms(const Vectors& keys, RunFloats& result) {
  for (std::size_t i = 0; i < keys.count; ++i) result[i] = norm(keys[i], keys.dim);
}

void scores(const Vectors& queries, const Vectors& keys, const RunFloats& key_norms,
            RunScores& result) {
  for (std::size_t q = 0; q < queries.count; ++q) {
    const float query_norm = norm(queries[q], keys.dim);
    for (std::size_t i = 0; i < keys.count; ++i) {
      result[q][i] = oracle::div(dot(queries[q], keys[i], keys.dim),
                                 oracle::fma(query_norm, key_norms[i], kCosineEpsilon));
    }
  }
}

}  // namespace

CosineKernels portable_cosine_kernels() { return {norms, scores}; }

}  // namespace myelin::cpu
