#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

#include <myelin/oracle/inputs.hpp>
#include <myelin/verify/values.hpp>

namespace myelin::verify {

/// The one source that a case draws from. A seed feeds it, or a list of numbers from RapidCheck, a
/// fuzzer or the shrinker. Smaller numbers give simpler cases, and a list that runs out gives 0.
class Choices {
 public:
  explicit Choices(std::uint64_t seed) : random_(seed) {}
  explicit Choices(std::vector<std::uint64_t> script) : script_(std::move(script)) {}

  /// An integer in [0, bound). The bound is at least 1.
  std::uint64_t below(std::uint64_t bound);
  bool one_in(std::uint64_t odds) { return below(odds) == odds - 1; }

  /// List the simplest first.
  template <class T>
  T pick(std::initializer_list<T> options) {
    return options.begin()[below(options.size())];
  }

  /// A size up to `most`: a small one, or one below, at or above a multiple of one of the tiles.
  std::size_t size(std::initializer_list<std::size_t> tiles, std::size_t most);

  /// Arrays of a kind that is drawn too. Floats range from tame ones to near ties, subnormals,
  /// outliers, huge values, infinities and NaN. An element depends on its row and column, not on
  /// the shape, so it survives shrinking.
  Tensor array(Dtype dtype, const Shape& shape);

  /// What has been drawn. As a script it gives the same case again.
  const std::vector<std::uint64_t>& record() const { return record_; }

 private:
  std::optional<oracle::Random> random_;
  std::vector<std::uint64_t> script_;
  std::vector<std::uint64_t> record_;
};

/// Floats uniform in [-1, 1), or integers uniform over their type.
Tensor everyday(Dtype dtype, const Shape& shape, std::uint64_t seed);

}  // namespace myelin::verify
