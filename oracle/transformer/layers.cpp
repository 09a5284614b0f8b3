// The ops in which a token needs no other, but for rope.
#include <myelin/oracle/transformer.hpp>

#include <myelin/oracle/elementary.hpp>

#include "oracle/routing/sums.hpp"
#include "oracle/sizes.hpp"

namespace myelin::oracle {
namespace {

std::vector<float> each_pair(std::span<const float> a, std::span<const float> b,
                             float (*function)(float, float)) {
  require_size("b", b.size(), 1, a.size());
  std::vector<float> y(a.size());
  for (std::size_t i = 0; i < y.size(); ++i) y[i] = function(a[i], b[i]);
  return y;
}

float sum_of_squares(std::span<const float> run) {
  float sum = 0;
  for (const float x : run) sum = fma(x, x, sum);
  return sum;
}

}  // namespace

std::vector<float> matmul(std::span<const float> a, std::span<const float> b,
                          const MatmulShape& shape) {
  require_size("a", a.size(), shape.m, shape.k);
  require_size("b", b.size(), shape.k, shape.n);
  std::vector<float> c(checked_product("c", shape.m, shape.n));
  for (std::size_t i = 0; i < c.size(); ++i) {
    const std::size_t row = i / shape.n;
    const std::size_t column = i % shape.n;
    for (std::size_t first = 0; first < shape.k; first += detail::kMatmulChunk) {
      float chunk = 0;
      for (std::size_t j = first; j < std::min(first + detail::kMatmulChunk, shape.k); ++j) {
        const bool transposed = shape.layout == MatmulLayout::NByK;
        const float weight = b[transposed ? column * shape.k + j : j * shape.n + column];
        chunk = fma(a[row * shape.k + j], weight, chunk);
      }
      c[i] = add(c[i], chunk);
    }
  }
  return c;
}

std::vector<float> rms_norm(std::span<const float> x, std::span<const float> weights,
                            const NormShape& shape, float epsilon) {
  require_size("x", x.size(), shape.rows, shape.columns);
  require_size("weights", weights.size(), 1, shape.columns);
  if (!is_finite(epsilon) || less(epsilon, 0.0F)) {
    throw std::invalid_argument("epsilon must be finite and not negative");
  }
  std::vector<float> y(shape.rows * shape.columns);
  for (std::size_t first = 0; first < y.size(); first += shape.columns) {
    const auto row = x.subspan(first, shape.columns);
    const std::vector<float> slots =
        slot_sums(totals_of_runs(row, detail::kNormRun, sum_of_squares), detail::kNormSlots);
    const float mean = div(halving_sum(slots), to_float(static_cast<std::int64_t>(row.size())));
    const float factor = div(1.0F, sqrt(add(mean, epsilon)));
    for (std::size_t i = 0; i < row.size(); ++i)
      y[first + i] = mul(mul(row[i], factor), weights[i]);
  }
  return y;
}

std::vector<float> silu(std::span<const float> x) {
  std::vector<float> y(x.size());
  std::ranges::transform(x, y.begin(), [](float value) {
    if (!less(value, 0.0F)) return div(value, add(1.0F, exp(-value)));
    return div(mul(value, exp(value)), add(1.0F, exp(value)));
  });
  return y;
}

std::vector<float> elementwise_add(std::span<const float> a, std::span<const float> b) {
  return each_pair(a, b, add);
}

std::vector<float> elementwise_mul(std::span<const float> a, std::span<const float> b) {
  return each_pair(a, b, mul);
}

}  // namespace myelin::oracle
