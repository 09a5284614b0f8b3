// Scalar references for the ternary family: the bits that every backend gives.
// Matrices are row-major. Sizes that do not fit together throw std::invalid_argument.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <myelin/ternary_types.hpp>

namespace myelin::oracle {

/// Element i becomes bit i % 32 of word i / 32: 1 unless the element is 0. Spare bits are 0.
std::vector<std::uint32_t> pack_binary(std::span<const std::uint8_t> values);
/// The first `count` bits, each as 0 or 1.
std::vector<std::uint8_t> unpack_binary(std::span<const std::uint32_t> words, std::size_t count);

/// Packs the sign of each value, 16 to a word. Spare bits are 0.
std::vector<std::uint32_t> pack_ternary(std::span<const std::int8_t> values);
/// The first `count` trits. The reserved code gives 0.
std::vector<std::int8_t> unpack_ternary(std::span<const std::uint32_t> words, std::size_t count);

/// The same for a matrix, in which each row starts a new word.
std::vector<std::uint32_t> pack_ternary(std::span<const std::int8_t> values, std::size_t rows,
                                        std::size_t columns);
std::vector<std::int8_t> unpack_ternary(std::span<const std::uint32_t> words, std::size_t rows,
                                        std::size_t columns);

/// A group's scale is its largest finite magnitude after flushing, or 1 if that is 0 or there is
/// none. A trit is the weight's sign if |weight| >= scale / 2, exactly, and else 0. NaN gives 0.
TernaryMatrix ternary_quantize(std::span<const float> weights, const TernaryShape& shape);

/// y[M] = W x[K].
std::vector<float> ternary_gemv(const TernaryMatrix& weights, std::span<const float> x,
                                TernaryMode mode = TernaryMode::Limbs);
/// y[M x batch] = W x[K x batch]. Each column has the bits of its own GEMV.
std::vector<float> ternary_gemm(const TernaryMatrix& weights, std::span<const float> x,
                                std::size_t batch, TernaryMode mode = TernaryMode::Limbs);

/// The same for int8 activations. `x_scales` is empty, or holds one factor for each column of x,
/// by which that column's finished sums are multiplied.
std::vector<float> ternary_gemv(const TernaryMatrix& weights, std::span<const std::int8_t> x,
                                std::span<const float> x_scales = {},
                                TernaryMode mode = TernaryMode::Limbs);
std::vector<float> ternary_gemm(const TernaryMatrix& weights, std::span<const std::int8_t> x,
                                std::span<const float> x_scales, std::size_t batch,
                                TernaryMode mode = TernaryMode::Limbs);

}  // namespace myelin::oracle
