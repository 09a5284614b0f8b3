// Happens-before inside one launch.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "sim/observer.hpp"

namespace myelin::sim::checks {

/// Counts the accesses of a launch, from 1.
using Time = std::uint64_t;

/// Who made an access, and when.
struct Stamp {
  Time time;
  std::uint64_t block;
  /// Its warp's index in a Clock.
  std::uint16_t column;
  /// Linear in the block.
  std::uint16_t thread;
};

/// For each warp, the time up to which its accesses are known. Null knows nothing. A clock never
/// changes, so the many warps and flags that know the same share one.
using Clock = std::shared_ptr<const std::vector<Time>>;

/// What has been released to each 4-byte word.
using Flags = std::unordered_map<std::uint64_t, Clock>;

/// What the threads of one resident block know of the accesses of others.
class BlockOrder {
 public:
  /// Its warps own the columns from `first_column` on. `device_flags` is common to the launch.
  BlockOrder(std::uint64_t block, unsigned warps, unsigned first_column, Flags& device_flags);

  unsigned first_column() const { return first_column_; }
  Stamp stamp(Time now, unsigned warp, unsigned lane) const {
    return {now, block_, static_cast<std::uint16_t>(first_column_ + warp),
            static_cast<std::uint16_t>(warp * kWarpSize + lane)};
  }

  /// Whether `earlier` is ordered before what `thread` of this block does next.
  bool knows(unsigned thread, const Stamp& earlier) const {
    const Warp& warp = warps_[thread / kWarpSize];
    if (earlier.block == block_) {
      if (earlier.thread == thread) return true;
      if (earlier.time <= warp.met_warp[earlier.thread / kWarpSize]) return true;
      if (warp.met_lane && earlier.thread / kWarpSize == thread / kWarpSize &&
          earlier.time <= (*warp.met_lane)[thread % kWarpSize][earlier.thread % kWarpSize]) {
        return true;
      }
    }
    return warp.acquired && earlier.column < warp.acquired->size() &&
           earlier.time <= (*warp.acquired)[earlier.column];
  }

  void barrier(Time now, std::uint32_t arrived, std::uint32_t waited);
  void warp_barrier(Time now, unsigned warp, LaneMask lanes);
  void fence(Time now, unsigned warp, Scope scope);
  /// The two halves of a strong access. Either does nothing if the access has no such half.
  void acquire(const Access& access);
  void release(Time now, const Access& access);

 private:
  using Times = std::array<Time, kWarpSize>;

  struct Warp {
    /// Through barriers: what all its lanes know of each warp of the block.
    Times met_warp = {};
    /// Through barriers of part of the warp: what each lane knows of each other lane.
    std::unique_ptr<std::array<Times, kWarpSize>> met_lane;
    /// Through flags.
    Clock acquired;
    /// Read from flags, and waiting for a fence of that scope.
    Clock seen_in_block;
    Clock seen_in_device;
    /// What it knew at its last fence of at least that scope.
    Clock fenced_in_block;
    Clock fenced_in_device;
  };

  Clock all_known_to(Time now, unsigned warp) const;
  Flags& block_flags(const Access& access) { return access.shared ? shared_flags_ : global_flags_; }

  std::uint64_t block_;
  unsigned first_column_;
  std::vector<Warp> warps_;
  Flags shared_flags_;
  /// Releases that only this block may rely on.
  Flags global_flags_;
  Flags& device_flags_;
};

}  // namespace myelin::sim::checks
