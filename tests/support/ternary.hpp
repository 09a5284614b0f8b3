#pragma once

#include <string>

#include <myelin/oracle.hpp>

namespace myelin::test {

inline TernaryMatrix random_matrix(const TernaryShape& shape, std::uint64_t seed) {
  oracle::Random random(seed);
  auto words =
      oracle::pack_ternary(random.trits(shape.rows * shape.columns), shape.rows, shape.columns);
  return {shape, std::move(words), random.uniforms(shape.rows * shape.groups_per_row())};
}

/// Empty if the bits are the same, so that a failed check prints the difference.
template <class T>
std::string difference(const std::vector<T>& expected, const std::vector<T>& actual) {
  const auto mismatch = oracle::compare(expected, actual);
  return mismatch ? oracle::describe(*mismatch) : "";
}

}  // namespace myelin::test
