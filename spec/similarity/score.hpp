// The exact score of a pair, and all that its float result may be. score.cpp has the derivation.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <myelin/similarity_types.hpp>

namespace myelin::spec {

/// The most roundings between a product and the end of a sum of `dim` products.
int cosine_depth(std::size_t dim);

struct AllowedScores {
  /// q.k / (|q| |k| + epsilon).
  double exact = 0;
  /// The finite results. There are none if low > high.
  double low = 1;
  double high = 0;
  /// What flushing and overflow may give beside those.
  bool zero = false;
  bool infinite = false;
  bool nan = false;

  bool allows(float score) const;
  /// Over the results that are not NaN.
  double least() const;
  double most() const;
  /// Such as "0.5, so from 0.4999 to 0.5001, or NaN".
  std::string describe() const;
};

class CosinePairs {
 public:
  /// Throws std::invalid_argument for a short array or a `dim` of 0.
  CosinePairs(std::span<const float> queries, std::span<const float> keys,
              const CosineShape& shape);

  AllowedScores allowed(std::size_t query, std::size_t key) const;
  bool square_may_overflow(std::size_t key) const { return keys_[key].may_overflow; }
  bool same_keys(std::size_t a, std::size_t b) const { return keys_[a].values == keys_[b].values; }

 private:
  struct Vector {
    std::vector<double> values;
    bool finite = true;
    double norm = 0;
    /// Around the root of its computed square, where that is finite.
    double least_norm = 0;
    double most_norm = 0;
    bool may_overflow = false;
    bool must_overflow = false;
  };

  Vector vector_of(std::span<const float> floats) const;

  double relative_error_;
  double flush_error_;
  std::vector<Vector> queries_;
  std::vector<Vector> keys_;
};

}  // namespace myelin::spec
