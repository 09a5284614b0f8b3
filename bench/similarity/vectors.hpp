// The vectors that the search is timed on. torch_top_k.py draws from the same distributions.
#pragma once

#include <cmath>
#include <numbers>
#include <thread>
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
  Gaussians() : table_(1 << 16) {
    oracle::Random random(1);
    for (std::size_t i = 0; i < table_.size(); i += 2) {
      table_[i] = std::sqrt(-2 * std::log(1 - random.unit())) *
                  std::cos(std::numbers::pi_v<float> * random.uniform());
      // Otherwise the table's own mean would be one that all vectors share.
      table_[i + 1] = -table_[i];
    }
  }

  /// Each thread has a seed of its own, and their number does not depend on the machine.
  void draw(std::vector<float>& vectors, const std::vector<float>& centres, float noise,
            std::size_t count, std::size_t dim) {
    constexpr std::size_t kThreads = 16;
    vectors.resize(count * dim);
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (std::size_t part = 0; part < kThreads; ++part) {
      threads.emplace_back([&, part, random = oracle::Random(seeds_.next())]() mutable {
        for (std::size_t i = count * part / kThreads; i < count * (part + 1) / kThreads; ++i) {
          const float* centre =
              centres.empty() ? nullptr : &centres[random.below(centres.size() / dim) * dim];
          for (std::size_t j = 0; j < dim; ++j) {
            vectors[i * dim + j] =
                (centre == nullptr ? 0 : centre[j]) + noise * table_[random.next() >> 48];
          }
        }
      });
    }
  }

 private:
  oracle::Random seeds_{2};
  std::vector<float> table_;
};

struct SearchVectors {
  /// Keeps the memory that it has, since fresh pages cost more than filling them.
  void draw(const Distribution& distribution, const CosineShape& shape) {
    Gaussians gaussians;
    std::vector<float> centres;
    gaussians.draw(centres, {}, 1, distribution.centres, shape.dim);
    gaussians.draw(queries, centres, distribution.query_noise, shape.queries, shape.dim);
    gaussians.draw(keys, centres, distribution.key_noise, shape.keys, shape.dim);
  }

  std::vector<float> queries;
  std::vector<float> keys;
};

}  // namespace myelin::bench
