#include <algorithm>
#include <cmath>
#include <limits>

#include <myelin/similarity_filter.hpp>
#include <myelin/spec/similarity.hpp>

#include "spec/exact.hpp"
#include "spec/similarity/filter.hpp"
#include "spec/similarity/score.hpp"
#include "spec/sizes.hpp"
#include "spec/text.hpp"

namespace myelin::spec {
namespace {

constexpr float kMinusInfinity = -std::numeric_limits<float>::infinity();

/// One query's slots. Which of two close scores is the higher is for the oracle to say: here a key
/// is wrongly left out only if every score that it may have would have got it in.
class Slots {
 public:
  Slots(const CosinePairs& pairs, const Neighbours& neighbours, std::size_t query, std::size_t k,
        std::size_t keys)
      : pairs_(pairs), neighbours_(neighbours), query_(query), begin_(query * k), chosen_(keys) {}

  std::optional<Violation> check(std::size_t k) {
    for (std::size_t slot = begin_; slot < begin_ + k; ++slot) {
      if (auto wrong = index(slot) == -1 ? check_empty(slot) : check_filled(slot)) return wrong;
    }
    const std::size_t last = begin_ + k - 1;
    for (std::size_t key = 0; key < chosen_.size(); ++key) {
      if (!chosen_[key] && displaces(key, last)) {
        return wrong_index(last, "no worse than key " + std::to_string(key) + ", whose score is " +
                                     pairs_.allowed(query_, key).describe());
      }
    }
    return std::nullopt;
  }

 private:
  std::int32_t index(std::size_t slot) const { return neighbours_.indices[slot]; }
  float score(std::size_t slot) const { return neighbours_.scores[slot]; }

  Violation wrong_index(std::size_t slot, const std::string& due) const {
    return violation("indices", slot, std::to_string(index(slot)), due);
  }
  Violation wrong_score(std::size_t slot, const std::string& due) const {
    return violation("scores", slot, show(score(slot)), due);
  }

  std::optional<Violation> check_empty(std::size_t slot) const {
    if (score(slot) == kMinusInfinity) return std::nullopt;
    return wrong_score(slot, "-inf, since the slot is empty");
  }

  std::optional<Violation> check_filled(std::size_t slot) {
    const auto key = static_cast<std::size_t>(index(slot));
    if (key >= chosen_.size()) return wrong_index(slot, "a key's index, or -1");
    if (chosen_[key]) return wrong_index(slot, "a key that no earlier slot has");
    chosen_[key] = true;

    const AllowedScores allowed = pairs_.allowed(query_, key);
    if (!allowed.allows(score(slot))) return wrong_score(slot, allowed.describe());
    if (!(score(slot) > kMinusInfinity)) return wrong_score(slot, "a score that can be chosen");
    if (slot == begin_) return std::nullopt;
    if (score(slot) > score(slot - 1)) return wrong_score(slot, "no higher than the one before");
    if (score(slot) == score(slot - 1) && index(slot) < index(slot - 1)) {
      return wrong_index(slot, "above the one before, whose score is the same");
    }
    return std::nullopt;
  }

  bool displaces(std::size_t key, std::size_t slot) const {
    const auto holder = static_cast<std::size_t>(index(slot));
    const bool wins_ties = index(slot) != -1 && key < holder;
    if (wins_ties && pairs_.same_keys(key, holder)) return true;
    const AllowedScores allowed = pairs_.allowed(query_, key);
    if (allowed.nan) return false;
    return wins_ties ? allowed.least() >= score(slot) : allowed.least() > score(slot);
  }

  const CosinePairs& pairs_;
  const Neighbours& neighbours_;
  std::size_t query_;
  std::size_t begin_;
  std::vector<bool> chosen_;
};

}  // namespace

std::optional<Violation> check_cosine_batched(std::span<const float> queries,
                                              std::span<const float> keys, const CosineShape& shape,
                                              std::span<const float> scores) {
  const CosinePairs pairs(queries, keys, shape);
  require_output({"scores", scores.size(), shape.queries, shape.keys});
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const AllowedScores allowed = pairs.allowed(i / shape.keys, i % shape.keys);
    if (!allowed.allows(scores[i]))
      return violation("scores", i, show(scores[i]), allowed.describe());
  }
  return std::nullopt;
}

std::optional<Violation> check_cosine_top_k(std::span<const float> queries,
                                            std::span<const float> keys, const CosineShape& shape,
                                            std::int64_t k, const Neighbours& neighbours) {
  const CosinePairs pairs(queries, keys, shape);
  const auto slots = static_cast<std::size_t>(std::max<std::int64_t>(k, 0));
  require_output({"indices", neighbours.indices.size(), shape.queries, slots});
  require_output({"scores", neighbours.scores.size(), shape.queries, slots});
  for (std::size_t query = 0; query < shape.queries && slots > 0; ++query) {
    if (auto wrong = Slots(pairs, neighbours, query, slots, shape.keys).check(slots)) return wrong;
  }
  return std::nullopt;
}

std::optional<Violation> check_cosine_bounds(std::span<const float> queries,
                                             std::span<const float> keys, const CosineShape& shape,
                                             std::span<const float> bounds) {
  const CosinePairs pairs(queries, keys, shape);
  require_output({"bounds", bounds.size(), shape.queries, shape.keys});
  if (!filter_is_sound(shape.dim, detail::filter::slack(shape.dim))) {
    throw std::invalid_argument("no bound is derived for a dim of " + std::to_string(shape.dim));
  }
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    if (std::isnan(bounds[i]) || std::signbit(bounds[i]) || is_subnormal(bounds[i])) {
      return violation("bounds", i, show(bounds[i]), "+0 or more");
    }
    // If the square did overflow, the filter knows that the score is not above 0.
    if (pairs.square_may_overflow(i % shape.keys)) continue;
    const AllowedScores allowed = pairs.allowed(i / shape.keys, i % shape.keys);
    if (bounds[i] < allowed.most()) {
      return violation("bounds", i, show(bounds[i]),
                       "no less than the score, which is " + allowed.describe());
    }
  }
  return std::nullopt;
}

}  // namespace myelin::spec
