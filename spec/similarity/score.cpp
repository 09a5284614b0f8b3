// How far a float score may lie from q.k / (|q| |k| + epsilon). Let u = 2^-24.
//
// A sum. Each product meets at most n = cosine_depth(dim) roundings, which together move the sum
// by at most g S, where g = (1 + u)^n - 1 and S is the sum of the products' magnitudes. Each of the
// at most dim + 31 partial sums may also be flushed, which moves it by less than 2^-126, and all of
// them together by no more than the products had given. So the error is at most
//   g S + (1 + g) min(S, (dim + 31) 2^-126).
// If S (1 + g) reaches the point of overflow, the sum may be infinite, and a dot product also NaN.
//
// The score. Intervals go through the two roots, the fma and the division, each widened by one
// rounding. Only the quotient can be flushed. A square that overflows makes the divisor infinite,
// and the score zero; or NaN, beside a zero norm or a dot product that overflows too. An infinity
// or NaN among the inputs makes the score NaN.
//
// All this is worked out in doubles. A product of two floats is exact there, and nothing comes near
// a double's own limits. In any FPU mode an operation errs by at most 2^-52 of its result, and each
// rounding of the float model is counted a little larger to cover that.
#include "spec/similarity/score.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "spec/sizes.hpp"

namespace myelin::spec {
namespace {

/// A double's sum has at most 32 operations for each rounding of the float sum.
constexpr double kRounding = 0x1p-24 + 0x1p-44;
constexpr double kLeastNormal = 0x1p-126;
/// From here up a result rounds to infinity.
constexpr double kOverflow = 0x1p128 - 0x1p103;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

double up(double x) { return x + std::abs(x) * kRounding; }
double down(double x) { return x - std::abs(x) * kRounding; }

bool has_zero_exponent(float x) { return (std::bit_cast<std::uint32_t>(x) & 0x7F800000) == 0; }
/// x as an input: exact, and zero for a subnormal.
double real_of(float x) { return has_zero_exponent(x) ? 0.0 : x; }

std::string decimal(double x) {
  std::array<char, 32> text{};
  return {
      text.data(),
      std::to_chars(text.data(), text.data() + text.size(), x, std::chars_format::general, 10).ptr};
}

}  // namespace

int cosine_depth(std::size_t dim) {
  if (dim <= kCosineLanes) return static_cast<int>(dim);
  return static_cast<int>((dim - 1) / kCosineLanes + 1) + std::countr_zero(kCosineLanes);
}

bool AllowedScores::allows(float score) const {
  if (std::isnan(score)) return nan;
  if (std::isinf(score)) return infinite;
  const bool is_zero = std::bit_cast<std::uint32_t>(score) << 1 == 0;
  if (has_zero_exponent(score) && !is_zero) return false;
  return (is_zero && zero) || (low <= score && score <= high);
}

double AllowedScores::least() const {
  if (infinite) return -kInfinity;
  return std::min(low <= high ? low : kInfinity, zero ? 0 : kInfinity);
}

double AllowedScores::most() const {
  if (infinite) return kInfinity;
  return std::max(low <= high ? high : -kInfinity, zero ? 0 : -kInfinity);
}

std::string AllowedScores::describe() const {
  std::string text;
  const auto add = [&](const std::string& choice) {
    text += (text.empty() ? "" : " or ") + choice;
  };
  if (low <= high) {
    add("from " + decimal(low) + " to " + decimal(high) + " (exactly " + decimal(exact) + ")");
  }
  if (zero && (low > high || low > 0 || high < 0)) add("0");
  if (infinite) add("infinite");
  if (nan) add("NaN");
  return text;
}

CosinePairs::CosinePairs(std::span<const float> queries, std::span<const float> keys,
                         const CosineShape& shape) {
  if (shape.dim == 0) throw std::invalid_argument("dim must be at least 1");
  require_input({"queries", queries.size(), shape.queries, shape.dim});
  require_input({"keys", keys.size(), shape.keys, shape.dim});
  relative_error_ = std::pow(1 + kRounding, cosine_depth(shape.dim)) - 1;
  flush_error_ = (static_cast<double>(shape.dim) + kCosineLanes - 1) * kLeastNormal;
  for (std::size_t i = 0; i < shape.queries; ++i) {
    queries_.push_back(vector_of(queries.subspan(i * shape.dim, shape.dim)));
  }
  for (std::size_t i = 0; i < shape.keys; ++i) {
    keys_.push_back(vector_of(keys.subspan(i * shape.dim, shape.dim)));
  }
}

CosinePairs::Vector CosinePairs::vector_of(std::span<const float> floats) const {
  Vector vector;
  vector.values.resize(floats.size());
  std::ranges::transform(floats, vector.values.begin(), real_of);
  double square = 0;
  for (const double x : vector.values) square += x * x;
  vector.finite = std::isfinite(square);
  if (!vector.finite) return vector;

  const double least = square * (1 - relative_error_) - flush_error_ * (1 + relative_error_);
  const double most = square * (1 + relative_error_);
  vector.norm = std::sqrt(square);
  vector.least_norm = down(std::sqrt(std::max(least, 0.0)));
  vector.most_norm = up(std::sqrt(most));
  vector.may_overflow = most >= kOverflow;
  vector.must_overflow = least >= kOverflow;
  return vector;
}

AllowedScores CosinePairs::allowed(std::size_t query, std::size_t key) const {
  const Vector& q = queries_[query];
  const Vector& k = keys_[key];
  if (!q.finite || !k.finite) return {.nan = true};

  double dot = 0;
  double magnitudes = 0;
  for (std::size_t j = 0; j < q.values.size(); ++j) {
    const double product = q.values[j] * k.values[j];
    dot += product;
    magnitudes += std::abs(product);
  }
  const double error =
      relative_error_ * magnitudes + (1 + relative_error_) * std::min(magnitudes, flush_error_);
  const bool dot_may_overflow = magnitudes * (1 + relative_error_) >= kOverflow;
  const bool square_may_overflow = q.may_overflow || k.may_overflow;

  AllowedScores scores{.exact = dot / (q.norm * k.norm + kCosineEpsilon)};
  scores.zero = square_may_overflow;
  scores.nan =
      dot_may_overflow || (square_may_overflow && (q.least_norm == 0 || k.least_norm == 0));
  if (q.must_overflow || k.must_overflow) return scores;

  const double least_divisor = down(q.least_norm * k.least_norm + kCosineEpsilon);
  const double most_divisor = up(q.most_norm * k.most_norm + kCosineEpsilon);
  const double least_dot = dot - error;
  const double most_dot = dot + error;
  scores.low = down(least_dot / (least_dot < 0 ? least_divisor : most_divisor));
  scores.high = up(most_dot / (most_dot > 0 ? least_divisor : most_divisor));
  scores.infinite = dot_may_overflow;
  scores.zero = scores.zero || most_divisor >= kOverflow ||
                (scores.low < kLeastNormal && scores.high > -kLeastNormal);
  return scores;
}

}  // namespace myelin::spec
