// The routing family's plain data, shared by the library, the oracle and the spec.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace myelin {

/// Each score is cleaned before it is used, and a subnormal counts as zero.
enum class ScoreKind {
  /// One that is negative or not finite becomes 0. Rows are never renormalised.
  Probabilities = 0,
  /// NaN becomes -inf.
  Logits = 1,
};

/// A matrix of scores, with a row for each node or token and a column for each route.
struct ScoreShape {
  std::size_t rows = 0;
  std::size_t columns = 0;
  ScoreKind kind = ScoreKind::Logits;
};

/// Both are rows x k. A slot past the number of columns has the index -1 and the probability 0.
struct Routes {
  std::vector<std::int32_t> indices;
  std::vector<float> probabilities;
};

/// The maximum starts at 0 and skips NaN. The sum does not.
struct SumAndMax {
  float sum = 0;
  float max = 0;
};

/// In bits.
struct Entropy {
  std::vector<float> rows;
  SumAndMax total;
};

inline constexpr std::uint32_t kNoWinner = 0xFFFFFFFF;

struct Winner {
  std::uint32_t index = kNoWinner;
  float score = -std::numeric_limits<float>::infinity();
};

struct FusedRouting {
  Routes routes;
  Entropy entropy;
  Winner winner;
};

// What fixes the results' bits. docs/routing.md has the orders of summation.
namespace detail {

/// A row is summed in quads, then in tiles of this many columns, then in slots of tiles.
inline constexpr unsigned kRowQuad = 4;
inline constexpr unsigned kRowTile = 1024;
inline constexpr unsigned kRowSlots = 32;

/// A vector is summed in runs, then in blocks of this many elements, then in as many slots.
inline constexpr unsigned kSumRun = 32;
inline constexpr unsigned kSumBlock = 256;

/// A given probability counts for the entropy only above this.
inline constexpr float kLeastProbability = 1e-8F;
/// A shorter time step counts as this.
inline constexpr float kLeastTimeStep = 1e-8F;

}  // namespace detail

}  // namespace myelin
