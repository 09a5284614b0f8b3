// What the machine tells checks and counters. They watch, and never change what it does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sim/isa/forms.hpp"
#include "sim/report.hpp"

namespace myelin::sim {

/// A launch, copy or fill. All work runs at once, in the order of the calls; `clock` says which
/// earlier work a real device would be sure to have finished.
struct Work {
  std::string name;
  /// A small index. It is used again only when all of that stream's work is ordered before.
  std::uint32_t stream = 0;
  /// Work number n of stream s is ordered before this if s < clock.size() and n <= clock[s].
  /// This work's own number is clock[stream]. Numbers start at 1.
  std::vector<std::uint64_t> clock = {1};
};

struct LaunchShape {
  Dim3 grid;
  Dim3 block;
  std::size_t dynamic_shared_bytes = 0;
  bool cooperative = false;
};

struct WarpId {
  /// Linear in the grid.
  std::uint64_t block = 0;
  std::uint32_t warp = 0;
};

enum class Order { Weak, Volatile, Relaxed, Acquire, Release, AcquireRelease };
enum class Scope { Block, Device };

/// One instruction's accesses to global or shared memory, all of them in bounds. A generic access
/// that reaches both spaces is two of these.
struct Access {
  enum class Kind { Read, Write, Atomic };

  const Site& site;
  WarpId warp;
  LaneMask lanes;
  /// Global addresses, or offsets in the block's shared memory.
  const Lanes& addresses;
  std::uint32_t bytes;
  bool shared;
  Kind kind;
  Order order = Order::Weak;
  Scope scope = Scope::Device;
};

class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  /// A kernel was decoded, with the functions that it calls.
  virtual void on_decode(std::span<const Site* const> /*sites*/) {}
  virtual void on_free(std::uint64_t /*address*/, std::size_t /*bytes*/) {}
  /// One side of a copy or a fill, in global memory.
  virtual void on_transfer(const Work& /*work*/, std::uint64_t /*address*/, std::size_t /*bytes*/,
                           bool /*writes*/) {}

  virtual void on_launch_begin(const Work& /*work*/, const LaunchShape& /*shape*/) {}
  /// Also after a launch that a fault stopped, whose blocks get no on_block_end.
  virtual void on_launch_end() {}
  virtual void on_block_begin(std::uint64_t /*block*/, std::size_t /*shared_bytes*/) {}
  virtual void on_block_end(std::uint64_t /*block*/) {}

  /// Called only if watches_instructions(), since it is the one call that costs.
  virtual void on_instruction(const Site& /*site*/, WarpId /*warp*/, LaneMask /*lanes*/) {}
  virtual bool watches_instructions() const { return false; }

  /// A cp.async's write is told when it completes, at its wait.
  virtual void on_access(const Access& /*access*/) {}
  virtual void on_fence(WarpId /*warp*/, LaneMask /*lanes*/, Scope /*scope*/) {}
  /// bar.warp.sync. Shuffles and votes order no memory, and are not told.
  virtual void on_warp_barrier(WarpId /*warp*/, LaneMask /*lanes*/) {}
  /// A block's barrier completed. Bit i of a mask is warp i: all that `arrived` is ordered before
  /// all that `waited`.
  virtual void on_barrier(std::uint64_t /*block*/, std::uint32_t /*arrived*/,
                          std::uint32_t /*waited*/) {}
};

}  // namespace myelin::sim
