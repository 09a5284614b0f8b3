#include "bench/ternary/problem.hpp"

#include <cmath>
#include <stdexcept>

#include <myelin/oracle.hpp>

namespace myelin::bench {
namespace {

template <class T>
std::vector<T> strided(const std::vector<T>& values, std::size_t first, std::size_t stride,
                       std::size_t count) {
  std::vector<T> picked(count);
  for (std::size_t i = 0; i < count; ++i) picked[i] = values[first + i * stride];
  return picked;
}

struct Sample {
  std::vector<float> expected;
  std::vector<float> actual;
};

/// The first output, the last, and some at random.
Sample sample_of(const Problem& problem, const std::vector<float>& y, bool int8, TernaryMode mode) {
  constexpr std::size_t kOutputs = 128;
  const TernaryShape row_shape{1, problem.size.columns, problem.weights.shape.group_size};
  const std::size_t words = row_shape.words_per_row();
  const std::size_t groups = row_shape.groups_per_row();
  const std::size_t batch = problem.size.batch;
  oracle::Random random(2);
  Sample sample;
  for (std::size_t i = 0; i < kOutputs; ++i) {
    const std::size_t index = i < 2 ? i * (y.size() - 1) : random.below(y.size());
    const TernaryMatrix row{row_shape,
                            strided(problem.weights.words, index / batch * words, 1, words),
                            strided(problem.weights.scales, index / batch * groups, 1, groups)};
    const auto column = [&](const auto& x) {
      return strided(x, index % batch, batch, row_shape.columns);
    };
    sample.expected.push_back(int8 ? oracle::ternary_gemv(row, column(problem.x_int8), {}, mode)[0]
                                   : oracle::ternary_gemv(row, column(problem.x), mode)[0]);
    sample.actual.push_back(y[index]);
  }
  return sample;
}

TernaryMatrix draw_weights(const Size& size) {
  oracle::Random random(1);
  const TernaryShape shape{size.rows, size.columns};
  return {shape,
          oracle::pack_ternary(random.trits(size.rows * size.columns), size.rows, size.columns),
          random.uniforms(size.rows * shape.groups_per_row())};
}

}  // namespace

std::string Size::matrix() const { return std::to_string(rows) + "x" + std::to_string(columns); }

std::string Size::prefix() const {
  return batch == 1 ? "gemv/" + matrix() + "/"
                    : "gemm/" + matrix() + "x" + std::to_string(batch) + "/";
}

const Problem& Problem::of(const Size& size) {
  static Problem last{{0, 0}};
  if (last.size.prefix() == size.prefix()) return last;
  if (last.size.matrix() != size.matrix()) last.weights = draw_weights(size);
  last.size = size;
  last.x = oracle::Random(3).uniforms(size.columns * size.batch);
  last.x_int8.clear();
  for (const float x : last.x) last.x_int8.push_back(static_cast<std::int8_t>(x * 127));
  return last;
}

Problem Problem::with_one_scale(float scale) const {
  Problem problem = *this;
  problem.weights.shape.group_size = size.columns;
  problem.weights.scales.assign(size.rows, scale);
  return problem;
}

std::vector<float> Problem::dense() const {
  const auto trits = oracle::unpack_ternary(weights.words, size.rows, size.columns);
  std::vector<float> values(trits.size());
  // Every benchmarked row is whole groups.
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = weights.scales[i / weights.shape.group_size] * static_cast<float>(trits[i]);
  }
  return values;
}

void Problem::require_bits(const std::vector<float>& y, bool int8, TernaryMode mode) const {
  const Sample sample = sample_of(*this, y, int8, mode);
  if (const auto mismatch = oracle::compare(sample.expected, sample.actual)) {
    throw std::runtime_error("wrong answer in the sample: " + oracle::describe(*mismatch));
  }
}

void Problem::require_sums(const std::vector<std::int32_t>& y) const {
  with_one_scale(1).require_bits({y.begin(), y.end()}, true, TernaryMode::Limbs);
}

void Problem::require_close(const std::vector<float>& y, double relative_error) const {
  const Sample sample = sample_of(*this, y, false, TernaryMode::Limbs);
  double error = 0;
  double norm = 0;
  for (std::size_t i = 0; i < sample.actual.size(); ++i) {
    error = std::hypot(error, sample.actual[i] - sample.expected[i]);
    norm = std::hypot(norm, sample.expected[i]);
  }
  if (!(error <= relative_error * norm)) {
    throw std::runtime_error("the peer's relative error is " + std::to_string(error / norm));
  }
}

}  // namespace myelin::bench
