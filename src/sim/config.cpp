#include "sim/config.hpp"

#include <array>

namespace myelin::sim {

Config Config::from_seed(std::uint64_t seed) {
  // Of compute capabilities 8.6, 8.0 and 9.0. Any twelve seeds in a row give every device.
  constexpr std::array<std::size_t, 3> kSharedKibibytes = {99, 163, 227};
  Config config;
  config.seed = seed;
  config.multiprocessors = 1 + static_cast<unsigned>(seed % 4);
  config.shared_bytes_per_block = kSharedKibibytes[seed % kSharedKibibytes.size()] * 1024;
  return config;
}

}  // namespace myelin::sim
