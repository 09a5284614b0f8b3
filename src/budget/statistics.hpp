#pragma once

#include <cstddef>
#include <span>

namespace myelin::budget {

/// All zero for no samples.
struct Summary {
  double mean = 0;
  double median = 0;
  /// The median of |x - median|, unscaled.
  double mad = 0;
  /// MAD / |median|. Round a median of zero it is 0 or infinite.
  double dispersion = 0;
  double min = 0;
  double max = 0;
  /// The sorted value at rank ceil(p n / 100).
  double p50 = 0;
  double p95 = 0;
  double p99 = 0;
};

Summary summarize(std::span<const double> samples);

/// An estimate and its confidence interval.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
};

/// The geometric mean of at least two positive ratios, with Student's interval of their logarithms.
Estimate mean_ratio(std::span<const double> ratios, double confidence);

/// median(current) - median(base), for at least two independent samples of each. The interval takes
/// each median's standard error from its MAD, as for normal noise.
Estimate median_difference(std::span<const double> base, std::span<const double> current,
                           double confidence);

}  // namespace myelin::budget
