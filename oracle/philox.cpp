#include <myelin/oracle/philox.hpp>

#include <myelin/philox_constants.hpp>

namespace myelin::oracle {

std::array<std::uint32_t, 4> philox(std::uint64_t seed, std::array<std::uint32_t, 4> counter) {
  const auto low = [](std::uint64_t x) { return static_cast<std::uint32_t>(x); };
  const auto high = [](std::uint64_t x) { return static_cast<std::uint32_t>(x >> 32); };
  for (std::uint32_t round = 0; round < detail::kPhiloxRounds; ++round) {
    const std::uint32_t key0 = low(seed) + round * detail::kPhiloxKeyStep0;
    const std::uint32_t key1 = high(seed) + round * detail::kPhiloxKeyStep1;
    const std::uint64_t first = std::uint64_t{detail::kPhiloxMultiplier0} * counter[0];
    const std::uint64_t second = std::uint64_t{detail::kPhiloxMultiplier1} * counter[2];
    counter = {high(second) ^ counter[1] ^ key0, low(second), high(first) ^ counter[3] ^ key1,
               low(first)};
  }
  return counter;
}

}  // namespace myelin::oracle
