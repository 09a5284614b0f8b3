#include "budget/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

namespace myelin::budget {
namespace {

/// Sorts the values.
double median_of(std::vector<double>& values) {
  std::ranges::sort(values);
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Estimate student_interval(double value, double standard_error, std::size_t count,
                          double confidence) {
  const boost::math::students_t distribution(static_cast<double>(count - 1));
  const double margin = standard_error * quantile(distribution, (1 + confidence) / 2);
  return {value, value - margin, value + margin};
}

}  // namespace

Summary summarize(std::span<const double> samples) {
  if (samples.empty()) return {};
  std::vector<double> sorted(samples.begin(), samples.end());
  const double median = median_of(sorted);
  std::vector<double> distances(sorted);
  for (double& each : distances) each = std::abs(each - median);
  const double mad = median_of(distances);

  constexpr double kLeastMedian = 1e-12;
  const double round_zero = mad == 0 ? 0 : std::numeric_limits<double>::infinity();
  const auto percentile = [&](std::size_t p) { return sorted[(p * sorted.size() + 99) / 100 - 1]; };
  return {.mean = mean_of(sorted),
          .median = median,
          .mad = mad,
          .dispersion = std::abs(median) <= kLeastMedian ? round_zero : mad / std::abs(median),
          .min = sorted.front(),
          .max = sorted.back(),
          .p50 = percentile(50),
          .p95 = percentile(95),
          .p99 = percentile(99)};
}

Estimate mean_ratio(std::span<const double> ratios, double confidence) {
  std::vector<double> logarithms(ratios.begin(), ratios.end());
  for (double& each : logarithms) each = std::log(each);
  const double mean = mean_of(logarithms);
  double squares = 0;
  for (const double each : logarithms) squares += (each - mean) * (each - mean);
  const auto count = static_cast<double>(ratios.size());
  const Estimate logarithm =
      student_interval(mean, std::sqrt(squares / (count - 1) / count), ratios.size(), confidence);
  return {std::exp(logarithm.value), std::exp(logarithm.low), std::exp(logarithm.high)};
}

Estimate median_difference(std::span<const double> base, std::span<const double> current,
                           double confidence) {
  // Sigma is 1.4826 MAD, and a median's standard error is 1.2533 times a mean's.
  const auto error_of = [](const Summary& summary, std::size_t count) {
    return 1.4826 * 1.2533 * summary.mad / std::sqrt(static_cast<double>(count));
  };
  const Summary before = summarize(base);
  const Summary after = summarize(current);
  return student_interval(
      after.median - before.median,
      std::hypot(error_of(before, base.size()), error_of(after, current.size())),
      std::min(base.size(), current.size()), confidence);
}

}  // namespace myelin::budget
