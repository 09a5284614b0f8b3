#pragma once

#include <myelin/oracle.hpp>

namespace myelin::test {

inline TernaryMatrix random_matrix(const TernaryShape& shape, std::uint64_t seed) {
  oracle::Random random(seed);
  auto words =
      oracle::pack_ternary(random.trits(shape.rows * shape.columns), shape.rows, shape.columns);
  return {shape, std::move(words), random.uniforms(shape.rows * shape.groups_per_row())};
}

}  // namespace myelin::test
