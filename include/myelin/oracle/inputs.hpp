// Seeded inputs for tests. A seed gives the same values on every machine and in every release.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace myelin::oracle {

/// SplitMix64, and draws built on it.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next();
  /// An integer in [0, bound), or 0 if the bound is 0.
  std::uint64_t below(std::uint64_t bound);
  /// A multiple of 2^-24 in [0, 1).
  float unit();
  /// A multiple of 2^-23 in [-1, 1).
  float uniform();
  /// A float from where arithmetic goes wrong: signed zeros, subnormals, near ties, the largest
  /// and smallest exponents, infinities and NaN.
  float boundary();
  /// The same without infinities and NaN.
  float finite_boundary();
  /// -1, 0 or 1.
  std::int8_t trit();

  std::vector<float> uniforms(std::size_t count);
  std::vector<float> boundaries(std::size_t count);
  std::vector<std::int8_t> trits(std::size_t count);

 private:
  std::uint64_t state_;
};

}  // namespace myelin::oracle
