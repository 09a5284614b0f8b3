// Philox4x32-10 for the kernels and the CPU backend.
#pragma once

#include <cstdint>

#include <myelin/philox_constants.hpp>

#include "bits/portable.hpp"

namespace myelin::bits {

struct PhiloxWords {
  std::uint32_t x;
  std::uint32_t y;
  std::uint32_t z;
  std::uint32_t w;
};

MYELIN_PORTABLE PhiloxWords philox(std::uint64_t seed, PhiloxWords words) {
  auto key0 = static_cast<std::uint32_t>(seed);
  auto key1 = static_cast<std::uint32_t>(seed >> 32);
  for (unsigned round = 0; round < detail::kPhiloxRounds; ++round) {
    const std::uint64_t of_x = std::uint64_t{words.x} * detail::kPhiloxMultiplier0;
    const std::uint64_t of_z = std::uint64_t{words.z} * detail::kPhiloxMultiplier1;
    words.x = static_cast<std::uint32_t>(of_z >> 32) ^ words.y ^ key0;
    words.z = static_cast<std::uint32_t>(of_x >> 32) ^ words.w ^ key1;
    words.y = static_cast<std::uint32_t>(of_z);
    words.w = static_cast<std::uint32_t>(of_x);
    key0 += detail::kPhiloxKeyStep0;
    key1 += detail::kPhiloxKeyStep1;
  }
  return words;
}

}  // namespace myelin::bits
