// The SAT family's plain data, shared by the library, the oracle and the spec.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <myelin/sizes.hpp>

namespace myelin {

inline constexpr std::size_t kMostSatVariables = std::size_t{1} << 24;
/// With the 0 that ends each clause.
inline constexpr std::size_t kMostSatLiterals = std::size_t{1} << 28;
/// Walkers are numbered with an int32.
inline constexpr std::size_t kMostSatWalkers = 0x7FFFFFFF;
/// What sat_extract gives each variable of a walker that does not exist.
inline constexpr std::uint8_t kSatNoValue = 0xFF;

/// A formula as DIMACS writes it: v is variable v - 1, -v is its negation, and 0 ends a clause.
struct Cnf {
  std::size_t variables = 0;
  std::vector<std::int32_t> literals;
};

/// The words of one assignment. Variable v is bit v % 32 of word v / 32.
constexpr std::size_t sat_words(std::size_t variables) { return ceil_div(variables, 32); }

/// Walkers `first` to `first + count - 1` of a seed. Each takes the same path in any company.
struct SatWalkers {
  std::size_t count = 1;
  std::uint64_t seed = 0;
  std::size_t first = 0;
};

/// How a variable of the false clause is chosen.
enum class SatRule { ProbSat, WalkSat };

/// Flips `first` to `first + count - 1` of each walker's path.
struct SatFlips {
  std::uint32_t count = 1;
  std::uint64_t first = 0;
  SatRule rule = SatRule::ProbSat;
};

/// Where walkers have come to. A score is a number of false clauses.
struct SatWalk {
  std::vector<std::uint32_t> assignments;
  std::vector<std::int32_t> scores;
  /// The least score on the way, the start included, and after how many flips it first came.
  std::vector<std::int32_t> lowest_scores;
  std::vector<std::uint32_t> lowest_flips;
};

struct SatBest {
  std::int32_t score = 0;
  std::int32_t walker = 0;

  friend bool operator==(const SatBest&, const SatBest&) = default;
};

namespace detail {

/// A weight for each break count. The last serves all greater counts too.
inline constexpr unsigned kSatWeights = 32;
using SatWeights = std::array<std::uint32_t, kSatWeights>;

/// probSAT's f(b) = (0.9 + b)^-2.06 for clauses of up to three literals, in units of 2^-31 f(0).
inline constexpr SatWeights kSatPolynomial = {
    2147483648, 460719949, 192810002, 104731264, 65443348, 44638983, 32332576, 24465699,
    19139299,   15369542,  12605813,  10520653,  8909527,  7639395,  6620728,  5791504,
    5107670,    4537245,   4056562,   3647809,   3297373,  2994709,  2731545,  2501323,
    2298787,    2119688,   1960558,   1818548,   1691297,  1576837,  1473516,  1379941};
/// The base of f(b) = base^-b in hundredths, for clauses of length 4, 5, 6, and 7 or more.
inline constexpr std::array<std::uint32_t, 4> kSatBases = {285, 370, 510, 540};
/// WalkSAT's noise, 0.57, in units of 2^-32.
inline constexpr std::uint32_t kSatNoise = 2448131359;

}  // namespace detail
}  // namespace myelin
