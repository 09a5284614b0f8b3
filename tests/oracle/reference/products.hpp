// Inputs of ternary products.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <myelin/ternary_types.hpp>

namespace myelin::test {

inline constexpr std::array kTernaryModes = {TernaryMode::Limbs, TernaryMode::Chain,
                                             TernaryMode::ChainSkipZeros};

struct Product {
  TernaryMatrix weights;
  std::size_t batch = 1;
  std::vector<float> x;
  std::vector<std::int8_t> x_int8;
  std::vector<float> x_scales;
};

/// By turns uniform, boundary, finite boundary, and uniform but with results near FLT_MIN or near
/// overflow. The words are noise, so they hold reserved codes and spare bits.
Product draw_product(std::uint64_t seed);

/// Rows (-1, 0, 1, 1) and (1, -1, 0, 1) in groups of 2. Times (1, 2, 3, 4) they give (13.5, 0).
TernaryMatrix worked_example();

/// A matrix of one row, whose groups are equally long.
TernaryMatrix one_row(const std::vector<std::int8_t>& trits, const std::vector<float>& scales);

}  // namespace myelin::test
