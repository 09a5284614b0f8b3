#pragma once

#include <span>

#include <myelin/oracle/floats.hpp>

namespace myelin::oracle {

/// A polynomial, given the highest power first, as a chain of fma.
inline float horner(std::span<const float> coefficients, float x) {
  float value = coefficients.front();
  for (const float coefficient : coefficients.subspan(1)) value = fma(value, x, coefficient);
  return value;
}

}  // namespace myelin::oracle
