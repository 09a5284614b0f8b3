// From a lane's address to the bytes behind it.
#include "sim/machine/execute.hpp"

namespace myelin::sim {
namespace {

using ptx::Space;

std::string action_of(Access::Kind kind) {
  if (kind == Access::Kind::Atomic) return "an atomic update";
  return kind == Access::Kind::Read ? "a read" : "a write";
}

/// The array that holds an offset, or else the nearest.
Extent nearest_shared_array(const Launch& launch, std::int64_t offset) {
  Extent nearest{launch.program.dynamic_shared_offset, launch.shape.dynamic_shared_bytes};
  const auto distance = [&](const Extent& array) {
    const auto first = static_cast<std::int64_t>(array.offset);
    return std::max(first - offset, offset - first - static_cast<std::int64_t>(array.bytes));
  };
  for (const Extent& array : launch.program.shared_arrays) {
    if (nearest.bytes == 0 || distance(array) < distance(nearest)) nearest = array;
  }
  return nearest;
}

Region nearest_region(Launch& launch, Warp& warp, unsigned lane, std::uint64_t address) {
  const Space space = space_of(address);
  if (space == Space::Shared) {
    const auto offset = static_cast<std::int32_t>(address);
    return warp.block->shared.region(space, nearest_shared_array(launch, offset));
  }
  if (space == Space::Param)
    return launch.parameters.region(space, {0, launch.parameters.data.size()});
  if (space == Space::Local) {
    if (warp.threads.empty()) return {window_of(space)};
    Storage& local = warp.threads[lane].local;
    return local.region(space, {0, local.data.size()});
  }
  const GlobalMemory::Entry* entry = launch.memory.find(address);
  return entry != nullptr ? entry->region : Region{};
}

Report explain(const Launch& launch, const Region& nearest, std::uint64_t address,
               std::uint32_t bytes, Access::Kind kind) {
  const Space space = space_of(address);
  if (space == Space::Global) return launch.memory.explain(action_of(kind), address, bytes);
  std::string what = space == Space::Local ? "the thread's local memory" : "the parameters";
  if (space == Space::Shared) {
    const bool dynamic = nearest.begin == window_of(space) + launch.program.dynamic_shared_offset;
    what = dynamic ? "dynamic shared memory" : "a shared array";
  }
  return {Report::Kind::OutOfBounds,
          action_of(kind) + " of " + std::to_string(bytes) + " bytes at offset " +
              std::to_string(static_cast<std::int32_t>(address - nearest.begin)) + " of " + what +
              " of " + std::to_string(nearest.bytes) + " bytes"};
}

/// Idle lanes repeat the first that is not, so that loops over the result need no mask.
Lanes generic_addresses(const Lanes& bases, const Reference& reference, LaneMask lanes) {
  const std::uint64_t window = window_of(reference.space);
  // An address in a window has 32 bits, and may come in a register of that width.
  const std::uint64_t width = window != 0 ? 0xffffffff : kAllBits;
  Lanes addresses;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    addresses[lane] = ((bases[lane] + reference.offset) & width) + window;
  }
  for (const unsigned lane : EachLane{~lanes}) addresses[lane] = addresses[first_lane(lanes)];
  return addresses;
}

/// Whether all accesses are aligned and in a region that is known to hold one of them.
bool holds_all(const Region& region, const Lanes& addresses, const Reference& reference) {
  const std::uint64_t last = region.begin + region.bytes - reference.bytes;
  std::uint64_t margins = 0;  // The top bit is set if one is negative.
  std::uint64_t bits = 0;
  for (const std::uint64_t address : addresses) {
    margins |= (address - region.begin) | (last - address);
    bits |= address;
  }
  return margins >> 63 == 0 && (bits & (reference.alignment - 1)) == 0;
}

/// Fills in a run of lanes that are all in one region. Only the `active` ones are told of.
void place_lanes(Region region, const Lanes& addresses, unsigned begin, unsigned end,
                 LaneMask active, Located& located) {
  const Space space = space_of(region.begin);
  const std::uint64_t window = window_of(space);
  for (unsigned lane = begin; lane < end; ++lane) {
    located.addresses[lane] = addresses[lane] - window;
    located.data[lane] = region.data + (addresses[lane] - region.begin);
  }
  for (unsigned lane = begin; lane < end; ++lane) {
    located.shadow[lane] =
        region.shadow != nullptr ? region.shadow + (addresses[lane] - region.begin) : nullptr;
  }
  if (space == Space::Shared) located.shared |= active;
  if (space == Space::Global) located.global |= active;
}

}  // namespace

Region find_region(Launch& launch, Warp& warp, unsigned lane, const Op& op, std::uint64_t address,
                   std::uint32_t bytes, Access::Kind kind) {
  const Region region = nearest_region(launch, warp, lane, address);
  if (region.holds(address, bytes)) return region;
  Report report = explain(launch, region, address, bytes, kind);
  report.places = {launch.place(warp, lane, op)};
  launch.stop(std::move(report));
}

void locate(Launch& launch, Warp& warp, const Op& op, const Reference& reference, LaneMask lanes,
            Located& located) {
  const Register& base = launch.read(warp, reference.base);
  launch.require_defined(warp, op, base, lanes, "an address");
  const Lanes addresses =
      generic_addresses(op.in_frame ? warp.frames : base.value, reference, lanes);
  const auto region_of = [&](unsigned lane) {
    return find_region(launch, warp, lane, op, addresses[lane], reference.bytes, reference.kind);
  };
  const Region first = region_of(first_lane(lanes));
  if (space_of(first.begin) != Space::Local && holds_all(first, addresses, reference)) {
    place_lanes(first, addresses, 0, kWarpSize, lanes, located);
  } else {
    for (const unsigned lane : EachLane{lanes}) {
      place_lanes(region_of(lane), addresses, lane, lane + 1, lane_bit(lane), located);
      if (const std::uint64_t excess = addresses[lane] % reference.alignment; excess != 0) {
        launch.stop(Report::Kind::Misaligned,
                    action_of(reference.kind) + " of " + std::to_string(reference.alignment) +
                        " bytes at an address that is " + std::to_string(excess) +
                        " past a multiple of that",
                    warp, lane, op);
      }
    }
  }
  if (reference.space == Space::Const) located.global = 0;
}

void tell_observers(const Launch& launch, const Warp& warp, const Op& op,
                    const Reference& reference, const Located& located) {
  for (Observer* observer : launch.observers) {
    for (const bool shared : {false, true}) {
      const LaneMask lanes = shared ? located.shared : located.global;
      if (lanes == 0) continue;
      observer->on_access({*op.site, warp.id, lanes, located.addresses, reference.bytes, shared,
                           reference.kind, op.order, op.scope});
    }
  }
}

}  // namespace myelin::sim
