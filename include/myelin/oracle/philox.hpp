#pragma once

#include <array>
#include <cstdint>

namespace myelin::oracle {

/// Philox4x32-10. The key is the seed's low word, then its high word.
std::array<std::uint32_t, 4> philox(std::uint64_t seed, std::array<std::uint32_t, 4> counter);

}  // namespace myelin::oracle
