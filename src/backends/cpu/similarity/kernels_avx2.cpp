// Four keys at a time. Eight of the 32 chains of a long sum fill a vector, so it takes four passes.
#include "backends/cpu/similarity/kernels.hpp"

#ifdef __x86_64__
#include <immintrin.h>

#include <algorithm>

#include <myelin/similarity_types.hpp>
#endif

#include "backends/cpu/features.hpp"

namespace myelin::cpu {

#ifdef __x86_64__

// Marked function by function, so that no shared inline function is compiled for AVX2.
#define MYELIN_AVX2 [[gnu::target("avx2,fma")]]

namespace {

constexpr unsigned kLanes = 8;
constexpr unsigned kPasses = kCosineLanes / kLanes;
constexpr unsigned kQuad = 4;
static_assert(kRunKeys % kQuad == 0);

using Quad = std::array<const float*, kQuad>;

/// The last vector stands in for those past it.
Quad quad_at(const Vectors& vectors, std::size_t first) {
  Quad quad{};
  for (unsigned i = 0; i < kQuad; ++i) quad[i] = vectors[std::min(first + i, vectors.count - 1)];
  return quad;
}

/// Sums of products with four keys: of each of `Rows` queries, or with Squares of each key itself.
template <unsigned Rows, bool Squares>
struct Sums {
  __m128 rows[Rows];

  MYELIN_AVX2 Sums(const Quad& queries, const Quad& keys, std::size_t dim) {
    if (dim <= kCosineLanes) {
      chain(queries, keys, dim);
      return;
    }
    __m256 lanes[kPasses][Rows][kQuad];
    for (unsigned pass = 0; pass < kPasses; ++pass) {
      eight_chains(queries, keys, pass * kLanes, dim, lanes[pass]);
    }
    for (unsigned row = 0; row < Rows; ++row) {
      __m128 fours[kQuad];
      for (unsigned i = 0; i < kQuad; ++i) {
        const __m256 eight = _mm256_add_ps(_mm256_add_ps(lanes[0][row][i], lanes[2][row][i]),
                                           _mm256_add_ps(lanes[1][row][i], lanes[3][row][i]));
        fours[i] = _mm_add_ps(_mm256_castps256_ps128(eight), _mm256_extractf128_ps(eight, 1));
      }
      rows[row] = _mm_hadd_ps(twos(fours[0], fours[1]), twos(fours[2], fours[3]));
    }
  }

  MYELIN_AVX2 static __m128 twos(__m128 a, __m128 b) {
    return _mm_add_ps(_mm_movelh_ps(a, b), _mm_movehl_ps(b, a));
  }

  MYELIN_AVX2 void chain(const Quad& queries, const Quad& keys, std::size_t dim) {
    __m128 sums[Rows] = {};
    for (std::size_t j = 0; j < dim; ++j) {
      const __m128 key = _mm_setr_ps(keys[0][j], keys[1][j], keys[2][j], keys[3][j]);
      for (unsigned row = 0; row < Rows; ++row) {
        sums[row] = _mm_fmadd_ps(Squares ? key : _mm_set1_ps(queries[row][j]), key, sums[row]);
      }
    }
    for (unsigned row = 0; row < Rows; ++row) rows[row] = sums[row];
  }

  MYELIN_AVX2 static void eight_chains(const Quad& queries, const Quad& keys, std::size_t j,
                                       std::size_t dim, __m256 (&result)[Rows][kQuad]) {
    __m256 sums[Rows][kQuad];
    for (unsigned i = 0; i < Rows * kQuad; ++i) sums[i / kQuad][i % kQuad] = _mm256_setzero_ps();
    for (; j + kLanes <= dim; j += kCosineLanes) {
      for (unsigned i = 0; i < kQuad; ++i) {
        const __m256 key = _mm256_loadu_ps(keys[i] + j);
        for (unsigned row = 0; row < Rows; ++row) {
          const __m256 query = Squares ? key : _mm256_loadu_ps(queries[row] + j);
          sums[row][i] = _mm256_fmadd_ps(query, key, sums[row][i]);
        }
      }
    }
    for (unsigned i = 0; i < Rows * kQuad; ++i) {
      result[i / kQuad][i % kQuad] = sums[i / kQuad][i % kQuad];
    }
    if (j >= dim) return;

    const __m256i live = _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(dim - j)),
                                            _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    for (unsigned i = 0; i < kQuad; ++i) {
      const __m256 key = _mm256_maskload_ps(keys[i] + j, live);
      for (unsigned row = 0; row < Rows; ++row) {
        const __m256 query = Squares ? key : _mm256_maskload_ps(queries[row] + j, live);
        // Adding 0 * 0 to a chain that has ended would turn its -0 into +0.
        __m256& sum = result[row][i];
        sum = _mm256_blendv_ps(sum, _mm256_fmadd_ps(query, key, sum), _mm256_castsi256_ps(live));
      }
    }
  }
};

MYELIN_AVX2 __m128 norms_of(const Quad& vectors, std::size_t dim) {
  return _mm_sqrt_ps(Sums<1, true>(vectors, vectors, dim).rows[0]);
}

MYELIN_AVX2 void norms(const Vectors& keys, RunFloats& result) {
  for (std::size_t i = 0; i < keys.count; i += kQuad) {
    _mm_storeu_ps(&result[i], norms_of(quad_at(keys, i), keys.dim));
  }
}

template <unsigned Rows>
MYELIN_AVX2 void score_rows(const Quad& queries, const Vectors& keys, const RunFloats& key_norms,
                            RunScores& result) {
  float query_norms[kQuad];
  _mm_storeu_ps(query_norms, norms_of(queries, keys.dim));
  // The GPU's NaN, so that files written from either backend have the same bytes.
  const __m128 nan = _mm_castsi128_ps(_mm_set1_epi32(0x7FFFFFFF));
  for (std::size_t i = 0; i < keys.count; i += kQuad) {
    const Sums<Rows, false> dots(queries, quad_at(keys, i), keys.dim);
    for (unsigned row = 0; row < Rows; ++row) {
      const __m128 divisors = _mm_fmadd_ps(
          _mm_set1_ps(query_norms[row]), _mm_loadu_ps(&key_norms[i]), _mm_set1_ps(kCosineEpsilon));
      const __m128 four = _mm_div_ps(dots.rows[row], divisors);
      _mm_storeu_ps(&result[row][i], _mm_blendv_ps(four, nan, _mm_cmpunord_ps(four, four)));
    }
  }
}

void scores(const Vectors& queries, const Vectors& keys, const RunFloats& key_norms,
            RunScores& result) {
  const auto rows = queries.count == 1 ? score_rows<1> : score_rows<kRunQueries>;
  rows(quad_at(queries, 0), keys, key_norms, result);
}

}  // namespace

#endif

CosineKernels vector_cosine_kernels() {
#ifdef __x86_64__
  if (has_avx2_and_fma()) return {norms, scores};
#endif
  return portable_cosine_kernels();
}

}  // namespace myelin::cpu
