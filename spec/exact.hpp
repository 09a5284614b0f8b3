// Exact values of floats, in integers, so that the FPU's mode has no say.
#pragma once

#include <string>

#include <boost/multiprecision/cpp_int.hpp>

namespace myelin::spec {

/// A real number, counted in units of 2^kUnitExponent. Every float is a multiple of 2^-149, so
/// this holds any sum of 2^64 products of two floats and an int8, and its error bound.
using Exact = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<
    640, 640, boost::multiprecision::signed_magnitude, boost::multiprecision::unchecked, void>>;
inline constexpr int kUnitExponent = -300;

inline constexpr int kPrecision = 24;
/// Normal floats lie in [2^kMinExponent, 2^(kMaxExponent + 1)).
inline constexpr int kMinExponent = -126;
inline constexpr int kMaxExponent = 127;

enum class Kind { Finite, PlusInfinity, MinusInfinity, Nan };

Kind kind_of(float x);
bool is_subnormal(float x);

/// x as an input: a subnormal counts as zero. So does anything that is not finite.
Exact value_of(float x);
/// value * value_of(x), where value is a multiple of 2^-151.
Exact multiply(const Exact& value, float x);
Exact power_of_two(int exponent);
/// The e with 2^e <= magnitude < 2^(e+1). The magnitude is positive.
int floor_log2(const Exact& magnitude);

/// Ten significant digits.
std::string show(const Exact& value);
/// In decimal and hex.
std::string show(float x);

}  // namespace myelin::spec
