// Which bits the SAT ops give. docs/sat.md has the rules.
//
// These throw std::invalid_argument for a short array, a malformed formula, or no walkers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <myelin/sat_types.hpp>

namespace myelin::oracle {

/// An input for tests: clauses of `length` different variables, drawn evenly, with random signs.
Cnf random_cnf(std::size_t variables, std::size_t clauses, std::size_t length, std::uint64_t seed);

std::vector<std::uint32_t> sat_initialize(std::size_t variables, const SatWalkers& walkers,
                                          std::uint32_t attempt = 0);

/// It keeps nothing from flip to flip, so each costs a pass over the formula.
SatWalk sat_step(const Cnf& cnf, const SatWalkers& walkers, const SatFlips& flips,
                 std::span<const std::uint32_t> from);

/// probSAT's weights for the break counts 0 to 31, by the clauses' mean length, rounded, and their
/// greatest.
std::vector<std::uint32_t> sat_weights(std::size_t mean, std::size_t longest);

std::vector<std::int32_t> sat_scores(const Cnf& cnf, std::span<const std::uint32_t> assignments,
                                     std::size_t walkers);
std::vector<std::uint8_t> sat_flags(const Cnf& cnf, std::span<const std::uint32_t> assignments,
                                    std::size_t walkers);

std::vector<std::uint8_t> sat_check(std::span<const std::int32_t> scores);

SatBest sat_best(std::span<const std::int32_t> scores);

std::vector<std::uint8_t> sat_extract(std::span<const std::uint32_t> assignments,
                                      std::size_t variables, std::size_t walkers,
                                      std::int32_t walker);

}  // namespace myelin::oracle
