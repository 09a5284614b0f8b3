// Whether a change stays within its budget.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "budget/manifest.hpp"
#include "budget/statistics.hpp"

namespace myelin::budget {

/// From best to worst. Only the first passes.
enum class Verdict { Pass, New, Noisy, InsufficientSamples, Missing, Incomparable, Fail, Wrong };

/// Such as "insufficient_samples".
std::string_view to_string(Verdict verdict);

struct Limits {
  double budget_percent = 2;
  /// A slowdown of no more than this is within budget, whatever its share.
  double floor_us = 0;
  std::size_t least_samples = 8;
  double most_dispersion = 0.25;
};

struct Judgement {
  std::string name;
  std::string op;
  Verdict verdict = Verdict::Pass;
  std::string detail = {};
  /// The change's time over the base's.
  std::optional<Estimate> ratio = std::nullopt;
};

/// The worst of them. With nothing to compare, that is Missing.
Verdict overall(std::span<const Judgement> rows);

/// Why no row of the one says anything about a row of the other, if that is so.
std::optional<std::string> mismatch(const Manifest& base, const Manifest& current);

/// "13.0" for "13.0.88". Empty if the build had no nvcc.
std::string nvcc_release(const Manifest& manifest);

/// A judgement for each row of `current`, and then for each that only `base` has.
std::vector<Judgement> compare(const Manifest& base, const Manifest& current, const Limits& limits);

/// A paired comparison looks at a row after these numbers of rounds, and at no other time.
inline constexpr std::array<std::size_t, 4> kLooks{8, 16, 32, 64};

/// Judges the rounds so far, each the change's time over the base's. Noisy asks for the next look.
/// The intervals of all the looks hold together with 99% confidence.
Judgement judge_pairs(const Row& row, std::span<const double> ratios, double budget_percent);

}  // namespace myelin::budget
