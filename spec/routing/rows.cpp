// The ops on rows of scores. docs/routing.md has the bounds. Errors are counted here to first
// order, in units of 2^-24.
#include <algorithm>
#include <numeric>
#include <vector>

#include <myelin/elementary_constants.hpp>
#include <myelin/sizes.hpp>
#include <myelin/spec/routing.hpp>

#include "spec/enclosure.hpp"
#include "spec/reals.hpp"
#include "spec/sizes.hpp"
#include "spec/text.hpp"

namespace myelin::spec {
namespace {

/// How many roundings a sum along a row puts a term through, at most.
std::size_t roundings_of(std::size_t columns) {
  constexpr std::size_t kQuad = detail::kRowQuad;
  constexpr std::size_t kTile = detail::kRowTile;
  constexpr std::size_t kSlots = detail::kRowSlots;
  const std::size_t tiles = ceil_div(columns, kTile);
  return std::min(columns, kQuad) + halvings(ceil_div(std::min(columns, kTile), kQuad)) +
         (tiles == 0 ? 0 : (tiles - 1) / kSlots) + halvings(std::min(tiles, kSlots));
}

Exact one() { return power_of_two(0); }

float cleaned(float score, ScoreKind kind) {
  if (kind == ScoreKind::Logits) {
    return kind_of(score) == Kind::Nan ? -std::numeric_limits<float>::infinity() : score;
  }
  return kind_of(score) == Kind::Finite && rank_of(score) > 0 ? score : 0;
}

class Row {
 public:
  Row(std::span<const float> scores, const ScoreShape& shape, std::size_t row)
      : is_logits_(shape.kind == ScoreKind::Logits), roundings_(roundings_of(shape.columns)) {
    for (const float score : scores.subspan(row * shape.columns, shape.columns)) {
      values_.push_back(cleaned(score, shape.kind));
    }
    if (is_logits_ && !values_.empty()) exponentiate();
  }

  std::vector<std::int64_t> best(std::size_t count) const {
    std::vector<std::int64_t> order(values_.size());
    std::iota(order.begin(), order.end(), 0);
    const auto key = [&](std::int64_t i) { return std::pair(-rank_of(values_[i]), i); };
    std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(count), {}, key);
    order.resize(count);
    return order;
  }

  Enclosure probability(std::size_t column) const {
    if (!is_logits_) return Enclosure::of(values_[column]);
    const Term& term = terms_[column];
    // The term, the sum, and its inverse. Rounding the product also allows for a flushed term.
    const Exact p = times(term.value, inverse_);
    Enclosure result(p, whole_bound(times(p, term.error() + sum_error_ + one())));
    result.round();
    return result;
  }

  Enclosure entropy() const {
    if (values_.empty()) return Enclosure();
    Enclosure result = is_logits_ ? entropy_of_logits() : entropy_of_probabilities();
    result.round();
    return result;
  }

 private:
  /// e^-depth, for a logit that lies so far below the largest.
  struct Term {
    Exact depth;
    Exact value;

    /// Relative: from rounding the depth, and from exp.
    Exact error() const {
      static const Exact of_exp = value_of(detail::kExpWorstError);
      return depth + of_exp;
    }
  };

  void exponentiate() {
    const float top = *std::ranges::max_element(values_, {}, rank_of);
    const Exact top_value = value_of(top);
    Exact errors;
    terms_.reserve(values_.size());
    for (const float logit : values_) {
      Term& term = terms_.emplace_back();
      if (rank_of(logit) == rank_of(top)) {
        term.value = one();
      } else if (kind_of(top) == Kind::Finite && kind_of(logit) == Kind::Finite) {
        term.depth = top_value - value_of(logit);
        term.value = exp_of(-term.depth);
      }
      sum_ += term.value;
      errors += times(term.value, term.error());
    }
    inverse_ = reciprocal(sum_);
    sum_error_ = times(errors, inverse_) + roundings_ * one();
  }

