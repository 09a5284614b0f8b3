// What the SAT ops' results mean, whatever random numbers they draw.
//
// These throw std::invalid_argument for an array of the wrong size, or a malformed formula.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include <myelin/sat_types.hpp>
#include <myelin/spec/violation.hpp>

namespace myelin::spec {

/// No bit is set past the last variable.
std::optional<Violation> check_sat_initialize(std::size_t variables, std::size_t walkers,
                                              std::span<const std::uint32_t> assignments);

/// The scores are those of the assignments, and a walker has moved by its number of flips or
/// stopped at a model. A single flip is in a false clause, and WalkSAT takes one that breaks
/// nothing if the clause has it.
std::optional<Violation> check_sat_step(const Cnf& cnf, std::size_t walkers, const SatFlips& flips,
                                        std::span<const std::uint32_t> from, const SatWalk& walk);

/// Each weight is at least 1, and within 3 of its share f(b) / f(0) of (2^32 - 1) / longest.
std::optional<Violation> check_sat_weights(std::size_t mean, std::size_t longest,
                                           std::span<const std::uint32_t> weights);

/// `flags` may be empty.
std::optional<Violation> check_sat_scores(const Cnf& cnf,
                                          std::span<const std::uint32_t> assignments,
                                          std::span<const std::int32_t> scores,
                                          std::span<const std::uint8_t> flags = {});

std::optional<Violation> check_sat_check(std::span<const std::int32_t> scores,
                                         std::span<const std::uint8_t> solved);

std::optional<Violation> check_sat_best(std::span<const std::int32_t> scores, const SatBest& best);

std::optional<Violation> check_sat_extract(std::span<const std::uint32_t> assignments,
                                           std::size_t variables, std::size_t walkers,
                                           std::int32_t walker,
                                           std::span<const std::uint8_t> values);

}  // namespace myelin::spec
