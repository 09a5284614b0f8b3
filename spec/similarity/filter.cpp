// Why no score is above the filter's bound. oracle/similarity/ has the filter's steps.
//
// A rounding multiplies by a factor between 1 / (1 + u) and 1 + u, where u = 2^-24. So c roundings
// move a value by at most E(c) = (1 + u)^c - 1 of itself, and a sum of products by E(c) of the
// product of the two norms. Let n = cosine_depth(dim) + 1. The extra one pays for flushing, which
// takes less than 2^-111 from a sum, while a tame vector's square is at least 2^-60. Elsewhere it
// takes less than 2^-55 from values that have no unit; F = 2^-40 covers all of those.
//
// Take a tame query and a tame key, with the exact cosine c. The query's square is at most 2^60,
// so nothing overflows.
// 1. The score. Epsilon can only lower a positive score. Without it the dot product errs by E(n),
//    and the roots, the fma and the division by n + 4 roundings: score <= max(0, c + E(2n + 4)).
// 2. The unit vectors x and y. An element meets h = ceil(n / 2) + 3 roundings, so each norm is
//    within a factor U = 1 + E(h) of 1, and c <= x.y + E(2h). The centre m is zero, or a unit
//    vector of the same kind.
// 3. The centre. The computed `along` of x is a = x.m + e, with |e| <= D = U^2 E(n), and so
//    |a| <= A = U^2 + D. That of y is b = y.m + f. Let X = x - a m and Y = y - b m, exactly. Then
//      x.y = a b + X.Y + a b (1 - |m|^2) - a f - b e <= a b + X.Y + A^2 E(2h) + 2 A D.
//    With x for y, |X|^2 = |x|^2 - a^2 (2 - |m|^2) + 2 a e, so |X| <= U + A D. If m is zero, so are
//    a and b, and the same holds.
// 4. The residuals r and s are X and Y, rounded once. All four norms are at most
//    B = (U + A D)(1 + u), and X.Y <= r.s + B^2 E(2).
// 5. The codes. Let L = r - step * codes exactly, and M the same for s. A code is within
//    1/2 + 128 E(3) of r[j] / step, so |L| and |M| are at most
//    C = sqrt(dim) (1/2 + 128 E(3)) B (1 + u) / 127. With I the sum of the codes' products,
//      r.s = step step' I + L.s + (r - L).M <= step step' I + |L| |s| + (|r| + |L|) |M|.
//    The last two terms are the exact margin. It is at most W = C B + (B + C) C.
// 6. The computed margin. A length meets n / 2 + 1 roundings, a loss one more, the reach two and
//    the two fmas two. A group's length and loss are no less than any of its keys'. So it is at
//    least the exact margin + slack - W E(n + 8) - slack E(2).
// 7. The estimate. Converting I and scaling it err by (B + C)^2 E(2). The estimate's two fmas, and
//    adding the margin, round values between 0 and 8, each by at most 4u.
// So score + bias <= max(bias, estimate + margin), if the slack covers the errors of steps 1 to 7.
//
// Estimates are positive, so their bits order as they do. A key that is not among its group's first
// two has a rank no higher than the third. Setting the low bits undoes what the position took, and
// rounding is monotonic: so `upper` is at least the key's own estimate + margin. Taking the bias
// off again is exact. And if upper is below the rounded t + bias for some t > 0, then it is below
// the exact one, and the score is below t, strictly: no tie is lost.
//
// Any other query has an infinite slack, and a tiny key gives its group an infinite loss. The reach
// is positive, so both make the bound +inf. Against a tame query, a zero key scores 0, and a key
// whose square is not finite scores 0 or NaN. No bound is below 0.
#include "spec/similarity/filter.hpp"

#include <cstdint>

#include <myelin/similarity_filter.hpp>

#include "spec/similarity/score.hpp"

namespace myelin::spec {
namespace {

namespace filter = detail::filter;

__extension__ using Wide = unsigned __int128;

/// An upper bound on a small number that is not negative, in integers. Everything rounds up.
struct Most {
  static constexpr int kPlaces = 52;
  std::uint64_t units;

  static Most power(int exponent) { return {std::uint64_t{1} << (kPlaces + exponent)}; }

  friend Most operator+(Most a, Most b) { return {a.units + b.units}; }
  friend Most operator*(std::uint64_t count, Most a) { return {count * a.units}; }
  friend Most operator/(Most a, std::uint64_t count) { return {a.units / count + 1}; }
  friend Most operator*(Most a, Most b) {
    return {static_cast<std::uint64_t>(Wide{a.units} * b.units >> kPlaces) + 1};
  }
  /// The limit is a float below 2^11, which scaling leaves exact.
  friend bool operator<=(Most a, double limit) {
    return a.units <= static_cast<std::uint64_t>(limit * static_cast<double>(power(0).units));
  }
};

/// E(roundings).
Most error_of(int roundings) {
  if (roundings == 0) return {0};
  const Most half = error_of(roundings / 2);
  const Most even = 2 * half + half * half;
  const Most u = Most::power(-24);
  return roundings % 2 == 0 ? even : even + u + even * u;
}

std::uint64_t ceil_sqrt(std::size_t value) {
  std::uint64_t root = 0;
  while (root * root < value) ++root;
  return root;
}

}  // namespace

bool filter_is_sound(std::size_t dim, float slack) {
  static_assert(filter::kLeastSquare >= 0x1p-60F && filter::kMostQuerySquare <= 0x1p60F &&
                    filter::kLeastPeak == 0x1p-60F && filter::kLargestCode == 127,
                "the derivation of flushing, overflow and the codes rests on these");
  static_assert(filter::kLongestDim <= 16384,
                "so does it on this, and the sum of codes is an int32");
  const bool small = slack > 0 && slack <= 0x1p-4F;
  if (!small || dim > filter::kLongestDim) return false;

  const Most one = Most::power(0);
  const Most most_slack = Most::power(-4);
  const Most u = error_of(1);
  const int n = cosine_depth(dim) + 1;
  const int h = (n + 1) / 2 + 3;

  const Most unit = one + error_of(h);
  const Most along_error = unit * unit * error_of(n);
  const Most along = unit * unit + along_error;
  const Most length = (unit + along * along_error) * (one + u);
  const Most loss =
      ceil_sqrt(dim) * ((Most::power(-1) + 128 * error_of(3)) * length * (one + u) / 127);
  const Most coded = length + loss;
  const Most margin = loss * length + coded * loss;

  const Most score_error = error_of(2 * n + 4);
  const Most unit_error = error_of(2 * h);
  const Most centre_error = along * along * error_of(2 * h) + 2 * along * along_error;
  const Most residual_error = length * length * error_of(2);
  const Most margin_error = margin * error_of(n + 8) + most_slack * error_of(2);
  const Most estimate_error = coded * coded * error_of(2) + 3 * (4 * u);
  const Most total = score_error + unit_error + centre_error + residual_error + margin_error +
                     estimate_error + Most::power(-40);

  // An estimate lies within `swing` of the bias. It has to be positive, and below 8 with a margin.
  const Most swing = one + margin + most_slack;
  return total <= slack && swing + u <= filter::kBias &&
         swing + margin + 2 * most_slack <= 8 - filter::kBias;
}

}  // namespace myelin::spec
