// One product with random inputs, for us and for the peers, and the checks of its output.
#pragma once

#include <string>
#include <vector>

#include <myelin/ternary_types.hpp>

namespace myelin::bench {

struct Size {
  std::size_t rows;
  std::size_t columns;
  std::size_t batch = 1;

  std::string matrix() const;
  /// Such as "gemv/4096x4096/".
  std::string prefix() const;
};

struct Problem {
  /// Rows of one size come one after another, and share the problem.
  static const Problem& of(const Size& size);

  /// The same trits and activations, with one scale for the whole matrix.
  Problem with_one_scale(float scale) const;
  /// The weights as floats, for a peer.
  std::vector<float> dense() const;

  /// These throw unless a seeded sample of y has the oracle's bits, or for a peer lies near them.
  void require_bits(const std::vector<float>& y, bool int8, TernaryMode mode) const;
  /// The same for the sums of trits times the int8 activations.
  void require_sums(const std::vector<std::int32_t>& y) const;
  void require_close(const std::vector<float>& y, double relative_error) const;

  Size size;
  TernaryMatrix weights;
  std::vector<float> x;
  std::vector<std::int8_t> x_int8;
};

}  // namespace myelin::bench
