#include "ops/primitives/ranks.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include <myelin/oracle/floats.hpp>

#include "runtime/errors.hpp"

namespace myelin::detail {
namespace {

using Word = std::uint32_t;

constexpr Word kLastRank = 0xFFFFFFFF;
constexpr float kLeastNormal = std::numeric_limits<float>::min();

RankTest between(std::int64_t first, std::int64_t last) {
  if (first > last) return {0, kLastRank, false};
  return {static_cast<Word>(first), static_cast<Word>(last - first)};
}

/// Whether x >= a + b, exactly and in any mode of rounding: a rounded sum is the true one's
/// neighbour, and taking the greater term from it is exact.
bool reaches(double x, double a, double b) {
  const double sum = a + b;
  if (x != sum) return x > sum;
  return std::abs(a) >= std::abs(b) ? sum - a >= b : sum - b >= a;
}

/// The next float, passing over the subnormals.
float next_float(float x, bool up) {
  if (x == 0) return up ? kLeastNormal : -kLeastNormal;
  const bool grows = (x > 0) == up;
  return oracle::flush(std::bit_cast<float>(std::bit_cast<Word>(x) + (grows ? 1 : kLastRank)));
}

/// The least float at or above (lower * (bins - j) + upper * j) / bins. Each product fits a double.
float float_edge(float lower, float upper, unsigned bins, unsigned j) {
  const double a = static_cast<double>(lower) * (bins - j);
  const double b = static_cast<double>(upper) * j;
  const auto is_past = [&](float x) { return reaches(static_cast<double>(x) * bins, a, b); };
  const double near = (a + b) / bins;
  float edge = std::abs(near) < kLeastNormal ? 0 : static_cast<float>(near);
  while (!is_past(edge)) edge = next_float(edge, true);
  while (edge != lower && is_past(next_float(edge, false))) edge = next_float(edge, false);
  return edge;
}

/// A distance is below 2^32, so rounding up adds less than 1 / width, and never reaches a next bin.
void set_integer_scale(ops::CountRanges& op, std::uint64_t width) {
  op.whole = static_cast<Word>(op.into.bins / width);
  const std::uint64_t rest = op.into.bins % width << 32;
  op.fraction = (rest / width << 32) + ceil_div(rest % width << 32, width);
}

/// The margin covers the roundings of a scale and a distance. In a range of ordinary width, no
/// distance overflows, and one that is flushed lies in the first bin.
void set_float_scales(ops::CountRanges& op, double width) {
  constexpr double kMargin = 0x1p-21;
  const double ordinary = std::clamp(width, 0x1p-100, 0x1p100);
  op.bracketed = ordinary == width ? 1 : 0;
  op.low_scale = static_cast<float>(op.into.bins / ordinary * (1 - kMargin));
  op.high_scale = static_cast<float>(op.into.bins / ordinary * (1 + kMargin));
}

}  // namespace

RankTest rank_test(const char* op, NumberType type, const Predicate<Word>& predicate) {
  const std::int64_t greatest = ops::rank_of(type, ops::greatest_of(type));
  const std::int64_t operand = ops::rank_of(type, predicate.operand);
  const std::int64_t upper = ops::rank_of(type, predicate.upper);
  // Only a NaN ranks above the greatest number, and no comparison with one holds.
  const auto numbers = [&](std::int64_t first, std::int64_t last) {
    return operand > greatest || last > greatest ? between(1, 0) : between(first, last);
  };
  switch (predicate.comparison) {
    case Comparison::Equal:
      return numbers(operand, operand);
    case Comparison::NotEqual: {
      const RankTest equal = numbers(operand, operand);
      return {equal.first, equal.span, !equal.inside};
    }
    case Comparison::Less:
      return numbers(0, operand - 1);
    case Comparison::LessEqual:
      return numbers(0, operand);
    case Comparison::Greater:
      return numbers(operand + 1, greatest);
    case Comparison::GreaterEqual:
      return numbers(operand, greatest);
    case Comparison::Within:
      return numbers(operand, upper);
  }
  refuse(op, ": there is no comparison ", static_cast<int>(predicate.comparison));
}

void set_edges(ops::CountRanges& op) {
  const bool floats = op.type == NumberType::F32;
  const float lower = oracle::flush(std::bit_cast<float>(op.lower));
  const float upper = oracle::flush(std::bit_cast<float>(op.upper));
  if (floats && !(oracle::is_finite(lower) && oracle::is_finite(upper)))
    refuse("histogram_even: the ends of the range must be finite");
  const Word first = ops::rank_of(op.type, op.lower);
  const Word end = ops::rank_of(op.type, op.upper);
  if (first >= end) refuse("histogram_even: the lower end of the range must be below the upper");

  const unsigned bins = op.into.bins;
  for (unsigned j = 0; j <= bins; ++j) {
    op.edges[j] = floats ? bits::float_rank(std::bit_cast<Word>(float_edge(lower, upper, bins, j)))
                         : first + static_cast<Word>(ceil_div(std::size_t{end - first} * j, bins));
  }
  floats ? set_float_scales(op, static_cast<double>(upper) - lower)
         : set_integer_scale(op, end - first);
}

}  // namespace myelin::detail
