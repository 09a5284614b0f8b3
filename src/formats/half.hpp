// IEEE binary16, as bits.
#pragma once

#include <cstdint>

namespace myelin::formats {

float half_to_float(std::uint16_t half);

/// Rounds to nearest, ties to even; too large a value gives infinity. `value` is finite.
std::uint16_t float_to_half(float value);

}  // namespace myelin::formats
