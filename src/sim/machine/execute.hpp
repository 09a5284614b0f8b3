// What operations do. Each takes the lanes of one warp whose guards hold.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "sim/machine/state.hpp"

namespace myelin::sim {

// warp.cpp
/// Runs about `budget` instructions: fewer if the warp ends, must wait, or is polling.
void run_warp(Launch& launch, Warp& warp, std::uint32_t budget);

// compute.cpp
void compute(const Launch& launch, Warp& warp, const Op& op, LaneMask lanes);
void read_special(const Launch& launch, Warp& warp, const Op& op, LaneMask lanes);

// locate.cpp
/// Where each lane's bytes are. A shadow is null where they all count as defined.
struct Located {
  /// As observers are told them.
  Lanes addresses;
  std::array<std::byte*, kWarpSize> data;
  std::array<Shadow*, kWarpSize> shadow;
  LaneMask global = 0;
  LaneMask shared = 0;
};

/// Which bytes an operation reaches: for each lane `bytes` at base + offset in a space.
struct Reference {
  Slot base;
  std::uint64_t offset;
  ptx::Space space;
  std::uint32_t bytes;
  std::uint32_t alignment;
  Access::Kind kind;
};

/// Fills in a new Located. Stops the launch unless every lane's access is aligned and in bounds.
void locate(Launch& launch, Warp& warp, const Op& op, const Reference& reference, LaneMask lanes,
            Located& located);
/// The region that holds these bytes at a generic address. Stops the launch if there is none.
Region find_region(Launch& launch, Warp& warp, unsigned lane, const Op& op, std::uint64_t address,
                   std::uint32_t bytes, Access::Kind kind);
void tell_observers(const Launch& launch, const Warp& warp, const Op& op,
                    const Reference& reference, const Located& located);

// access.cpp
void load_parameter(const Launch& launch, Warp& warp, const Op& op, LaneMask lanes);
void load(Launch& launch, Warp& warp, const Op& op, LaneMask lanes);
void store(Launch& launch, Warp& warp, const Op& op, LaneMask lanes);
void atomic(Launch& launch, Warp& warp, const Op& op, LaneMask lanes);
void load_matrix(Launch& launch, Warp& warp, const Op& op);

// async_copy.cpp
void start_copy(Launch& launch, Warp& warp, const Op& op, LaneMask lanes);
void commit_copies(Warp& warp, LaneMask lanes);
/// Completes all but the newest `pending` of each lane's committed groups.
void wait_for_copies(Launch& launch, Warp& warp, LaneMask lanes, std::uint32_t pending);
/// Reports if a lane touches bytes of shared memory that a cp.async has yet to write.
void check_not_in_flight(Launch& launch, const Warp& warp, unsigned lane, const Op& op,
                         const Located& located, std::uint32_t bytes);

// collectives.cpp
/// Runs it if these lanes are just those that their member mask names, and else returns false.
bool try_collective(Launch& launch, Warp& warp, const Op& op, LaneMask lanes);
/// Runs the operations whose lanes are now all waiting, and makes those lanes ready.
void resume_collectives(Launch& launch, Warp& warp);

// barriers.cpp
/// For a warp with no ready path: counts it at its barrier, or reports why it cannot go on.
void arrive(Launch& launch, Warp& warp);
/// Notes a path's exit, which may complete a barrier that no longer waits for its warp.
void leave_block(Launch& launch, Warp& warp, const Path& path);

// calls.cpp
/// These queue the lanes at the places where they go on.
void call(Launch& launch, Warp& warp, const Path& path);
void return_from_call(Launch& launch, Warp& warp, const Path& path);
void print(Launch& launch, Warp& warp, const Op& op, LaneMask lanes);
[[noreturn]] void fail_assertion(Launch& launch, Warp& warp, const Op& op, unsigned lane);

}  // namespace myelin::sim
