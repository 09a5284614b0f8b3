// The vectors that the search is timed on. torch_top_k.py draws from the same distributions.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include <myelin/oracle/inputs.hpp>
#include <myelin/similarity_types.hpp>

namespace myelin::bench {

/// A vector is one of `centres` Gaussian vectors, taken at random, plus Gaussian noise.
struct Distribution {
  const char* name;
  std::size_t centres;
  float key_noise;
  float query_noise;
};

inline constexpr Distribution kGaussian{"gaussian", 0, 1, 1};
/// Two vectors with one centre have a cosine of about 0.9, in both of these.
inline constexpr Distribution kClustered{"clustered", 1000, 1.0F / 3, 1.0F / 3};
inline constexpr Distribution kSharedMean{"shared_mean", 1, 1.0F / 3, 1.0F / 3};
inline constexpr Distribution kAllEqual{"all_equal", 1, 0, 1};

/// Draws from a table, since a billion logarithms would take longer than all the timing.
class Gaussians {
 public:
  explicit Gaussians(std::uint64_t seed) : random_(seed), table_(1 << 16) {
    for (std::size_t i = 0; i < table_.size(); i += 2) {
      table_[i] = std::sqrt(-2 * std::log(1 - random_.unit())) *
                  std::cos(std::numbers::pi_v<float> * random_.uniform());
      // Otherwise the table's own mean would be one that all vectors share.
      table_[i + 1] = -table_[i];
    }
  }

  std::vector<float> around(const std::vector<float>& centres, float noise, std::size_t count,
                            std::size_t dim) {
    std::vector<float> vectors(count * dim);
    for (std::size_t i = 0; i < count; ++i) {
      float* const vector = &vectors[i * dim];
      if (!centres.empty()) {
        std::copy_n(&centres[random_.below(centres.size() / dim) * dim], dim, vector);
      }
      for (std::size_t j = 0; j < dim; ++j) vector[j] += noise * table_[random_.next() >> 48];
    }
    return vectors;
  }

 private:
  oracle::Random random_;
  std::vector<float> table_;
};

struct SearchVectors {
  static SearchVectors draw(const Distribution& distribution, const CosineShape& shape) {
    Gaussians gaussians(1);
    const auto centres = gaussians.around({}, 1, distribution.centres, shape.dim);
    return {gaussians.around(centres, distribution.query_noise, shape.queries, shape.dim),
            gaussians.around(centres, distribution.key_noise, shape.keys, shape.dim)};
  }

  std::vector<float> queries;
  std::vector<float> keys;
};

}  // namespace myelin::bench
