#include <algorithm>
#include <cmath>
#include <limits>

#include <myelin/oracle/floats.hpp>
#include <myelin/oracle/ternary.hpp>

#include "oracle/sizes.hpp"

namespace myelin::oracle {
namespace {

/// Activations begin..end of a column stand for their integers times 2^exponent.
struct Block {
  std::size_t begin;
  std::size_t end;
  int exponent = 0;
};

/// One column of x, as each mode sees it.
struct Column {
  std::vector<float> values;
  std::vector<std::int64_t> integers;
  std::vector<Block> blocks;
  bool finite = true;
};

struct Row {
  std::vector<std::int8_t> trits;
  std::span<const float> scales;
  std::size_t group_size;
};

std::vector<Block> cut_into_blocks(const TernaryShape& shape, std::size_t longest) {
  std::vector<Block> blocks;
  for (std::size_t k = 0; k < shape.columns; k = blocks.back().end) {
    const std::size_t left_in_group = shape.group_size - k % shape.group_size;
    blocks.push_back({k, k + std::min({longest, left_in_group, shape.columns - k})});
  }
  return blocks;
}

Column column_of(const TernaryShape& shape, std::span<const float> x, std::size_t n,
                 std::size_t batch) {
  Column column;
  for (std::size_t k = 0; k < shape.columns; ++k) column.values.push_back(x[k * batch + n]);
  column.finite = std::ranges::all_of(column.values, is_finite);
  if (!column.finite) return column;

  column.blocks = cut_into_blocks(shape, kTernaryFloatBlock);
  for (Block& block : column.blocks) {
    const auto values = std::span(column.values).subspan(block.begin, block.end - block.begin);
    float largest = 0.0F;
    for (const float value : values) {
      if (less(largest, std::fabs(value))) largest = std::fabs(value);
    }
    block.exponent = exponent_of(largest) - kTernaryActivationBits;
    for (const float value : values) column.integers.push_back(to_integer(value, -block.exponent));
  }
  return column;
}

Column column_of(const TernaryShape& shape, std::span<const std::int8_t> x, std::size_t n,
                 std::size_t batch) {
  Column column;
  for (std::size_t k = 0; k < shape.columns; ++k) {
    column.integers.push_back(x[k * batch + n]);
    column.values.push_back(to_float(x[k * batch + n]));
  }
  column.blocks = cut_into_blocks(shape, kTernaryInt8Block);
  return column;
}

float sum_by_blocks(const Row& row, const Column& column) {
  if (!column.finite) return flush(std::numeric_limits<float>::quiet_NaN());
  float total = 0.0F;
  for (const Block& block : column.blocks) {
    std::int64_t sum = 0;
    for (std::size_t k = block.begin; k < block.end; ++k) sum += row.trits[k] * column.integers[k];
    const float scale = row.scales[block.begin / row.group_size];
    total = scaled_fma(scale, to_float(sum), block.exponent, total);
  }
  return total;
}

float sum_by_chain(const Row& row, const Column& column, bool skip_zeros) {
  float total = 0.0F;
  for (std::size_t k = 0; k < row.trits.size(); ++k) {
    if (skip_zeros && row.trits[k] == 0) continue;
    const float weight = mul(row.scales[k / row.group_size], to_float(row.trits[k]));
    total = fma(weight, column.values[k], total);
  }
  return total;
}

template <class T>
std::vector<float> product(const TernaryMatrix& weights, std::span<const T> x, std::size_t batch,
                           TernaryMode mode) {
  const TernaryShape& shape = weights.shape;
  require_group_size(shape.group_size);
  const std::size_t words = shape.words_per_row();
  const std::size_t groups = shape.groups_per_row();
  require_size("words", weights.words.size(), shape.rows, words);
  require_size("scales", weights.scales.size(), shape.rows, groups);
  require_size("x", x.size(), shape.columns, batch);

  std::vector<float> y(checked_product("y", shape.rows, batch));
  if (y.empty()) return y;
  std::vector<Column> columns;
  columns.reserve(batch);
  for (std::size_t n = 0; n < batch; ++n) columns.push_back(column_of(shape, x, n, batch));
  for (std::size_t m = 0; m < shape.rows; ++m) {
    const Row row{unpack_ternary(std::span(weights.words).subspan(m * words), shape.columns),
                  std::span(weights.scales).subspan(m * groups, groups), shape.group_size};
    for (std::size_t n = 0; n < batch; ++n) {
      y[m * batch + n] = mode == TernaryMode::Limbs
                             ? sum_by_blocks(row, columns[n])
                             : sum_by_chain(row, columns[n], mode == TernaryMode::ChainSkipZeros);
    }
  }
  return y;
}

}  // namespace

std::vector<float> ternary_gemm(const TernaryMatrix& weights, std::span<const float> x,
                                std::size_t batch, TernaryMode mode) {
  return product(weights, x, batch, mode);
}

std::vector<float> ternary_gemm(const TernaryMatrix& weights, std::span<const std::int8_t> x,
                                std::span<const float> x_scales, std::size_t batch,
                                TernaryMode mode) {
  std::vector<float> y = product(weights, x, batch, mode);
  if (x_scales.empty()) return y;
  require_size("x_scales", x_scales.size(), 1, batch);
  for (std::size_t i = 0; i < y.size(); ++i) y[i] = mul(y[i], x_scales[i % batch]);
  return y;
}

std::vector<float> ternary_gemv(const TernaryMatrix& weights, std::span<const float> x,
                                TernaryMode mode) {
  return ternary_gemm(weights, x, 1, mode);
}

std::vector<float> ternary_gemv(const TernaryMatrix& weights, std::span<const std::int8_t> x,
                                std::span<const float> x_scales, TernaryMode mode) {
  return ternary_gemm(weights, x, x_scales, 1, mode);
}

}  // namespace myelin::oracle
