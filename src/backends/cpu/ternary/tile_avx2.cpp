// A lane of a vector is a row, so nothing is ever summed across lanes.
#include "backends/cpu/ternary/tile.hpp"

#ifdef __x86_64__
#include <immintrin.h>

#include <bit>
#include <cstring>
#endif

#include "backends/cpu/features.hpp"

namespace myelin::cpu {

#ifdef __x86_64__

// Marked function by function, so that no shared inline function is compiled for AVX2.
#define MYELIN_AVX2 [[gnu::target("avx2,fma")]]

namespace {

using bits::kTileRows;
constexpr unsigned kLanes = 8;
constexpr unsigned kVectors = kTileRows / kLanes;
/// The 16-bit lanes are widened after this many words, before they can overflow.
constexpr std::size_t kWordsPerRun = kTernaryFloatBlock / kTritsPerWord;

MYELIN_AVX2 __m256i load_words(const std::uint32_t* words) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(words));
}

MYELIN_AVX2 __m256i broadcast_quad(const std::int8_t* bytes) {
  int quad = 0;
  std::memcpy(&quad, bytes, sizeof quad);
  return _mm256_set1_epi32(quad);
}

/// Sums of biased trits times integers over words [begin, end), for eight rows. With Masked, the
/// block may start or stop inside a word.
template <unsigned Limbs, bool Masked>
MYELIN_AVX2 __m256i sum_run(const std::uint32_t* words, const std::int8_t* limbs,
                            const ops::Block& block, std::size_t begin, std::size_t end) {
  __m256i narrow[Limbs] = {};
  for (std::size_t word = begin; word < end; ++word) {
    // bits::biased_trits on eight words. Masking after the bias drops a trit's bias with it.
    __m256i fields =
        _mm256_xor_si256(load_words(words + word * kTileRows), _mm256_set1_epi8(-0x56));
    if constexpr (Masked) {
      fields = _mm256_and_si256(fields, _mm256_set1_epi32(static_cast<int>(block.trits_of(word))));
    }
    const std::int8_t* word_limbs = limbs + word * Limbs * kTritsPerWord;
    for (int quad = 0; quad < 4; ++quad) {
      const __m256i trits =
          _mm256_and_si256(_mm256_srli_epi32(fields, 2 * quad), _mm256_set1_epi8(3));
      for (unsigned limb = 0; limb < Limbs; ++limb) {
        const __m256i x = broadcast_quad(word_limbs + limb * kTritsPerWord + 4 * quad);
        narrow[limb] = _mm256_add_epi16(narrow[limb], _mm256_maddubs_epi16(trits, x));
      }
    }
  }
  __m256i sums = _mm256_setzero_si256();
  for (unsigned limb = 0; limb < Limbs; ++limb) {
    const __m256i wide = _mm256_madd_epi16(narrow[limb], _mm256_set1_epi16(1));
    sums = _mm256_add_epi32(sums, _mm256_slli_epi32(wide, static_cast<int>(8 * limb)));
  }
  return sums;
}

template <unsigned Limbs>
MYELIN_AVX2 __m256i sum_block(const std::uint32_t* words, const std::int8_t* limbs,
                              const ops::Block& block) {
  const bool whole_words = (block.begin | block.end) % kTritsPerWord == 0;
  const std::size_t stop = ceil_div(block.end, kTritsPerWord);
  __m256i sums = _mm256_setzero_si256();
  for (std::size_t word = block.begin / kTritsPerWord; word < stop; word += kWordsPerRun) {
    const std::size_t end = std::min(word + kWordsPerRun, stop);
    sums =
        _mm256_add_epi32(sums, whole_words ? sum_run<Limbs, false>(words, limbs, block, word, end)
                                           : sum_run<Limbs, true>(words, limbs, block, word, end));
  }
  return sums;
}

MYELIN_AVX2 __m256 load_scales(const float* scales, int excess) {
  if (excess == 0) return _mm256_loadu_ps(scales);
  std::uint32_t shifted[kLanes];
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    shifted[lane] = bits::shift_scale(std::bit_cast<std::uint32_t>(scales[lane]), excess);
  }
  return _mm256_castsi256_ps(load_words(shifted));
}

template <class T>
MYELIN_AVX2 TileTotals by_blocks(const Tile& tile, const QuantizedColumn& column) {
  TileTotals totals{};
  ops::Block block = column.blocks.first();
  for (std::size_t i = 0; i < column.blocks.count(); ++i, block = column.blocks.after(block)) {
    const BlockSummary& summary = column.summaries[i];
    const __m256i bias = _mm256_set1_epi32(static_cast<int>(bits::kTritBias * summary.sum));
    const __m256 factor = _mm256_set1_ps(std::bit_cast<float>(summary.scale.factor));
    for (unsigned row = 0; row < kTileRows; row += kLanes) {
      const __m256i biased =
          sum_block<ops::TernaryProduct<T>::kLimbs>(tile.words + row, column.limbs, block);
      const __m256 terms =
          _mm256_mul_ps(_mm256_cvtepi32_ps(_mm256_sub_epi32(biased, bias)), factor);
      const __m256 scales =
          load_scales(tile.scales + block.group * kTileRows + row, summary.scale.excess);
      _mm256_storeu_ps(&totals[row], _mm256_fmadd_ps(scales, terms, _mm256_loadu_ps(&totals[row])));
    }
  }
  return totals;
}

/// Trit `slot` of eight fast words, as floats.
MYELIN_AVX2 __m256 trit_floats(__m256i words, unsigned slot) {
  const unsigned place = 8 * (slot % 4) + 2 * (slot / 4);
  const __m256i top = _mm256_sll_epi32(words, _mm_cvtsi32_si128(static_cast<int>(30 - place)));
  return _mm256_cvtepi32_ps(_mm256_srai_epi32(top, 30));
}

template <class T>
MYELIN_AVX2 TileTotals by_chain(const Tile& tile, PlainColumn<T> column, bool skip_zeros) {
  __m256 sums[kVectors] = {};
  const float* scales = tile.scales;
  std::size_t group_end = tile.shape.group_size;
  for (std::size_t k = 0; k < tile.shape.columns; ++k) {
    if (k == group_end) {
      scales += kTileRows;
      group_end += tile.shape.group_size;
    }
    const __m256 x = _mm256_set1_ps(static_cast<float>(column.first[k * column.stride]));
    const std::uint32_t* words = tile.words + k / kTritsPerWord * kTileRows;
    for (unsigned v = 0; v < kVectors; ++v) {
      const __m256 trits = trit_floats(load_words(words + v * kLanes), k % kTritsPerWord);
      const __m256 weights = _mm256_mul_ps(_mm256_loadu_ps(scales + v * kLanes), trits);
      const __m256 next = _mm256_fmadd_ps(weights, x, sums[v]);
      const __m256 zero = _mm256_cmp_ps(trits, _mm256_setzero_ps(), _CMP_EQ_OQ);
      sums[v] = skip_zeros ? _mm256_blendv_ps(next, sums[v], zero) : next;
    }
  }
  TileTotals totals;
  std::memcpy(totals.data(), sums, sizeof sums);
  return totals;
}

}  // namespace

#endif

template <class T>
TileKernels<T> vector_kernels() {
#ifdef __x86_64__
  if (has_avx2_and_fma()) {
    return {by_blocks<T>, by_chain<T>};
  }
#endif
  return portable_kernels<T>();
}

template TileKernels<float> vector_kernels();
template TileKernels<std::int8_t> vector_kernels();

}  // namespace myelin::cpu
