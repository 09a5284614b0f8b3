// The arithmetic that the specs need beyond sums and products.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include <myelin/routing_types.hpp>
#include <myelin/spec/violation.hpp>

#include "spec/exact.hpp"

namespace myelin::spec {

// These four are right to 2^-50 of the result, and log2 to 2^-54 in all. Bounds leave room for it.

/// e^x for x <= 0, or 0 where that is below 2^-150.
Exact exp_of(const Exact& x);
Exact log2_of(const Exact& x);
Exact times(const Exact& a, const Exact& b);
/// x is at least 2^-200.
Exact reciprocal(const Exact& x);

/// The float that the model rounds an exact value to. The sign of a zero is left open.
float nearest_float(const Exact& value);
/// a * b + c, rounded in that way, with IEEE's infinities and NaN.
float nearest_fma(float a, float b, float c);

/// An integer that orders like x, which is not NaN. Subnormals count as zero.
std::int64_t rank_of(float x);
/// Whether a result is not subnormal, and equal to `due` or NaN like it.
bool is_value(float result, float due);

/// A bound on all orders of error, from its first order in units of 2^-24. That is at most 2^-7
/// of the value for rows of up to 2^31 columns and vectors of up to 2^32 elements.
Exact whole_bound(const Exact& first_order);

/// How many additions a halving sum of `count` terms puts each of them through.
unsigned halvings(std::size_t count);

std::optional<Violation> check_sum_and_max(std::span<const float> terms, const SumAndMax& result);

}  // namespace myelin::spec
