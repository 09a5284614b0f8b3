// The similarity family's plain data, shared by the library, the oracle and the spec.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace myelin {

/// Added to the product of the norms, so that a zero vector scores 0.
inline constexpr float kCosineEpsilon = 1e-8F;
/// A sum of up to this many products is one chain. A longer one is so many chains, and their tree.
inline constexpr std::size_t kCosineLanes = 32;
/// Indices are int32.
inline constexpr std::size_t kMostCosineKeys = 0x7FFFFFFF;

/// So many queries and keys, each a row of `dim` floats. `dim` is at least 1.
struct CosineShape {
  std::size_t queries = 0;
  std::size_t keys = 0;
  std::size_t dim = 1;

  friend bool operator==(const CosineShape&, const CosineShape&) = default;
};

/// k slots for each query, the best first. A slot with no key has the index -1 and the score -inf.
struct Neighbours {
  std::vector<std::int32_t> indices;
  std::vector<float> scores;
};

}  // namespace myelin
