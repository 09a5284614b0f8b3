#pragma once

#include <cstdint>
#include <span>

#include "sim/machine/state.hpp"

namespace myelin::sim {

/// Finds threads that spin for ever. While memory stands still it watches in windows that double in
/// length. A thread that comes back to a branch with the registers it had there will do so again,
/// so when each thread does that or stays blocked, nothing can change. A loop that counts its
/// tries never repeats itself, and is left to the instruction limit.
class SpinWatch {
 public:
  /// Call between time slices. True if the launch can never end.
  bool is_stuck(Launch& launch, std::span<const Block> blocks);

  /// While a window is open: these lanes are about to run, and this path took a backward branch.
  static void note_run(const Launch& launch, Warp& warp, LaneMask lanes);
  static void sample(const Launch& launch, Warp& warp, const Path& path);

 private:
  static constexpr std::uint64_t kFirstLength = std::uint64_t{1} << 16;

  std::uint64_t length_ = kFirstLength;
  std::uint64_t end_ = kFirstLength;
  std::uint64_t windows_ = 0;
};

}  // namespace myelin::sim
