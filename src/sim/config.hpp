#pragma once

#include <cstddef>
#include <cstdint>

namespace myelin::sim {

struct Config {
  /// Picks the schedule. from_seed picks the device from it too.
  std::uint64_t seed = 0;
  /// 1 to 4, so that small inputs loop a persistent grid.
  unsigned multiprocessors = 1;
  /// The most that a block may opt in to: that of a real card.
  std::size_t shared_bytes_per_block = 0;
  std::size_t memory_bytes = std::size_t{16} << 30;
  /// Warp instructions a launch, after which it counts as endless.
  std::uint64_t instruction_limit = std::uint64_t{1} << 32;
  /// Off, only what keeps the simulator itself safe is checked: bounds, alignment and deadlock.
  bool checks = true;

  static Config from_seed(std::uint64_t seed);
};

}  // namespace myelin::sim