  /// log2 S + log2(e) W / S, where W is the sum of value times depth.
  Enclosure entropy_of_logits() const {
    Exact weighted;
    Exact errors;
    for (const Term& term : terms_) {
      const Exact product = times(term.value, term.depth);
      weighted += product;
      errors += times(product, term.error());
    }
    const Exact mean = times(weighted, inverse_);
    // The depth as a factor, the division and the constant log2(e) each add one rounding.
    const Exact mean_error =
        times(errors, inverse_) + times(mean, sum_error_ + (roundings_ + 3) * one());
    static const Exact log2_of_e = -log2_of(exp_of(-one()));
    const Exact logarithm = log2_of(sum_);
    return Enclosure(logarithm + times(log2_of_e, mean),
                     whole_bound(times(log2_of_e, sum_error_ + mean_error) +
                                 times(logarithm, value_of(detail::kLog2WorstError))));
  }

  Enclosure entropy_of_probabilities() const {
    Exact entropy;
    Exact magnitudes;
    for (const float value : values_) {
      if (rank_of(value) <= rank_of(detail::kLeastProbability)) continue;
      const Exact p = value_of(value);
      const Exact term = times(p, log2_of(p));
      entropy -= term;
      magnitudes += abs(term);
    }
    const Exact error = value_of(detail::kLog2WorstError) + roundings_ * one();
    return Enclosure(entropy, whole_bound(times(magnitudes, error)));
  }

  bool is_logits_;
  std::size_t roundings_;
  std::vector<float> values_;
  std::vector<Term> terms_;
  Exact sum_;
  Exact inverse_;
  /// Relative.
  Exact sum_error_;
};

std::optional<Violation> judge(const char* name, std::span<const float> claimed, std::size_t index,
                               const Enclosure& due) {
  if (due.allows(claimed[index])) return std::nullopt;
  return violation(name, index, show(claimed[index]), due.describe());
}

}  // namespace

std::optional<Violation> check_softmax(std::span<const float> x, const ScoreShape& shape,
                                       std::span<const float> y) {
  require_input({"x", x.size(), shape.rows, shape.columns});
  require_output({"y", y.size(), shape.rows, shape.columns});
  for (std::size_t first = 0; first < y.size(); first += shape.columns) {
    const Row row(x, shape, first / shape.columns);
    for (std::size_t column = 0; column < shape.columns; ++column) {
      if (auto wrong = judge("y", y, first + column, row.probability(column))) return wrong;
    }
  }
  return std::nullopt;
}

std::optional<Violation> check_routing_top_k(std::span<const float> scores, const ScoreShape& shape,
                                             std::size_t k, const Routes& routes) {
  const auto& [indices, probabilities] = routes;
  require_input({"scores", scores.size(), shape.rows, shape.columns});
  require_output({"indices", indices.size(), shape.rows, k});
  if (!probabilities.empty())
    require_output({"probabilities", probabilities.size(), shape.rows, k});
  for (std::size_t first = 0; first < indices.size(); first += k) {
    const Row row(scores, shape, first / k);
    std::vector<std::int64_t> best = row.best(std::min(k, shape.columns));
    best.resize(k, -1);
    for (std::size_t i = first; i < first + k; ++i) {
      const std::int64_t due = best[i - first];
      if (indices[i] != due) {
        return violation("indices", i, std::to_string(indices[i]), std::to_string(due));
      }
      if (probabilities.empty()) continue;
      const Enclosure p = due < 0 ? Enclosure() : row.probability(due);
      if (auto wrong = judge("probabilities", probabilities, i, p)) return wrong;
    }
  }
  return std::nullopt;
}

std::optional<Violation> check_routing_entropy(std::span<const float> scores,
                                               const ScoreShape& shape, const Entropy& entropy) {
  require_input({"scores", scores.size(), shape.rows, shape.columns});
  require_output({"entropies", entropy.rows.size(), shape.rows, 1});
  for (std::size_t row = 0; row < shape.rows; ++row) {
    if (auto wrong = judge("entropies", entropy.rows, row, Row(scores, shape, row).entropy()))
      return wrong;
  }
  return check_sum_and_max(entropy.rows, entropy.total);
}

}  // namespace myelin::spec
