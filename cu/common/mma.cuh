#pragma once

#include <cstdint>

namespace myelin::cu {

/// 16 x 32 int8 times 32 x 8, added to 16 x 8 int32 that wrap. Lane 4g + t holds, of the depth,
/// bytes 4t to 4t + 3 in each operand's `x` and 16 further on in its `y`. `upper` is its part of
/// row g, `lower` of row g + 8, and `column` of column g. It gets those rows' sums in columns 2t
/// and 2t + 1.
__device__ inline void mma_int8(std::uint32_t (&upper_sums)[2], std::uint32_t (&lower_sums)[2],
                                uint2 upper, uint2 lower, uint2 column) {
  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32"
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+r"(upper_sums[0]), "+r"(upper_sums[1]), "+r"(lower_sums[0]), "+r"(lower_sums[1])
      : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(column.x), "r"(column.y));
}

}  // namespace myelin::cu
