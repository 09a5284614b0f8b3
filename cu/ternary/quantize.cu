// Quantising weights: in one pass where a group is a few whole words, and else in two.
#include <bit>

#include "bits/quantize.hpp"
#include "cu/common/grid.cuh"
#include "cu/common/memory.cuh"
#include "cu/ternary/launchers.hpp"

namespace myelin::cu {
namespace {

/// A thread holds one word's weights, and `group_lanes` neighbouring lanes hold one group.
__global__ void quantize_fused_kernel(ops::TernaryQuantize op, std::size_t word_count,
                                      unsigned group_lanes) {
  for (std::size_t first = warp_index() * kWarpSize; first < word_count; first += thread_count()) {
    const std::size_t i = first + lane_index();
    uint4 quads[4] = {};
    std::uint32_t largest = 0;
#pragma unroll
    for (unsigned quad = 0; quad < 4; ++quad) {
      if (i < word_count)
        quads[quad] = __ldg(reinterpret_cast<const uint4*>(op.weights) + 4 * i + quad);
    }
#pragma unroll
    for (unsigned slot = 0; slot < kTritsPerWord; ++slot) {
      largest = max(largest, bits::finite_magnitude(component(quads[slot / 4], slot % 4)));
    }
    for (unsigned distance = 1; distance < group_lanes; distance *= 2) {
      largest = max(largest, __shfl_xor_sync(kAllLanes, largest, distance));
    }

    const std::uint32_t scale = bits::group_scale(largest);
    std::uint32_t word = 0;
#pragma unroll
    for (unsigned slot = 0; slot < kTritsPerWord; ++slot) {
      word |= bits::quantized_code(component(quads[slot / 4], slot % 4), scale) << (2 * slot);
    }
    if (i < word_count) {
      op.words[i] = word;
      if ((i & (group_lanes - 1)) == 0)
        op.scales[i >> (__ffs(group_lanes) - 1)] = __uint_as_float(scale);
    }
  }
}

/// A warp takes a group.
__global__ void quantize_scales_kernel(ops::TernaryQuantize op) {
  const TernaryShape& shape = op.shape;
  const std::size_t groups = shape.groups_per_row();
  for (std::size_t i = warp_index(); i < shape.rows * groups; i += warp_count()) {
    const float* row = op.weights + i / groups * shape.columns;
    const std::size_t begin = i % groups * shape.group_size;
    const std::size_t end = min(begin + shape.group_size, shape.columns);
    std::uint32_t largest = 0;
    for (std::size_t k = begin + lane_index(); k < end; k += kWarpSize) {
      largest = max(largest, bits::finite_magnitude(__float_as_uint(row[k])));
    }
    largest = __reduce_max_sync(kAllLanes, largest);
    if (lane_index() == 0) op.scales[i] = __uint_as_float(bits::group_scale(largest));
  }
}

/// A thread takes a word.
__global__ void quantize_trits_kernel(ops::TernaryQuantize op) {
  const TernaryShape& shape = op.shape;
  const std::size_t row_words = shape.words_per_row();
  for (std::size_t i = thread_index(); i < shape.rows * row_words; i += thread_count()) {
    const std::size_t row = i / row_words;
    const std::size_t first = i % row_words * kTritsPerWord;
    const float* weights = op.weights + row * shape.columns + first;
    const float* scale = op.scales + row * shape.groups_per_row() + first / shape.group_size;
    std::size_t left_in_group = shape.group_size - first % shape.group_size;

    std::uint32_t word = 0;
    for (unsigned slot = 0; slot < kTritsPerWord && first + slot < shape.columns; ++slot) {
      word |= bits::quantized_code(__float_as_uint(weights[slot]), __float_as_uint(*scale))
              << (2 * slot);
      if (--left_in_group == 0) {
        left_in_group = shape.group_size;
        ++scale;
      }
    }
    op.words[i] = word;
  }
}

}  // namespace

void launch(const Launch& on, const ops::TernaryQuantize& op) {
  const TernaryShape& shape = op.shape;
  const std::size_t words = shape.rows * shape.words_per_row();
  const std::size_t group_lanes = shape.group_size / kTritsPerWord;
  const bool fused = std::has_single_bit(shape.group_size) && group_lanes >= 1 &&
                     group_lanes <= kWarpSize && shape.columns % shape.group_size == 0 &&
                     is_vector_aligned(op.weights);
  if (fused) {
    quantize_fused_kernel<<<grid_for(on, words), kBlockThreads, 0, on.stream>>>(op, words,
                                                                                group_lanes);
    return;
  }
  const std::size_t groups = shape.rows * shape.groups_per_row();
  quantize_scales_kernel<<<grid_for(on, groups * kWarpSize), kBlockThreads, 0, on.stream>>>(op);
  quantize_trits_kernel<<<grid_for(on, words), kBlockThreads, 0, on.stream>>>(op);
}

void list_quantize_kernels(KernelList& kernels) {
  kernels.push_back(kernel("quantize_fused", quantize_fused_kernel));
  kernels.push_back(kernel("quantize_scales", quantize_scales_kernel));
  kernels.push_back(kernel("quantize_trits", quantize_trits_kernel));
}

}  // namespace myelin::cu
