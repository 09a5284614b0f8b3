// Packing, quantising and laying out weights.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "backends/cpu/table.hpp"
#include "bits/packing.hpp"
#include "bits/quantize.hpp"
#include "runtime/ops/ternary.hpp"

namespace myelin::cpu {
namespace {

static_assert(std::endian::native == std::endian::little, "element i of four is byte i of a word");

template <class Codec>
using Quads = std::array<std::uint32_t, Codec::kPerWord / 4>;

/// Calls visit(word index, index of its first element, its number of elements) for every word.
template <class Codec, class Visit>
void for_each_word(ThreadPool& pool, std::size_t rows, std::size_t columns, const Visit& visit) {
  const std::size_t row_words = ceil_div(columns, Codec::kPerWord);
  const std::size_t whole_words = columns / Codec::kPerWord;
  pool.for_ranges(rows * row_words, Codec::kPerWord, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin / row_words; row * row_words < end; ++row) {
      const std::size_t first = row * row_words;
      const std::size_t stop = std::min(end - first, row_words);
      std::size_t word = std::max(begin, first) - first;
      // A constant count lets the compiler vectorise this loop.
      for (; word < std::min(stop, whole_words); ++word) {
        visit(first + word, row * columns + word * Codec::kPerWord, Codec::kPerWord);
      }
      if (word < stop) {
        visit(first + word, row * columns + word * Codec::kPerWord, columns % Codec::kPerWord);
      }
    }
  });
}

template <class Codec, class Byte>
void pack(ThreadPool& pool, const Byte* values, std::size_t rows, std::size_t columns,
          std::uint32_t* words) {
  for_each_word<Codec>(pool, rows, columns, [=](std::size_t i, std::size_t at, std::size_t count) {
    Quads<Codec> quads{};
    std::memcpy(quads.data(), values + at, count);
    std::uint32_t word = 0;
    for (unsigned quad = 0; quad < quads.size(); ++quad) word |= Codec::pack(quads[quad], quad);
    words[i] = word;
  });
}

template <class Codec, class Byte>
void unpack(ThreadPool& pool, const std::uint32_t* words, std::size_t rows, std::size_t columns,
            Byte* values) {
  for_each_word<Codec>(pool, rows, columns, [=](std::size_t i, std::size_t at, std::size_t count) {
    Quads<Codec> quads;
    for (unsigned quad = 0; quad < quads.size(); ++quad)
      quads[quad] = Codec::unpack(words[i], quad);
    std::memcpy(values + at, quads.data(), count);
  });
}

void pack_binary(const Job& job, const ops::PackBinary& op) {
  pack<bits::BinaryCodec>(job.pool, op.values, 1, op.count, op.words);
}
void unpack_binary(const Job& job, const ops::UnpackBinary& op) {
  unpack<bits::BinaryCodec>(job.pool, op.words, 1, op.count, op.values);
}
void pack_ternary(const Job& job, const ops::PackTernary& op) {
  pack<bits::TernaryCodec>(job.pool, op.values, op.rows, op.columns, op.words);
}
void unpack_ternary(const Job& job, const ops::UnpackTernary& op) {
  unpack<bits::TernaryCodec>(job.pool, op.words, op.rows, op.columns, op.values);
}

void quantize_row(const TernaryShape& shape, const float* weights, std::uint32_t* words,
                  float* scales) {
  const auto bits_at = [weights](std::size_t k) {
    return std::bit_cast<std::uint32_t>(weights[k]);
  };
  std::uint32_t word = 0;
  for (std::size_t begin = 0; begin < shape.columns; begin += shape.group_size) {
    const std::size_t end = std::min(begin + shape.group_size, shape.columns);
    std::uint32_t largest = 0;
    for (std::size_t k = begin; k < end; ++k) {
      largest = std::max(largest, bits::finite_magnitude(bits_at(k)));
    }
    const std::uint32_t scale = bits::group_scale(largest);
    *scales++ = std::bit_cast<float>(scale);
    for (std::size_t k = begin; k < end; ++k) {
      const unsigned slot = k % kTritsPerWord;
      word = (slot == 0 ? 0 : word) | bits::quantized_code(bits_at(k), scale) << (2 * slot);
      words[k / kTritsPerWord] = word;
    }
  }
}

void quantize(const Job& job, const ops::TernaryQuantize& op) {
  const TernaryShape& shape = op.shape;
  job.pool.for_ranges(shape.rows, shape.columns * sizeof(float), [&](auto begin, auto end) {
    for (std::size_t row = begin; row < end; ++row) {
      quantize_row(shape, op.weights + row * shape.columns, op.words + row * shape.words_per_row(),
                   op.scales + row * shape.groups_per_row());
    }
  });
}

void prepare_row(const ops::TernaryPrepare& op, std::size_t row) {
  const ops::FastLayout& layout = op.layout;
  const bool real = row < layout.shape.rows;
  const std::size_t packed_words = layout.shape.words_per_row();
  for (std::size_t word = 0; word < layout.row_words; ++word) {
    std::uint32_t fast = 0;
    if (real && word < packed_words) {
      const auto count = static_cast<std::uint32_t>(
          std::min(layout.shape.columns - word * kTritsPerWord, kTritsPerWord));
      fast = bits::to_fast_word(op.words[row * packed_words + word], count);
    }
    op.fast_words[bits::tiled_index(row, word, layout.row_words)] = fast;
  }
  for (std::size_t group = 0; group < layout.groups; ++group) {
    op.fast_scales[bits::tiled_index(row, group, layout.groups)] =
        real ? op.scales[row * layout.groups + group] : 0.0F;
  }
}

void prepare(const Job& job, const ops::TernaryPrepare& op) {
  const std::size_t tile_bytes = op.layout.row_words * bits::kTileRows * sizeof(std::uint32_t);
  job.pool.for_ranges(op.layout.tiles, tile_bytes, [&](std::size_t begin, std::size_t end) {
    for (auto row = begin * bits::kTileRows; row < end * bits::kTileRows; ++row)
      prepare_row(op, row);
  });
}

}  // namespace

void add_ternary_packing(detail::OpTable& table) {
  add_op<ops::PackBinary, pack_binary>(table);
  add_op<ops::UnpackBinary, unpack_binary>(table);
  add_op<ops::PackTernary, pack_ternary>(table);
  add_op<ops::UnpackTernary, unpack_ternary>(table);
  add_op<ops::TernaryQuantize, quantize>(table);
  add_op<ops::TernaryPrepare, prepare>(table);
}

}  // namespace myelin::cpu
