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

/// A sum's 32 chains, halved down to four.
MYELIN_AVX2 __m128 four_of(__m256 first, __m256 second, __m256 third, __m256 fourth) {
  const __m256 eight = _mm256_add_ps(_mm256_add_ps(first, third), _mm256_add_ps(second, fourth));
  return _mm_add_ps(_mm256_castps256_ps128(eight), _mm256_extractf128_ps(eight, 1));
}

/// The totals of four such sums.
MYELIN_AVX2 __m128 totals_of(const __m128 (&fours)[kQuad]) {
  __m128 twos[2];
  for (std::size_t i = 0; i < 2; ++i) {
    const __m128 a = fours[2 * i];
    const __m128 b = fours[2 * i + 1];
    twos[i] = _mm_add_ps(_mm_movelh_ps(a, b), _mm_movehl_ps(b, a));
  }
  return _mm_hadd_ps(twos[0], twos[1]);
}

/// The first `count` lanes.
MYELIN_AVX2 __m256i live_lanes(int count) {
  return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

/// Adding 0 * 0 to a chain that has ended would turn its -0 into +0.
MYELIN_AVX2 __m256 add_live(__m256 a, __m256 b, __m256 sum, __m256i live) {
  return _mm256_blendv_ps(sum, _mm256_fmadd_ps(a, b, sum), _mm256_castsi256_ps(live));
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
        fours[i] = four_of(lanes[0][row][i], lanes[1][row][i], lanes[2][row][i], lanes[3][row][i]);
      }
      rows[row] = totals_of(fours);
    }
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

    const __m256i live = live_lanes(static_cast<int>(dim - j));
    for (unsigned i = 0; i < kQuad; ++i) {
      const __m256 key = _mm256_maskload_ps(keys[i] + j, live);
      for (unsigned row = 0; row < Rows; ++row) {
        const __m256 query = Squares ? key : _mm256_maskload_ps(queries[row] + j, live);
        result[row][i] = add_live(query, key, result[row][i], live);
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

MYELIN_AVX2 __m128 scores_of(__m128 dots, float query_norm, __m128 key_norms) {
  // The GPU's NaN, so that files written from either backend have the same bytes.
  const __m128 nan = _mm_castsi128_ps(_mm_set1_epi32(0x7FFFFFFF));
  const __m128 four = _mm_div_ps(
      dots, _mm_fmadd_ps(_mm_set1_ps(query_norm), key_norms, _mm_set1_ps(kCosineEpsilon)));
  return _mm_blendv_ps(four, nan, _mm_cmpunord_ps(four, four));
}

template <unsigned Rows>
MYELIN_AVX2 void score_rows(const Quad& queries, const Vectors& keys, const RunFloats& key_norms,
                            RunScores& result) {
  float query_norms[kQuad];
  _mm_storeu_ps(query_norms, norms_of(queries, keys.dim));
  for (std::size_t i = 0; i < keys.count; i += kQuad) {
    const Sums<Rows, false> dots(queries, quad_at(keys, i), keys.dim);
    for (unsigned row = 0; row < Rows; ++row) {
      _mm_storeu_ps(&result[row][i],
                    scores_of(dots.rows[row], query_norms[row], _mm_loadu_ps(&key_norms[i])));
    }
  }
}

/// A long key's sums with a query and with itself. It is read once and in order, since with one
/// query memory sets the pace.
MYELIN_AVX2 void sum_key(const float* query, const float* key, std::size_t dim, __m128& dot,
                         __m128& square) {
  __m256 dots[kPasses] = {};
  __m256 squares[kPasses] = {};
  std::size_t j = 0;
  for (; j + kCosineLanes <= dim; j += kCosineLanes) {
    for (std::size_t pass = 0; pass < kPasses; ++pass) {
      const __m256 part = _mm256_loadu_ps(key + j + pass * kLanes);
      dots[pass] = _mm256_fmadd_ps(_mm256_loadu_ps(query + j + pass * kLanes), part, dots[pass]);
      squares[pass] = _mm256_fmadd_ps(part, part, squares[pass]);
    }
  }
  for (unsigned pass = 0; pass < kPasses; ++pass, j += kLanes) {
    if (j >= dim) continue;
    const __m256i live = live_lanes(static_cast<int>(dim - j));
    const __m256 part = _mm256_maskload_ps(key + j, live);
    dots[pass] = add_live(_mm256_maskload_ps(query + j, live), part, dots[pass], live);
    squares[pass] = add_live(part, part, squares[pass], live);
  }
  dot = four_of(dots[0], dots[1], dots[2], dots[3]);
  square = four_of(squares[0], squares[1], squares[2], squares[3]);
}

MYELIN_AVX2 void lone_scores(const float* query, const Vectors& keys, RunFloats& result) {
  const Quad queries{query, query, query, query};
  const float query_norm = _mm_cvtss_f32(norms_of(queries, keys.dim));
  for (std::size_t first = 0; first < keys.count; first += kQuad) {
    const Quad quad = quad_at(keys, first);
    if (keys.dim <= kCosineLanes) {
      const Sums<1, false> dots(queries, quad, keys.dim);
      _mm_storeu_ps(&result[first], scores_of(dots.rows[0], query_norm, norms_of(quad, keys.dim)));
      continue;
    }
    __m128 dots[kQuad];
    __m128 squares[kQuad];
    for (unsigned i = 0; i < kQuad; ++i) sum_key(query, quad[i], keys.dim, dots[i], squares[i]);
    _mm_storeu_ps(&result[first],
                  scores_of(totals_of(dots), query_norm, _mm_sqrt_ps(totals_of(squares))));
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
  if (has_avx2_and_fma()) return {norms, scores, lone_scores};
#endif
  return portable_cosine_kernels();
}

}  // namespace myelin::cpu
