// What the ternary family's answers are, exactly, and how far a float result may lie from them.
//
// Each check takes an op's inputs and a claimed output, and gives the first element that the spec
// forbids, if there is one. Sizes that do not fit together throw std::invalid_argument.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include <myelin/spec/violation.hpp>
#include <myelin/ternary_types.hpp>

namespace myelin::spec {

std::optional<Violation> check_pack_binary(std::span<const std::uint8_t> values,
                                           std::span<const std::uint32_t> words);
std::optional<Violation> check_unpack_binary(std::span<const std::uint32_t> words,
                                             std::span<const std::uint8_t> values);

/// A flat array is a matrix of one row.
std::optional<Violation> check_pack_ternary(std::span<const std::int8_t> values, std::size_t rows,
                                            std::size_t columns,
                                            std::span<const std::uint32_t> words);
std::optional<Violation> check_unpack_ternary(std::span<const std::uint32_t> words,
                                              std::size_t rows, std::size_t columns,
                                              std::span<const std::int8_t> values);

std::optional<Violation> check_ternary_quantize(std::span<const float> weights,
                                                const TernaryMatrix& result);

/// GEMV is a batch of 1.
std::optional<Violation> check_ternary_gemm(const TernaryMatrix& weights, std::span<const float> x,
                                            std::size_t batch, TernaryMode mode,
                                            std::span<const float> y);
std::optional<Violation> check_ternary_gemm(const TernaryMatrix& weights,
                                            std::span<const std::int8_t> x,
                                            std::span<const float> x_scales, std::size_t batch,
                                            TernaryMode mode, std::span<const float> y);

}  // namespace myelin::spec
