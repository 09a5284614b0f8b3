// Packing, unpacking and laying out weights. A thread moves 16 elements at a time: in one access
// where they are whole and aligned, and else byte by byte.
#include "bits/packing.hpp"
#include "cu/common/grid.cuh"
#include "cu/common/memory.cuh"
#include "cu/ternary/launchers.hpp"

namespace myelin::cu {
namespace {

constexpr unsigned kRun = sizeof(uint4);

/// A matrix whose rows are cut into pieces of one length, the last of each row perhaps shorter.
struct Pieces {
  std::size_t columns;
  std::size_t per_row;
  std::size_t count;

  struct Place {
    std::size_t first_element;
    std::size_t left_in_row;
  };

  static Pieces of(std::size_t rows, std::size_t columns, std::size_t length) {
    // Rows that end with a piece are one long row, which needs no division.
    if (rows > 1 && columns % length == 0) return of(1, rows * columns, length);
    return {columns, ceil_div(columns, length), rows * ceil_div(columns, length)};
  }

  __device__ Place place(std::size_t piece, unsigned length) const {
    const std::size_t row = count == per_row ? 0 : piece / per_row;
    const std::size_t column = (piece - row * per_row) * length;
    return {row * columns + column, columns - column};
  }
};

/// Bytes past `available` are 0.
__device__ uint4 load_run(const std::uint8_t* bytes, std::size_t available) {
  if (available >= kRun && is_vector_aligned(bytes))
    return __ldg(reinterpret_cast<const uint4*>(bytes));
  std::uint32_t quads[4] = {};
#pragma unroll
  for (unsigned i = 0; i < kRun; ++i) {
    if (i < available) quads[i / 4] |= std::uint32_t{bytes[i]} << (8 * (i % 4));
  }
  return {quads[0], quads[1], quads[2], quads[3]};
}

__device__ void store_run(std::uint8_t* bytes, std::size_t available, const uint4& run) {
  if (available >= kRun && is_vector_aligned(bytes)) {
    *reinterpret_cast<uint4*>(bytes) = run;
    return;
  }
#pragma unroll
  for (unsigned i = 0; i < kRun; ++i) {
    if (i < available) bytes[i] = component(run, i / 4) >> (8 * (i % 4));
  }
}

/// The pieces are words.
template <class Codec>
__global__ void pack_kernel(const std::uint8_t* values, Pieces pieces, std::uint32_t* words) {
  for (std::size_t i = thread_index(); i < pieces.count; i += thread_count()) {
    const auto [first, left] = pieces.place(i, Codec::kPerWord);
    std::uint32_t word = 0;
#pragma unroll
    for (unsigned at = 0; at < Codec::kPerWord; at += kRun) {
      const uint4 run = load_run(values + first + at, left > at ? left - at : 0);
#pragma unroll
      for (unsigned quad = 0; quad < 4; ++quad)
        word |= Codec::pack(component(run, quad), at / 4 + quad);
    }
    words[i] = word;
  }
}

/// The pieces are runs, so that a warp's stores are side by side. A word of two runs has one row.
template <class Codec>
__global__ void unpack_kernel(const std::uint32_t* words, Pieces pieces, std::uint8_t* values) {
  constexpr unsigned kRunsPerWord = Codec::kPerWord / kRun;
  for (std::size_t i = thread_index(); i < pieces.count; i += thread_count()) {
    const auto [first, left] = pieces.place(i, kRun);
    const std::uint32_t word = words[i / kRunsPerWord];
    const unsigned quad = i % kRunsPerWord * 4;
    store_run(values + first, left,
              {Codec::unpack(word, quad), Codec::unpack(word, quad + 1),
               Codec::unpack(word, quad + 2), Codec::unpack(word, quad + 3)});
  }
}

/// A thread takes one word of one row, and that row's scale of every row_words-th group.
__global__ void prepare_kernel(ops::TernaryPrepare op) {
  const ops::FastLayout& layout = op.layout;
  const std::size_t packed_words = layout.shape.words_per_row();
  for (std::size_t i = warp_index(); i < layout.tiles * layout.row_words; i += warp_count()) {
    const std::size_t row = i / layout.row_words * bits::kTileRows + lane_index();
    const std::size_t word = i % layout.row_words;
    const bool real = row < layout.shape.rows;

    std::uint32_t fast = 0;
    if (real && word < packed_words) {
      const std::size_t left = layout.shape.columns - word * kTritsPerWord;
      const unsigned trits = left < kTritsPerWord ? left % kTritsPerWord : kTritsPerWord;
      fast = bits::to_fast_word<std::uint32_t>(op.words[row * packed_words + word], trits);
    }
    op.fast_words[bits::tiled_index(row, word, layout.row_words)] = fast;
    for (std::size_t group = word; group < layout.groups; group += layout.row_words) {
      op.fast_scales[bits::tiled_index(row, group, layout.groups)] =
          real ? op.scales[row * layout.groups + group] : 0.0F;
    }
  }
}

template <class Codec>
void pack(const Launch& on, const void* values, std::size_t rows, std::size_t columns,
          std::uint32_t* words) {
  const Pieces pieces = Pieces::of(rows, columns, Codec::kPerWord);
  pack_kernel<Codec><<<grid_for(on, pieces.count), kBlockThreads, 0, on.stream>>>(
      static_cast<const std::uint8_t*>(values), pieces, words);
}

template <class Codec>
void unpack(const Launch& on, const std::uint32_t* words, std::size_t rows, std::size_t columns,
            void* values) {
  const Pieces pieces = Pieces::of(rows, columns, kRun);
  unpack_kernel<Codec><<<grid_for(on, pieces.count), kBlockThreads, 0, on.stream>>>(
      words, pieces, static_cast<std::uint8_t*>(values));
}

}  // namespace

void launch(const Launch& on, const ops::PackBinary& op) {
  pack<bits::BinaryCodec>(on, op.values, 1, op.count, op.words);
}
void launch(const Launch& on, const ops::UnpackBinary& op) {
  unpack<bits::BinaryCodec>(on, op.words, 1, op.count, op.values);
}
void launch(const Launch& on, const ops::PackTernary& op) {
  pack<bits::TernaryCodec>(on, op.values, op.rows, op.columns, op.words);
}
void launch(const Launch& on, const ops::UnpackTernary& op) {
  unpack<bits::TernaryCodec>(on, op.words, op.rows, op.columns, op.values);
}
void launch(const Launch& on, const ops::TernaryPrepare& op) {
  static_assert(bits::kTileRows == kWarpSize);
  prepare_kernel<<<grid_for(on, op.layout.word_count()), kBlockThreads, 0, on.stream>>>(op);
}

void list_packing_kernels(KernelList& kernels) {
  kernels.push_back(kernel("pack<binary>", pack_kernel<bits::BinaryCodec>));
  kernels.push_back(kernel("pack<ternary>", pack_kernel<bits::TernaryCodec>));
  kernels.push_back(kernel("unpack<binary>", unpack_kernel<bits::BinaryCodec>));
  kernels.push_back(kernel("unpack<ternary>", unpack_kernel<bits::TernaryCodec>));
  kernels.push_back(kernel("prepare", prepare_kernel));
}

}  // namespace myelin::cu
