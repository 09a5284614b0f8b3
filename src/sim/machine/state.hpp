// What a launch holds while it runs.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "sim/machine/module.hpp"

namespace myelin::sim {

inline constexpr LaneMask kAllLanes = ~LaneMask{0};
inline constexpr std::uint64_t kAllBits = ~std::uint64_t{0};
inline constexpr unsigned kBarriers = 16;

constexpr LaneMask lane_bit(unsigned lane) { return LaneMask{1} << lane; }
constexpr bool has_lane(LaneMask lanes, unsigned lane) { return (lanes >> lane & 1) != 0; }
constexpr unsigned first_lane(LaneMask lanes) { return std::countr_zero(lanes); }

/// The set bits of a mask, for a range-based for.
struct EachLane {
  LaneMask rest;

  EachLane begin() const { return *this; }
  static EachLane end() { return {0}; }
  unsigned operator*() const { return first_lane(rest); }
  void operator++() { rest &= rest - 1; }
  bool operator==(const EachLane&) const = default;
};

/// Memory of a block or a thread.
struct Storage {
  std::vector<std::byte> data;
  /// Empty if checks are off.
  std::vector<Shadow> shadow;

  /// Keeps the first `keep` bytes, and makes the rest uninitialised.
  void reset(std::size_t keep, std::size_t bytes, bool shadowed);
  Region region(ptx::Space space, Extent extent) {
    return {window_of(space) + extent.offset, extent.bytes, data.data() + extent.offset,
            shadow.empty() ? nullptr : shadow.data() + extent.offset};
  }
};

/// A call that a thread has yet to return from.
struct Activation {
  std::uint32_t call_pc = 0;
  const Routine* callee = nullptr;
  std::uint64_t caller_frame = 0;
  std::size_t caller_top = 0;
  /// The values and undefined bits of the slots that the callee uses.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> saved = {};
};

struct Thread {
  Storage local;
  std::vector<Activation> calls;
};

/// Lanes of a warp that are at the same operation.
struct Path {
  std::uint32_t pc = 0;
  LaneMask lanes = 0;
  /// Of calls.
  std::uint32_t depth = 0;
  /// Raised when it gives way to the warp's other paths.
  std::uint64_t turn = 0;
  /// The last store since its last barrier, or 0.
  std::uint32_t last_store = 0;

  Path at(std::uint32_t target, LaneMask part) const {
    return {target, part, depth, turn, last_store};
  }
};

/// A cp.async that has read its source, and has yet to write.
struct PendingCopy {
  static constexpr std::size_t kMostBytes = 16;

  const Op* op = nullptr;
  LaneMask lanes = 0;
  Lanes destinations = {};
  /// How many groups each lane had committed before.
  Lanes groups = {};
  std::array<std::array<std::byte, kMostBytes>, kWarpSize> data = {};
  std::array<std::array<Shadow, kMostBytes>, kWarpSize> shadow = {};
};

/// What a warp did while memory stood still. See SpinWatch.
struct Idling {
  std::uint64_t window = 0;
  std::uint64_t samples = 0;
  LaneMask ran = 0;
  LaneMask sampled = 0;
  LaneMask repeating = 0;
  Lanes fingerprints = {};
};

struct Block;

struct Warp {
  Block* block = nullptr;
  WarpId id;
  LaneMask live = 0;
  std::vector<Register> registers;
  std::vector<Path> ready;
  /// At a barrier, or for other lanes at a collective.
  std::vector<Path> waiting;
  /// It has looked for another thread's write since its last backward branch.
  bool polled = false;
  /// Backward branches taken while other paths were ready.
  unsigned laps = 0;
  Idling idling;

  /// Empty if the program needs no local memory and makes no calls.
  std::vector<Thread> threads;
  Lanes frames = {};
  std::vector<PendingCopy> copies;
  Lanes committed_groups = {};
};

struct Barrier {
  /// Bit i is warp i.
  std::uint32_t arrived = 0;
  std::uint32_t waiting = 0;
  /// 0 for all of the block that is alive.
  std::uint32_t threads = 0;
  std::uint32_t votes = 0;
  std::uint32_t votes_for = 0;
  /// The first to arrive.
  Path path;
  std::uint32_t warp = 0;
};

struct Block {
  unsigned multiprocessor = 0;
  Storage shared;
  std::vector<Warp> warps;
  /// Bit i is warp i.
  std::uint32_t live_warps = 0;
  std::array<Barrier, kBarriers> barriers;
  /// The paths that stored something after their last barrier and then exited, with their warps.
  std::vector<std::pair<Path, std::uint32_t>> leavers;
};

/// Thrown to end a launch, once the reason has been reported.
struct Stop {
  Outcome outcome;
};

/// What the machine lends a launch.
struct Device {
  const Config& config;
  GlobalMemory& memory;
  Reports& reports;
  const std::vector<Observer*>& observers;
};

struct Launch : Device {
  const Program& program;
  const KernelFacts& facts;
  const LaunchShape& shape;
  Storage parameters = {};
  /// Where cooperative groups keep the grid's barrier, or 0.
  std::uint64_t workspace = 0;
  std::vector<Observer*> instruction_observers = {};
  /// The warps that have a ready path, but for the one that is running.
  std::vector<Warp*> runnable = {};
  std::uint64_t instructions = 0;
  /// Set by whatever another thread could be waiting for.
  bool progressed = false;
  /// Of SpinWatch: the window that is open, or 0, and how often a warp is sampled in it.
  std::uint64_t window = 0;
  std::uint64_t samples_per_window = 0;
  std::set<std::pair<Report::Kind, const Op*>> reported = {};

  const Register& read(const Warp& warp, Slot slot) const {
    return (slot & kConstantSlot) != 0 ? program.constants[slot ^ kConstantSlot]
                                       : warp.registers[slot];
  }
  /// The lanes in which a predicate among the inputs holds.
  LaneMask read_predicate(const Warp& warp, const Op& op, std::size_t input) const;

  Place place(const Warp& warp, unsigned lane, const Op& op) const;
  Place place(const Warp& warp, const Path& path) const {
    return place(warp, first_lane(path.lanes), program.ops[path.pc]);
  }
  /// Whether this is the first such report here, since one fault hits many threads.
  bool first_report(Report::Kind kind, const Op& op) { return reported.emplace(kind, &op).second; }
  /// Reports, and ends the launch.
  [[noreturn]] void stop(Report report);
  [[noreturn]] void stop(Report::Kind kind, std::string message, const Warp& warp, unsigned lane,
                         const Op& op);
  /// Reports if these lanes of a register that decides `what`, such as "a branch", are undefined.
  void require_defined(const Warp& warp, const Op& op, const Register& source, LaneMask lanes,
                       const char* what) {
    if ((source.tainted & lanes) != 0) report_undefined(warp, op, source, lanes, what);
  }
  void report_undefined(const Warp& warp, const Op& op, const Register& source, LaneMask lanes,
                        const char* what);
};

inline Lanes in_all_lanes(std::uint64_t value) {
  Lanes values;
  values.fill(value);
  return values;
}
/// The lanes in which a predicate holds.
LaneMask true_lanes(const Lanes& predicate);
/// Those of `among` that hold this value.
LaneMask lanes_with(const Lanes& values, std::uint64_t value, LaneMask among);
/// Sets some lanes of a register to defined values.
void write(Register& to, const Lanes& values, LaneMask lanes);
/// Copies some lanes of a register, with their undefined bits.
void write(Register& to, const Register& from, LaneMask lanes);
/// Queues a path, joined to any that is at the same place.
void join(std::vector<Path>& queue, const Path& path);

}  // namespace myelin::sim
